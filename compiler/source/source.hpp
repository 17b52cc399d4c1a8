#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/source/span.hpp"

namespace fabula {

class Diagnostics;

/// A file of this size or more is refused.
inline constexpr u64 kMaxSourceBytes = u64{64} << 20;
inline constexpr u32 kMaxNesting = 256;

/// A text as the compiler sees it: valid UTF-8 without a BOM, whose lines end in LF alone.
class SourceFile {
 public:
  SourceFile(SourceId id, std::string path, std::string text, bool readable);

  SourceId id() const { return id_; }
  /// As the user named it, with forward slashes.
  const std::string& path() const { return path_; }
  std::string_view text() const { return text_; }
  /// False for what is no text at all or too large. It has been reported, and its text is empty.
  bool readable() const { return readable_; }

  Span span(u32 begin, u32 end) const { return {id_, begin, end}; }
  /// Takes logarithmic time, however long the line.
  LineColumn locate(u32 offset) const;
  u32 lineOf(u32 offset) const;
  u32 lineCount() const { return static_cast<u32>(lineStarts_.size()); }
  u32 lineStart(u32 line) const { return lineStarts_[line - 1]; }
  /// Without its line end.
  std::string_view line(u32 line) const;

 private:
  u32 codePointsBefore(u32 offset) const;

  SourceId id_;
  std::string path_;
  std::string text_;
  bool readable_;
  std::vector<u32> lineStarts_;
  /// The code points before each block of text; empty if all of it is ASCII.
  std::vector<u32> blockCodePoints_;
};

/// Every text that a diagnostic can point into. Files keep their addresses.
class SourceSet {
 public:
  /// Takes the bytes as people save them, and reports `encoding` and `limit` errors.
  SourceId add(std::string path, std::string bytes, Diagnostics& diagnostics);
  /// The same from disk. If the file can't be read, gives none and says why in `failure`.
  SourceId load(const std::string& path, Diagnostics& diagnostics, std::string& failure);

  const SourceFile& operator[](SourceId id) const { return *files_[id]; }
  IdRange<SourceId> ids() const { return files_.ids(); }
  std::size_t size() const { return files_.size(); }

  std::string_view text(Span span) const { return (*this)[span.file].text().substr(span.begin, span.end - span.begin); }
  LineColumn start(Span span) const { return (*this)[span.file].locate(span.begin); }
  LineColumn end(Span span) const { return (*this)[span.file].locate(span.end); }
  /// `file:line:column`.
  std::string place(Span span) const;

 private:
  Table<SourceId, std::unique_ptr<SourceFile>> files_;
};

}  // namespace fabula
