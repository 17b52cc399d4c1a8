#include "vm/support/value.hpp"

#include <fmt/core.h>

#include "vm/support/text.hpp"

namespace fabula {
namespace {

std::string jsonReal(double number) {
  return std::isfinite(number) ? formatReal(number) : jsonString(formatReal(number));
}

template <class Show>
std::string joined(const Value& value, std::string_view separator, Show show) {
  std::string out;
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (i > 0) out += separator;
    out += show(i < value.keys.size() ? value.keys[i] : "", value.items[i]);
  }
  return out;
}

template <class Show>
std::string entries(const Value& dictionary, std::string_view separator, Show show) {
  std::string out = "{";
  for (std::size_t i = 0; i + 1 < dictionary.items.size(); i += 2) {
    if (i > 0) out += separator;
    out += show(toText(dictionary.items[i]), dictionary.items[i + 1]);
  }
  return out + '}';
}

}  // namespace

bool Value::operator==(const Value& other) const {
  return kind == other.kind && (kind == Kind::Name || integer == other.integer) && point == other.point &&
         text == other.text && items == other.items && keys == other.keys;
}

std::string formatReal(double number) {
  if (number == 0) return "0";
  if (std::isnan(number)) return "nan";  // Its sign differs between CPUs.
  return fmt::format("{}", number);
}

std::string toText(const Value& value) {
  using Key = const std::string&;
  switch (value.kind) {
    case Value::Kind::None: return "none";
    case Value::Kind::Bool: return value.integer != 0 ? "true" : "false";
    case Value::Kind::Int: return std::to_string(value.integer);
    case Value::Kind::Real: return formatReal(value.point.x);
    case Value::Kind::Point: return '<' + formatReal(value.point.x) + ", " + formatReal(value.point.y) + '>';
    case Value::Kind::List: return '[' + joined(value, ", ", [](Key, const Value& item) { return toText(item); }) + ']';
    case Value::Kind::Record:
      return '(' + joined(value, ", ", [](Key key, const Value& item) { return key + ": " + toText(item); }) + ')';
    case Value::Kind::Dictionary:
      return entries(value, ", ", [](Key key, const Value& item) { return key + ": " + toText(item); });
    default: return value.text;
  }
}

std::string toJson(const Value& value) {
  using Key = const std::string&;
  switch (value.kind) {
    case Value::Kind::None: return "null";
    case Value::Kind::Real: return jsonReal(value.point.x);
    case Value::Kind::Point: return '[' + jsonReal(value.point.x) + ',' + jsonReal(value.point.y) + ']';
    case Value::Kind::String:
    case Value::Kind::Name: return jsonString(value.text);
    case Value::Kind::List: return '[' + joined(value, ",", [](Key, const Value& item) { return toJson(item); }) + ']';
    case Value::Kind::Record:
      return '{' + joined(value, ",", [](Key key, const Value& item) { return jsonString(key) + ':' + toJson(item); }) +
             '}';
    case Value::Kind::Dictionary:
      return entries(value, ",", [](Key key, const Value& item) { return jsonString(key) + ':' + toJson(item); });
    default: return toText(value);
  }
}

}  // namespace fabula
