#pragma once

#include <array>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vm/support/history.hpp"
#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

namespace fabula {

/// Why a stored file can't be used. The message is a clause without the file's name: "the module is cut short: ...".
struct FormatError : std::runtime_error {
  enum class Kind : u8 { Foreign, Truncated, Damaged, Newer };
  FormatError(Kind why, const std::string& message) : std::runtime_error(message), kind(why) {}
  Kind kind;
};

/// A struct that lists its members with FABULA_FIELDS.
template <class Row>
concept HasFields = requires(const Row& row) {
  row.fields([](const auto&...) {});
};

/// Writes values as bytes that are the same on every machine. Whole numbers take seven bits a byte, lowest first.
class ByteWriter {
 public:
  /// Takes bools, whole numbers, enums, reals, points, ids, strings, and vectors, arrays, optionals and FABULA_FIELDS
  /// structs of all these.
  template <class... Values>
  void write(const Values&... values) {
    (put(values), ...);
  }

  void number(u64 value);
  /// Little-endian.
  void fixed(u64 value, int size);
  void raw(std::string_view bytes) { bytes_ += bytes; }
  void reserve(std::size_t size) { bytes_.reserve(size); }

  const std::string& bytes() const { return bytes_; }
  std::string take() { return std::move(bytes_); }

 private:
  void put(bool value) { number(value ? 1 : 0); }
  void put(u8 value) { number(value); }
  void put(u16 value) { number(value); }
  /// One up, so that kNone takes a single byte.
  void put(u32 value) { number(static_cast<u32>(value + 1)); }
  void put(u64 value) { number(value); }
  void put(i64 value) { number(static_cast<u64>(value) << 1 ^ static_cast<u64>(value >> 63)); }
  void put(double value);
  void put(Point value) { write(value.x, value.y); }
  void put(std::string_view text);
  void put(const char* text) { put(std::string_view(text)); }

  template <class Enum>
  requires std::is_enum_v<Enum>
  void put(Enum value) { put(static_cast<std::underlying_type_t<Enum>>(value)); }
  template <class Tag>
  void put(Id<Tag> id) {
    put(id.index);
  }
  template <class Item>
  void put(const std::vector<Item>& items) {
    number(items.size());
    for (const Item& item : items) put(item);
  }
  template <class Item, std::size_t Size>
  void put(const std::array<Item, Size>& items) {
    for (const Item& item : items) put(item);
  }
  template <class Item>
  void put(const std::optional<Item>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <HasFields Row>
  void put(const Row& row) {
    row.fields([this](const auto&... members) { this->write(members...); });
  }

  std::string bytes_;
};

/// Reads what ByteWriter wrote, and throws FormatError at anything else. Its memory grows with the bytes that it is
/// given, whatever they claim. Strings are valid UTF-8; an enum may have any value of its underlying type.
class ByteReader {
 public:
  /// `noun` names the file in messages.
  explicit ByteReader(std::string_view bytes, std::string_view noun = "file")
      : rest_(bytes), noun_(noun), mayReserve_(kReservedForEachByte * bytes.size()) {}

  template <class... Values>
  void read(Values&... values) {
    readAs(History<>(), values...);
  }
  /// With each struct's members as one version of a format has them.
  template <class Version, class... Values>
  void readAs(Version version, Values&... values) {
    (get(version, values), ...);
  }

  u64 number(u64 largest = std::numeric_limits<u64>::max());
  u64 fixed(int size);
  std::string_view raw(u64 size);

  bool atEnd() const { return rest_.empty(); }
  void expectEnd() const;
  /// Throws "the NOUN is damaged: WHY".
  [[noreturn]] void refuse(std::string_view why) const;

 private:
  static constexpr u32 kMaxDepth = 1024;
  static constexpr u64 kReservedForEachByte = 32;

  u64 longNumber(u64 largest);
  /// How many of a list's items to make room for before they are read.
  u64 roomFor(u64 count, std::size_t itemSize);
  void get(bool& value) { value = number(1) != 0; }
  void get(u8& value) { value = static_cast<u8>(number(0xFF)); }
  void get(u16& value) { value = static_cast<u16>(number(0xFFFF)); }
  void get(u32& value);
  void getLong(u32& value);
  void get(u64& value) { value = number(); }
  void get(i64& value);
  void get(double& value);
  void get(Point& value) { read(value.x, value.y); }
  void get(std::string& text);

  template <class Enum>
  requires std::is_enum_v<Enum>
  void get(Enum& value) {
    std::underlying_type_t<Enum> stored{};
    get(stored);
    value = static_cast<Enum>(stored);
  }
  template <class Tag>
  void get(Id<Tag>& id) {
    get(id.index);
  }
  template <class Version, class Scalar>
  void get(Version, Scalar& value) {
    get(value);
  }
  template <class Version, class Item>
  void get(Version version, std::vector<Item>& items) {
    const u64 count = number(rest_.size());
    if (++depth_ > kMaxDepth) refuse("its lists are nested too deeply");
    items.clear();
    items.reserve(roomFor(count, sizeof(Item)));
    for (u64 i = 0; i < count; ++i) get(version, items.emplace_back());
    --depth_;
  }
  template <class Version, class Tag, class Item>
  void get(Version version, Table<Tag, Item>& items) {
    get(version, static_cast<std::vector<Item>&>(items));
  }
  template <class Version, class Item, std::size_t Size>
  void get(Version version, std::array<Item, Size>& items) {
    for (Item& item : items) get(version, item);
  }
  template <class Version, class Item>
  void get(Version version, std::optional<Item>& item) {
    item.reset();
    if (number(1) != 0) get(version, item.emplace());
  }
  template <class Version, HasFields Row>
  void get(Version version, Row& row) {
    version.fields(row, [this, version](auto&... members) { this->readAs(version, members...); });
  }

  std::string_view rest_;
  std::string_view noun_;
  u64 mayReserve_;
  u32 depth_ = 0;
};

}  // namespace fabula
