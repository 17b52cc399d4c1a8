#include "cli/debugger/expressions.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"

namespace fabula::cli {

Expression Expressions::compile(SnippetKind kind, std::string_view text, const debug::Call* call) const {
  auto [result, inFrame] = player_.compileFor(call, kind, text);
  const Diagnostic& error = result.error;
  if (!result.snippet) throw DebugError(error.message + (error.suggestion.empty() ? "" : "; " + error.suggestion));
  const auto mayChange = [](const Instruction& each) { return changesGame(each) || hasTrait(each.op, kCalls); };
  const bool changes = std::ranges::any_of(result.snippet->function.code, mayChange);
  return {std::make_shared<const Snippet>(std::move(*result.snippet)), inFrame, changes};
}

Value Expressions::evaluate(const Expression& expression, u32 frame, bool keep) {
  Machine& machine = player_.machine();
  std::optional<State> before;
  if (expression.changesGame || keep) before = machine.state();
  evaluating_ = true;
  Machine::Evaluation result = machine.evaluate(expression.snippet, expression.framed ? frame : kNone);
  evaluating_ = false;
  if (before && (!keep || result.failure)) machine.restore(*before);
  if (result.failure) throw DebugError(result.failure->message);
  return std::move(result.value);
}

std::string whyNoSource(const ModuleFile& file) {
  return "the source '" + file.path + "' isn't there, or has changed since the module was built";
}

}  // namespace fabula::cli
