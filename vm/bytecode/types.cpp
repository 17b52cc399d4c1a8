#include "vm/bytecode/types.hpp"

namespace fabula {
namespace {

constexpr u32 kMaxRecordDepth = 256;

bool hasNoSlots(TypeKind kind) {
  return kind == TypeKind::Void || kind == TypeKind::Nothing || kind == TypeKind::Error;
}

/// A record that holds itself runs into the depth limit.
bool layOutOne(Types& types, TypeId id, u32 depth) {
  Type& type = types[id];
  if (!type.slots.empty() || hasNoSlots(type.kind)) return true;
  if (type.kind != TypeKind::Record) {
    type.slots = type.kind == TypeKind::Point ? std::vector{kReal, kReal} : std::vector{id};
    return true;
  }
  if (depth == kMaxRecordDepth || type.members.empty()) return false;
  std::vector<TypeId> slots;
  for (const Member& member : type.members) {
    if (!types.has(member.type) || !layOutOne(types, member.type, depth + 1)) return false;
    const std::vector<TypeId>& inner = types[member.type].slots;
    if (inner.empty() || slots.size() + inner.size() > kMaxRecordSlots) return false;
    slots.insert(slots.end(), inner.begin(), inner.end());
  }
  type.slots = std::move(slots);
  return true;
}

}  // namespace

Types basicTypes() {
  Types types;
  for (u8 kind = 0; kind <= static_cast<u8>(TypeKind::Error); ++kind) types.add({.kind = static_cast<TypeKind>(kind)});
  types.add({.kind = TypeKind::Array, .of = kPoint.index});
  types.add({.kind = TypeKind::Array, .of = kEntity.index});
  layOut(types);
  return types;
}

TypeId layOut(Types& types) {
  TypeId faulty;
  for (const TypeId id : types.ids()) {
    if (!layOutOne(types, id, 0) && !faulty) faulty = id;
  }
  return faulty;
}

}  // namespace fabula
