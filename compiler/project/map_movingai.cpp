#include <fmt/core.h>

#include "compiler/project/map_formats.hpp"
#include "compiler/source/names.hpp"

namespace fabula::maps {
namespace {

Span spanOfLine(const SourceFile& file, u32 line) {
  return file.span(file.lineStart(line), file.lineStart(line) + static_cast<u32>(file.line(line).size()));
}

/// Reads up to the line `map`, and gives that line's number.
u32 readHeader(const SourceFile& file, GridMap& map) {
  std::optional<i64> width;
  std::optional<i64> height;
  bool begun = false;
  for (u32 line = 1; line <= file.lineCount(); ++line) {
    const std::string_view text = trimmed(file.line(line));
    if (text.empty()) continue;
    const Span span = spanOfLine(file, line);
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    const std::string key = foldCase(word);
    if (key == "map") {
      if (!width || !height) {
        throw Unreadable{span, fmt::format("the map's {} must be given before this line", height ? "width" : "height")};
      }
      resize(map, *width, *height, span);
      return line;
    }
    if (key == "width" || key == "height") {
      const std::string_view value = trimmed(text.substr(word.size()));
      std::optional<i64>& side = key == "width" ? width : height;
      side = wholeNumber(value);
      if (!side) throw Unreadable{span, fmt::format("the {} must be a whole number, but is {}", key, quoted(value))};
    } else if (key != "type") {
      if (!begun) break;
      throw Unreadable{span, fmt::format("expected 'height', 'width' or 'map', but found {}", quoted(word))};
    }
    begun = true;
  }
  if (begun) throw Unreadable{spanOfLine(file, file.lineCount()), "the file ends before the line 'map' and its rows"};
  throw Unreadable{spanOfLine(file, 1), "this is neither a Tiled map, in JSON or TMX, nor a Moving AI map",
                   "a Moving AI map starts with the lines 'type octile', 'height N', 'width N' and 'map'"};
}

void readRow(const SourceFile& file, u32 line, u8* solid, u32 width) {
  u32 count = 0;
  u32 visible = 0;
  for (const char tile : file.line(line)) {
    if ((tile & 0xC0) == 0x80) continue;  // The rest of a character that has been counted.
    if (count < width) solid[count] = tile == '.' || tile == 'G' || tile == 'S' ? 0 : 1;
    ++count;
    if (tile != ' ' && tile != '\t') visible = count;
  }
  if (count < width || visible > width) {
    throw Unreadable{spanOfLine(file, line),
                     fmt::format("this row has {} tiles, but the map's width is {}", visible, width)};
  }
}

}  // namespace

Draft readMovingAi(const SourceFile& file) {
  Draft draft;
  GridMap& map = draft.map;
  const u32 header = readHeader(file, map);
  u32 last = file.lineCount();
  while (last > header && trimmed(file.line(last)).empty()) --last;
  for (u32 row = 0; row < map.height && header + row < last; ++row) {
    readRow(file, header + 1 + row, &map.solid[std::size_t{row} * map.width], map.width);
  }
  if (last - header != map.height) {
    throw Unreadable{spanOfLine(file, std::min(last, header + map.height + 1)),
                     fmt::format("the map has {} rows, but its height is {}", last - header, map.height)};
  }
  return draft;
}

}  // namespace fabula::maps
