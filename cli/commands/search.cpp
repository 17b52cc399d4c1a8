#include "cli/commands/search.hpp"

#include <fmt/core.h>

#include "cli/commands/game.hpp"

namespace fabula::cli {

std::vector<Parameter> withSearchFlags(std::vector<Parameter> parameters) {
  parameters.push_back({.name = "--timeout", .value = "DURATION", .help = "Give up after so long, with status 3"});
  parameters.push_back({.name = "--max-memory",
                        .value = "SIZE",
                        .help = "Give up rather than let the search hold more",
                        .fallback = "4GiB"});
  parameters.push_back(maxStepsParameter());
  return parameters;
}

SearchWatch::SearchWatch(const Arguments& arguments, Output& messages)
    : messages_(messages), maxBytes_(arguments.size("--max-memory")), maxSteps_(arguments.number("--max-steps", 1)) {
  if (arguments.has("--timeout")) timeout_.emplace(arguments.duration("--timeout"));
}

SearchWatch::~SearchWatch() {
  if (shown_ != began_) messages_.eraseLine();
}

explore::Limits SearchWatch::limits() {
  return {[this](const explore::Progress& progress) { return proceed(progress); }, maxBytes_, maxSteps_};
}

bool SearchWatch::proceed(const explore::Progress& progress) {
  using namespace std::chrono;
  const Clock::time_point now = Clock::now();
  if (messages_.isTerminal() && now - shown_ >= 250ms) {
    shown_ = now;
    const std::string line = fmt::format("searching: {} s, {} moves played, {} positions visited, {} MiB",
                                         duration_cast<seconds>(now - began_).count(), progress.movesRun,
                                         progress.positions, progress.bytes >> 20);
    messages_.eraseLine();
    messages_.write(line.substr(0, messages_.width() - 1));
  }
  constexpr microseconds kOvertime = 1500ms;
  return !timeout_ || duration_cast<microseconds>(now - began_) - (progress.overtime ? kOvertime : 0us) < *timeout_;
}

}  // namespace fabula::cli
