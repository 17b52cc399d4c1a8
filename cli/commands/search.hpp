#pragma once

#include <chrono>

#include "cli/console/command.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::cli {

/// These parameters, then `--timeout`, `--max-memory` and `--max-steps`.
std::vector<Parameter> withSearchFlags(std::vector<Parameter> parameters);

Parameter goalParameter();
/// Refuses a name that is an ending of none of these games, and a game that has none of the names.
explore::Goals goalsIn(const Arguments& arguments, const std::vector<const Module*>& games);

/// Keeps a search within those limits and, on a terminal, shows how it is getting on until this is destroyed.
class SearchWatch {
 public:
  SearchWatch(const Arguments& arguments, Output& messages);
  SearchWatch(const SearchWatch&) = delete;
  SearchWatch& operator=(const SearchWatch&) = delete;
  ~SearchWatch();

  explore::Limits limits();

 private:
  using Clock = std::chrono::steady_clock;

  bool proceed(const explore::Progress& progress);

  Output& messages_;
  std::optional<std::chrono::microseconds> timeout_;
  u64 maxBytes_, maxSteps_;
  Clock::time_point began_ = Clock::now(), shown_ = began_;
};

}  // namespace fabula::cli
