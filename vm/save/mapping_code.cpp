#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/save/flat.hpp"
#include "vm/save/mapping.hpp"
#include "vm/save/splice.hpp"

/// The part of Mapping that finds routines again, and the places in them.
namespace fabula::save {
namespace {

constexpr std::string_view kDoubt = "can't be told from others like it any more";

std::string problemOf(const Module& module, const Placing& placing, const Outline& after) {
  switch (placing.fate) {
    case Placing::Fate::Gone: return "is gone, and a save can be waiting there";
    case Placing::Fate::Moved: return "now stands in another branch, option or fork, and a save can be waiting there";
    case Placing::Fate::Crossed: return crossedBy(module, after[placing.other].location);
    default: return std::string(kDoubt);
  }
}

}  // namespace

std::string crossedBy(const Module& module, Location change) {
  return fmt::format(
      "has changed places with the statement at {}, which a save that waits there would skip or run twice",
      describe(module, change));
}

std::string remedyFor(const Routine& routine) {
  return routine.kind == Routine::Kind::Script ? "the script's run ends" : "the entity starts its state over";
}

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
  const u32 found =
      methods.take(renames.history(renames.scopesOf(old.classes[routine.owner].name, type.name), routine.name));
  return FunctionId(found != kNone ? found : methods.takeIgnoringCase(routine.name));
}

const Outline& Mapping::outlineOf(FunctionId function) {
  const auto [entry, added] = outlines_.try_emplace(function);
  if (added) entry->second = outliner_.outline(function);
  return entry->second;
}

void Mapping::matchRoutines() {
  NameIndex plain;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    if (function.kind == Function::Kind::Routine && !function.owner && function.latent)
      plain.add(routineOf(module, id, {}, {}).name, id.index);
  }
  for (const Routine& routine : old.routines) {
    RoutineTarget& target = routines.emplace_back();
    const FunctionId function = findRoutine(routine, plain);
    if (function && !module.functions[function].native) {
      target.index = function.index;
      matchMarks(routine, target);
      followCounters(routine, target);
      continue;
    }
    if (routine.kind == Routine::Kind::Script) {
      target.hazards = scripts[routine.owner].hazards;
    } else {
      target.hazards.push_back({fmt::format("{} is gone, or no longer waits", describe(old, routine)),
                                remedyFor(routine), routine.location, true});
    }
    target.marks.assign(routine.outline.size(), {{.hazards = target.hazards}, {}, {}, {.hazards = target.hazards}});
  }
}

std::vector<Placing> Mapping::placeMarks(const Routine& routine, RoutineTarget& target) {
  const auto placeIn = [&](const Outline& after) {
    std::set<std::string_view> present;
    for (const Mark& mark : after) present.insert(mark.names.begin(), mark.names.end());
    const Rename rename = [&](const std::string& name) {
      const std::string latest = renames.latest(name);
      return latest != name && present.contains(name) && renames.mayMeanAnother(name) ? name : latest;
    };
    return routine.flat ? alignFlat(routine.outline, after, rename) : align(routine.outline, after, rename);
  };
  target.outline = &outlineOf(FunctionId(target.index));
  std::vector<Placing> placings = placeIn(*target.outline);
  if (std::ranges::all_of(placings, [](const Placing& each) { return each.fate == Placing::Fate::Kept; }))
    return placings;
  // What seems lost may have gone into a routine of its own.
  std::optional<Outline> whole = withNewCallees(module, FunctionId(target.index), routine.outline,
                                                [&](FunctionId id) -> const Outline& { return outlineOf(id); });
  if (!whole) return placings;
  target.outline = &spliced_.emplace_back(std::move(*whole));
  return placeIn(*target.outline);
}

void Mapping::matchMarks(const Routine& routine, RoutineTarget& target) {
  std::vector<Placing> placings = placeMarks(routine, target);
  const Outline& after = *target.outline;
  std::vector<const Mark*> source(after.size());
  for (u32 at = 0; at < placings.size(); ++at) {
    if (placings[at].mark != kNone) source[placings[at].mark] = &routine.outline[at];
  }
  std::set<std::string> newCounters;
  for (u32 at = 0; at < after.size(); ++at) {
    if (after[at].counts && (source[at] == nullptr || !source[at]->counts)) newCounters.insert(after[at].what);
    if (after[at].changes && source[at] == nullptr) target.strays.push_back({&after[at], at, true});
  }
  const std::string where = describe(old, routine);
  const std::vector<u32> reworked = reworkedVariables(routine, after);
  target.marks.resize(placings.size());
  for (u32 at = 0; at < placings.size(); ++at) {
    const Mark& before = routine.outline[at];
    Placing& placing = placings[at];
    MarkTarget& mark = target.marks[at];
    const bool option = before.kind == Mark::Kind::Option;
    if (before.changes && placing.mark == kNone) target.strays.push_back({&before, at, false});
    if (!before.suspends() && !before.counts && !option) continue;
    const auto hazard = [&](std::string_view problem, std::string remedy) {
      return std::vector<Hazard>{
          {fmt::format("{} in {} {}", describe(before), where, problem), std::move(remedy), before.location, true}};
    };
    if (placing.mark != kNone) mark.counter.index = after[placing.mark].counter.index;
    mark.steps = std::move(placing.steps);
    // Beside a new one that nothing else became, it can't be said to be gone.
    const bool replaced = placing.fate == Placing::Fate::Gone &&
                          (routine.flat ? !newCounters.empty() : newCounters.contains(before.what));
    if (before.counts &&
        (replaced || placing.fate == Placing::Fate::InDoubt || std::ranges::count(mark.steps, kNone) > 0))
      mark.counter = {.hazards = hazard(kDoubt, "it starts afresh")};
    if (placing.fate != Placing::Fate::Kept) {
      mark.hazards =
          hazard(problemOf(module, placing, after), option ? "it is no longer on offer" : remedyFor(routine));
      continue;
    }
    mark.index = placing.mark;
    if (routine.kind == Routine::Kind::Init || routine.kind == Routine::Kind::Loop)
      matchStateVariables(routine, at, after, reworked, mark);
    if (mark) matchKept(routine, at, after, mark);
  }
}

const std::vector<Mapping::Counter>& Mapping::allCounters(bool flat) {
  const auto [entry, added] = counters_.try_emplace(flat);
  if (!added) return entry->second;
  for (const ScriptId script : module.scripts.ids()) {
    const Outline& outline = outlineOf(module.scripts[script].body);
    const Flattened made = flat ? flattened(outline) : Flattened();
    Tree tree = treeOf(flat ? made.outline : outline);
    for (u32 at = 0; at + 1 < tree.size(); ++at) {
      tree[at].mark = &outline[flat ? made.marks[at] : at];
      if (tree[at].mark->counts) entry->second.push_back({script, tree[at].mark->counter, std::move(tree[at])});
    }
  }
  return entry->second;
}

/// A counter that has left its script goes with its code to a new script. A save doesn't know what the other old
/// scripts held, so one like it in any of them leaves it in doubt.
void Mapping::followCounters(const Routine& routine, RoutineTarget& target) {
  Tree tree;
  std::set<u32> oldScripts;
  for (u32 at = 0; at < routine.outline.size(); ++at) {
    const Mark& before = routine.outline[at];
    MarkTarget& mark = target.marks[at];
    if (!before.counts || mark || mark.counter || !mark.counter.hazards.empty()) continue;
    if (tree.empty()) {
      tree = treeOf(routine.outline);
      for (const ScriptTarget& script : scripts) oldScripts.insert(script.index);
    }
    std::vector<const Counter*> alike, same;
    for (const Counter& other : allCounters(routine.flat)) {
      const bool own = module.scripts[other.script].body.index == target.index;
      if (own && other.node.mark->what == before.what) continue;
      if (Likeness(tree[at], other.node).related()) alike.push_back(&other);
      if (other.node.content == tree[at].content) same.push_back(&other);
    }
    if (same.size() == 1 && !oldScripts.contains(same[0]->script.index)) {
      mark.counter.index = same[0]->variable.index;
    } else if (!alike.empty()) {
      const Counter& other = *(same.empty() ? alike : same)[0];
      mark.counter.hazards = {{fmt::format("{} in {} is gone, and may have become the one at {}", describe(before),
                                           describe(old, routine), describe(module, other.node.mark->location)),
                               "that one is left as it is", before.location, true}};
    }
  }
}

}  // namespace fabula::save
