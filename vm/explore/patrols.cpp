#include "vm/explore/patrols.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

/// For each instruction, those that can run just before it, where each fork has one branch. The script's next run
/// follows wherever one ends.
std::vector<std::vector<u32>> forerunners(const Function& function) {
  std::vector<std::vector<u32>> before(function.code.size());
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    const Instruction& in = function.code[pc];
    std::vector<u32> next =
        in.op == Op::Fork ? std::vector{function.forks[in.a].branches[0].start} : successors(function, pc);
    if (in.op == Op::EndBranch && std::ranges::count(function.forks, pc + 1, &Fork::next) != 0) next = {pc + 1};
    if (next.empty()) next = {0};
    for (const u32 later : next) before[later].push_back(pc);
  }
  return before;
}

}  // namespace

std::optional<Patrols::Duration> Patrols::durationOf(NodeId walk, RoomId room) const {
  const auto [known, fresh] = known_.try_emplace({walk, room});
  return fresh ? known->second = measure(walk, room) : known->second;
}

/// Only this script moves it, and nothing drops a run of that or makes two at once.
bool Patrols::isLeftTo(ThingId walker, FunctionId script) const {
  const ValueFlow& flow = summary_.flow();
  const Function& function = summary_.module().functions[script];
  const auto isEvent = [&](NodeId caller) { return summary_.isCallOf(caller, Builtin::FireEvent); };
  const auto isSingle = [](const Fork& fork) {
    return fork.kind == Fork::Kind::Loop || fork.kind == Fork::Kind::Cutscene;
  };
  if (!walker || summary_.mayPlay(walker) || !slice_.isMovedOnlyByName(walker) ||
      function.kind != Function::Kind::Script || !std::ranges::all_of(summary_.callers(script), isEvent) ||
      !std::ranges::all_of(function.forks, isSingle))
    return false;
  const auto neverWalks = [&](FunctionId callee) {
    return std::ranges::none_of(withCallees(summary_, callee), [&](FunctionId inner) {
      return std::ranges::any_of(instructionsOf(summary_, inner), [&](NodeId id) { return isWalk(summary_, id); });
    });
  };
  for (const NodeId id : flow.nodes().ids()) {
    const bool own = flow[id].function == script, movesIt = summary_[id].positional && summary_[id].moves == walker;
    if (own ? !movesIt && isWalk(summary_, id) : movesIt) return false;
    if (own && !isEvent(id) && !std::ranges::all_of(summary_[id].callees, neverWalks)) return false;
  }
  return true;
}

std::optional<Point> Patrols::targetOf(NodeId move) const {
  const ValueFlow& flow = summary_.flow();
  const std::vector<NodeId>& operands = flow[move].inputs;
  if (summary_.isCallOf(move, Builtin::WalkToObj)) {
    const auto goal = asId<ThingId>(flow.constant(operands[1]).value_or(0));
    if (!goal || walkBounds_.isMovedByName(goal) || !slice_.isMovedOnlyByName(goal)) return std::nullopt;
    return summary_.module().things[goal].walkspot.value_or(summary_.module().things[goal].position);
  }
  const std::optional<ValueFlow::Range> x = flow.range(operands[1]), y = flow.range(operands[2]);
  return x && y && x->isExact() && y->isExact() ? std::optional(Point{x->least, y->least}) : std::nullopt;
}

/// In any room that the walker is ever in.
std::optional<std::set<Stand>> Patrols::endsOf(NodeId move) const {
  const std::optional<Point> target = targetOf(move);
  if (!target) return std::nullopt;
  if (!isWalk(summary_, move)) return std::set{Stand::at(*target)};
  const ThingId walker = summary_[move].moves;
  std::set<RoomId> rooms{summary_.module().things[walker].room};
  for (const NodeId site : summary_.sitesOf(Builtin::SetLocation)) {
    if (summary_[site].moves == walker)
      rooms.insert(asId<RoomId>(summary_.flow().constant(summary_.flow()[site].inputs[1]).value_or(0)));
  }
  std::set<Stand> ends;
  for (const RoomId room : rooms) {
    const Stand end = room ? walkBounds_.walkOf(walker, room, {Stand::Kind::Near}, Stand::at(*target)).end : Stand();
    if (end.kind != Stand::Kind::Exact) return std::nullopt;
    ends.insert(end);
  }
  return ends;
}

std::optional<Patrols::Duration> Patrols::measure(NodeId walk, RoomId room) const {
  const ValueFlow& flow = summary_.flow();
  const FunctionId script = flow[walk].function;
  const ThingId walker = summary_[walk].moves;
  const std::optional<Point> target = room && isLeftTo(walker, script) ? targetOf(walk) : std::nullopt;
  if (!target) return std::nullopt;
  const std::vector<std::vector<u32>> before = forerunners(summary_.module().functions[script]);
  std::set<Stand> starts;
  std::vector<bool> seen(before.size());
  for (std::vector<u32> open{flow[walk].index}; !open.empty();) {
    const u32 later = open.back();
    open.pop_back();
    if (later == 0) starts.insert(Stand::at(summary_.module().things[walker].position));
    for (const u32 pc : before[later]) {
      if (seen[pc]) continue;
      seen[pc] = true;
      const NodeId id = flow.at(script, pc);
      const bool places = summary_[id].moves == walker && !summary_.isCallOf(id, Builtin::SetLocation);
      // There is no walk to a thing in another room.
      if (!places || summary_.isCallOf(id, Builtin::WalkToObj)) open.push_back(pc);
      if (!places) continue;
      std::optional<std::set<Stand>> ends = endsOf(id);
      if (!ends) return std::nullopt;
      starts.merge(*ends);
    }
  }
  Duration duration;
  for (const Stand start : starts) {
    const WalkBounds::Walk one = walkBounds_.walkOf(walker, room, start, Stand::at(*target));
    duration = {std::min(duration.least, one.least), std::max(duration.most, one.most)};
  }
  return starts.empty() ? std::nullopt : std::optional(duration);
}

}  // namespace fabula::explore
