#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/save/mapping.hpp"
#include "vm/support/text.hpp"

/// The part of Mapping that finds a value for all that waiting code goes on to read.
namespace fabula::save {
namespace {

bool isKnown(const Constants& slots) {
  return std::ranges::all_of(slots, [](const std::optional<Instruction>& slot) { return slot.has_value(); });
}

/// Where a function touches a variable of a state.
struct Accesses {
  std::vector<u32> reads;
  bool readsFirst = false;  ///< It may read the variable before it has set it.
};

Accesses accessesOf(const Module& module, const Function& function, const Variable& variable) {
  Accesses found;
  bool set = false;
  u32 skippedTo = 0;
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& instruction = function.code[pc];
    const OpInfo& info = infoOf(instruction.op);
    if (info.a == Role::Label) skippedTo = std::max(skippedTo, instruction.a);
    if (info.a != Role::Place && info.b != Role::Place) continue;
    const Place& place = function.places[info.a == Role::Place ? instruction.a : instruction.b];
    const Variable* touched = variableOf(module, function, place);
    if (touched == nullptr || place.root != Place::Root::Field || touched->slot != variable.slot ||
        touched->owner != variable.owner) {
      continue;
    }
    if (instruction.op == Op::Store && place.steps == 0) {
      set |= skippedTo <= pc && place.base == 0;
    } else {
      found.reads.push_back(pc);
      found.readsFirst |= !set;
    }
  }
  return found;
}

/// The first instruction that can run after the one at `pc`, without the function's starting anew.
u32 earliestAfter(const Function& function, u32 pc) {
  u32 earliest = pc;
  for (u32 later = pc; later < function.code.size(); ++later) {
    if (function.code[later].op == Op::Loop) earliest = std::min(earliest, function.code[later].a);
  }
  return earliest;
}

}  // namespace

std::string lacksValue(const Schema& old, const Routine& routine, const Mark& place, std::string_view variable) {
  return fmt::format("a save that waits at {} in {} has no value for '{}', which is now computed before it",
                     describe(place), describe(old, routine), variable);
}

bool Mapping::sameOrigin(const Terms& before, const Terms& after, bool literals) const {
  return std::ranges::equal(before, after, [&](const std::string& was, const std::string& is) {
    if (was.starts_with('#') || is.starts_with('#')) return was == is || (!literals && was[0] == is[0]);
    return asciiLower(was) == asciiLower(is) || renames.latest(was) == is;
  });
}

bool Mapping::usesDiffer(const std::string& name, std::span<const Mark> before, std::span<const Mark> after) const {
  const auto usesIn = [&](std::span<const Mark> marks) {
    std::multiset<Terms> uses;
    for (const Mark& mark : marks) {
      Terms use = mark.names;
      use.insert(use.end(), mark.terms.begin(), mark.terms.end());
      for (std::string& term : use) term = asciiLower(renames.latest(term));
      if (mark.changes) use.push_back(mark.detail);
      if (std::ranges::count(use, asciiLower(renames.latest(name))) > 0) uses.insert(std::move(use));
    }
    return uses;
  };
  return usesIn(before) != usesIn(after);
}

void Mapping::matchKept(const Routine& routine, u32 place, const Outline& outline, MarkTarget& target) const {
  const Mark &before = routine.outline[place], &after = outline[target.index];
  // A value stands, unless the new code makes another and then uses it otherwise, or counts a loop from it.
  const auto isStale = [&](const Kept& was, const Kept& is) {
    if (routine.flat || !is.live || is.parameter || sameOrigin(was.origin, is.origin, true)) return false;
    return !was.live || std::ranges::count(is.origin, kCounter) > 0 ||
           usesDiffer(was.name, std::span(routine.outline).subspan(place + 1),
                      std::span(outline).subspan(target.index + 1));
  };
  if (before.keptCount() == 0 && after.keptCount() == 0) return;
  const std::string where = describe(old, routine), scope = scopeOf(old, routine);
  NameIndex index;
  for (u32 at = 0; at < after.locals.size(); ++at) index.add(after.locals[at].name, at);
  std::vector<bool> filled(after.keptCount());
  for (const Kept& local : before.locals) {
    // What a loop keeps for its variable is called `x (list)` or the like.
    const std::size_t own = std::min(local.name.find(' '), local.name.size());
    std::vector<std::string> names = renames.history({scope}, local.name.substr(0, own));
    for (std::string& name : names) name += local.name.substr(own);
    Target found{index.take(names)};
    if (!found) found.index = index.takeIgnoringCase(local.name);
    if (found) {
      const Kept& now = after.locals[found.index];
      const bool stale = isStale(local, now);
      const u32 namesake = found.index;
      checkType(found, fmt::format("{}.{}", scope, local.name), local.type, now.type, after.location);
      filled[namesake] = found ? !stale : !now.parameter;
      if (stale) found.index = kNone;
    } else {
      found.hazards = {{fmt::format("the local '{}' is gone from {} where it waits", local.name, where),
                        "its value is dropped", before.location, true}};
    }
    target.hazards.insert(target.hazards.end(), found.hazards.begin(), found.hazards.end());
    target.kept.push_back(found.index);
  }
  target.kept.resize(before.keptCount(), kNone);
  matchTemporaries(routine, before, after, target.kept, filled);

  for (u32 at = 0; at < after.keptCount(); ++at) {
    const Kept& kept = after.kept(at);
    if (filled[at] || (!kept.parameter && (!kept.live || isKnown(kept.start)))) continue;
    std::string message = fmt::format("{} in {} now stands in another loop or expression", describe(before), where);
    if (kept.parameter) {
      message = fmt::format("a call of {} that is waiting has no value for the parameter '{}'", where, kept.name);
    } else if (!kept.name.empty()) {
      message = lacksValue(old, routine, before, kept.name);
    }
    target.index = kNone;
    target.hazards.push_back({std::move(message), remedyFor(routine), after.location});
  }
}

/// A value that was computed before a latent call goes to whatever is now computed in the same way.
void Mapping::matchTemporaries(const Routine& routine, const Mark& before, const Mark& after, std::vector<u32>& kept,
                               std::vector<bool>& filled) const {
  const auto first = static_cast<u32>(before.locals.size());
  const auto give = [&](u32 from, u32 to) { filled[kept[from] = to] = true; };
  const auto sameType = [&](const Kept& a, const Kept& b) { return types[a.type.index].type == b.type; };
  const auto pairOff = [&](auto same) {
    if (!std::ranges::equal(before.temporaries, after.temporaries, same)) return false;
    for (u32 at = 0; at < after.temporaries.size(); ++at) give(first + at, after.locals.size() + at);
    return true;
  };
  if (routine.flat) {
    // All that is known of them is the names and numbers in their statement.
    if (before.detail == after.detail) pairOff(sameType);
    return;
  }
  if (pairOff([&](const Kept& a, const Kept& b) { return sameType(a, b) && sameOrigin(a.origin, b.origin, true); }))
    return;
  for (const bool literals : {true, false}) {
    for (u32 to = 0; to < after.keptCount(); ++to) {
      const Kept& now = after.kept(to);
      if (filled[to] || now.parameter || isKnown(now.start)) continue;
      std::vector<u32> sources;
      for (u32 from = first; from < before.keptCount(); ++from) {
        const Kept& was = before.kept(from);
        if (kept[from] == kNone && sameType(was, now) && sameOrigin(was.origin, now.origin, literals))
          sources.push_back(from);
      }
      if (sources.size() == 1) give(sources[0], to);
    }
  }
}

std::vector<u32> Mapping::reworkedVariables(const Routine& routine, const Outline& outline) const {
  std::vector<u32> reworked;
  if (routine.flat || (routine.kind != Routine::Kind::Init && routine.kind != Routine::Kind::Loop)) return reworked;
  const SavedClass& type = old.classes[routine.owner];
  for (u32 at = 0; at < type.variables.size(); ++at) {
    const Field& field = type.variables[at];
    if (classes[routine.owner].variables[at] && field.state == type.states[routine.state].name &&
        usesDiffer(field.name, routine.outline, outline)) {
      reworked.push_back(at);
    }
  }
  return reworked;
}

void Mapping::matchStateVariables(const Routine& routine, u32 place, const Outline& outline,
                                  const std::vector<u32>& reworked, MarkTarget& target) const {
  const std::span<const Mark> before = routine.outline, after = outline;
  std::vector<u32> variables = classes[routine.owner].newVariables;
  // As with a local, an old value is of no use to code that makes it otherwise and uses it otherwise.
  for (const u32 at : reworked) {
    const std::string& name = old.classes[routine.owner].variables[at].name;
    if (usesDiffer(name, before.first(place), after.first(target.index)) &&
        usesDiffer(name, before.subspan(place + 1), after.subspan(target.index + 1))) {
      variables.push_back(classes[routine.owner].variables[at].index);
    }
  }
  const u32 via = outline[target.index].via;
  target.state = startOfState(routine.owner, routine.state, variables, &outline[via != kNone ? via : target.index]);
  target.hazards.insert(target.hazards.end(), target.state.hazards.begin(), target.state.hazards.end());
  if (!target.state.hazards.empty()) target.index = kNone;
}

StateStart Mapping::startOfState(u32 type, u32 state, const std::vector<u32>& variables, const Mark* mark) const {
  const ClassTarget& target = classes[type];
  const Class& now = module.classes[ClassId(target.index)];
  const u32 index = target.states[state].index;
  const ClassState& entered = now.states[index];
  StateStart start;
  for (const u32 added : variables) {
    const Variable& variable = now.variables[added];
    const u32 slots = slotCount(module.types, variable.type), offset = variable.slot - entered.firstSlot;
    if (variable.state != index || offset >= entered.slotCount || slots > entered.slotCount - offset) continue;
    Constants all = mark != nullptr ? mark->stateSlots : Tracker::afterInit(module, entered);
    all.resize(entered.slotCount);
    const Constants own(all.begin() + offset, all.begin() + offset + slots);
    if (isKnown(own)) {
      for (u32 slot = 0; slot < slots; ++slot) start.slots.emplace_back(variable.slot + slot, *own[slot]);
      continue;
    }
    const auto reads = [&](FunctionId id) {
      const Function& code = module.functions[id];
      const Accesses accesses = accessesOf(module, code, variable);
      const bool later = mark != nullptr && id == mark->function && !accesses.reads.empty() &&
                         accesses.reads.back() >= earliestAfter(code, mark->pc);
      return later || (id != entered.init && accesses.readsFirst);
    };
    bool read = false;
    for (const FunctionId id : module.functions.ids()) read = read || reads(id);
    if (!read) continue;
    start.hazards.push_back(
        {fmt::format("an entity that is already in '{}.{}' has no value for the variable '{}' as it is now computed",
                     now.name, entered.name, variable.name),
         "the entity starts its state over", variable.location});
  }
  return start;
}

}  // namespace fabula::save
