#include <numeric>

#include "compiler/codegen/generator.hpp"
#include "compiler/ir/calls.hpp"
#include "compiler/ir/walk.hpp"

namespace fabula::codegen {

using ir::ExprKind;

bool Generator::changesLocals(ir::ExprId id) {
  if (changesLocals_.empty() || !id) return false;
  if (!changesLocals_[id]) {
    bool changes = body_[id].kind == ExprKind::Refer;
    forEachOperand(body_, body_[id], [&](ir::ExprId operand) { changes = changes || changesLocals(operand); });
    changesLocals_[id] = changes;
  }
  return *changesLocals_[id];
}

bool Generator::mentions(ir::ExprId id, ir::LocalId local) const {
  bool found = body_[id].kind == ExprKind::Local && body_[id].index == local.index;
  forEachOperand(body_, body_[id], [&](ir::ExprId operand) { found = found || mentions(operand, local); });
  return found;
}

bool Generator::hasAddress(ir::ExprId id) const {
  while (body_[id].kind == ExprKind::Member) id = body_[id].left;
  const ExprKind kind = body_[id].kind;
  return kind == ExprKind::Local || kind == ExprKind::Global || kind == ExprKind::Field || kind == ExprKind::Element ||
         kind == ExprKind::ReaField;
}

Generator::Address Generator::address(ir::ExprId id, bool keep) {
  const ir::Expr& expr = body_[id];
  if (!hasAddress(id)) return {.offset = scalar(id, keep), .type = expr.type};
  Address found;
  if (expr.kind == ExprKind::Member) {
    found = address(expr.left, keep);
    (found.steps.empty() ? found.offset : found.steps.back()) += expr.index;
  } else if (expr.kind == ExprKind::Element) {
    found = collectionAddress(expr.left, keep || changesLocals(expr.right));
    if (module_.types[found.type].kind == TypeKind::Dictionary) {
      found = entryAddress(std::move(found), value(expr.right, keep));
    } else {
      found.steps.insert(found.steps.end(), {scalar(expr.right, keep), 0});
    }
  } else {
    found = variableAddress(expr, keep);
  }
  found.type = expr.type;
  at(expr.extent.begin);
  return found;
}

Generator::Address Generator::collectionAddress(ir::ExprId id, bool keep) {
  Address found = address(id, keep);
  if (found.inEconomy)
    found = {.offset = temporary(found.type), .type = found.type, .unit = found.base, .column = found.offset};
  return found;
}

Generator::Address Generator::entryAddress(Address dictionary, Registers key) {
  const auto valueSlot = static_cast<u32>(1 + key.size());
  dictionary.keys.push_back({dictionary.steps.size(), dictionary.type, std::move(key)});
  dictionary.steps.insert(dictionary.steps.end(), {temporary(kInt), valueSlot});
  dictionary.type = valueOfDictionary(module_.types, dictionary.type);
  return dictionary;
}

bool Generator::runsCode(ir::ExprId id) const {
  const ir::Expr& expr = body_[id];
  bool runs = ir::namedFunction(module_, expr) || expr.kind == ExprKind::CallValue || expr.kind == ExprKind::Spawn ||
              (expr.kind == ExprKind::Builtin && infoOf(expr.builtin()).is(kWaits));
  for (const ir::Link& link : expr.kind == ExprKind::Chain ? body_[expr.links] : std::span<const ir::Link>())
    runs = runs || link.function;
  forEachOperand(body_, expr, [&](ir::ExprId operand) { runs = runs || runsCode(operand); });
  return runs;
}

Generator::Address Generator::variableAddress(const ir::Expr& expr, bool keep) {
  Address found;
  if (expr.kind == ExprKind::Local) {
    const ir::LocalId local(expr.index);
    if (body_[local].global) return scriptLocalAddress(local);
    if (module_.types[body_[local].type].kind != TypeKind::Reference) return {.offset = localRegisters_[local]};
    return {.root = Place::Root::Reference, .base = localRegisters_[local]};
  }
  if (expr.kind == ExprKind::Global) {
    found = globalAddress(GlobalId(expr.index));
  } else {
    found = {Place::Root::Field, expr.kind == ExprKind::ReaField, scalar(expr.left, keep), expr.index};
  }
  if (expr.native) found.native = place(found, 0, expr.type);
  return found;
}

Generator::Address Generator::globalAddress(GlobalId id) const {
  return {.root = Place::Root::Global, .offset = module_.globals[id].slot, .type = module_.globals[id].type};
}

Generator::Address Generator::elementAddress(u32 array, u32 index, TypeId element) {
  return {.offset = array, .steps = {index, 0}, .type = element};
}

Registers Generator::registersOf(const Address& address) const {
  Registers registers(slotsOf(address.type).size());
  std::iota(registers.begin(), registers.end(), address.offset);
  return registers;
}

u32 Generator::place(const Address& address, u32 slot, TypeId type) {
  Place row{address.root, address.base, address.offset, list(address.steps), type};
  (address.steps.empty() ? row.offset : function_.lists.back()) += slot;
  // Code tends to name the same few variables again and again.
  constexpr std::size_t kRecent = 8;
  const std::vector<Place>& places = function_.places;
  for (std::size_t at = places.size(); row.steps == 0 && at > 0 && at + kRecent > places.size(); --at) {
    const Place& old = places[at - 1];
    if (old.root == row.root && old.base == row.base && old.offset == row.offset && old.steps == 0 && old.type == type)
      return static_cast<u32>(at - 1);
  }
  function_.places.push_back(row);
  return static_cast<u32>(function_.places.size() - 1);
}

void Generator::fetch(const Address& address, Access access) {
  if (address.native != kNone) emit(Op::FetchNative, address.native);
  if (address.unit != kNone) emit(Op::ReaLoad, address.offset, address.unit, address.column);
  for (const Address::Key& key : address.keys) {
    const auto step = address.steps.begin() + static_cast<std::ptrdiff_t>(key.step);
    const u32 dictionary = place({.root = address.root,
                                  .base = address.base,
                                  .offset = address.offset,
                                  .steps = {address.steps.begin(), step},
                                  .type = key.dictionary});
    access == Access::Write ? emit(Op::Enter, dictionary, list(key.registers), *step)
                            : emit(Op::Lookup, *step, dictionary, list(key.registers));
  }
}

void Generator::flush(const Address& address) {
  if (address.native != kNone) emit(Op::FlushNative, address.native);
  if (address.unit != kNone) emit(Op::ReaStore, address.unit, address.offset, address.column);
}

void Generator::load(const Registers& targets, const Address& address) {
  if (address.isRegisters()) return move(targets, registersOf(address));
  fetch(address);
  for (u32 slot = 0; slot < targets.size(); ++slot) {
    if (address.inEconomy) {
      emit(Op::ReaLoad, targets[slot], address.base, address.offset + slot);
    } else {
      emit(Op::Load, targets[slot], place(address, slot, slotsOf(address.type)[slot]));
    }
  }
}

Registers Generator::load(const Address& address) {
  if (address.isRegisters()) return registersOf(address);
  Registers targets = temporaries(address.type);
  load(targets, address);
  return targets;
}

void Generator::store(const Address& address, const Registers& sources) {
  if (address.isRegisters()) return move(registersOf(address), sources);
  // The host is handed the whole variable, so the rest of it must be current.
  if (address.native != kNone ? function_.places[address.native].type != address.type || !address.steps.empty()
                              : !address.steps.empty())
    fetch(address, Access::Write);
  for (u32 slot = 0; slot < sources.size(); ++slot) {
    if (address.inEconomy) {
      emit(Op::ReaStore, address.base, sources[slot], address.offset + slot);
    } else {
      emit(Op::Store, place(address, slot, slotsOf(address.type)[slot]), sources[slot]);
    }
  }
  flush(address);
}

}  // namespace fabula::codegen
