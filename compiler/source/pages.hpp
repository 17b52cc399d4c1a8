#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>
#include <vector>

#include "vm/support/id.hpp"

/// A huge source is a few huge arrays in each stage of the compiler. These keep two stages, or two copies of one array,
/// from taking up memory at the same time. They do nothing to the arrays of an ordinary source.
namespace fabula {

/// The allocator uses the pages of a smaller array again, so releasing those would only cost time.
inline constexpr std::size_t kHugeBytes = std::size_t{32} << 20;

/// Gives the whole pages among these bytes back to the system, where it allows that. They mustn't be read again.
void releasePages(std::span<const std::byte> bytes);

/// As `push_back`, but a huge array that must move gives up its old pages as it goes.
template <class Row>
void appendRow(std::vector<Row>& rows, const Row& row) {
  static_assert(std::is_trivially_copyable_v<Row>);
  constexpr std::size_t kSlice = (1 << 20) / sizeof(Row);
  if (rows.size() < rows.capacity() || rows.size() < kHugeBytes / sizeof(Row)) return rows.push_back(row);
  const Row last = row;
  std::vector<Row> larger;
  larger.reserve(2 * rows.size());
  for (std::size_t at = 0; at < rows.size(); at += kSlice) {
    const std::span<const Row> slice(rows.data() + at, std::min(kSlice, rows.size() - at));
    larger.insert(larger.end(), slice.data(), slice.data() + slice.size());
    releasePages(std::as_bytes(slice));
  }
  larger.push_back(last);
  rows.swap(larger);
}

template <class Row>
void appendRows(std::vector<Row>& rows, std::span<const Row> more) {
  if (rows.size() < kHugeBytes / sizeof(Row)) {
    rows.insert(rows.end(), more.data(), more.data() + more.size());
  } else {
    for (const Row& row : more) appendRow(rows, row);
  }
}

template <class Key, class Row>
Key addRow(Table<Key, Row>& rows, const Row& row) {
  appendRow<Row>(rows, row);
  return Key(rows.size() - 1);
}

/// Counts the rows of a finished array that are no longer needed, and releases each page that holds no others.
class SpentRows {
 public:
  template <class Row>
  explicit SpentRows(const std::vector<Row>& rows) : SpentRows(std::as_bytes(std::span(rows)), sizeof(Row)) {
    static_assert(std::is_trivially_copyable_v<Row>);
  }

  bool has(u32 row) const { return spent_[row]; }
  /// From then on the row mustn't be read.
  void add(u32 row);
  void add(u32 first, u32 count) {
    for (u32 row = first; row < first + count; ++row) add(row);
  }

 private:
  SpentRows(std::span<const std::byte> bytes, std::size_t rowSize);

  std::span<const std::byte> bytes_;
  std::size_t rowSize_;
  std::size_t lead_;  ///< How far the array starts behind the start of its first block.
  std::vector<bool> spent_;
  std::vector<u32> spentBytes_;  ///< Of each block of pages.
};

}  // namespace fabula
