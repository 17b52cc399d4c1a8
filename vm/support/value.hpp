#pragma once

#include <string>
#include <vector>

#include "vm/support/fields.hpp"
#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

namespace fabula {

/// A value that stands by itself, outside any game's memory: what hosts, traces, saves and initial values use.
struct Value {
  /// A Name is an entity, thing, room, direction, enum member or routine.
  enum class Kind : u8 { None, Bool, Int, Real, String, Point, Name, List, Record, Dictionary };

  Kind kind = Kind::None;
  i64 integer = 0;                ///< Bool and Int. For a Name made by a running game, the slot that it came from.
  Point point;                    ///< Point; a Real is its x.
  std::string text;               ///< String and Name.
  std::vector<Value> items;       ///< List and Record. Dictionary: each key, then its value.
  std::vector<std::string> keys;  ///< Record: the name of each item.
  FABULA_FIELDS(kind, integer, point.x, point.y, text, items, keys)

  static Value ofBool(bool truth) { return {.kind = Kind::Bool, .integer = truth}; }
  static Value ofInt(i64 number) { return {.kind = Kind::Int, .integer = number}; }
  static Value ofReal(double number) { return {.kind = Kind::Real, .point = {number, 0}}; }
  static Value ofPoint(Point at) { return {.kind = Kind::Point, .point = at}; }
  static Value ofString(std::string text) { return {.kind = Kind::String, .text = std::move(text)}; }
  static Value ofName(std::string name) { return {.kind = Kind::Name, .text = std::move(name)}; }
  static Value ofList(std::vector<Value> items) { return {.kind = Kind::List, .items = std::move(items)}; }

  bool isNumber() const { return kind == Kind::Int || kind == Kind::Real; }
  double number() const { return kind == Kind::Int ? static_cast<double>(integer) : point.x; }
  bool operator==(const Value& other) const;
};

/// The fewest digits that read back equal, with an exponent only below 1e-4 and from 1e16 up.
std::string formatReal(double number);

/// As scripts print it: `3`, `<1, 2.5>`, `[a, b]`, `(A: 1, B: 2)`, `{a: 1}`, `none`. Strings are bare.
std::string toText(const Value& value);

/// As the JSON trace has it. A real that isn't finite becomes a string, since JSON has no such number.
/// A dictionary is an object, with its keys as text.
std::string toJson(const Value& value);

}  // namespace fabula
