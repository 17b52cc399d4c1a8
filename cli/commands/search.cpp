#include "cli/commands/search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands/game.hpp"
#include "compiler/source/names.hpp"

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

Parameter goalParameter() {
  return {.name = "--goal",
          .value = "ENDING",
          .help = "Count only this ending as finishing, and not a death or a defeat",
          .repeats = true};
}

explore::Goals goalsIn(const Arguments& arguments, const std::vector<const Module*>& games) {
  explore::Goals goals;
  for (const std::string& name : arguments.list("--goal")) {
    if (std::ranges::count(goals, normalize(name)) == 0) goals.push_back(normalize(name));
  }
  explore::Goals unknown = goals;
  for (const Module* game : games) {
    std::vector<std::string> endings;
    for (const Condition& condition : game->conditions) {
      if (condition.kind != Condition::Kind::Never) endings.push_back(condition.name);
    }
    const auto isEnding = [&](const std::string& name) { return std::ranges::count(endings, name) != 0; };
    std::erase_if(unknown, isEnding);
    const explore::Goals& missing = std::ranges::none_of(goals, isEnding) ? goals : unknown;
    if (!missing.empty() && (&missing == &goals || game == games.back()))
      wrongCall(fmt::format("the game has no ending {}: it has {}", quoted(missing.front()),
                            endings.empty() ? "none" : joined(endings, ", ")));
  }
  return goals;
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
