#pragma once

#include <optional>
#include <string>

#include "vm/bytecode/module.hpp"

namespace fabula {

/// Checks all that the VM and the tools take for granted: every index is in its table, every slot only ever gets a
/// value of its type, and code can't leave its function or go backwards without counting a step. Slots have no tags,
/// so memory safety rests on this. Returns the first fault, with its place. The types must have been laid out.
std::optional<std::string> verifyModule(const Module& module);

/// Likewise, for a module that has passed.
std::optional<std::string> verifySnippet(const Module& module, const Snippet& snippet);

}  // namespace fabula
