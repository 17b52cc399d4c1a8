#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "vm/support/id.hpp"

namespace fabula::cli::gauss {

struct JsToken {
  enum class Kind : u8 { Word, Number, String, Sign, Comment, End };
  Kind kind = Kind::End;
  std::string_view written;
  std::string value;  ///< A string's or a comment's text.
  u32 line = 1;
};

/// Enough of JavaScript for an editor's scripts. Whatever else there is comes as signs. The last token is the end.
std::vector<JsToken> scanJs(std::string_view code);

}  // namespace fabula::cli::gauss
