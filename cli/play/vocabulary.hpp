#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "cli/play/mistake.hpp"

namespace fabula::cli {

/// The names of one kind, as a player may write them: letter case is free wherever only one name fits.
class Vocabulary {
 public:
  /// `noun` is for messages. The rows, each with a `name`, outlive it.
  template <class Rows>
  Vocabulary(std::string_view noun, const Rows& rows) : noun_(noun) {
    for (const auto& row : rows) add(row.name);
  }

  /// The rows that the word may mean: just one if it is spelt exactly.
  std::vector<u32> matches(std::string_view word) const;
  bool has(std::string_view word) const { return !matches(word).empty(); }
  /// Throws PlayError unless one row fits.
  u32 require(Piece word) const;
  const std::vector<std::string_view>& names() const { return names_; }

 private:
  void add(std::string_view name);

  std::string_view noun_;
  std::vector<std::string_view> names_;
  std::unordered_map<std::string, std::vector<u32>> byFoldedName_;
};

}  // namespace fabula::cli
