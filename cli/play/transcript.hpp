#pragma once

#include <deque>
#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

namespace fabula::cli {

/// The lines logged or said since `expect output` last matched one.
class Transcript {
 public:
  void hear(const Effect& effect);
  /// Drops the lines up to the first that holds the text; false, dropping none, if there is no such line. A spoken
  /// line also matches with its speaker in front, as the trace has it.
  bool match(std::string_view text);
  /// What there is instead, to follow "expected ..., but".
  std::string summary(std::string_view wanted) const;

 private:
  struct Line {
    std::string text;
    std::size_t words = 0;  ///< Where the speaker's name ends and the words begin.
  };
  std::deque<Line> lines_;
  std::size_t bytes_ = 0;
  bool matched_ = false;
};

}  // namespace fabula::cli
