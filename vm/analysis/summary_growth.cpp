// Which numbers and texts can grow until they fail.

#include <algorithm>
#include <cmath>

#include "vm/analysis/summary.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula {
namespace {

using NodeId = Summary::NodeId;
using NodeKind = ValueFlow::Node::Kind;

/// An int that starts below this and steps by less needs over 2^43 steps to overflow.
constexpr double kSmall = 1 << 20;

bool staysSmall(const std::optional<ValueFlow::Range>& range) {
  return range && range->least > -kSmall && range->most < kSmall;
}

bool adds(Op op) { return op == Op::AddInt || op == Op::SubtractInt || op == Op::AddReal || op == Op::SubtractReal; }

/// Whether what it gives is no larger than what it is given, but for a rounding.
bool keepsSize(const Summary& summary, NodeId id) {
  const ValueFlow& flow = summary.flow();
  const auto isWithin = [&](std::size_t operand, double least, double most) {
    const std::optional<ValueFlow::Range> range = flow.range(flow[id].inputs[operand]);
    return range && range->least >= least && range->most <= most;
  };
  switch (const Op op = flow.instruction(id)->op) {
    case Op::Widen:
    case Op::NegateReal: return true;
    case Op::DivideInt:
    case Op::DivideReal:
    case Op::RemainderInt: return isWithin(1, 1, kSmall);
    case Op::MultiplyReal: return isWithin(0, -1, 1) || isWithin(1, -1, 1);
    default: return hasTrait(op, kCopies) || summary.limits(id) || summary.rounds(id);
  }
}

/// Whether it may give a number of any size, however small those are that it is given, if they are given often enough.
bool mayGiveAny(const Summary& summary, NodeId id) {
  const Module& module = summary.module();
  const ValueFlow::Node& node = summary.flow()[id];
  const auto startsLarge = [&](Summary::CellId cell) { return summary[cell].referred || summary[cell].large; };
  if (node.kind == NodeKind::Parameter) {
    const Function& function = module.functions[node.function];
    return function.kind != Function::Kind::Routine && (node.index > 0 || !function.owner);
  }
  if (node.aliased || summary[id].outside || std::ranges::any_of(summary[id].loads, startsLarge)) return true;
  const Instruction* in = summary.flow().instruction(id);
  if (in == nullptr) return false;
  const Function& function = module.functions[node.function];
  if (in->op == Op::Load && function.places[in->b].root == Place::Root::Reference) return true;
  const auto isNumeric = [&](u32 reg) {
    const TypeId type = function.registers[reg];
    return type == kInt || type == kReal || (in->op == Op::Builtin && module.types[type].isCollection());
  };
  return std::ranges::any_of(registerUse(module, function, node.index).writes, isNumeric) && !keepsSize(summary, id) &&
         !summary.isCallOf(id, Builtin::Shuffle) && !summary.isCallOf(id, Builtin::ChosenElement) &&
         !staysSmall(summary.flow().range(id));
}

}  // namespace

bool Summary::isSmall(const Value& value) {
  const bool isNumber = value.kind == Value::Kind::Int || value.kind == Value::Kind::Real;
  if (isNumber && !(std::fabs(value.number()) < kSmall)) return false;
  return std::ranges::all_of(value.items, isSmall);
}

/// Int arithmetic and rounding are Effects, but for small numbers, and for counters that only ever take small steps.
void Summary::findOverflows() {
  std::vector<NodeId> sources;
  for (const NodeId id : flow_.nodes().ids()) {
    if (mayGiveAny(*this, id)) sources.push_back(id);
  }
  std::vector<NodeId> saved;
  for (const FunctionId id : module_.functions.ids()) {
    if (foreign_.largeFrames) std::ranges::copy(keptIn(id), std::back_inserter(saved));
  }
  sources.insert(sources.end(), saved.begin(), saved.end());
  const std::vector<bool> mayGrow = spread(sources, [&](NodeId id) { return keepsSize(*this, id); });
  const auto steps = [&](NodeId id) {
    const auto isStep = [&](NodeId input) { return !mayGrow[input.index] || staysSmall(flow_.range(input)); };
    return flow_.instruction(id) != nullptr && adds(flow_.instruction(id)->op) && !flow_[id].aliased &&
           std::ranges::any_of(flow_[id].inputs, isStep);
  };
  std::erase_if(sources, steps);
  sources.insert(sources.end(), saved.begin(), saved.end());
  const std::vector<bool> mayBeLarge = spread(sources, [&](NodeId id) { return keepsSize(*this, id) || steps(id); });
  for (const NodeId id : flow_.nodes().ids()) {
    const Instruction* in = flow_.instruction(id);
    steps_[id].large = mayBeLarge[id.index];
    if (in == nullptr) continue;
    const bool overflows =
        in->op == Op::AddInt || in->op == Op::SubtractInt || in->op == Op::MultiplyInt || in->op == Op::NegateInt;
    if (overflows && !flow_.range(id) && (!steps(id) || mayBeLarge[id.index])) makeEffect(id);
    if (rounds(id) && mayBeLarge[id.index]) makeEffect(id);
  }
  for (Cell& cell : cells_)
    cell.large |= cell.referred || std::ranges::any_of(cell.stores, [&](NodeId id) { return mayBeLarge[id.index]; });
}

/// Text that is joined to itself passes the limit of memory within a few dozen moves.
void Summary::findDoubling() {
  const auto carries = [&](NodeId id) {
    const Op op = flow_.instruction(id)->op;
    return hasTrait(op, kCopies) || op == Op::Join || op == Op::Line || op == Op::ToText || op == Op::Builtin;
  };
  std::vector<NodeId> joins, regrown;
  for (const NodeId id : flow_.nodes().ids()) {
    const Instruction* in = flow_.instruction(id);
    const bool kept =
        in != nullptr && in->op == Op::Line && module_.wording.lines[LineId(in->b)].use >= Line::Use::Description;
    if (kept || (in != nullptr && in->op == Op::Join)) joins.push_back(id);
  }
  const std::vector<bool> joined = spread(joins, carries);
  for (const NodeId id : flow_.nodes().ids()) {
    if (joined[id.index] && (!steps_[id].loads.empty() || flow_[id].kind == NodeKind::Merge)) regrown.push_back(id);
  }
  const std::vector<bool> grows = spread(regrown, carries);
  for (const NodeId id : joins) {
    if (std::ranges::count_if(flow_[id].inputs, [&](NodeId input) { return grows[input.index]; }) > 1) makeEffect(id);
  }
}

}  // namespace fabula
