#include "vm/bytecode/types.hpp"

#include <algorithm>

#include "vm/support/digits.hpp"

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
    if (inner.empty() || slots.size() + inner.size() > (type.isEntry() ? 2 * kMaxRecordSlots + 1 : kMaxRecordSlots))
      return false;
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

Type entryType(TypeId key, TypeId value) {
  return {.kind = TypeKind::Record, .members = {{"Hash", kInt}, {"Key", key}, {"Value", value}}};
}

Value keySpelt(TypeKind kind, std::string_view text) {
  std::string_view rest = text;
  const auto skips = [&](std::string_view sign) {
    return rest.starts_with(sign) && (rest.remove_prefix(sign.size()), true);
  };
  const auto reads = [&](auto& number) { return takeNumber(rest, number); };
  if (i64 number = 0; kind == TypeKind::Int && reads(number) && rest.empty()) return Value::ofInt(number);
  if (Point at;
      kind == TypeKind::Point && skips("<") && reads(at.x) && (skips(", ") || skips(",")) && reads(at.y) && rest == ">")
    return Value::ofPoint(at);
  if (kind == TypeKind::Bool && (text == "true" || text == "false")) return Value::ofBool(text == "true");
  return Value::ofString(std::string(text));
}

bool hasEntityKeys(const Types& types) {
  const auto isHandle = [&](TypeId slot) {
    return types[slot].kind == TypeKind::Entity || types[slot].kind == TypeKind::ReaEntity;
  };
  return std::ranges::any_of(types, [&](const Type& type) {
    return type.isEntry() && std::ranges::any_of(types[keyOfEntry(type)].slots, isHandle);
  });
}

std::vector<TypeId> parametersOf(const Type& type) {
  std::vector<TypeId> parameters;
  for (const Member& member : type.members) parameters.push_back(member.type);
  return parameters;
}

TypeId layOut(Types& types) {
  TypeId faulty;
  for (const TypeId id : types.ids()) {
    if (!layOutOne(types, id, 0) && !faulty) faulty = id;
  }
  return faulty;
}

}  // namespace fabula
