#include <fmt/core.h>

#include <algorithm>

#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"

namespace fabula {
namespace {

using Kind = JsonValue::Kind;

std::string describe(const JsonValue& value) {
  switch (value.kind) {
    case Kind::Null: return "null";
    case Kind::Bool: return value.boolean ? "true" : "false";
    case Kind::Number: return fmt::format("the number {}", value.number);
    case Kind::String: return "the string " + quoted(value.string);
    case Kind::Array: return fmt::format("an array of {}", value.items.size());
    case Kind::Object: break;
  }
  return "an object";
}

std::string listOf(std::initializer_list<std::string_view> words, std::string_view conjunction) {
  std::string list;
  for (const std::string_view& word : words) {
    if (!list.empty()) list += &word + 1 == words.end() ? conjunction : ", ";
    list += quoted(word);
  }
  return list;
}

void suggestString(Diagnostic& diagnostic, const std::string& nearest) {
  if (!nearest.empty()) diagnostic.didYouMean(nearest).replace(diagnostic.span, '"' + nearest + '"');
}

}  // namespace

Diagnostic& JsonReader::mismatch(const JsonValue& value, std::string_view expected) {
  std::string subject = value.keySpan ? quoted(value.key) : "this";
  return diagnostics_.report(Code::TypeMismatch, value.span,
                             fmt::format("{} must be {}, but is {}", subject, expected, describe(value)));
}

std::optional<bool> JsonReader::boolean(const JsonValue& value) {
  if (value.kind == Kind::Bool) return value.boolean;
  mismatch(value, "true or false");
  return std::nullopt;
}

std::optional<double> JsonReader::number(const JsonValue& value) {
  if (value.kind == Kind::Number) return value.number;
  mismatch(value, "a number");
  return std::nullopt;
}

std::optional<i64> JsonReader::integer(const JsonValue& value) {
  if (value.kind == Kind::Number && value.whole) return value.integer;
  mismatch(value, "a whole number");
  return std::nullopt;
}

std::optional<std::string_view> JsonReader::string(const JsonValue& value) {
  if (value.kind == Kind::String) return value.string;
  mismatch(value, "a string");
  return std::nullopt;
}

std::optional<Point> JsonReader::point(const JsonValue& value) {
  if (value.kind == Kind::Array && value.items.size() == 2 && value.items[0].kind == Kind::Number &&
      value.items[1].kind == Kind::Number) {
    return Point{value.items[0].number, value.items[1].number};
  }
  mismatch(value, "a point of two numbers, [x, y]");
  return std::nullopt;
}

std::optional<std::size_t> JsonReader::choice(const JsonValue& value, std::initializer_list<std::string_view> choices) {
  const auto* found = std::find(choices.begin(), choices.end(), value.string);
  if (value.kind == Kind::String && found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  suggestString(mismatch(value, listOf(choices, " or ")), NearestName(value.string).among(choices).best());
  return std::nullopt;
}

std::span<const JsonValue> JsonReader::array(const JsonValue& value) {
  if (value.kind == Kind::Array) return value.items;
  mismatch(value, "an array, [...]");
  return {};
}

std::span<const JsonValue> JsonReader::members(const JsonValue& value) {
  if (value.kind == Kind::Object) return value.items;
  mismatch(value, "an object, {...}");
  return {};
}

bool JsonReader::object(const JsonValue& value, std::initializer_list<std::string_view> keys) {
  for (const JsonValue& member : members(value)) {
    if (std::find(keys.begin(), keys.end(), member.key) != keys.end()) continue;
    std::string within = value.keySpan ? " in " + quoted(value.key) : "";
    Diagnostic& error = diagnostics_.report(Code::UnknownName, member.keySpan,
                                            fmt::format("unknown key {}{}", quoted(member.key), within));
    if (diagnostics_.flooded()) continue;
    error.suggest("the keys here are " + listOf(keys, " and "));
    suggestString(error, NearestName(member.key).among(keys).best());
  }
  return value.kind == Kind::Object;
}

const JsonValue* JsonReader::require(const JsonValue& object, std::string_view key) {
  if (const JsonValue* member = object.find(key)) return member;
  auto misspells = [&](const JsonValue& member) {
    NearestName nearest(member.key);
    nearest.consider(key);
    return !nearest.best().empty();
  };
  if (object.kind == Kind::Object && std::none_of(object.items.begin(), object.items.end(), misspells)) {
    diagnostics_.report(
        Code::Manifest, object.keySpan ? object.keySpan : object.span,
        fmt::format("{} lacks the key {}", object.keySpan ? quoted(object.key) : "this object", quoted(key)));
  }
  return nullptr;
}

}  // namespace fabula
