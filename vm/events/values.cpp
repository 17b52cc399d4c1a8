#include "vm/events/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "vm/events/collections.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/heap/dictionary.hpp"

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
      case TypeKind::Dictionary: return readDictionary(id, *slots, depth);
      case TypeKind::Routine:
        return *slots == 0 ? Value() : nameValue(module_.functions[asId<FunctionId>(*slots)].name, 0);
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

  Value readDictionary(TypeId id, Slot entries, u32 depth) {
    checkNesting(depth);
    const dictionary::Shape& shape = *runtime_.program.dictionaries[id];
    Value whole{.kind = Value::Kind::Dictionary};
    dictionary::forEachEntry(heap_, entries, shape, [&](u32 position) {
      const Slot* entry = dictionary::entryAt(heap_, entries, shape, position);
      whole.items.push_back(read(keyOfDictionary(module_.types, id), entry + dictionary::Shape::kKeySlot, depth + 1));
      whole.items.push_back(read(valueOfDictionary(module_.types, id), entry + shape.valueSlot(), depth + 1));
    });
    return whole;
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
    } else if (type.kind == TypeKind::Dictionary && value.kind >= Kind::List) {
      writeDictionary(id, value, *slots, depth);
    } else if (type.kind == TypeKind::Record && value.kind == Kind::Record && value.keys.size() == value.items.size()) {
      writeRecord(type, value, slots, depth);
    } else if (const std::optional<Slot> found = named ? lookUp(id, value) : std::nullopt) {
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

  std::optional<Slot> lookUp(TypeId id, const Value& value) const {
    const Type& type = module_.types[id];
    switch (type.kind) {
      case TypeKind::Routine:
        // The game's own come after its libraries', and hide them.
        for (Slot slot = module_.functions.size(); slot > 0; --slot) {
          const Function& function = module_.functions[asId<FunctionId>(slot)];
          if (function.name == value.text && canHold(module_, id, function)) return slot;
        }
        return std::nullopt;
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

  /// From a Dictionary; from a record, whose members' names spell the keys; or from a list of pairs.
  void writeDictionary(TypeId id, const Value& value, Slot& entries, u32 depth) {
    checkNesting(depth);
    const std::vector<Value>& items = value.items;
    const bool paired = value.kind == Value::Kind::Dictionary;
    for (std::size_t at = 0; at < items.size(); at += paired ? 2 : 1) {
      if (paired && at + 1 < items.size()) {
        writeEntry(id, items[at], items[at + 1], entries, depth);
      } else if (at < value.keys.size()) {
        writeEntry(id, keySpelt(module_.types[keyOfDictionary(module_.types, id)].kind, value.keys[at]), items[at],
                   entries, depth);
      } else if (!paired && items[at].kind == Value::Kind::List && items[at].items.size() == 2) {
        writeEntry(id, items[at].items[0], items[at].items[1], entries, depth);
      } else {
        throw ScriptError(fmt::format("{} is no key with its value", toJson(items[at])));
      }
    }
  }

  void writeEntry(TypeId id, const Value& key, const Value& value, Slot& entries, u32 depth) {
    const dictionary::Shape& shape = *runtime_.program.dictionaries[id];
    const std::span<const TypeId> layout = module_.types[shape.entry].slots;
    std::vector<Slot> entry(shape.stride);
    try {
      write(keyOfDictionary(module_.types, id), key, &entry[dictionary::Shape::kKeySlot], depth + 1);
      write(valueOfDictionary(module_.types, id), value, &entry[shape.valueSlot()], depth + 1);
      u32 position = dictionary::find(heap_, entries, shape, &entry[dictionary::Shape::kKeySlot]);
      if (position == kNone) position = dictionary::add(heap_, entries, shape, &entry[dictionary::Shape::kKeySlot]);
      std::swap_ranges(entry.begin() + shape.valueSlot(), entry.end(),
                       heap_.slots(entries) + u64{position} * shape.stride + shape.valueSlot());
    } catch (const ScriptError&) {
      heap_.releaseAll(entry.data(), layout);
      throw;
    }
    heap_.releaseAll(entry.data(), layout);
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

bool equalSlots(Runtime& runtime, TypeId scalar, Slot left, Slot right, u32 depth, u64& visited);

/// Of two dictionaries of one length, in whatever order.
bool equalEntries(Runtime& runtime, const dictionary::Shape& shape, Slot left, Slot right, u32 depth, u64& visited) {
  const Heap& heap = runtime.state.heap;
  const std::vector<TypeId>& layout = runtime.module.types[shape.entry].slots;
  bool equal = true;
  dictionary::forEachEntry(heap, left, shape, [&](u32 position) {
    runtime.spend(1 + shape.stride / kComparedSlots);
    const Slot* mine = dictionary::entryAt(heap, left, shape, position);
    const u32 other = equal ? findKey(runtime, right, shape, mine + dictionary::Shape::kKeySlot) : kNone;
    equal = other != kNone;
    for (u32 at = shape.valueSlot(); equal && at < shape.stride; ++at)
      equal = equalSlots(runtime, layout[at], mine[at], dictionary::entryAt(heap, right, shape, other)[at], depth + 1,
                         visited);
  });
  return equal;
}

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
    case TypeKind::Array:
    case TypeKind::Dictionary: break;
    default: return left == right;
  }
  const std::optional<dictionary::Shape>& shape = runtime.program.dictionaries[scalar];
  if (shape ? dictionary::length(heap, left) != dictionary::length(heap, right) : heap.size(left) != heap.size(right))
    return false;
  checkNesting(depth);
  const std::vector<TypeId>& layout = runtime.module.types[TypeId(type.of)].slots;
  const u64 total = heap.size(left) * layout.size();
  if ((visited += total) > runtime.options.maxMemory / sizeof(Slot)) {
    throw ScriptError("these values are too large to compare");
  }
  if (shape) return equalEntries(runtime, *shape, left, right, depth, visited);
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
