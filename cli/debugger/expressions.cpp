#include "cli/debugger/expressions.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/debug/evaluate.hpp"

namespace fabula::cli {

Expression Expressions::compile(SnippetKind kind, std::string_view text, const debug::Call* call) const {
  const bool outside = text.starts_with(kOutside);
  if (outside) text.remove_prefix(kOutside.size());
  // Only the routine and the place in it matter, whether it runs or waits.
  const bool sees = !outside && call != nullptr && call->function;
  const debug::Call site = sees ? debug::Call{.function = call->function, .pc = call->pc, .frame = 0} : debug::Call();
  auto [result, inFrame] = player_.compileFor(&site, kind, text);
  const Diagnostic& error = result.error;
  if (!result.snippet) throw DebugError(error.message + (error.suggestion.empty() ? "" : "; " + error.suggestion));
  const auto mayChange = [](const Instruction& each) { return changesGame(each) || hasTrait(each.op, kCalls); };
  const bool changes = std::ranges::any_of(result.snippet->function.code, mayChange);
  return {std::make_shared<const Snippet>(std::move(*result.snippet)), inFrame, changes};
}

Value Expressions::evaluate(const Expression& expression, const debug::Call* call, bool keep) {
  Machine& machine = player_.machine();
  std::optional<State> before;
  if (expression.changesGame || keep) before = machine.state();
  evaluating_ = true;
  Machine::Evaluation result =
      expression.framed ? debug::evaluateIn(machine, *call, expression.snippet) : machine.evaluate(expression.snippet);
  evaluating_ = false;
  if (before && (!keep || result.failure)) machine.restore(*before);
  if (result.failure) throw DebugError(result.failure->message);
  return std::move(result.value);
}

std::string whyNoSource(const ModuleFile& file) {
  return "the source '" + file.path + "' isn't there, or has changed since the module was built";
}

}  // namespace fabula::cli
