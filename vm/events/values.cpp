#include "vm/events/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"

namespace fabula {
namespace {

// A record may hold an array of its own type, and shared arrays can spell out far more than they store.
constexpr u32 kMaxNesting = 256;
/// In a step.
constexpr u64 kComparedSlots = 4;

void checkNesting(u32 depth) {
  if (depth > kMaxNesting) throw ScriptError(fmt::format("this value is nested more than {} deep", kMaxNesting));
}

Value nameValue(std::string_view name, Slot slot) {
  return {.kind = Value::Kind::Name, .integer = asInt(slot), .text = std::string(name)};
}

class Reader {
 public:
  explicit Reader(const Runtime& runtime) : runtime_(runtime), module_(runtime.module), heap_(runtime.state.heap) {}

  Value read(TypeId id, const Slot* slots, u32 depth = 0) {
    const Type& type = module_.types[id];
    spend(sizeof(Value));
    switch (type.kind) {
      case TypeKind::Int: return Value::ofInt(asInt(*slots));
      case TypeKind::Real: return Value::ofReal(asReal(*slots));
      case TypeKind::Bool: return Value::ofBool(*slots != 0);
      case TypeKind::Point: return Value::ofPoint(asPoint(slots));
      case TypeKind::String:
        if (depth > 0) spend(heap_.size(*slots));
        return Value::ofString(std::string(heap_.text(*slots)));
      case TypeKind::Thing:
        return *slots == 0 ? Value() : nameValue(module_.things[asId<ThingId>(*slots)].name, *slots);
      case TypeKind::Room: return *slots == 0 ? Value() : nameValue(module_.rooms[asId<RoomId>(*slots)].name, *slots);
      case TypeKind::Direction: return nameValue(kDirections[*slots], *slots);
      case TypeKind::Enum: return nameValue(type.members[*slots].name, *slots);
      case TypeKind::Entity: {
        const Entity* entity = findEntity(runtime_.state, *slots);
        return entity == nullptr ? Value() : nameValue(nameOf(runtime_.state, *entity), *slots);
      }
      case TypeKind::ReaEntity:
        return runtime_.economy.alive(*slots) ? nameValue(reaNameOf(runtime_, *slots), *slots) : Value();
      case TypeKind::Record: return readRecord(type, slots, depth);
      case TypeKind::Array: return readArray(TypeId(type.of), *slots, depth);
      default: return {};
    }
  }

 private:
  void spend(u64 bytes) {
    spent_ += bytes;
    if (spent_ > runtime_.options.maxMemory) heap_.arena().refuse();
  }

  Value readRecord(const Type& type, const Slot* slots, u32 depth) {
    checkNesting(depth);
    Value record{.kind = Value::Kind::Record};
    for (const Member& member : type.members) {
      record.keys.push_back(member.name);
      record.items.push_back(read(member.type, slots, depth + 1));
      slots += slotCount(module_.types, member.type);
    }
    return record;
  }

  Value readArray(TypeId element, Slot array, u32 depth) {
    checkNesting(depth);
    const u64 stride = slotCount(module_.types, element);
    if (spent_ + u64{heap_.size(array)} * sizeof(Value) > runtime_.options.maxMemory) heap_.arena().refuse();
    Value list = Value::ofList({});
    list.items.reserve(heap_.size(array));
    for (u64 i = 0; i < heap_.size(array); ++i) {
      list.items.push_back(read(element, heap_.slots(array) + i * stride, depth + 1));
    }
    return list;
  }

  const Runtime& runtime_;
  const Module& module_;
  const Heap& heap_;
  u64 spent_ = 0;
};

class Writer {
 public:
  explicit Writer(Runtime& runtime) : runtime_(runtime), module_(runtime.module), heap_(runtime.state.heap) {}

  /// Into slots that are zero. After a failure they hold what was made so far.
  void write(TypeId id, const Value& value, Slot* slots, u32 depth = 0) {
    using Kind = Value::Kind;
    if (value.kind == Kind::None) return;
    const Type& type = module_.types[id];
    const bool named = value.kind == Kind::Name || value.kind == Kind::String;
    if ((type.kind == TypeKind::Int && value.kind == Kind::Int) ||
        (type.kind == TypeKind::Bool && value.kind == Kind::Bool)) {
      *slots = type.kind == TypeKind::Bool ? value.integer != 0 : intSlot(value.integer);
    } else if (type.kind == TypeKind::Real && value.isNumber()) {
      *slots = realSlot(value.number());
    } else if (type.kind == TypeKind::Point && value.kind == Kind::Point) {
      storePoint(slots, value.point);
    } else if (type.kind == TypeKind::Point && value.kind == Kind::List && value.items.size() == 2 &&
               value.items[0].isNumber() && value.items[1].isNumber()) {
      storePoint(slots, {value.items[0].number(), value.items[1].number()});
    } else if (type.kind == TypeKind::String && named) {
      *slots = heap_.makeString(value.text);
    } else if (type.kind == TypeKind::Array && value.kind == Kind::List) {
      writeArray(TypeId(type.of), value.items, *slots, depth);
    } else if (type.kind == TypeKind::Record && value.kind == Kind::Record && value.keys.size() == value.items.size()) {
      writeRecord(type, value, slots, depth);
    } else if (const std::optional<Slot> found = named ? lookUp(type, value) : std::nullopt) {
      *slots = *found;
    } else {
      throw ScriptError(fmt::format("{} is no {}", toJson(value), typeName(module_, id)));
    }
  }

 private:
  template <class Rows, class Name>
  static std::optional<Slot> indexOf(const Rows& rows, std::string_view wanted, Name name, Slot first) {
    const auto found = std::ranges::find(rows, wanted, name);
    return found == rows.end() ? std::nullopt : std::optional(first + static_cast<Slot>(found - rows.begin()));
  }

  std::optional<Slot> lookUp(const Type& type, const Value& value) const {
    switch (type.kind) {
      case TypeKind::Thing: return indexOf(module_.things, value.text, &Thing::name, 1);
      case TypeKind::Room: return indexOf(module_.rooms, value.text, &Room::name, 1);
      case TypeKind::Direction: return indexOf(kDirections, value.text, std::identity(), 0);
      case TypeKind::Enum: return indexOf(type.members, value.text, &Member::name, 0);
      case TypeKind::Entity: return lookUpEntity(type, value);
      case TypeKind::ReaEntity: {
        const Slot entity = runtime_.economy.named(value.text, ReaTypeId(type.of));
        return entity != 0 ? std::optional(entity) : std::nullopt;
      }
      default: return std::nullopt;
    }
  }

  /// The handle that the value came from settles which of two namesakes it is, and saves a search.
  std::optional<Slot> lookUpEntity(const Type& type, const Value& value) const {
    Slot handle = intSlot(value.integer);
    const Entity* entity =
        static_cast<u32>(handle) < runtime_.state.entities.rows.size() ? runtime_.find(handle) : nullptr;
    if (entity == nullptr || entity->phase == Entity::Phase::Gone || nameOf(runtime_.state, *entity) != value.text) {
      handle = entityNamed(runtime_, value.text);
      entity = runtime_.find(handle);
    }
    if (entity == nullptr || (type.of != kNone && !expands(module_, entity->type, ClassId(type.of))))
      return std::nullopt;
    return handle;
  }

  void writeRecord(const Type& type, const Value& value, Slot* slots, u32 depth) {
    checkNesting(depth);
    for (const std::string& key : value.keys) {
      if (std::ranges::find(type.members, key, &Member::name) == type.members.end()) {
        throw ScriptError(fmt::format("{} has no member {}", type.name, key));
      }
    }
    for (const Member& member : type.members) {
      if (const auto key = std::ranges::find(value.keys, member.name); key != value.keys.end()) {
        write(member.type, value.items[key - value.keys.begin()], slots, depth + 1);
      }
      slots += slotCount(module_.types, member.type);
    }
  }

  void writeArray(TypeId element, const std::vector<Value>& items, Slot& array, u32 depth) {
    checkNesting(depth);
    array = heap_.resize(0, element, items.size());
    std::vector<Slot> one(slotCount(module_.types, element));
    for (std::size_t i = 0; i < items.size(); ++i) {
      std::ranges::fill(one, 0);
      try {
        write(element, items[i], one.data(), depth + 1);
      } catch (const ScriptError&) {
        heap_.releaseAll(one.data(), module_.types[element].slots);
        throw;
      }
      std::ranges::copy(one, heap_.slots(array) + i * one.size());
    }
  }

  Runtime& runtime_;
  const Module& module_;
  Heap& heap_;
};

bool equalSlots(Runtime& runtime, TypeId scalar, Slot left, Slot right, u32 depth, u64& visited) {
  const Heap& heap = runtime.state.heap;
  const Type& type = runtime.module.types[scalar];
  switch (type.kind) {
    case TypeKind::Real: return asReal(left) == asReal(right);
    case TypeKind::String:
      if (heap.size(left) >= kCopiedBytes) runtime.checkSteps();
      return equalTexts(runtime, left, right);
    case TypeKind::Entity:
      return left == right ||
             (findEntity(runtime.state, left) == nullptr && findEntity(runtime.state, right) == nullptr);
    case TypeKind::ReaEntity: return left == right || (!runtime.economy.alive(left) && !runtime.economy.alive(right));
    case TypeKind::Array: break;
    default: return left == right;
  }
  if (heap.size(left) != heap.size(right)) return false;
  checkNesting(depth);
  const std::vector<TypeId>& layout = runtime.module.types[TypeId(type.of)].slots;
  const u64 total = heap.size(left) * layout.size();
  if ((visited += total) > runtime.options.maxMemory / sizeof(Slot)) {
    throw ScriptError("these values are too large to compare");
  }
  for (u64 at = 0; at < total; ++at) {
    if (at % kComparedSlots == 0) runtime.spend(at > 0 || depth > 0);
    if (!equalSlots(runtime, layout[at % layout.size()], heap.slots(left)[at], heap.slots(right)[at], depth + 1,
                    visited)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::string reaNameOf(const Runtime& runtime, Slot entity) {
  if (const std::string_view name = runtime.economy.nameOf(entity); !name.empty()) return std::string(name);
  return fmt::format("{}#{}", runtime.module.reaTypes[runtime.economy.typeOf(entity)].name,
                     runtime.economy.serialOf(entity));
}

Value toValue(const Runtime& runtime, TypeId type, const Slot* slots) { return Reader(runtime).read(type, slots); }

void assignValue(Runtime& runtime, TypeId type, const Value& value, Slot* slots) {
  const std::vector<TypeId>& layout = runtime.module.types[type].slots;
  std::vector<Slot> made(layout.size());
  try {
    Writer(runtime).write(type, value, made.data());
  } catch (const ScriptError&) {
    runtime.state.heap.releaseAll(made.data(), layout);
    throw;
  }
  runtime.state.heap.releaseAll(slots, layout);
  std::ranges::copy(made, slots);
}

Slot toTextSlot(Runtime& runtime, TypeId type, const Slot* slots) {
  Heap& heap = runtime.state.heap;
  if (type == kString) return heap.retain(*slots);
  if (type != kInt) {
    const Value value = toValue(runtime, type, slots);
    runtime.spend(valueSteps(value, kScannedBytes));
    return heap.makeString(toText(value));
  }
  std::array<char, 24> digits{};
  return heap.makeString(
      {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), asInt(*slots)).ptr});
}

bool equalTexts(Runtime& runtime, Slot left, Slot right) {
  const Heap& heap = runtime.state.heap;
  runtime.spend(equalTextSteps(heap.size(left), heap.size(right)));
  return heap.text(left) == heap.text(right);
}

bool equalDeep(Runtime& runtime, TypeId scalar, Slot left, Slot right) {
  u64 visited = 0;
  return equalSlots(runtime, scalar, left, right, 0, visited);
}

}  // namespace fabula
