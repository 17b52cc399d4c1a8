/// The part of Mapping that finds the routines which variables hold.

#include <fmt/core.h>

#include "vm/save/mapping.hpp"
#include "vm/support/text.hpp"

namespace fabula::save {

Target Mapping::heldRoutine(const std::string& name, TypeId type) const {
  if (routinesByName_.empty()) {
    for (const FunctionId id : module.functions.ids()) {
      const Function& function = module.functions[id];
      const bool free =
          !function.owner && (function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action);
      if (free) routinesByName_.emplace(asciiLower(heldName(module, id)), id);
    }
  }
  const std::vector<std::string> names = renames.history({""}, name);
  FunctionId found;
  for (auto each = names.rbegin(); each != names.rend() && !found; ++each) {
    for (auto [at, end] = routinesByName_.equal_range(asciiLower(*each)); at != end; ++at) {
      if (!found || heldName(module, at->second) == *each) found = at->second;
    }
  }
  if (found && canHold(module, type, module.functions[found])) return {found.index};
  constexpr const char* kRemedy = "a variable that held it is none";
  if (!found) return {.hazards = {{fmt::format("the routine '{}' is gone", plainName(name)), kRemedy, {}, true}}};
  return {
      .hazards = {{fmt::format("the routine '{}' no longer fits the type {}", plainName(name), module.types[type].name),
                   kRemedy, module.functions[found].location}}};
}

}  // namespace fabula::save
