#include "compiler/project/map_document.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

constexpr std::string_view kArticle = "the ";

std::string_view withArticle(Element::Kind kind) {
  switch (kind) {
    case Element::Kind::Map: return "the map";
    case Element::Kind::Tileset: return "the tileset";
    case Element::Kind::Template: return "the template";
    case Element::Kind::Tile: return "the tile";
    case Element::Kind::Object: return "the object";
    case Element::Kind::Transport: return "the transport";
    default: return "the layer";
  }
}

}  // namespace

std::string_view nameOf(Element::Kind kind) { return withArticle(kind).substr(kArticle.size()); }

std::optional<double> finiteNumber(std::string_view text) {
  text = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

const Setting* Settings::find(std::string_view key) const {
  const auto found = values_.find(key);
  return found != values_.end() ? &found->second : nullptr;
}

const Setting& Settings::require(std::string_view key) const {
  if (const Setting* value = find(key)) return *value;
  throw Unreadable{span_, fmt::format("{} lacks {}", owner_, quoted(key))};
}

std::string_view Settings::text(std::string_view key) const {
  const Setting* value = find(key);
  return value != nullptr ? std::string_view(value->text) : "";
}

double Settings::number(std::string_view key) const {
  const std::optional<double> value = finiteNumber(require(key).text);
  if (!value) refuse(key, "a number");
  return *value;
}

i64 Settings::whole(std::string_view key) const {
  const double value = number(key);
  if (value != std::floor(value) || std::abs(value) > 1e18) refuse(key, "a whole number");
  return static_cast<i64>(value);
}

double Settings::measure(std::string_view key, double otherwise) const {
  const double value = find(key) != nullptr ? number(key) : otherwise;
  if (std::abs(value) > kMaxMeasure) refuse(key, "a number of at most 12 digits");
  return value;
}

void Settings::refuse(std::string_view key, std::string_view expected) const {
  const Setting& value = require(key);
  throw Unreadable{value.span, fmt::format("{} must be {}, but is {}", quoted(key), expected, quoted(value.text))};
}

Element::Element(Kind which, Span where)
    : kind(which), span(where), fields(where, withArticle(which)), properties(where, withArticle(which)) {}

std::string_view Element::className() const {
  const std::string_view name = fields.text("class");
  return name.empty() && (kind == Kind::Object || kind == Kind::Tile) ? fields.text("type") : name;
}

std::string Element::describe() const {
  const std::string_view name = fields.text("name");
  if (!name.empty()) return fmt::format("{} {}", withArticle(kind), quoted(name));
  if (const auto id = wholeNumber(fields.text("id"))) return fmt::format("{} {}", withArticle(kind), *id);
  return fmt::format("this {}", nameOf(kind));
}

}  // namespace fabula::maps
