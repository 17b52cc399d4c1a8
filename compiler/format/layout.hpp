#pragma once

#include <vector>

#include "compiler/syntax/lexer.hpp"

namespace fabula::format {

/// What is to stand before a token.
struct Gap {
  bool newLine = false;
  bool tight = false;      ///< Within a line, no space.
  bool keepsBlank = true;  ///< Above the token. It is false before what closes a body.
  bool keepsFirst = true;  ///< Above any comments. It is false after what opens one.
  u32 indent = 0;          ///< In levels, on a new line.
  u32 commentIndent = 0;   ///< Of comments on lines of their own.
};

/// A comment or a tag between two tokens, or the second token, with the line ends before it.
struct Remark {
  std::string_view text;
  u32 lineEnds = 0;
};

/// The comments before this token, and then the token.
std::vector<Remark> remarksBefore(const syntax::Input& input, u32 token);

/// One for each token of a sound file. The author chooses where lines break, except that a body which takes several
/// lines gives one to each statement.
std::vector<Gap> layOut(const syntax::Input& input);

}  // namespace fabula::format
