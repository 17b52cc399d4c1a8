#include "vm/events/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "vm/events/builtins.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

/// Those from lists are as many as the lists are long.
constexpr std::size_t kMostListedOptions = 10'000;

struct Pick {
  u32 option = 0;
  std::optional<std::string> refusal;
};

/// The options whose texts hold it.
std::vector<u32> optionsHolding(const std::vector<std::string>& texts, const std::string& text) {
  const auto matching = [&](auto&& matches) {
    std::vector<u32> found;
    for (u32 at = 0; at < texts.size(); ++at) {
      if (matches(texts[at])) found.push_back(at);
    }
    return found;
  };
  std::vector<u32> found = matching([&](const std::string& whole) { return whole.find(text) != std::string::npos; });
  // An option's whole text must be able to name it, even where another option holds that text too.
  std::vector<u32> exact = matching([&](const std::string& whole) { return whole == text; });
  return exact.size() == 1 ? exact : found;
}

/// The source's text comes first, so that a play file takes the same way in every language; but a player who gives
/// an option's whole text means that one.
Pick pickByText(const Runtime& runtime, const std::vector<Option>& options, const std::string& text) {
  std::vector<std::string> shown, source;
  for (const Option& option : options) {
    shown.push_back(option.text);
    source.push_back(wordsOf(runtime, option.shown, runtime.program.source).value_or(option.text));
  }
  std::vector<u32> found = optionsHolding(source, text);
  const bool whole = std::ranges::count(shown, text) == 1 && std::ranges::count(source, text) == 0;
  if (std::vector<u32> other = optionsHolding(shown, text);
      found.empty() || whole || (found.size() > 1 && other.size() == 1))
    found = std::move(other);
  if (found.size() == 1) return {found[0]};
  if (found.empty()) return {0, fmt::format("no option on offer holds {}", jsonString(text))};
  return {0, fmt::format("{} options on offer hold {}", found.size(), jsonString(text))};
}

Pick pick(const Runtime& runtime, const std::vector<Option>& options, const Value& answer) {
  if (answer.kind == Value::Kind::String) return pickByText(runtime, options, answer.text);
  if (answer.kind == Value::Kind::Int && answer.integer >= 1 && answer.integer <= std::ssize(options)) {
    return {static_cast<u32>(answer.integer - 1)};
  }
  return {0, fmt::format("{} is no option: those on offer go from 1 to {}", toText(answer), options.size())};
}

void take(Task& task, u32 option) {
  task.pc = task.options[option].pc;
  task.chosen = static_cast<u32>(std::ranges::count(std::span(task.options).first(option), task.pc, &Option::pc));
}

Task& runningScript(Runtime& runtime) {
  const Activation& activation = runtime.state.work.activations.back();
  if (activation.kind != Activation::Kind::Script) throw ScriptError("only a script can offer options");
  return runtime.state.tasks.rows[TaskId(activation.detail)];
}

}  // namespace

void offer(Runtime& runtime, std::string_view text, u32 pc) {
  Task& task = runningScript(runtime);
  std::vector<Option>& options = task.options;
  if (options.size() >= kMostListedOptions + runtime.function(task.function).code.size())
    throw ScriptError("too many options are on offer");
  runtime.spend(text.size() / kPrintedBytes);
  ShownLine shown = takeShownLine(runtime);
  std::optional<std::string> translation = translated(runtime, shown);
  options.push_back({translation ? std::move(*translation) : std::string(text), pc, std::move(shown)});
}

void choose(Runtime& runtime) {
  Task& task = runningScript(runtime);
  if (task.options.empty()) return;
  if (runtime.traces(Options::Trace::Speech, "options")) {
    std::vector<Value> texts;
    std::vector<LineLabel> labels;
    for (const Option& option : task.options) {
      texts.push_back(Value::ofString(option.text));
      labels.push_back(labelOf(runtime, option.shown));
    }
    runtime.emit("options", std::move(texts), std::move(labels));
  }
  std::deque<Value>& answers = runtime.state.answers;
  if (answers.empty()) return runtime.state.tasks.choices.push_back(suspend(runtime, Wait::Choice));

  const Pick picked = pick(runtime, task.options, answers.front());
  answers.pop_front();
  if (picked.refusal) throw ScriptError("the queued answer doesn't fit: " + *picked.refusal);
  const TaskId id = suspend(runtime, Wait::Choice);
  take(task, picked.option);
  endWait(runtime, id);
}

void primitives::ChosenElement(const BuiltinCall& call) {
  call.give(Slot{std::exchange(runningScript(call.runtime).chosen, 0)});
}

std::optional<std::string> answer(Runtime& runtime, const Value& value) {
  Tasks& tasks = runtime.state.tasks;
  if (tasks.choices.empty()) {
    runtime.state.answers.push_back(value);
    for (const TaskId asker : tasks.askers) endWait(runtime, asker);
    return std::nullopt;
  }
  const TaskId id = tasks.choices.back();
  const Pick picked = pick(runtime, tasks.rows[id].options, value);
  if (picked.refusal) return picked.refusal;
  take(tasks.rows[id], picked.option);
  endWait(runtime, id);
  return std::nullopt;
}

}  // namespace fabula
