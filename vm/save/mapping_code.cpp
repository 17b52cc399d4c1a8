#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/save/align.hpp"
#include "vm/save/mapping.hpp"

/// The part of Mapping that finds routines again, and the places in them.
namespace fabula::save {
namespace {

std::string remedyFor(const Routine& routine) {
  return routine.kind == Routine::Kind::Script ? "the script's run ends" : "the entity starts its state over";
}

}  // namespace

bool canBeCalled(const Module& module, FunctionId called, FunctionId callee) {
  const Function &a = module.functions[called], &b = module.functions[callee];
  return called == callee || (a.method != kNone && a.method == b.method && a.result == b.result &&
                              (expands(module, a.owner, b.owner) || expands(module, b.owner, a.owner)));
}

Hazard otherCallee(const Schema& old, const Routine& routine, const Mark& before, const Mark& after) {
  return {fmt::format("{} in {} now leads to another routine", describe(before), describe(old, routine)),
          remedyFor(routine), after.location};
}

FunctionId Mapping::findRoutine(const Routine& routine, NameIndex& plain) const {
  if (routine.kind == Routine::Kind::Script) {
    return scripts[routine.owner] ? module.scripts[ScriptId(scripts[routine.owner].index)].body : FunctionId();
  }
  if (routine.owner == kNone) {
    const u32 found = plain.take(renames.history({""}, routine.name));
    return FunctionId(found != kNone ? found : plain.takeIgnoringCase(routine.name));
  }
  const ClassTarget& owner = classes[routine.owner];
  if (!owner) return {};
  const Class& type = module.classes[ClassId(owner.index)];
  if (routine.kind != Routine::Kind::Plain) {
    if (!owner.states[routine.state]) return {};
    const ClassState& state = type.states[owner.states[routine.state].index];
    return routine.kind == Routine::Kind::Init ? state.init : state.loop;
  }
  NameIndex methods;
  for (const FunctionId method : type.methods) methods.add(module.functions[method].name, method.index);
  const u32 found = methods.take(renames.history({old.classes[routine.owner].name, type.name}, routine.name));
  return FunctionId(found != kNone ? found : methods.takeIgnoringCase(routine.name));
}

void Mapping::matchRoutines() {
  NameIndex plain;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    if (function.kind == Function::Kind::Routine && !function.owner && function.latent)
      plain.add(routineOf(module, id, {}, {}).name, id.index);
  }
  const Outliner outliner(module);
  for (const Routine& routine : old.routines) {
    RoutineTarget& target = routines.emplace_back();
    const FunctionId function = findRoutine(routine, plain);
    if (function && !module.functions[function].native) {
      target.index = function.index;
      if (!outlines_.contains(function)) outlines_[function] = outliner.outline(function);
      target.outline = &outlines_[function];
      matchMarks(routine, target);
      continue;
    }
    const bool script = routine.kind == Routine::Kind::Script;
    target.hazards = script
                         ? scripts[routine.owner].hazards
                         : std::vector<Hazard>{{fmt::format("{} is gone, or no longer waits", describe(old, routine)),
                                                remedyFor(routine), routine.location, true}};
    target.marks.assign(routine.outline.size(), {{.hazards = target.hazards}, {}, {.hazards = target.hazards}});
  }
}

void Mapping::matchMarks(const Routine& routine, RoutineTarget& target) const {
  const Outline& after = *target.outline;
  const std::vector<u32> aligned =
      align(routine.outline, after, [&](const std::string& name) { return renames.latest(name); });
  const std::set<u32> taken(aligned.begin(), aligned.end());
  std::set<std::string> unclaimedCounters;
  for (u32 at = 0; at < after.size(); ++at) {
    if (after[at].counts && !taken.contains(at)) unclaimedCounters.insert(after[at].what);
  }
  const std::string where = describe(old, routine);
  target.marks.resize(aligned.size());
  for (u32 at = 0; at < aligned.size(); ++at) {
    const Mark& before = routine.outline[at];
    MarkTarget& mark = target.marks[at];
    if (!before.suspends() && !before.counts && before.kind != Mark::Kind::Option) continue;
    const auto hazard = [&](std::string_view problem, std::string remedy) {
      return std::vector<Hazard>{
          {fmt::format("{} in {} {}", describe(before), where, problem), std::move(remedy), before.location, true}};
    };
    u32 found = aligned[at];
    // An option only means something in its own Choose.
    if (before.kind == Mark::Kind::Option && found < kInDoubt && before.choose != kNone &&
        aligned[before.choose] < kInDoubt && aligned[before.choose] != after[found].choose) {
      found = kInDoubt;
    }
    if (found < kInDoubt) {
      mark.index = found;
      mark.counter.index = after[found].counter.index;
      matchKept(routine, before, after[found], mark);
      continue;
    }
    const char* doubt = "can't be told from others like it any more";
    mark.hazards = hazard(found == kNone ? "is gone, and a save can be waiting there" : doubt,
                          before.kind == Mark::Kind::Option ? "it is no longer on offer" : remedyFor(routine));
    // Beside a new one that nothing else became, it can't be said to be gone.
    if (before.counts && (found == kInDoubt || unclaimedCounters.contains(before.what))) {
      mark.counter.hazards = hazard(doubt, "it starts afresh");
    }
  }
}

void Mapping::matchKept(const Routine& routine, const Mark& before, const Mark& after, MarkTarget& target) const {
  if (before.locals.empty() && after.locals.empty() && after.temporaries.empty()) return;
  const std::string where = describe(old, routine), scope = where.substr(1, where.size() - 2);
  NameIndex index;
  for (u32 at = 0; at < after.locals.size(); ++at) index.add(after.locals[at].name, at);
  std::vector<bool> filled(after.locals.size());
  for (const Kept& local : before.locals) {
    Target found{index.take(renames.history({scope}, local.name))};
    if (!found) found.index = index.takeIgnoringCase(local.name);
    if (found) {
      checkType(found, fmt::format("{}.{}", scope, local.name), local.type, after.locals[found.index].type,
                after.location);
    } else {
      found.hazards = {{fmt::format("the local '{}' is gone from {} where it waits", local.name, where),
                        "its value is dropped", before.location, true}};
    }
    if (found) filled[found.index] = true;
    target.hazards.insert(target.hazards.end(), found.hazards.begin(), found.hazards.end());
    target.locals.push_back(std::move(found));
  }
  const auto unplaceable = [&](std::string message) {
    target.index = kNone;
    target.hazards.push_back({std::move(message), remedyFor(routine), after.location});
  };
  for (u32 at = 0; at < after.locals.size(); ++at) {
    if (after.locals[at].parameter && !filled[at]) {
      unplaceable(fmt::format("a call of {} that is waiting has no value for the parameter '{}'", where,
                              after.locals[at].name));
    }
  }
  const auto same = [&](const Kept& a, const Kept& b) { return types[a.type.index].type == b.type; };
  if (!after.temporaries.empty() && !std::ranges::equal(before.temporaries, after.temporaries, same)) {
    unplaceable(fmt::format("{} in {} now stands in another loop or expression", describe(before), where));
  }
}

}  // namespace fabula::save
