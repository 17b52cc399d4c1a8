#pragma once

#include "compiler/source/json.hpp"
#include "compiler/source/source.hpp"
#include "vm/api/values.hpp"

namespace fabula::cli {

/// One line of `serve`'s input. Whatever is missing or unfit is reported as api::Problem.
class Request {
 public:
  explicit Request(std::string line);

  /// As it was written, or none.
  Value id() const;
  void allowOnly(std::string_view keys) const;

  bool has(std::string_view key) const { return document_->root.find(key) != nullptr; }
  std::string text(std::string_view key) const;
  bool flag(std::string_view key) const;
  double number(std::string_view key) const { return member(key, JsonValue::Kind::Number, "a number").number; }
  u64 count(std::string_view key) const;
  /// Given in milliseconds.
  Micros duration(std::string_view key) const;
  /// None if it is missing. Lasts as long as the request.
  FabulaValue value(std::string_view key);
  /// An array; empty if it is missing.
  FabulaValue list(std::string_view key);

 private:
  const JsonValue& member(std::string_view key, JsonValue::Kind kind, std::string_view expected) const;

  SourceSet sources_;
  std::optional<JsonDocument> document_;
  api::Loan loan_;
};

}  // namespace fabula::cli
