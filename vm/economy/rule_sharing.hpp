#pragma once

#include <optional>
#include <vector>

#include "vm/bytecode/module.hpp"

namespace fabula::economy {

/// For a rule's function that goes over a whole type: the slots of its own entity that alone decide its result, so that
/// entities that are alike in these can share one call. Nothing if there is more to it, such as `random`.
std::optional<std::vector<u32>> findDecidingSlots(const Module& module, const Function& function);

}  // namespace fabula::economy
