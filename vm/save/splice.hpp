#pragma once

#include <functional>

#include "vm/save/outline.hpp"

namespace fabula::save {

/// An outline in which each call that `before` didn't make is followed by its callee's marks, so that code that has
/// been moved into a routine of its own stands where it stood. Those marks keep what both frames do, the callee's
/// registers after the caller's. Nothing if there is no such call that takes no arguments and is sure of its callee.
std::optional<Outline> withNewCallees(const Module& module, FunctionId function, const Outline& before,
                                      const std::function<const Outline&(FunctionId)>& outlineOf);

}  // namespace fabula::save
