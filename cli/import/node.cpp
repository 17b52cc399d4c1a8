#include "cli/import/node.hpp"

#include <fmt/core.h>

#include <cmath>

#include "cli/console/output.hpp"
#include "cli/console/quantities.hpp"

namespace fabula::cli::gauss {

using Kind = JsonValue::Kind;

bool Node::expect(bool fits, std::string_view kind) const {
  if (*this && !fits) lose(fmt::format("this isn't {}", kind));
  return fits;
}

Node Node::operator[](std::string_view key) const {
  const JsonValue* member = expect(is(Kind::Object), "an object") ? value_->find(key) : nullptr;
  return {member, fmt::format("{}.{}", place_, key), *losses_};
}

Node Node::at(std::size_t index) const {
  const bool there = expect(is(Kind::Array), "an array") && index < value_->items.size();
  return {there ? &value_->items[index] : nullptr, fmt::format("{}[{}]", place_, index), *losses_};
}

std::vector<Node> Node::items() const {
  std::vector<Node> nodes;
  if (!expect(is(Kind::Array) || is(Kind::Object), "a list")) return nodes;
  for (const JsonValue& item : value_->items) {
    const JsonValue* id = item.kind == Kind::Object ? item.find("id") : nullptr;
    const std::string_view name = is(Kind::Object) ? item.key : id != nullptr ? id->string : "";
    nodes.emplace_back(&item, place_ + (name.empty() ? fmt::format("[{}]", nodes.size()) : '.' + clipped(name)),
                       *losses_);
  }
  return nodes;
}

std::string Node::text() const { return std::string(expect(is(Kind::String), "a string") ? value_->string : ""); }

std::optional<double> Node::number() const {
  constexpr double kLargest = 1e9;
  if (!*this || (is(Kind::String) && value_->string.empty())) return std::nullopt;
  const std::optional<double> number = is(Kind::Number) ? value_->number : parseReal(value_->string);
  return expect(number && std::abs(*number) <= kLargest, "a number of a likely size") ? number : std::nullopt;
}

bool Node::flag(bool otherwise) const { return expect(is(Kind::Bool), "true or false") ? value_->boolean : otherwise; }

std::optional<Point> Node::point() const {
  const std::optional<double> x = (is(Kind::Array) ? at(1) : (*this)["x"]).number();
  const std::optional<double> y = (is(Kind::Array) ? at(2) : (*this)["y"]).number();
  if (x.has_value() != y.has_value()) lose("this point lacks a coordinate");
  return x && y ? std::optional(Point{*x, *y}) : std::nullopt;
}

std::vector<Point> Node::polygon() const {
  std::vector<Point> corners;
  for (const Node& corner : (*this)["points"].items()) {
    if (const std::optional<Point> at = corner.point()) corners.push_back(*at);
  }
  return expect(corners.size() >= 3, "a polygon of three points or more") ? corners : std::vector<Point>();
}

void Node::lose(std::string_view what, u32 line) const {
  losses_->push_back(fmt::format("{}{}: {}", place_, line != 0 ? fmt::format(", line {}", line) : "", what));
}

void Node::knowOnly(std::string_view keys) const {
  if (!is(Kind::Object)) return;
  const std::string known = fmt::format(" {} ", keys);
  for (const Node& member : items()) {
    if (member && known.find(' ' + member.key() + ' ') == std::string::npos) member.lose("this setting isn't known");
  }
}

}  // namespace fabula::cli::gauss
