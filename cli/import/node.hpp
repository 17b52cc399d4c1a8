#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/source/json.hpp"

namespace fabula::cli::gauss {

/// A value in a project, with its place. The editor leaves out or nulls whatever isn't set, so that reads as nothing.
/// So does a value of the wrong kind, which is listed as a loss.
class Node {
 public:
  Node(const JsonValue* value, std::string place, std::vector<std::string>& losses)
      : value_(value), place_(std::move(place)), losses_(&losses) {}

  explicit operator bool() const { return value_ != nullptr && value_->kind != JsonValue::Kind::Null; }
  bool is(JsonValue::Kind kind) const { return value_ != nullptr && value_->kind == kind; }

  Node operator[](std::string_view key) const;
  Node at(std::size_t index) const;
  /// An array's elements or an object's members.
  std::vector<Node> items() const;
  std::string key() const { return std::string(value_ != nullptr ? value_->key : ""); }
  std::string text() const;
  /// The editor keeps some numbers as they were typed.
  std::optional<double> number() const;
  bool flag(bool otherwise = false) const;
  /// `{x, y}` or `["Point", x, y]`.
  std::optional<Point> point() const;
  /// Empty unless it has three corners.
  std::vector<Point> polygon() const;

  void lose(std::string_view what, u32 line = 0) const;
  /// Lists as lost each member that is set and isn't among these, which spaces part.
  void knowOnly(std::string_view keys) const;

 private:
  bool expect(bool fits, std::string_view kind) const;

  const JsonValue* value_;
  std::string place_;
  std::vector<std::string>* losses_;
};

}  // namespace fabula::cli::gauss
