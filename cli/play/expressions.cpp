#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/play/player.hpp"
#include "cli/play/surroundings.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

std::vector<Piece> partsOf(Piece whole, const SnippetResult& compiled) {
  std::vector<Piece> parts;
  for (const Span span : compiled.parts) {
    const Piece part = whole.part(span.begin, span.end - span.begin);
    const std::size_t first = part.text.find_first_not_of(" \t");
    parts.push_back(part.part(first, part.text.find_last_not_of(" \t") + 1 - first));
  }
  return parts;
}

/// The game's own before a library's, and only one that takes plain values.
FunctionId routineNamed(const Module& module, const std::string& name) {
  FunctionId found;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
    if (!routine || function.owner || function.name != name) continue;
    if (!found || (function.location.file < module.files.size() && !module.files[function.location.file].library))
      found = id;
  }
  const auto isReference = [&](TypeId type) { return module.types[type].kind == TypeKind::Reference; };
  if (!found || module.functions[found].native || std::ranges::any_of(module.functions[found].parameters, isReference))
    return {};
  return found;
}

}  // namespace

SnippetCompiler& Player::snippets() {
  return indexes_->snippets ? *indexes_->snippets : indexes_->snippets.emplace(machine_->module());
}

SnippetScope Player::snippetScope() const {
  return {.entityType = [this](std::string_view name) {
    const Economy& economy = machine_->view().economy();
    return economy.typeOf(economy.named(name));
  }};
}

Player::Compiled Player::compileFor(const debug::Call* call, SnippetKind kind, std::string_view text) {
  if (call == nullptr || call->frame == kNone) return {snippets().compile(kind, text, snippetScope())};
  SnippetScope scope = snippetScope();
  scope.language = machine_->module().functions[call->function].language;
  scope.function = call->function;
  scope.pc = call->pc;
  SnippetResult inFrame = snippets().compile(kind, text, scope);
  if (inFrame.snippet) return {std::move(inFrame), true};
  SnippetResult outside = snippets().compile(kind, text, snippetScope());
  return {std::move(outside.snippet ? outside : inFrame)};
}

std::shared_ptr<const Snippet> Player::compile(SnippetKind kind, Piece text) {
  SnippetResult result = snippets().compile(kind, text.text, snippetScope());
  if (result.snippet) return std::make_shared<const Snippet>(std::move(*result.snippet));
  const Diagnostic& error = result.error;
  throw PlayError({error.message, error.suggestion, text.at + error.span.begin, text.at + error.span.end, error.code});
}

Value Player::evaluate(std::shared_ptr<const Snippet> snippet, Piece text) {
  Machine::Evaluation evaluation = machine_->evaluate(std::move(snippet));
  if (!evaluation.failure) return std::move(evaluation.value);
  const Failure& failure = *evaluation.failure;
  if (failure.location.file == kNone) refuse(text, failure.message);
  // It happened in a routine of the game, so that is the place to show, with its stack.
  throw PlayError({.message = failure.message,
                   .begin = text.at,
                   .end = text.end(),
                   .report = formatFailure(machine_->module(), failure)});
}

void Player::call(const PlayLine& line) {
  const Piece text = line.from(1);
  const bool hasResult = compile(SnippetKind::Call, text)->function.result != kVoid;
  if (callRoutine(line)) {
    if (hasResult) awaited_ = {machine_->now(), "value", {Value::ofString(std::string(text.text))}};
  } else if (Value result = evaluate(SnippetKind::Call, text); hasResult) {
    traceValue(text.text, std::move(result));
  }
}

/// A routine of the game runs as any of its code does: at full speed, and in sight of observers. False for a built-in.
bool Player::callRoutine(const PlayLine& line) {
  const Module& module = machine_->module();
  const std::vector<Piece> written =
      partsOf(line.from(1), snippets().compile(SnippetKind::Call, line.from(1).text, snippetScope()));
  const FunctionId id = routineNamed(module, normalize(line.words[1].text));
  if (!id || module.functions[id].parameters.size() != written.size()) return false;
  SnippetScope scope = snippetScope();
  scope.language = Language::Carl;
  std::vector<std::shared_ptr<const Snippet>> arguments;
  for (const Piece& argument : written) {
    SnippetResult result = snippets().compile(SnippetKind::Expression, argument.text, scope);
    if (!result.snippet) return false;
    arguments.push_back(std::make_shared<const Snippet>(std::move(*result.snippet)));
  }
  std::vector<Value> values;
  for (const auto& argument : arguments) values.push_back(evaluate(argument, written[values.size()]));
  if (const Refusal refusal = machine_->call(id, values)) refuse(line.from(1), *refusal);
  return true;
}

/// The result belongs before whatever the events that the routine fired go on to do.
void Player::traceReturn() {
  if (machine_->returned() == nullptr) return;
  awaited_->arguments.push_back(*machine_->returned());
  audience_.effect(*std::exchange(awaited_, std::nullopt));
}

void Player::expect(const PlayLine& line) {
  const std::string subject = asciiLower(line.words[1].text);
  if (line.words.size() == 3 && subject == "ending") return expectEnding(line.words[2]);
  if (const std::optional<std::string> text = subject == "output" ? stringLiteral(line.from(2)) : std::nullopt) {
    if (transcript_.match(*text)) return;
    refuse(line.from(2),
           fmt::format("expected output that holds {}, but {}", quoted(*text), transcript_.summary(*text)));
  }
  const Piece condition = line.from(1);
  if ((subject == "output" || subject == "ending") &&
      !snippets().compile(SnippetKind::Condition, condition.text, snippetScope()).snippet) {
    reject(Code::Syntax, condition,
           subject == "output" ? "'expect output' takes one string, in double quotes"
                               : "'expect ending' takes the name of one ending");
  }
  if (evaluate(SnippetKind::Condition, condition).integer != 0) return;
  refuse(condition, fmt::format("expected {}, but {}", quoted(condition.text), whyFalse(condition)));
}

void Player::expectEnding(Piece piece) {
  const std::string name = nameIn(piece);
  const auto& conditions = machine_->module().conditions;
  std::vector<Condition> endings;
  std::vector<std::string> reached;
  for (const ConditionId id : conditions.ids()) {
    if (conditions[id].kind == Condition::Kind::Never) continue;
    endings.push_back(conditions[id]);
    if (machine_->view().reached(id)) reached.push_back(quoted(conditions[id].name));
  }
  const std::string wanted = quoted(endings[Vocabulary("ending", endings).require({name, piece.at})].name);
  if (std::find(reached.begin(), reached.end(), wanted) != reached.end()) return;
  refuse(piece,
         fmt::format("expected the ending {}, but {}", wanted,
                     reached.empty() ? "none has been reached" : "the game has only reached " + listed(reached)));
}

/// The values that the failed part of a condition compares, where it is that simple.
std::string Player::whyFalse(Piece condition) {
  std::string why;
  try {
    SnippetResult compiled = snippets().compile(SnippetKind::Condition, condition.text, snippetScope());
    if (compiled.op == ast::Op::And) {
      const std::vector<Piece> parts = partsOf(condition, compiled);
      condition = *std::find_if(parts.begin(), parts.end() - 1,
                                [&](Piece part) { return evaluate(SnippetKind::Condition, part).integer == 0; });
      compiled = snippets().compile(SnippetKind::Condition, condition.text, snippetScope());
      if (compiled.snippet) why = fmt::format("{} is false", condition.text);
    }
    const std::vector<Piece> sides = partsOf(condition, compiled);
    if (sides.size() == 2 && compiled.op != ast::Op::And && compiled.op != ast::Op::Or) {
      std::string values;
      for (const Piece& side : sides) {
        const std::string value = clipped(shown(evaluate(SnippetKind::Expression, side)));
        if (value != side.text) values += fmt::format("{}{} is {}", values.empty() ? "" : " and ", side.text, value);
      }
      if (!values.empty()) why = values;
    }
  } catch (const PlayError&) {
    // A part that can't stand alone explains nothing.
  }
  return why.empty() ? "it is false" : why;
}

}  // namespace fabula::cli
