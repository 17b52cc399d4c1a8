#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace fabula {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

/// "No index", wherever a plain number is one.
inline constexpr u32 kNone = 0xFFFFFFFF;

/// An index into one kind of table. It starts as none, and is true when it is something else.
template <class Tag>
struct Id {
  u32 index = kNone;

  constexpr Id() = default;
  constexpr explicit Id(std::size_t at) : index(static_cast<u32>(at)) {}
  constexpr explicit operator bool() const { return index != kNone; }
  friend constexpr auto operator<=>(const Id&, const Id&) = default;
};

/// The ids of a table's rows, for a range-based `for`.
template <class Key>
struct IdRange {
  struct Iterator {
    u32 at;
    Key operator*() const { return Key(at); }
    void operator++() { ++at; }
    bool operator==(const Iterator&) const = default;
  };
  u32 count;
  Iterator begin() const { return {0}; }
  Iterator end() const { return {count}; }
};

/// A vector that is indexed by one kind of id.
template <class Key, class Row>
class Table : public std::vector<Row> {
 public:
  using std::vector<Row>::vector;

  Row& operator[](Key id) { return std::vector<Row>::operator[](id.index); }
  const Row& operator[](Key id) const { return std::vector<Row>::operator[](id.index); }
  bool has(Key id) const { return id.index < this->size(); }
  IdRange<Key> ids() const { return {static_cast<u32>(this->size())}; }
  Key add(Row row) {
    this->push_back(std::move(row));
    return Key(this->size() - 1);
  }
};

}  // namespace fabula
