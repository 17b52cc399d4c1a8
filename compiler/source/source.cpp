#include "compiler/source/source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/encoding.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/render.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

constexpr u32 kBlock = 64;

}  // namespace

SourceFile::SourceFile(SourceId id, std::string path, std::string text, bool readable)
    : id_(id), path_(std::move(path)), text_(std::move(text)), readable_(readable), lineStarts_{0} {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    lineStarts_.push_back(static_cast<u32>(at + 1));
  }
  if (isAscii(text_)) return;
  u32 total = 0;
  for (std::size_t at = 0; at <= text_.size(); at += kBlock) {
    blockCodePoints_.push_back(total);
    total += countCodePoints(this->text().substr(at, kBlock));
  }
}

u32 SourceFile::codePointsBefore(u32 offset) const {
  if (blockCodePoints_.empty()) return offset;
  return blockCodePoints_[offset / kBlock] + countCodePoints(text().substr(offset - offset % kBlock, offset % kBlock));
}

u32 SourceFile::lineOf(u32 offset) const {
  return static_cast<u32>(std::upper_bound(lineStarts_.begin(), lineStarts_.end(), offset) - lineStarts_.begin());
}

LineColumn SourceFile::locate(u32 offset) const {
  offset = std::min(offset, static_cast<u32>(text_.size()));
  u32 line = lineOf(offset);
  return {line, codePointsBefore(offset) - codePointsBefore(lineStart(line)) + 1};
}

std::string_view SourceFile::line(u32 line) const {
  if (line == 0 || line > lineCount()) return {};
  std::size_t end = line < lineCount() ? lineStart(line + 1) - 1 : text_.size();
  return text().substr(lineStart(line), end - lineStart(line));
}

SourceId SourceSet::add(std::string path, std::string bytes, Diagnostics& diagnostics) {
  // A file's name may hold any bytes, but it goes into modules and reports, which are UTF-8.
  if (!isValidUtf8(path)) path = printable(path);
  SourceId id(files_.size());
  DecodedText decoded{.readable = false};
  if (bytes.size() >= kMaxSourceBytes) {
    diagnostics
        .report(Code::Limit, {id}, fmt::format("this file is too large: the limit is {} MiB", kMaxSourceBytes >> 20))
        .suggest("split it into several files");
  } else {
    decoded = decodeText(std::move(bytes));
  }
  if (!decoded.problem.empty()) {
    u32 at = decoded.problemOffset;
    diagnostics.report(Code::Encoding, {id, at, at + utf8::decode(decoded.text, at).length}, decoded.problem)
        .suggest(decoded.suggestion);
  }
  return files_.add(std::make_unique<SourceFile>(id, std::move(path), std::move(decoded.text), decoded.readable));
}

SourceId SourceSet::load(const std::string& path, Diagnostics& diagnostics, std::string& failure) {
  std::optional<std::string> bytes = readFile(path, failure, kMaxSourceBytes);
  return bytes ? add(path, std::move(*bytes), diagnostics) : SourceId();
}

std::string SourceSet::place(Span span) const {
  LineColumn at = start(span);
  return fmt::format("{}:{}:{}", (*this)[span.file].path(), at.line, at.column);
}

}  // namespace fabula
