#pragma once

#include <functional>

#include "vm/save/outline.hpp"

namespace fabula::save {

/// For a mark that might be any of several, or might as well be gone.
inline constexpr u32 kInDoubt = kNone - 1;

/// For each mark of `before`: the mark of `after` that it has become, or kNone if it is gone, or kInDoubt.
///
/// The answer is the cheapest series of insertions, deletions and changes of detail that turns one into the other, fork
/// by fork and branch by branch. A mark is in doubt if another series is about as cheap and puts it elsewhere. One that
/// is left over, and stands letter for letter once in both, has moved. `rename` gives an old name's possible new
/// spelling.
std::vector<u32> align(const Outline& before, const Outline& after,
                       const std::function<std::string(const std::string&)>& rename);

}  // namespace fabula::save
