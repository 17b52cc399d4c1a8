#pragma once

#include "cli/assist/scope.hpp"
#include "cli/play/line.hpp"
#include "compiler/driver/driver.hpp"

namespace fabula::assist {

/// What the words of a line of play stand for, as far as that is known without playing it.
struct PlayShape {
  const cli::KeywordInfo* keyword = nullptr;  ///< Null for a sentence without `do`.
  /// What each word from `first` on names. Any further ones are an expression, if there is a `snippet`.
  u32 first = 0;
  std::vector<Kind> names;
  std::optional<SnippetKind> snippet;
};

PlayShape shapeOf(const Index& index, const cli::PlayLine& line);

}  // namespace fabula::assist
