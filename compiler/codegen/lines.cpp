#include <algorithm>

#include "compiler/codegen/generator.hpp"

namespace fabula::codegen {

void Generator::line(u32 target, ir::ExprId id) {
  const ir::Expr& expr = body_[id];
  const std::span<const ir::ExprId> items = body_[expr.items];
  const bool keep = std::ranges::any_of(items, [&](ir::ExprId item) { return changesLocals(item); });
  Registers operands;
  for (const ir::ExprId item : items) {
    const ir::Expr& filler = body_[item];
    if (!ir::isDescription(filler)) {
      operands.push_back(scalar(item, keep));
      continue;
    }
    // The thing goes along, so that an option can be put into another language with its description.
    const Registers subject = value(body_[filler.items][0], keep), text = temporaries(kString);
    at(filler.extent.begin);
    const u32 arguments = list(subject);
    emit(Op::Builtin, filler.index, arguments, list(text));
    operands.insert(operands.end(), {text[0], subject[0]});
  }
  at(expr.extent.begin);
  const auto found = body_.lines.find(id);
  // A snippet's templates are numbered on from the module's lines.
  const LineId made = found != body_.lines.end() ? found->second : LineId(module_.wording.lines.size() + expr.index);
  emit(Op::Line, target, made.index, list(operands));
}

void Generator::noteShowing(ir::ExprId text) {
  if (const auto found = body_.lines.find(text); found != body_.lines.end())
    showings_.push_back({.pc = pc(), .line = found->second});
}

}  // namespace fabula::codegen
