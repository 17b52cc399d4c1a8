#include "cli/play/vocabulary.hpp"

#include <fmt/core.h>

#include "compiler/source/names.hpp"

namespace fabula::cli {

void Vocabulary::add(std::string_view name) {
  byFoldedName_[foldCase(name)].push_back(static_cast<u32>(names_.size()));
  names_.push_back(name);
}

std::vector<u32> Vocabulary::matches(std::string_view word) const {
  const auto found = byFoldedName_.find(foldCase(word));
  if (found == byFoldedName_.end()) return {};
  if (found->second.size() > 1) {
    const std::string exact = normalize(word);
    for (const u32 row : found->second) {
      if (names_[row] == exact) return {row};
    }
  }
  return found->second;
}

u32 Vocabulary::require(Piece word) const {
  const std::vector<u32> rows = matches(word.text);
  if (rows.empty()) {
    reject(Code::UnknownName, word, fmt::format("the game has no {} {}", noun_, quoted(word.text)),
           NearestName(word.text).among(names_).question());
  }
  if (rows.size() > 1) {
    reject(Code::UnknownName, word,
           fmt::format("{} could be {} or {}", quoted(word.text), quoted(names_[rows[0]]), quoted(names_[rows[1]])),
           "write it in the letter case in which it is declared");
  }
  return rows[0];
}

}  // namespace fabula::cli
