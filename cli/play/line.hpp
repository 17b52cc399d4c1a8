#pragma once

#include <span>
#include <vector>

#include "cli/play/mistake.hpp"

namespace fabula::cli {

/// A line of play, cut into words. It points into the text that it was made from.
struct PlayLine {
  /// Spaces part them, except inside a string. None for a blank line or a comment.
  std::vector<Piece> words;
  /// From the first word to the last.
  Piece all;
  /// False after a trailing `&`, which is none of the words.
  bool settles = true;

  /// From this word to the last; empty, at the line's end, if there is none.
  Piece from(std::size_t word) const {
    return all.part(word < words.size() ? words[word].at - all.at : all.text.size());
  }
};

/// Throws PlayError for a string that isn't closed or has curly quotes.
PlayLine splitLine(std::string_view text);

/// What the piece says, if it is one string in quotes. Throws PlayError for an unknown escape.
std::optional<std::string> stringLiteral(Piece piece);

enum class Keyword : u8 {
  Do,
  Click,
  Key,
  Walk,
  Fire,
  Call,
  Send,
  Answer,
  Roll,
  Set,
  Wait,
  Print,
  Expect,
  Save,
  Load,
  Reload,
  Look,
  Inventory,
  Language
};

struct KeywordInfo {
  Keyword keyword;
  std::string_view name;
  std::string_view operands;
  std::string_view help;
};

std::span<const KeywordInfo> keywords();
/// In any letter case. Null for another word.
const KeywordInfo* findKeyword(std::string_view word);

/// Throws PlayError if the command lacks its operands, or has some and takes none.
void checkOperands(const KeywordInfo& keyword, const PlayLine& line);

/// Whether it is a `set`, `roll` or `expect` with `&`, which leaves the test of the endings to the next command.
bool defersEndings(const PlayLine& line);

/// The number, if the line is a well-formed `roll`.
std::optional<i64> rollOf(std::string_view text);

/// Whether it is `start` or `start &`. That is no keyword, since it can stand only at the head of a play.
bool isStart(const PlayLine& line);
/// Whether the line is `start &`.
bool isUnsettledStart(std::string_view text);

}  // namespace fabula::cli
