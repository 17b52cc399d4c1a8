// What becomes of counters in the run that is traced.

#include "vm/bytecode/traits.hpp"
#include "vm/explore/tracer.hpp"

namespace fabula::explore {

/// The variable or the script's local that it loads or stores, if that matters.
CellId Tracer::counterAt(const Instruction& instruction) const {
  if (instruction.op != Op::Store && (instruction.op != Op::Load || !slice_.needs(node_))) return {};
  const std::vector<u32>& accessed = instruction.op == Op::Load ? loaded_ : stored_;
  if (!accessed.empty()) return variables_.cellOf(accessed[0]);
  const std::vector<CellId>& cells = instruction.op == Op::Load ? summary_[node_].loads : summary_[node_].stores;
  return cells.size() == 1 && summary_[cells[0]].kind == CellKind::Global &&
                 summary_[cells[0]].variable->kind == Variable::Kind::Local
             ? cells[0]
             : CellId();
}

/// A local is part of the control, whose first game may have had any of the values that count as one.
double Tracer::clampLocal(Runtime& runtime, CellId local) const {
  const Variable& variable = *summary_[local].variable;
  Slot& slot = runtime.state.globals[variable.slot];
  slot = variables_.clampedLocal(local, slot);
  return variable.type == kReal ? asReal(slot) : static_cast<double>(asInt(slot));
}

/// A counter beyond its limit stands for all such values: they must compare alike, and may step back to anywhere.
void Tracer::count(Runtime& runtime, const Frame& frame, const Instruction& instruction) {
  const Counters& counters = parts_.counters;
  const std::vector<NodeId>& inputs = summary_.flow()[node_].inputs;
  const std::vector<TypeId>& types = runtime.function(frame.function).registers;
  Slot* registers = runtime.registers(frame);
  const auto number = [&](u32 reg) {
    return types[reg] == kReal ? asReal(registers[reg]) : static_cast<double>(asInt(registers[reg]));
  };
  // A key that is missing gives a value that is exact.
  if (instruction.op == Op::Find && !loaded_.empty()) beyond_.erase(variables_.cellOf(loaded_[0]));
  const CellId cell = counterAt(instruction);
  // A record has other members too.
  const TypeId type = cell ? types[instruction.op == Op::Load ? instruction.a : instruction.b] : TypeId();
  const Counter* counter = type == kInt || type == kReal ? counters.of(cell) : nullptr;
  if (counter != nullptr && instruction.op == Op::Load) {
    const double value = !loaded_.empty() ? variables_.numberIn(runtime, loaded_[0]) : clampLocal(runtime, cell);
    beyond_.erase(cell);
    if (value > counter->most || value < counter->least) beyond_[cell] = value > counter->most;
  }
  if (!beyond_.empty() && (hasTrait(instruction.op, kCompares) || summary_.limits(node_)) && slice_.needs(node_)) {
    const bool isLimit = instruction.op == Op::Builtin;
    const std::array compared{instruction.b, instruction.c};
    const std::span<const u32> operands = isLimit ? runtime.function(frame.function).list(instruction.b) : compared;
    const bool isMin = summary_.isCallOf(node_, Builtin::MinInt) || summary_.isCallOf(node_, Builtin::MinReal);
    for (const auto& [side, sources] : {std::pair(0, beyondIn(inputs[0])), {1, beyondIn(inputs[1])}}) {
      for (const auto& [source, above] : sources) {
        counters.checkComparison(source, above, number(operands[side]), number(operands[1 - side]));
        // The other operand is the result, which is exact.
        if (isLimit && isMin == above) beyond_.erase(source);
      }
    }
  }
  if (instruction.op != Op::Store) return;
  if (counter != nullptr) counters.checkValue(cell, number(instruction.b));
  const Beyond sources = slice_.needs(node_) ? beyondIn(inputs.back()) : Beyond();
  if (sources.empty()) return;
  const auto [source, above] = sources.front();
  if (counter == nullptr || std::isinf(above ? counter->most : counter->least) ||
      (counter->period != 0 && source != cell))
    counters.dismiss(source);
  for (const auto& one : sources) {
    if (one.first != cell) counters.checkValue(cell, std::min(counters.of(one.first)->grain, 1.0));
  }
  const double value = number(instruction.b), step = above ? counter->grain : -counter->grain;
  const double within = ((above ? counter->most : counter->least) - value) / step + 1;
  if (within > kMostChoices) unsuited("a counter takes too large a step");
  const double chosen = within > 0 ? value + step * choose(static_cast<u32>(within) + 1) : value;
  registers[instruction.b] = types[instruction.b] == kReal ? realSlot(chosen) : intSlot(static_cast<i64>(chosen));
}

Tracer::Beyond Tracer::beyondIn(NodeId value) const {
  Beyond found;
  for (const CellId source : parts_.counters.sourcesOf(value)) {
    if (const auto beyond = beyond_.find(source); beyond != beyond_.end()) found.emplace_back(*beyond);
    // Much more and much less could add up to anything.
    if (!found.empty() && found.front().second != found.back().second) parts_.counters.dismiss(source);
  }
  return found;
}

}  // namespace fabula::explore
