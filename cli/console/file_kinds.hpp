#pragma once

#include <string>
#include <string_view>

namespace fabula::cli {

/// What an output is. It replaces only a file of its own kind.
enum class FileKind {
  Module,
  Save,
  Depfile,
  TestReport,   ///< JUnit XML or LCOV.
  Diagram,      ///< Nets or a chart, in any format.
  Recording,    ///< A play file of the debugger's.
  Walkthrough,  ///< A play file of verify's.
  Page,         ///< An exported game's HTML.
  Archive,      ///< Or its zip file.
  Sheet,        ///< Of a game's lines.
  Profile,      ///< For speedscope.
  Rewritten,    ///< What `fmt` or `text` exists to change, whatever it holds.
  Starter,      ///< A file of a new game, or an exported asset, which replaces nothing.
};

/// The first lines by which these play files are told from an author's.
inline constexpr std::string_view kRecordingHeading = "# Recorded by fabula debug.\n";
inline constexpr std::string_view kWalkthroughHeading = "# Written by fabula verify.\n";

/// Those by which an export is told from other pages and zip files.
inline constexpr std::string_view kPageMark = R"(<meta name="generator" content="fabula export">)";
inline constexpr std::string_view kArchiveMark = "Written by fabula export.";
inline constexpr std::string_view kSheetHeading = "<!DOCTYPE html>\n<!-- Written by fabula text sheet. -->\n";

/// "a save", "a test report".
std::string_view nounOf(FileKind kind);

/// So many bytes at each end of a file tell its kind.
inline constexpr std::size_t kTellingBytes = 2048;
bool isOfKind(FileKind kind, std::string_view head, std::string_view tail);

/// Whether a file of this name would be read as a part of a game or as a test, which this kind isn't meant to be.
bool isNameTaken(FileKind kind, std::string_view name);

/// Adds to a PNG, JPEG, GIF or PDF the comment by which it is told from a game's artwork.
std::string markedAsDiagram(std::string picture);

}  // namespace fabula::cli
