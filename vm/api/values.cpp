#include "vm/api/values.hpp"

#include <cstring>

#include "vm/api/boundary.hpp"
#include "vm/events/values.hpp"

namespace fabula::api {

FabulaEntity Handles::publishRow(Slot row) const {
  return runtime_.economy.alive(row) ? std::rotl(runtime_.economy.serialOf(row), 32) | kRowBit : 0;
}

FabulaEntity Handles::entityOf(const Value& name) const {
  const Slot handle = intSlot(name.integer);
  const Entity* entity = findLive(runtime_.state, handle);
  if (entity != nullptr && nameOf(runtime_.state, *entity) == name.text) return publish(handle);
  return runtime_.economy.alive(handle) && reaNameOf(runtime_, handle) == name.text ? publishRow(handle) : 0;
}

void Handles::reportStale() { misuse("this entity is gone, or is from before a load"); }

Slot Handles::resolveRow(FabulaEntity entity) const {
  const Slot row = runtime_.economy.withSerial(serialOf(entity));
  if (row == 0) misuse("this row is gone");
  return row;
}

Value Handles::nameValue(FabulaEntity entity) const {
  const Slot handle = isRow(entity) ? resolveRow(entity) : resolve(entity);
  if (isRow(entity)) return {.kind = Value::Kind::Name, .integer = asInt(handle), .text = reaNameOf(runtime_, handle)};
  return toValue(runtime_, kEntity, &handle);
}

FabulaValue Library::lend(Key key, const Handles& handles, const std::function<Value()>& make) {
  if (!expired_) {
    if (const auto known = values_.find(key); known != values_.end()) return known->second;
  }
  const Value value = make();
  if (expired_) *this = {};
  return values_[key] = loan_.lend(value, &handles);
}

const std::vector<Slot>& Library::column(FabulaMember field, const std::function<std::vector<Slot>()>& make) {
  if (expired_) *this = {};
  const auto known = columns_.find(field);
  return known != columns_.end() ? known->second : columns_.emplace(field, make()).first->second;
}

FabulaValue Loan::lend(const Value& value, const Handles* handles) {
  using Kind = Value::Kind;
  switch (value.kind) {
    case Kind::None: break;
    case Kind::Bool: return fabula_bool(value.integer != 0);
    case Kind::Int: return fabula_int(value.integer);
    case Kind::Real: return fabula_real(value.number());
    case Kind::Point: return fabula_point(value.point.x, value.point.y);
    case Kind::String:
    case Kind::Name:
      return {.kind = value.kind == Kind::Name ? FABULA_NAME : FABULA_STRING,
              .entity = value.kind == Kind::Name && handles != nullptr ? handles->entityOf(value) : 0,
              .text = texts_.emplace_front(value.text).c_str(),
              .size = value.text.size()};
    case Kind::Dictionary: {
      FabulaValue* items = lendAll(value.items, handles);
      for (std::size_t i = 1; i < value.items.size(); i += 2)
        items[i].key = texts_.emplace_front(toText(value.items[i - 1])).c_str();
      return {.kind = FABULA_DICTIONARY, .size = value.items.size(), .items = items};
    }
    case Kind::List:
    case Kind::Record: {
      FabulaValue* items = lendAll(value.items, handles);
      for (std::size_t i = 0; i < std::min(value.keys.size(), value.items.size()); ++i) {
        items[i].key = texts_.emplace_front(value.keys[i]).c_str();
      }
      return {
          .kind = value.kind == Kind::List ? FABULA_LIST : FABULA_RECORD, .size = value.items.size(), .items = items};
    }
  }
  return {};
}

const FabulaValue* Loan::lend(std::span<const Value> values, const Handles* handles) {
  return lendAll(values, handles);
}

FabulaValue* Loan::lendAll(std::span<const Value> values, const Handles* handles) {
  std::vector<FabulaValue>& list = lists_.emplace_front();
  list.reserve(values.size());
  for (const Value& value : values) list.push_back(lend(value, handles));
  return list.data();
}

Value copyIn(const FabulaValue& value, const Handles* handles, u32 depth) {
  constexpr u32 kDeepest = 256;
  if (depth > kDeepest) misuse("a value holds itself, or is nested too deep");
  switch (value.kind) {
    case FABULA_NONE: return {};
    case FABULA_BOOL: return Value::ofBool(value.integer != 0);
    case FABULA_INT: return Value::ofInt(value.integer);
    case FABULA_REAL: return Value::ofReal(value.real);
    case FABULA_POINT: return Value::ofPoint({value.point.x, value.point.y});
    case FABULA_STRING:
    case FABULA_NAME: {
      if (value.kind == FABULA_NAME && value.entity != 0 && handles != nullptr) return handles->nameValue(value.entity);
      std::string text(bytesIn(value.text, value.size, "a value's text"));
      if (!isValidUtf8(text)) misuse("a value's text isn't UTF-8");
      return value.kind == FABULA_NAME ? Value::ofName(std::move(text)) : Value::ofString(std::move(text));
    }
    case FABULA_LIST: return Value::ofList(copyIn(value.items, value.size, handles, depth + 1));
    case FABULA_DICTIONARY:
      if (value.size % 2 != 0) misuse("a dictionary's last key has no value");
      return {.kind = Value::Kind::Dictionary, .items = copyIn(value.items, value.size, handles, depth + 1)};
    case FABULA_RECORD: {
      Value record{.kind = Value::Kind::Record, .items = copyIn(value.items, value.size, handles, depth + 1)};
      for (const FabulaValue& item : std::span(value.items, value.size)) {
        record.keys.emplace_back(required(item.key, "a member's key"));
      }
      return record;
    }
  }
  misuse("a value is of no known kind");
}

std::vector<Value> copyIn(const FabulaValue* values, std::size_t count, const Handles* handles, u32 depth) {
  std::vector<Value> copies;
  for (std::size_t i = 0; i < count; ++i) {
    copies.push_back(copyIn(required(values, "an array of values")[i], handles, depth));
  }
  return copies;
}

}  // namespace fabula::api

const FabulaValue* fabula_member(const FabulaValue* record, const char* key) {
  static constexpr FabulaValue kMissing{};
  if (record == nullptr || record->items == nullptr || key == nullptr) return &kMissing;
  if (record->kind != FABULA_RECORD && record->kind != FABULA_DICTIONARY) return &kMissing;
  for (const FabulaValue& item : std::span(record->items, record->size)) {
    if (item.key != nullptr && std::strcmp(item.key, key) == 0) return &item;
  }
  return &kMissing;
}
