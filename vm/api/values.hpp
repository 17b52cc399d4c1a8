#pragma once

#include <fabula/fabula.h>

#include <forward_list>

#include "vm/events/runtime.hpp"

/// Between the runtime's values and the C interface's.
namespace fabula::api {

/// Each loaded state numbers its entities afresh, so its handles get an offset that makes earlier ones stale.
class Handles {
 public:
  Handles(const Runtime& runtime, u32 loads) : runtime_(runtime), offset_(u64{loads * 0x9E3779B1U} << 32) {}

  FabulaEntity publish(Slot handle) const { return handle == 0 ? 0 : handle + offset_; }
  /// 0 for the name of anything but a live entity.
  FabulaEntity entityOf(const Value& name) const;
  /// Reports misuse if it is stale.
  Slot resolve(FabulaEntity entity) const;
  Value nameValue(FabulaEntity entity) const;

 private:
  const Entity* findLive(Slot handle) const;

  const Runtime& runtime_;
  u64 offset_;
};

/// Holds the memory that values handed to the host point into. Without `handles`, no name is an entity.
class Loan {
 public:
  FabulaValue lend(const Value& value, const Handles* handles);
  const FabulaValue* lend(std::span<const Value> values, const Handles* handles);

 private:
  FabulaValue* lendAll(std::span<const Value> values, const Handles* handles);

  std::forward_list<std::string> texts_;
  std::forward_list<std::vector<FabulaValue>> lists_;
};

inline void addMember(Value& record, std::string_view key, Value value) {
  record.keys.emplace_back(key);
  record.items.push_back(std::move(value));
}

inline Value recordOf(std::initializer_list<std::pair<std::string_view, Value>> members) {
  Value record{.kind = Value::Kind::Record};
  for (const auto& [key, value] : members) addMember(record, key, value);
  return record;
}

/// Report misuse for what is malformed. Without `handles`, a name is its text.
Value copyIn(const FabulaValue& value, const Handles* handles, u32 depth = 0);
std::vector<Value> copyIn(const FabulaValue* values, std::size_t count, const Handles* handles, u32 depth = 0);

/// Numbers and bools own nothing, and can go straight between slots and the host. These two give false for the rest.
inline bool readPlain(TypeId type, const Slot* slot, FabulaValue& value) {
  if (type == kInt || type == kBool) {
    value = {.kind = type == kInt ? FABULA_INT : FABULA_BOOL, .integer = asInt(*slot)};
  } else if (type == kReal) {
    value = {.kind = FABULA_REAL, .real = asReal(*slot)};
  } else {
    return false;
  }
  return true;
}

inline bool writePlain(TypeId type, const FabulaValue& value, Slot* slot) {
  if (type == kInt && value.kind == FABULA_INT) {
    *slot = intSlot(value.integer);
  } else if (type == kReal && value.kind == FABULA_REAL) {
    *slot = realSlot(value.real);
  } else if (type == kBool && value.kind == FABULA_BOOL) {
    *slot = value.integer != 0 ? 1 : 0;
  } else {
    return false;
  }
  return true;
}

}  // namespace fabula::api
