#include "vm/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vm/events/frames.hpp"
#include "vm/events/invariants.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/recovery.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"
#include "vm/interpreter/plain.hpp"
#include "vm/text/language_tag.hpp"
#include "vm/tune/tuned_program.hpp"

namespace fabula {
namespace {

/// Keeps an evaluation out of sight of observers, pauses and the count of steps, and lets it run after a quit.
class Unobserved {
 public:
  explicit Unobserved(Runtime& runtime)
      : runtime_(runtime),
        steps_(runtime.state.steps),
        deliveries_(runtime.state.work.deliveries),
        pauseAtStep_(std::exchange(runtime.pauseAtStep, ~u64{0})),
        stepping_(std::exchange(runtime.stepping, false)),
        pauseRequested_(runtime.pauseRequested),
        quit_(std::exchange(runtime.state.quit, false)) {
    runtime.beginInstant();
  }
  Unobserved(const Unobserved&) = delete;
  ~Unobserved() {
    runtime_.state.steps = steps_;
    runtime_.state.work.deliveries = deliveries_;
    runtime_.pauseAtStep = pauseAtStep_;
    runtime_.stepping = stepping_;
    runtime_.state.quit |= quit_;
    runtime_.pauseRequested = pauseRequested_ || runtime_.state.quit;
  }

 private:
  Runtime& runtime_;
  Steps steps_;
  u64 deliveries_, pauseAtStep_;
  bool stepping_, pauseRequested_, quit_;
};

/// Copies the registers that a snippet shares with the frame that it was compiled for.
void copyShared(Runtime& runtime, u32 shared, const Frame& from, const Frame& to) {
  const std::vector<TypeId>& types = runtime.function(runtime.state.work.frames[shared].function).registers;
  const std::vector<TypeId>& own = runtime.state.work.snippets.back()->function.registers;
  if (own.size() < types.size() || !std::equal(types.begin(), types.end(), own.begin())) {
    throw ScriptError("this expression was compiled for another frame");
  }
  for (std::size_t i = 0; i < types.size(); ++i) {
    runtime.state.heap.assign(runtime.registers(to)[i], runtime.registers(from)[i], types[i]);
  }
}

void enterSnippet(Runtime& runtime, u32 frame) {
  Work& work = runtime.state.work;
  activate(runtime, Activation::Kind::Snippet, FunctionId(runtime.module.functions.size() + work.snippets.size() - 1));
  if (frame == kNone) return;
  const auto holder = std::prev(std::ranges::upper_bound(work.activations, frame, {}, &Activation::firstFrame));
  work.activations.back().origin = holder->origin;
  work.activations.back().sender = holder->sender;
  copyShared(runtime, frame, work.frames[frame], work.frames.back());
}

Value resultOfSnippet(Runtime& runtime) {
  const Frame& frame = runtime.state.work.frames.back();
  const Function& function = runtime.function(frame.function);
  std::vector<Slot> slots;
  for (const u32 index : function.list(function.code[frame.pc - 1].a)) slots.push_back(runtime.registers(frame)[index]);
  return toValue(runtime, function.result, slots.data());
}

}  // namespace

Game::Game(Module verified) : program_(std::move(verified)), tuned_(std::make_unique<tune::TunedProgram>(program_)) {}
Game::~Game() = default;

std::unique_ptr<Engine> Game::makeFastEngine() const { return tune::makeEngine(*tuned_); }

Machine::Machine(std::shared_ptr<const Game> game, Host& host, const Options& options)
    : game_(std::move(game)),
      runtime_(game_->program(), host, options),
      plain_(std::make_unique<PlainEngine>()),
      fast_(options.optimize ? game_->makeFastEngine() : nullptr) {}

Machine::~Machine() = default;

void Machine::start(std::span<const ReaSeed> moreEntities) {
  runtime_.beginInstant();
  try {
    fabula::start(runtime_, moreEntities);
  } catch (const ScriptError& error) {
    runtime_.state.failure = Failure{.message = error.what()};
  }
}

/// Less and less often, since a search comes to rest millions of times, and what is broken stays so.
void Machine::audit() {
  constexpr u64 kAlwaysAudited = 64;
  if (!state().started || state().quit || failure() || !atRest()) return;
  if (++rests_ <= kAlwaysAudited || std::has_single_bit(rests_)) checkInvariants(runtime_);
}

void Machine::settle() { runtime_.state.goal = {Goal::Kind::Settle, later(now(), runtime_.options.maxSettle)}; }
void Machine::advance(Micros duration) {
  runtime_.state.goal = {Goal::Kind::Until, later(now(), std::max<Micros>(duration, 0))};
}

Machine::Evaluation Machine::evaluate(std::shared_ptr<const Snippet> snippet, u32 frame) {
  Work& work = runtime_.state.work;
  const Unobserved unobserved(runtime_);
  const std::size_t depth = work.activations.size(), frames = work.frames.size();
  const auto ours = [&] { return work.activations.size() > depth; };
  const auto returned = [&] { return work.activations.size() == depth + 1 && work.activations.back().detail != 0; };
  work.snippets.push_back(std::move(snippet));
  Evaluation evaluation;
  try {
    enterSnippet(runtime_, frame);
    while (ours() && !returned() && !runtime_.state.quit) {
      runtime_.pauseRequested = false;
      if (work.frames.back().resume == Frame::kAbandoned) {
        unwind(runtime_, static_cast<u32>(work.frames.size() - 1));
      } else {
        plain_->run(runtime_);
      }
      if (ours() && work.activations[depth].kind != Activation::Kind::Snippet) {
        throw ScriptError("an expression can't switch the state of the code that it stands in");
      }
    }
    if (ours() && returned()) {
      evaluation.value = resultOfSnippet(runtime_);
      if (frame != kNone) copyShared(runtime_, frame, work.frames.back(), work.frames[frame]);
    }
  } catch (const ScriptError& error) {
    evaluation.failure = describeFailure(runtime_, error.what());
    evaluation.failure->stack.resize(work.frames.size() - frames);
    if (work.frames.size() == frames) evaluation.failure->location = {};
  }
  while (ours()) unwind(runtime_, work.activations.back().firstFrame);
  work.snippets.pop_back();
  return evaluation;
}

Refusal Machine::setLanguage(std::string_view written) {
  const std::optional<std::string> tag = languageTag(written);
  if (!tag) return whyNoLanguageTag(written);
  runtime_.options.language = *tag;
  runtime_.localizer = Localizer(module().wording, *tag);
  switchedLanguage_ = true;
  reword(runtime_);
  return std::nullopt;
}

void Machine::observe(Observer* observer, bool stepping) {
  runtime_.observer = observer;
  runtime_.stepping = stepping && observer != nullptr;
}

void Machine::pauseAfter(u64 steps) {
  Steps& counted = runtime_.state.steps;
  const u64 total = counted.total();
  runtime_.pauseAtStep = total + std::min(steps, ~u64{0} - total);
  counted.fuel = 0;  // The next step works the fuel out afresh.
  counted.fuelEnd = total;
}

void Machine::setBudget(u64 steps) {
  const u64 spent = state().steps.spent();
  runtime_.budget = steps == 0 ? Runtime::kNoBudget : spent + std::min(steps, Runtime::kNoBudget - spent);
  runtime_.ration();
}

bool Machine::recover() { return fabula::recover(runtime_); }

bool Machine::atRest() const {
  const Work& work = runtime_.state.work;
  return work.frames.empty() && work.agenda.empty() && work.afterDrain.empty() && queueIsEmpty(work) &&
         !work.frameDue && !work.changed;
}

void Machine::restore(const State& checkpoint) {
  runtime_.state = checkpoint;
  runtime_.worldCache.reset();
  if (switchedLanguage_) reword(runtime_);
}

void Machine::restore(State&& checkpoint) {
  runtime_.state = std::move(checkpoint);
  runtime_.worldCache.reset();
  if (switchedLanguage_) reword(runtime_);
}

}  // namespace fabula
