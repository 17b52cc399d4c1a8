#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/system/paths.hpp"
#include "vm/support/id.hpp"

/// How editors name files and columns.
namespace fabula::cli {

/// Nothing unless it is a `file:` URI of this machine.
std::optional<std::string> pathOfUri(std::string_view uri);
/// For an absolute path.
std::string uriOfPath(std::string_view path);
using os::realPath;

/// Remembers how the editor names files, so that each has one path even where links give it several.
class Spellings {
 public:
  void learn(const std::string& path);
  /// The editor's own path for the file or for the nearest folder above it. Otherwise `path`, made absolute.
  std::string of(const std::string& path) const;

 private:
  std::map<std::string, std::string> byRealPath_;
};

enum class ColumnUnit : u8 { Utf8, Utf16, Utf32 };

u32 countUnits(std::string_view text, ColumnUnit unit);
/// The start of the character in which so many units end, or the text's size if it has fewer.
std::size_t offsetOfUnits(std::string_view text, u32 units, ColumnUnit unit);

}  // namespace fabula::cli
