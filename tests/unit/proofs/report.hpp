#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "vm/machine/machine.hpp"

namespace fabula::proofs {

/// What `fabula verify --format json` prints. A play is the text of a play file.
struct Report {
  struct Problem {
    std::string kind, name, play, message;
  };
  std::string output;
  int status = 0;
  bool complete = true;  ///< It gives no reason for doubt.
  std::string verdict;   ///< Empty if the output is no report.
  std::map<std::string, std::string> walkthroughs;
  std::vector<Problem> problems;
};

/// Runs the real program on a game of one file.
Report runVerify(const std::string& source, const std::string& flags);
/// Likewise with the search that the program keeps for large games, and only so much work.
Report verifyBySets(const std::shared_ptr<const Game>& game, int effort, const std::string& goal);

}  // namespace fabula::proofs
