#pragma once

#include "cli/assist/snapshot.hpp"

/// How a file looks from afar: what folds, and what each word is.
namespace fabula::assist {

struct Fold {
  u32 first, last;  ///< Lines, from 1. The first stays in sight.
  bool comment = false;
};
/// At most one for each first line, in order.
std::vector<Fold> foldsOf(const Snapshot& game, SourceId file);

struct Colour {
  enum class Of : u8 { Name, Builtin, Keyword, String, Number, Comment };
  Span span;  ///< Within one line.
  Of of;
  const Use* use = nullptr;  ///< Of a Name.
};
/// In order.
std::vector<Colour> coloursOf(const Snapshot& game, SourceId file);

}  // namespace fabula::assist
