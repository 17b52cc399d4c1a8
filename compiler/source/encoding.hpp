#pragma once

#include <string>

#include "vm/support/id.hpp"

namespace fabula {

struct DecodedText {
  /// UTF-8 without a BOM, with LF line ends. After a problem it is the best guess, so that the rest can be checked.
  std::string text;
  bool readable = true;
  /// The first thing that was wrong, if any.
  std::string problem;
  std::string suggestion;
  u32 problemOffset = 0;
};

DecodedText decodeText(std::string bytes);

}  // namespace fabula
