#pragma once

#include <map>

#include "vm/analysis/summary.hpp"

namespace fabula::explore {

/// An option of a `Choose` that is all of a `Loop`. Unless its code turns out to matter, to choose it only lets time
/// pass and opens the choice afresh, so the search needn't know whether it is on offer.
struct Aside {
  Summary::NodeId offer;
  u32 begin = 0, end = 0;  ///< Of its code.
  u32 choose = 0, loop = 0;
  bool always = false;  ///< It has no guard.
};

/// Each choice keeps an option without a guard, so that it opens.
std::vector<Aside> findAsides(const Summary& summary);

/// Where the code of the guard and text before this Offer starts.
u32 startOfOption(const Function& function, u32 offer);
/// Where the code that runs when it is chosen ends.
u32 endOfOption(const Function& function, u32 offer);

}  // namespace fabula::explore
