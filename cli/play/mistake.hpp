#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "compiler/source/diagnostic.hpp"

namespace fabula::cli {

/// Some of a line of play, and the byte at which it starts there.
struct Piece {
  std::string_view text;
  u32 at = 0;

  u32 end() const { return at + static_cast<u32>(text.size()); }
  Piece part(std::size_t from, std::size_t count = std::string_view::npos) const {
    return {text.substr(from, count), at + static_cast<u32>(from)};
  }
};

/// Why a line of play can't be read, was refused, or expected what isn't so.
struct PlayMistake {
  std::string message;
  std::string suggestion;
  u32 begin = 0, end = 0;    ///< The bytes of the line that are at fault.
  std::optional<Code> code;  ///< For a line that is written wrongly.
  bool unwritable = false;   ///< Not the game is at fault, but a file that can't be written.
  std::string report;        ///< For a runtime error in a routine that an expression called: its place and stack.
};

/// Carries a mistake out of the functions of this layer that say that they throw. Player lets none escape.
struct PlayError : std::runtime_error {
  explicit PlayError(PlayMistake what) : std::runtime_error(what.message), mistake(std::move(what)) {}
  PlayMistake mistake;
};

[[noreturn]] void refuse(Piece where, std::string message, std::string suggestion = {});
[[noreturn]] void reject(Code code, Piece where, std::string message, std::string suggestion = {});

/// As a diagnostic: `file:line:column: error: message`, the underlined line and the suggestion.
std::string render(const PlayMistake& mistake, const std::string& file, u32 line, std::string_view text, bool colour);

}  // namespace fabula::cli
