#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "vm/support/point.hpp"

namespace fabula {

class SourceFile;

/// A JSON value that knows where it was written. It points into its JsonDocument.
struct JsonValue {
  enum class Kind : u8 { Null, Bool, Number, String, Array, Object };

  Kind kind = Kind::Null;
  bool boolean = false;
  /// For a number: it is whole and fits `integer`.
  bool whole = false;
  Span span;
  double number = 0;
  i64 integer = 0;
  std::string_view string;
  /// An array's elements or an object's members, in the order written.
  std::span<const JsonValue> items;
  /// For a member of an object.
  std::string_view key;
  Span keySpan;

  /// An object's member, or null.
  const JsonValue* find(std::string_view name) const;
};

struct JsonDocument {
  JsonValue root;
  std::vector<std::vector<JsonValue>> values;
  std::vector<std::vector<char>> strings;

  JsonDocument() = default;
  JsonDocument(JsonDocument&&) = default;
  JsonDocument& operator=(JsonDocument&&) = default;
};

/// Gives nothing after reporting a syntax error. A repeated key is reported too. The file must outlive the result.
std::optional<JsonDocument> parseJson(const SourceFile& file, Diagnostics& diagnostics);

/// Reads values of an expected kind. Any other is reported, with its key, as `type-mismatch` and gives nothing.
class JsonReader {
 public:
  explicit JsonReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  std::optional<bool> boolean(const JsonValue& value);
  std::optional<double> number(const JsonValue& value);
  std::optional<i64> integer(const JsonValue& value);
  std::optional<std::string_view> string(const JsonValue& value);
  /// `[x, y]`.
  std::optional<Point> point(const JsonValue& value);
  /// The index of the string among `choices`.
  std::optional<std::size_t> choice(const JsonValue& value, std::initializer_list<std::string_view> choices);
  std::span<const JsonValue> array(const JsonValue& value);
  /// The members of an object with any keys.
  std::span<const JsonValue> members(const JsonValue& value);
  /// Whether it is an object. Reports each key that isn't among `keys`, with the nearest that is.
  bool object(const JsonValue& value, std::initializer_list<std::string_view> keys);
  /// The member. Its absence is reported, unless a misspelling of it is there.
  const JsonValue* require(const JsonValue& object, std::string_view key);
  /// Reports "'key' must be EXPECTED, but is ...".
  Diagnostic& mismatch(const JsonValue& value, std::string_view expected);

  Diagnostics& diagnostics() { return diagnostics_; }

 private:
  Diagnostics& diagnostics_;
};

}  // namespace fabula
