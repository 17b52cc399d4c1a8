#pragma once

#include "vm/support/id.hpp"

namespace fabula {

using SourceId = Id<struct SourceTag>;

/// The bytes from `begin` up to `end` of one source's text. Without a file it is nowhere.
struct Span {
  SourceId file;
  u32 begin = 0;
  u32 end = 0;

  explicit operator bool() const { return static_cast<bool>(file); }
  /// From this span's start to the end of `last`.
  Span to(Span last) const { return {file, begin, last.end}; }
  /// The empty spans at either edge, where a fix inserts text.
  Span before() const { return {file, begin, begin}; }
  Span after() const { return {file, end, end}; }
  friend auto operator<=>(const Span&, const Span&) = default;
};

/// Both start at 1, and columns count code points.
struct LineColumn {
  u32 line = 0;
  u32 column = 0;

  friend auto operator<=>(const LineColumn&, const LineColumn&) = default;
};

}  // namespace fabula
