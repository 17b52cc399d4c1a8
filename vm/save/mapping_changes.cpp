#include <fmt/core.h>

#include <algorithm>

#include "vm/save/mapping.hpp"
#include "vm/support/text.hpp"

/// The part of Mapping that notices a change to the game which has crossed a waiting place by way of a call. Within one
/// routine it is found again and judged by its position; here, one routine has lost it and another has gained it.
namespace fabula::save {
namespace {

bool isCalling(const Mark& mark) {
  return mark.kind == Mark::Kind::Call || mark.kind == Mark::Kind::Run || std::ranges::count(mark.terms, kCall) > 0;
}

/// Whether it comes before a place that the routine has kept.
bool isBefore(const Stray& stray, u32 place, const MarkTarget& target) {
  return stray.index < (stray.gained ? target.index : place);
}

}  // namespace

void Mapping::refuseCrossed(u32 at, const std::function<bool(u32 place)>& isCrossed, const Stray& stray) {
  const Routine& routine = old.routines[at];
  for (u32 place = 0; place < routine.outline.size(); ++place) {
    const Mark& before = routine.outline[place];
    MarkTarget& target = routines[at].marks[place];
    // What holds other places is judged by those.
    if (!target || !before.suspends() || before.kind == Mark::Kind::Fork || !isCrossed(place)) continue;
    target.index = kNone;
    target.hazards.push_back(
        {fmt::format("{} in {} {}", describe(before), describe(old, routine), crossedBy(module, stray.mark->location)),
         remedyFor(routine), before.location, true});
  }
}

bool Mapping::leadsTo(FunctionId from, FunctionId to) const {
  std::set<FunctionId> seen{from};
  for (std::vector<FunctionId> open{from}; !open.empty();) {
    const FunctionId next = open.back();
    open.pop_back();
    if (canBeCalled(module, next, to)) return true;
    for (const Instruction& instruction : module.functions[next].code) {
      if (hasTrait(instruction.op, kCalls) && seen.emplace(instruction.a).second) open.emplace_back(instruction.a);
    }
  }
  return false;
}

/// A change is gone from one side of a place, and a call that may make it has come on the other; or the reverse.
void Mapping::matchChangesInCalls(u32 at) {
  const RoutineTarget& routine = routines[at];
  // For those lost and those gained: the first and last of all, and of the calls.
  std::array<std::array<const Stray*, 4>, 2> ends{};
  for (const Stray& stray : routine.strays) {
    for (const std::size_t first : {0, 2}) {
      if (first == 2 && !isCalling(*stray.mark)) continue;
      if (ends[stray.gained][first] == nullptr) ends[stray.gained][first] = &stray;
      ends[stray.gained][first + 1] = &stray;
    }
  }
  for (const Stray* lost : ends[0]) {
    for (const Stray* gained : ends[1]) {
      if (lost == nullptr || gained == nullptr || !(isCalling(*lost->mark) || isCalling(*gained->mark))) continue;
      const auto between = [&](u32 place) {
        return isBefore(*lost, place, routine.marks[place]) != isBefore(*gained, place, routine.marks[place]);
      };
      refuseCrossed(at, between, *gained);
    }
  }
}

/// A change has gone from a caller to a routine that it is waiting in, or the other way.
void Mapping::matchChangesAcross(u32 caller, const Stray& outer, u32 callee, const Stray& inner) {
  const RoutineTarget& above = routines[caller];
  for (u32 call = 0; call < above.marks.size(); ++call) {
    if (!above.marks[call]) continue;
    const Mark& mark = (*above.outline)[above.marks[call].index];
    if (mark.kind != Mark::Kind::Call && mark.kind != Mark::Kind::Run) continue;
    if (!leadsTo(FunctionId(module.functions[mark.function].code[mark.pc].a), FunctionId(routines[callee].index)))
      continue;
    const bool done = isBefore(outer, call, above.marks[call]);
    refuseCrossed(
        callee, [&](u32 place) { return isBefore(inner, place, routines[callee].marks[place]) != done; },
        inner.gained ? inner : outer);
  }
}

/// A new global or field that is set before a place and used after it does a local's work, and lacks a value as one
/// would.
void Mapping::matchCarriers(u32 at, const std::set<std::string>& newVariables) {
  const Routine& routine = old.routines[at];
  for (const Stray& stray : routines[at].strays) {
    const std::vector<std::string>& names = stray.mark->names;
    if (!stray.gained || names.empty() || !newVariables.contains(names.back()) ||
        std::ranges::count(names, names.back()) > 1)
      continue;
    const Outline& outline = *routines[at].outline;
    const auto lastUse = std::find_if(outline.rbegin(), outline.rend(), [&](const Mark& mark) {
      // One that only sets it again names it once, and last.
      const bool sets = mark.changes && !mark.names.empty() && mark.names.back() == names.back();
      return std::ranges::count(mark.names, names.back()) > (sets ? 1 : 0) ||
             (mark.suspends() && (mark.detail + ' ').find(' ' + names.back() + ' ') != std::string::npos) ||
             std::ranges::count(mark.terms, names.back()) > 0;
    });
    for (u32 place = 0; place < routine.outline.size(); ++place) {
      MarkTarget& target = routines[at].marks[place];
      if (!target || !routine.outline[place].suspends() || target.index < stray.index ||
          target.index + 1 >= outline.rend() - lastUse)
        continue;
      target.index = kNone;
      target.hazards.push_back(
          {lacksValue(old, routine, routine.outline[place], names.back()), remedyFor(routine), stray.mark->location});
    }
  }
}

void Mapping::matchChanges() {
  std::set<std::string> newVariables;
  for (const Field& global : now.globals) newVariables.insert(global.name);
  for (const Target& global : globals) {
    if (global) newVariables.erase(module.globals[GlobalId(global.index)].name);
  }
  for (const ClassTarget& type : classes) {
    for (const u32 added : type.newVariables) {
      const Variable& field = module.classes[ClassId(type.index)].variables[added];
      if (field.state == kNone) newVariables.insert(field.name);
    }
  }
  constexpr std::size_t kMostAlike = 16;
  std::map<std::vector<std::string>, std::array<std::vector<std::pair<u32, const Stray*>>, 2>> byNames;
  for (u32 at = 0; at < routines.size(); ++at) {
    matchChangesInCalls(at);
    matchCarriers(at, newVariables);
    for (const Stray& stray : routines[at].strays) {
      std::vector<std::string> names = stray.mark->names;
      for (std::string& name : names) name = asciiLower(stray.gained ? name : renames.latest(name));
      auto& alike = byNames[names][stray.gained];
      if (!names.empty() && alike.size() < kMostAlike) alike.emplace_back(at, &stray);
    }
  }
  for (const auto& [names, alike] : byNames) {
    for (const auto& [loser, lost] : alike[0]) {
      for (const auto& [gainer, gained] : alike[1]) {
        if (loser == gainer) continue;
        matchChangesAcross(loser, *lost, gainer, *gained);
        matchChangesAcross(gainer, *gained, loser, *lost);
      }
    }
  }
}

}  // namespace fabula::save
