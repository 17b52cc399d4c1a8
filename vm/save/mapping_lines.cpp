#include <algorithm>
#include <unordered_map>

#include "vm/save/mapping.hpp"

/// The part of Mapping that goes by the ids of lines.
namespace fabula::save {

void Mapping::followLines(Targets& matched) {
  if (std::ranges::all_of(matched, [](const Target& target) { return static_cast<bool>(target); })) return;
  std::map<u32, u32> newScripts;  // By their bodies.
  for (const ScriptId id : module.scripts.ids()) newScripts[module.scripts[id].body.index] = id.index;
  for (const Target& target : matched) {
    if (target) newScripts.erase(module.scripts[ScriptId(target.index)].body.index);
  }
  std::unordered_map<std::string_view, u32> bodies;
  for (const Showing& showing : module.wording.showings) {
    if (newScripts.contains(showing.function)) bodies[module.wording.lines[showing.line].id] = showing.function;
  }
  for (const Routine& routine : old.routines) {
    if (routine.kind != Routine::Kind::Script || matched[routine.owner]) continue;
    std::map<u32, std::size_t> votes;
    std::size_t lines = 0;
    for (const Mark& mark : routine.outline) {
      if (mark.line.empty()) continue;
      ++lines;
      if (const auto found = bodies.find(mark.line); found != bodies.end()) ++votes[found->second];
    }
    for (const auto& [body, count] : votes) {
      if (2 * count <= lines || !newScripts.contains(body)) continue;
      matched[routine.owner] = {newScripts.extract(body).mapped()};
      renames.imply(old.scripts[routine.owner].name, now.scripts[matched[routine.owner].index].name);
    }
  }
}

}  // namespace fabula::save
