#pragma once

#include <fabula/fabula.h>

#include <forward_list>
#include <functional>

#include "vm/events/entities.hpp"

/// Between the runtime's values and the C interface's.
namespace fabula::api {

/// Each loaded state numbers its entities afresh, so its handles get an offset that makes earlier ones stale. A row is
/// known by its serial, with a bit that no entity's index has.
class Handles {
 public:
  Handles(const Runtime& runtime, u32 loads) : runtime_(runtime), offset_(u64{loads * 0x9E3779B1U} << 32) {}

  static bool isRow(FabulaEntity entity) { return (entity & kRowBit) != 0; }
  static u64 serialOf(FabulaEntity row) { return std::rotr(row & ~kRowBit, 32); }

  FabulaEntity publish(Slot handle) const { return handle == 0 ? 0 : handle + offset_; }
  /// Which may be anything.
  Slot unpublished(FabulaEntity entity) const { return entity - offset_; }
  /// 0 for one that is gone.
  FabulaEntity publishRow(Slot row) const;
  /// 0 for the name of anything but a live entity or row.
  FabulaEntity entityOf(const Value& name) const;
  bool isLiveRow(FabulaEntity entity) const {
    return isRow(entity) && runtime_.economy.withSerial(serialOf(entity)) != 0;
  }
  bool isAlive(FabulaEntity entity) const {
    return findLive(runtime_.state, entity - offset_) != nullptr || isLiveRow(entity);
  }
  /// These report misuse if it is stale.
  Slot resolve(FabulaEntity entity) const {
    if (findLive(runtime_.state, entity - offset_) == nullptr) reportStale();
    return entity - offset_;
  }
  Slot resolveRow(FabulaEntity row) const;
  Value nameValue(FabulaEntity entity) const;

 private:
  static constexpr u64 kRowBit = u64{1} << 31;
  [[noreturn]] static void reportStale();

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

/// All that a VM has lent since its game last changed. What is asked for again is lent again, so a host that only looks
/// needs no more memory for it.
class Library {
 public:
  /// What is read, and of whom.
  struct Key {
    const void* what = nullptr;
    u64 whose = 0;
    auto operator<=>(const Key&) const = default;
  };

  /// The memory goes at the next loan, since the call that changes the game may have been passed some of it.
  void expire() { expired_ = true; }
  FabulaValue lend(Key key, const Handles& handles, const std::function<Value()>& make);
  const std::vector<Slot>& column(FabulaMember field, const std::function<std::vector<Slot>()>& make);

 private:
  bool expired_ = false;
  Loan loan_;
  std::map<Key, FabulaValue> values_;
  std::map<FabulaMember, std::vector<Slot>> columns_;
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

inline u32 plainSlots(TypeId type) { return type == kPoint ? 2 : 1; }

/// Numbers, bools and points own nothing, and can go straight between slots and the host. These two give false for the
/// rest.
inline bool readPlain(TypeId type, const Slot* slot, FabulaValue& value) {
  if (type == kInt || type == kBool) {
    value = {.kind = type == kInt ? FABULA_INT : FABULA_BOOL, .integer = asInt(*slot)};
  } else if (type == kReal) {
    value = {.kind = FABULA_REAL, .real = asReal(*slot)};
  } else if (type == kPoint) {
    value = {.kind = FABULA_POINT, .point = {asReal(slot[0]), asReal(slot[1])}};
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
  } else if (type == kPoint && value.kind == FABULA_POINT) {
    storePoint(slot, {value.point.x, value.point.y});
  } else {
    return false;
  }
  return true;
}

}  // namespace fabula::api
