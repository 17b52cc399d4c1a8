#include "cli/debugger/passes.hpp"

#include <algorithm>

#include "cli/console/quantities.hpp"
#include "cli/debugger/expressions.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {

Passes::Passes(std::string_view wanted) {
  std::string text(wanted);
  std::erase(text, ' ');
  selective_ = !text.empty();
  if (!selective_) return;
  const std::string sign = text.substr(0, text.find_first_not_of("<=>%"));
  const i64 written = parseInteger(text.substr(sign.size())).value_or(-1);
  const auto number = static_cast<u64>(written);
  if (written >= 0 && (sign == ">" || sign == ">=")) {
    first_ = number + (sign == ">" ? 1 : 0);
  } else if (written > 0 && (sign == "<" || sign == "<=")) {
    last_ = number - (sign == "<" ? 1 : 0);
  } else if (written > 0 && sign == "%") {
    every_ = number;
  } else if (written > 0 && (sign.empty() || sign == "=" || sign == "==")) {
    first_ = last_ = number;
  } else {
    throw DebugError(quoted(wanted) + " is no hit count: write one such as '3', '>= 3' or '% 3'");
  }
}

bool Passes::count(const State& state, bool again) {
  if (!selective_) return true;
  const Stamp now{state.now, state.steps.total(), state.work.deliveries};
  u64 number = 0;
  if (again) {
    const auto found = std::ranges::lower_bound(stamps_, now);
    if (found == stamps_.end() || *found != now) return false;  // It was passed before the breakpoint was set.
    number = static_cast<u64>(found - stamps_.begin()) + 1;
  } else {
    while (!stamps_.empty() && stamps_.back() > now) stamps_.pop_back();  // A future that has been dropped.
    if (stamps_.size() >= last_) return false;
    stamps_.push_back(now);
    number = stamps_.size();
  }
  return number >= first_ && number <= last_ && number % every_ == 0;
}

}  // namespace fabula::cli
