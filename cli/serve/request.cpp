#include "cli/serve/request.hpp"

#include <fmt/core.h>

#include "vm/api/boundary.hpp"

namespace fabula::cli {
namespace {

using JsonKind = JsonValue::Kind;

Value valueIn(const JsonValue& json) {
  switch (json.kind) {
    case JsonKind::Null: return {};
    case JsonKind::Bool: return Value::ofBool(json.boolean);
    case JsonKind::Number: return json.whole ? Value::ofInt(json.integer) : Value::ofReal(json.number);
    case JsonKind::String: return Value::ofString(std::string(json.string));
    case JsonKind::Array:
    case JsonKind::Object: break;
  }
  Value value{.kind = json.kind == JsonKind::Array ? Value::Kind::List : Value::Kind::Record};
  for (const JsonValue& item : json.items) {
    value.items.push_back(valueIn(item));
    if (json.kind == JsonKind::Object) value.keys.emplace_back(item.key);
  }
  return value;
}

}  // namespace

Request::Request(std::string line) {
  Diagnostics diagnostics;
  const SourceFile& file = sources_[sources_.add("request", std::move(line), diagnostics)];
  if (!diagnostics.hasErrors()) document_ = parseJson(file, diagnostics);
  if (diagnostics.hasErrors()) api::misuse("the request is no JSON: " + diagnostics.all().front().message);
  if (!document_ || document_->root.kind != JsonKind::Object) api::misuse("a request must be a JSON object");
}

Value Request::id() const {
  const JsonValue* id = document_->root.find("id");
  return id == nullptr ? Value() : valueIn(*id);
}

void Request::allowOnly(std::string_view keys) const {
  const std::string allowed = fmt::format(" id op {} ", keys);
  for (const JsonValue& item : document_->root.items) {
    const bool word = !item.key.empty() && item.key.find(' ') == std::string_view::npos;
    if (word && allowed.find(fmt::format(" {} ", item.key)) != std::string::npos) continue;
    api::misuse(fmt::format("'{}' takes no '{}'{}{}", text("op"), item.key, keys.empty() ? "" : ", only: ", keys));
  }
}

const JsonValue& Request::member(std::string_view key, JsonKind kind, std::string_view expected) const {
  const JsonValue* found = document_->root.find(key);
  if (found == nullptr || found->kind != kind) api::misuse(fmt::format("'{}' must be {}", key, expected));
  return *found;
}

std::string Request::text(std::string_view key) const {
  const std::string_view found = member(key, JsonKind::String, "a string").string;
  if (found.find('\0') != std::string_view::npos) api::misuse(fmt::format("'{}' can't hold a zero byte", key));
  return std::string(found);
}

bool Request::flag(std::string_view key) const { return has(key) && member(key, JsonKind::Bool, "a bool").boolean; }

u64 Request::count(std::string_view key) const {
  const JsonValue& number = member(key, JsonKind::Number, "a number");
  if (!number.whole || number.integer < 0) api::misuse(fmt::format("'{}' must be whole, and not negative", key));
  return static_cast<u64>(number.integer);
}

Micros Request::duration(std::string_view key) const {
  constexpr double kLongest = 1e15;
  const double milliseconds = number(key);
  if (!(milliseconds >= 0 && milliseconds <= kLongest)) api::misuse(fmt::format("'{}' must be from 0 to 1e15", key));
  return std::llround(milliseconds * 1000);
}

FabulaValue Request::value(std::string_view key) {
  return has(key) ? loan_.lend(valueIn(*document_->root.find(key)), nullptr) : FabulaValue{};
}

FabulaValue Request::list(std::string_view key) {
  if (has(key)) member(key, JsonKind::Array, "an array");
  return value(key);
}

}  // namespace fabula::cli
