#include <numeric>

#include "compiler/codegen/generator.hpp"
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
    found = address(expr.left, keep || changesLocals(expr.right));
    if (found.inEconomy) found = {.offset = load(found).front()};
    found.steps.insert(found.steps.end(), {scalar(expr.right, keep), 0});
  } else {
    found = variableAddress(expr, keep);
  }
  found.type = expr.type;
  at(expr.extent.begin);
  return found;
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

void Generator::fetch(const Address& address) {
  if (address.native != kNone) emit(Op::FetchNative, address.native);
}

void Generator::flush(const Address& address) {
  if (address.native != kNone) emit(Op::FlushNative, address.native);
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
  if (address.native != kNone && function_.places[address.native].type != address.type) fetch(address);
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
