#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/value.hpp"

namespace fabula {

/// A value is a run of untagged 64-bit slots. A point is two reals and a record is its members end to end; every other
/// kind is a scalar of one slot. All-zero slots are a valid value of any type: zero, false, empty or none.
enum class TypeKind : u8 {
  Void,
  Int,
  Real,
  Bool,
  String,  ///< Counted.
  Point,
  Thing,      ///< ThingId + 1.
  Room,       ///< RoomId + 1.
  Direction,  ///< An index into kDirections.
  Entity,     ///< A handle. `of` is the ClassId, or kNone for any class.
  Nothing,    ///< The checker's type for `none`. No slot has it.
  Error,      ///< The checker's type for what it has reported. No slot has it.
  Enum,       ///< The member's ordinal.
  Record,
  Array,       ///< Counted, and copied on write. `of` is the element's TypeId.
  ReaEntity,   ///< A handle. `of` is the ReaTypeId.
  Reference,   ///< Counted: a `var` argument. `of` is the TypeId of what it refers to. Only registers have it.
  Dictionary,  ///< Counted, and copied on write. `of` is its entry: see `entryType`.
  Routine,     ///< FunctionId + 1. `of` is the result's TypeId, and the members are the parameters.
};

/// Every module's table of types starts with these.
inline constexpr TypeId kVoid{0}, kInt{1}, kReal{2}, kBool{3}, kString{4}, kPoint{5}, kThing{6}, kRoom{7},
    kDirection{8}, kEntity{9}, kNothing{10}, kError{11}, kPointArray{12}, kEntityArray{13};

inline constexpr std::array<std::string_view, 8> kDirections = {"Front",     "Back",       "Left",     "Right",
                                                                "FrontLeft", "FrontRight", "BackLeft", "BackRight"};

/// The most slots that one record may have.
inline constexpr u32 kMaxRecordSlots = 1024;

struct Member {
  std::string name;
  TypeId type;  ///< None for an enum's.
  FABULA_FIELDS(name, type)
};

struct Type {
  TypeKind kind = TypeKind::Void;
  u32 of = kNone;
  std::string name;             ///< An enum's or record's.
  std::vector<Member> members;  ///< Likewise.
  ClassId owner;                ///< The class that declares it, if any.
  Location location;
  FABULA_FIELDS(kind, of, name, members, owner, location)

  /// The scalar type of each slot. Not stored: `layOut` derives it.
  std::vector<TypeId> slots;

  /// Whether its objects hold any number of values of the type `of`.
  bool isCollection() const { return kind == TypeKind::Array || kind == TypeKind::Dictionary; }
  bool isCounted() const { return kind == TypeKind::String || kind == TypeKind::Reference || isCollection(); }
  bool isEntry() const { return kind == TypeKind::Record && name.empty() && members.size() == 3; }
  /// It is the same as another with the same parts, whatever its name.
  bool isComposite() const { return isEntry() || kind == TypeKind::Routine; }
};

using Types = Table<TypeId, Type>;

/// kVoid to kEntityArray, laid out.
Types basicTypes();

/// Fills in `slots` where they are missing. Returns a record that holds itself, is empty, is too large or too deep, or
/// has a member without slots; else none.
TypeId layOut(Types& types);

/// A dictionary's entry is a record without a name: the key's hash, the key and the value.
Type entryType(TypeId key, TypeId value);
inline TypeId keyOfEntry(const Type& entry) { return entry.members[1].type; }
inline TypeId keyOfDictionary(const Types& types, TypeId id) { return keyOfEntry(types[TypeId(types[id].of)]); }
inline TypeId valueOfDictionary(const Types& types, TypeId id) { return types[TypeId(types[id].of)].members[2].type; }
/// The key that an object's member stands for in JSON, which has only texts there: `7`, `true`, `<1, 2>` or a name. A
/// text that spells no such key stays a text.
Value keySpelt(TypeKind kind, std::string_view text);
/// For a slot of a key.
inline bool canBeInKey(TypeKind kind) { return kind <= TypeKind::Enum || kind == TypeKind::ReaEntity; }
/// Whether a game can tell entities that are gone apart, as it can where they are keys.
bool hasEntityKeys(const Types& types);

/// A routine type's parameters, or the types of a record's members.
std::vector<TypeId> parametersOf(const Type& type);

inline u32 slotCount(const Types& types, TypeId type) { return static_cast<u32>(types[type].slots.size()); }

}  // namespace fabula
