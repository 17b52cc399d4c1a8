#include "vm/save/tracker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vm/bytecode/builtins.hpp"
#include "vm/support/checksum.hpp"

namespace fabula::save {
namespace {

constexpr std::size_t kMostTerms = 24;
constexpr std::string_view kVaries = ":varies", kNot = ":Not";

void appendTerms(Terms& terms, const Terms& more) { terms.insert(terms.end(), more.begin(), more.end()); }

/// A long chain would otherwise be copied at each of its links.
Terms shortened(Terms terms) {
  if (terms.size() <= kMostTerms) return terms;
  std::string shape;
  for (const std::string& term : terms) shape += term.starts_with('#') ? "#" : term + ' ';
  return {fmt::format(":{:08x}", crc32(shape))};
}

}  // namespace

u32 variableAt(const std::vector<Variable>& variables, u32 slot) {
  return static_cast<u32>(std::ranges::upper_bound(variables, slot, {}, &Variable::slot) - variables.begin() - 1);
}

const Variable* variableOf(const Module& module, const Function& function, const Place& place) {
  if (place.root == Place::Root::Global) return module.globals.data() + variableAt(module.globals, place.offset);
  const ClassId type(place.root == Place::Root::Field ? module.types[function.registers[place.base]].of : kNone);
  return type ? &module.classes[type].variables[variableAt(module.classes[type].variables, place.offset)] : nullptr;
}

Tracker::Tracker(const Module& module, const Function& function)
    : module_(module), function_(function), cells_(function.registers.size()) {
  const std::size_t given = slotTypes(module, function.parameters).size();
  for (std::size_t reg = 0; reg < given; ++reg) cells_[reg].certain = false;
  const bool loop = function.kind == Function::Kind::StateLoop;
  if ((loop || function.kind == Function::Kind::StateInit) && function.owner &&
      function.state < module.classes[function.owner].states.size()) {
    state_ = &module.classes[function.owner].states[function.state];
    cells_.resize(cells_.size() + state_->slotCount);
    const Constants before = loop ? afterInit(module, *state_) : Constants();
    for (std::size_t slot = 0; slot < before.size(); ++slot)
      cells_[function.registers.size() + slot] = {before[slot], before[slot].has_value()};
  }
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& instruction = function.code[pc];
    if (instruction.op == Op::Loop) {
      lastLoopTo_[instruction.a] = pc;
    } else if (infoOf(instruction.op).a == Role::Label) {
      firstJumpTo_.try_emplace(instruction.a, pc);
    }
  }
  for (const Local& local : function.locals) {
    if (local.begin == local.end) continue;
    scopeStarts_.emplace(local.begin, &local);
    scopeEnds_.emplace(local.end, &local);
  }
}

Constants Tracker::afterInit(const Module& module, const ClassState& state) {
  Constants slots(state.slotCount, Instruction{Op::Clear});
  if (!state.init || module.functions[state.init].kind != Function::Kind::StateInit) return slots;
  Tracker tracker(module, module.functions[state.init]);
  for (u32 pc = 0; pc < tracker.function_.code.size(); ++pc) {
    tracker.arrive(pc);
    tracker.pass(pc);
  }
  slots = tracker.stateSlots();
  slots.resize(state.slotCount);
  return slots;
}

void Tracker::name(const Local& local, const Local* as) {
  for (u32 slot = 0; slot < slotCount(module_.types, local.type); ++slot) cells_[local.first + slot].local = as;
}

void Tracker::unsettle(u32 cell) {
  cells_[cell].certain = false;
  Terms& formula = cells_[cell].formula;
  if (formula.empty() || formula.back() != kVaries) formula.emplace_back(kVaries);
}

void Tracker::arrive(u32 pc) {
  for (auto [at, end] = scopeEnds_.equal_range(pc); at != end; ++at) name(*at->second, nullptr);
  for (auto [at, end] = scopeStarts_.equal_range(pc); at != end; ++at) name(*at->second, at->second);
  if (const auto jump = firstJumpTo_.find(pc); jump != firstJumpTo_.end()) {
    for (; !writes_.empty() && writes_.back().first > jump->second; writes_.pop_back()) unsettle(writes_.back().second);
  }
  if (const auto loop = lastLoopTo_.find(pc); loop != lastLoopTo_.end()) {
    for (u32 inside = pc; inside < loop->second; ++inside) {
      for (const u32 cell : cellsWritten(function_.code[inside])) unsettle(cell);
    }
  }
}

/// Those that it may write, too.
std::vector<u32> Tracker::cellsWritten(const Instruction& instruction) {
  findRegisterUse(module_, function_, instruction, use_);
  std::vector<u32> cells = use_.writes;
  cells.insert(cells.end(), use_.referred.begin(), use_.referred.end());
  if (state_ == nullptr) return cells;
  u32 first = 0, count = 0;
  const Op op = instruction.op;
  if (hasTrait(op, kChangesPlace) || op == Op::Refer) {
    const Place& place = function_.places[op == Op::Refer ? instruction.b : instruction.a];
    first = place.offset - state_->firstSlot;
    if (place.root == Place::Root::Field && place.base == 0)
      count = op == Op::Refer && place.steps == 0 ? slotCount(module_.types, place.type) : 1;
  } else if (hasTrait(op, kCalls) && module_.functions[FunctionId(instruction.a)].state == function_.state) {
    count = state_->slotCount;
  }
  for (u32 slot = first; slot - first < count && slot < state_->slotCount; ++slot)
    cells.push_back(static_cast<u32>(function_.registers.size()) + slot);
  return cells;
}

void Tracker::pass(u32 pc) {
  const Instruction& instruction = function_.code[pc];
  if (instruction.op == Op::Statement) inTest_ = function_.statements[instruction.a].kind == Statement::Kind::Condition;
  const std::vector<u32> written = cellsWritten(instruction);
  if (written.empty()) return;
  const Cell value = result(instruction);
  for (const u32 at : written) {
    writes_.emplace_back(pc, at);
    if (std::ranges::count(use_.referred, at) > 0) {
      unsettle(at);
      continue;
    }
    cells_[at] = {value.literal, value.certain, value.formula, pc, cells_[at].local};
    if (inTest_ && instruction.op == Op::Move) cells_[at].formula.emplace_back(kCounter);
    if (written.size() > 1 && at != written[0]) cells_[at].formula.push_back(fmt::format(":{}", at - written[0]));
  }
}

Tracker::Cell Tracker::result(const Instruction& instruction) const {
  const Op op = instruction.op;
  if (op == Op::Constant || op == Op::Text || op == Op::Clear) return {instruction, true, formulaOf(instruction)};
  const bool storesField = op == Op::Store && function_.places[instruction.a].root == Place::Root::Field &&
                           function_.places[instruction.a].steps == 0;
  if (op != Op::Move && op != Op::Widen && !storesField) return {std::nullopt, false, formulaOf(instruction)};
  Cell copy{literal(instruction.b), cells_[instruction.b].certain, operand(instruction.b)};
  if (op == Op::Widen && copy.literal) {
    const auto bits = std::bit_cast<u64>(static_cast<double>(static_cast<i64>(copy.literal->constantBits())));
    copy.literal = {Op::Constant, 0, static_cast<u32>(bits), static_cast<u32>(bits >> 32)};
  }
  return copy;
}

Terms Tracker::formulaOf(const Instruction& instruction) const {
  const OpInfo& info = infoOf(instruction.op);
  Terms terms;
  const auto compared = [&](u32 left, u32 right, std::string_view how) {
    terms = operand(left);
    appendTerms(terms, operand(right));
    terms.emplace_back(how);
    return terms = shortened(std::move(terms));
  };
  switch (instruction.op) {
    case Op::Clear: return {"#"};
    case Op::Text: return {'#' + module_.texts[instruction.b]};
    case Op::Constant: {
      const std::string name = nameOfConstant(instruction.a, instruction.constantBits());
      return {name.empty() ? fmt::format("#{}", instruction.constantBits()) : name};
    }
    case Op::Line: return formulaOfLine(instruction);
    case Op::LessInt:
    case Op::LessReal: return compared(instruction.b, instruction.c, ":Less");
    case Op::AtMostInt:
    case Op::AtMostReal:
      compared(instruction.c, instruction.b, ":Less");
      terms.emplace_back(kNot);
      return terms;
    default: break;
  }
  for (const u32 reg : use_.reads) appendTerms(terms, operand(reg));
  if (info.b == Role::Place) {
    const Place& place = function_.places[instruction.b];
    const Variable* variable = variableOf(module_, function_, place);
    if (variable != nullptr && variable->script) return {};
    if (variable != nullptr) terms.push_back(variable->name);
    u32 member = place.offset - (variable != nullptr ? variable->slot : 0);
    if (place.steps != 0) member = function_.list(place.steps).back();
    if (member != 0) terms.push_back(fmt::format(":{}", member));
  }
  if (info.a == Role::Function) terms.push_back(module_.functions[FunctionId(instruction.a)].name);
  if (info.a == Role::Builtin) terms.emplace_back(infoOf(static_cast<Builtin>(instruction.a)).name);
  if (info.b == Role::Class) terms.push_back(module_.classes[ClassId(instruction.b)].name);
  if (info.a != Role::Function) terms.push_back(fmt::format(":{}", info.name));
  return shortened(std::move(terms));
}

/// As for a chain that joins the same pieces, which is what a save of version 1 has.
Terms Tracker::formulaOfLine(const Instruction& instruction) const {
  std::vector<u32> values;
  for (const u32 reg : function_.list(instruction.c)) {
    if (function_.registers[reg] != kThing && function_.registers[reg] != kRoom) values.push_back(reg);
  }
  Terms terms;
  for (const PatternPart& part : module_.wording.lines[LineId(instruction.b)].pattern) {
    if (part.kind == PatternPart::Kind::Text) {
      terms.push_back('#' + part.text);
    } else if (part.kind < PatternPart::Kind::Branch && part.placeholder < values.size()) {
      appendTerms(terms, operand(values[part.placeholder]));
    }
  }
  return shortened(std::move(terms));
}

std::optional<std::string> Tracker::literalText(u32 reg) const {
  if (!literal(reg) || function_.registers[reg] != kString) return std::nullopt;
  return literal(reg)->op == Op::Text ? module_.texts[literal(reg)->b] : "";
}

std::optional<Instruction> Tracker::constant(u32 reg) const {
  return cells_[reg].certain ? std::optional(literal(reg).value_or(Instruction{Op::Clear})) : std::nullopt;
}

Constants Tracker::stateSlots() const {
  Constants slots;
  for (auto cell = static_cast<u32>(function_.registers.size()); cell < cells_.size(); ++cell)
    slots.push_back(constant(cell));
  return slots;
}

Terms Tracker::operand(u32 reg) const {
  const Local* local = localIn(reg);
  if (reg == 0 && function_.owner) return {};
  if (local == nullptr) return formula(reg);
  return reg == local->first ? Terms{local->name} : Terms{local->name, fmt::format(":{}", reg - local->first)};
}

Terms Tracker::outcome(u32 reg, bool truth) const {
  Terms terms = operand(reg);
  for (; !terms.empty() && terms.back() == kNot; terms.pop_back()) truth = !truth;
  if (!terms.empty()) terms.emplace_back(truth ? kHolds : kFails);
  return terms;
}

std::string Tracker::nameOfConstant(u32 reg, u64 bits) const {
  const Type& type = module_.types[function_.registers[reg]];
  if (type.kind == TypeKind::Thing && bits != 0) return module_.things[ThingId(bits - 1)].name;
  if (type.kind == TypeKind::Room && bits != 0) return module_.rooms[RoomId(bits - 1)].name;
  return type.kind == TypeKind::Enum ? type.members[bits].name : "";
}

}  // namespace fabula::save
