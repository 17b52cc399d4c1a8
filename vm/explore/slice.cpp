#include "vm/explore/slice.hpp"

#include <algorithm>
#include <set>

#include "vm/bytecode/traits.hpp"
#include "vm/explore/buttons.hpp"

namespace fabula::explore {
namespace {

using Nature = Summary::Nature;
using NodeKind = ValueFlow::Node::Kind;

bool changesTheGame(const Summary& summary, NodeId id) {
  return !summary[id].stores.empty() || changesGame(*summary.flow().instruction(id));
}

}  // namespace

std::vector<NodeId> instructionsOf(const Summary& summary, FunctionId function) {
  std::vector<NodeId> all;
  for (u32 pc = 0; pc < summary.module().functions[function].code.size(); ++pc)
    all.push_back(summary.flow().at(function, pc));
  return all;
}

bool isKeptAcross(const Summary& summary, const std::function<bool(NodeId)>& isAsked,
                  const std::function<bool(NodeId)>& comesBetween) {
  const ValueFlow& flow = summary.flow();
  std::set<FunctionId> functions;
  for (const NodeId id : flow.nodes().ids()) {
    if (isAsked(id)) functions.insert(flow[id].function);
  }
  for (const FunctionId function : functions) {
    const Liveness liveness(summary.module(), summary.module().functions[function]);
    for (const NodeId id : instructionsOf(summary, function)) {
      for (const u32 reg : comesBetween(id) ? liveness.across(flow[id].index) : std::vector<u32>()) {
        if (const NodeId value = flow.valueIn(function, flow[id].index, reg); value && isAsked(value)) return true;
      }
    }
  }
  return false;
}

bool isWalk(const Summary& summary, NodeId id) {
  return summary.isCallOf(id, Builtin::WalkToPos) || summary.isCallOf(id, Builtin::WalkToObj);
}

bool movesFirstOperand(const Summary& summary, NodeId id) {
  return summary[id].positional && (isWalk(summary, id) || summary.isCallOf(id, Builtin::SetPosition) ||
                                    summary.isCallOf(id, Builtin::SetLocation));
}

std::vector<FunctionId> withCallees(const Summary& summary, FunctionId function) {
  std::vector<FunctionId> all{function};
  std::set<FunctionId> seen{function};
  for (std::size_t next = 0; next < all.size(); ++next) {
    for (const NodeId id : instructionsOf(summary, all[next])) {
      for (const FunctionId callee : summary[id].callees) {
        if (seen.insert(callee).second) all.push_back(callee);
      }
    }
  }
  return all;
}

Slice::Slice(const Program& program, const Summary& summary, const WalkBounds& walkBounds, Timing timing,
             const Seeds& seeds, const Refinements& refinements, const std::set<CellId>& ignored)
    : program_(program),
      summary_(summary),
      timing_(timing),
      changing_(refinements.changingScenery),
      loaded_(seeds.loaded),
      inControl_(refinements.inControl),
      changed_(seeds.changed),
      leftOut_(refinements.leftOut),
      goesBack_(seeds.goesBack || summary.uses(Op::GoBack)),
      marks_(summary.flow().nodes().size()),
      tracked_(summary.cells().size()) {
  if (isLoose()) asides_ = findAsides(summary);
  std::erase_if(asides_, [&](const Aside& aside) {
    const FunctionId function = summary.flow()[aside.offer].function;
    return seeds.changed.contains(function) || refinements.withoutAsides.contains(function);
  });
  ignore(ignored);
  seed();
  for (const NodeId id : seeds.instructions) add(id, kEffect);
  for (const NodeId id : seeds.values) add(id, kValue);
  findStutters(walkBounds);
  for (const CellId cell : seeds.cells) track(cell);
  propagate();
  for (const FunctionId function : seeds.functions) {
    if (matters(function)) continue;
    for (const NodeId id : instructionsOf(summary, function)) {
      if (has(id, kPause)) add(id, kEffect);
    }
  }
  // A sentence that matters makes the reach of its objects matter, and so the code that changes that.
  do {
    propagate();
    listSentences();
    listSceneInputs();
    listButtons();
    reviewAsides();
  } while (!pending_.empty());
}

bool Slice::spares(CellKind kind, ThingId thing) const {
  const Thing& declared = summary_.module().things[thing];
  return !declared.item && !summary_.mayPlay(thing) && !changing_.contains({kind, declared.character});
}

bool Slice::takesForScenery(CellId id) const {
  const Summary::Cell& cell = summary_[id];
  const auto namesNoThing = [&](NodeId store) { return summary_[store].stores.size() > 2; };
  return (cell.kind == CellKind::Hidden || cell.kind == CellKind::Whereabouts) &&
         spares(cell.kind, ThingId(cell.index)) && !loaded_.contains(id) &&
         std::ranges::all_of(cell.stores, namesNoThing);
}

const Aside* Slice::asideAt(FunctionId function, u32 pc) const {
  const auto found = std::ranges::find_if(asides_, [&](const Aside& aside) {
    return aside.begin == pc && summary_.flow()[aside.offer].function == function;
  });
  return found != asides_.end() ? &*found : nullptr;
}

/// An aside may only talk, and not for so long that the game could fail to settle.
void Slice::reviewAsides() {
  std::erase_if(asides_, [&](const Aside& aside) {
    double longest = 0;
    bool talks = !matters(aside.offer);
    for (u32 pc = aside.begin; pc < aside.end; ++pc) {
      const NodeId id = summary_.flow().at(summary_.flow()[aside.offer].function, pc);
      const Summary::Step& step = summary_[id];
      const Op op = summary_.flow().instruction(id)->op;
      longest += step.duration.value_or(ValueFlow::Range()).most;
      talks &= !matters(id) && !step.positional && op != Op::Fork && op != Op::LeaveScript &&
               std::ranges::all_of(step.callees, [&](FunctionId callee) { return talks_[callee.index]; });
    }
    if (talks && longest <= kLongestStutter) return false;
    add(aside.offer, kEffect);
    return true;
  });
}

void Slice::add(NodeId id, Mark mark) {
  if (!id || has(id, mark)) return;
  marks_[id.index] |= mark;
  pending_.emplace_back(id, mark);
}

void Slice::track(CellId cell) {
  if (tracks(cell)) return;
  tracked_[cell.index] = true;
  for (const NodeId store : summary_[cell].stores) {
    add(store, kEffect);
    add(store, kValue);
  }
}

void Slice::ignore(const std::set<CellId>& numbers) {
  if (numbers.empty()) return;
  const ValueFlow& flow = summary_.flow();
  std::vector<NodeId> loads;
  for (const CellId cell : numbers) std::ranges::copy(summary_[cell].loads, std::back_inserter(loads));
  const auto compares = [&](NodeId id) {
    return flow.instruction(id) != nullptr && hasTrait(flow.instruction(id)->op, kCompares);
  };
  const auto calculates = [&](NodeId id) {
    const Instruction& in = *flow.instruction(id);
    return !compares(id) && (hasTrait(in.op, kInRegisters) || hasTrait(in.op, kCopies) || hasTrait(in.op, kDivides) ||
                             summary_.limits(id) || summary_.rounds(id));
  };
  const std::vector<bool> derived = summary_.spread(loads, calculates);
  std::set<FunctionId> conditions;
  for (const ConditionId id : summary_.module().conditions.ids()) {
    if (leavesOut(id)) continue;
    std::ranges::copy(withCallees(summary_, summary_.module().conditions[id].test),
                      std::inserter(conditions, conditions.end()));
  }
  for (const NodeId id : flow.nodes().ids()) {
    if (derived[id.index] && compares(id) && !conditions.contains(flow[id].function)) marks_[id.index] |= kGuessed;
  }
}

void Slice::seed() {
  const Module& module = summary_.module();
  const ValueFlow& flow = summary_.flow();
  for (const NodeId id : flow.nodes().ids()) {
    const Instruction* in = flow.instruction(id);
    if (in == nullptr) continue;
    movesUnnamed_ |= movesFirstOperand(summary_, id) && !summary_[id].moves;
    if (summary_[id].nature == Nature::Effect && (in->op != Op::Offer || asideAt(flow[id].function, in->a) == nullptr))
      add(id, kEffect);
    if (summary_[id].nature == Nature::Pause) add(id, isLoose() ? kPause : kEffect);
  }
  std::set<FunctionId> unheeded;
  for (const ConditionId id : leftOut_) unheeded.insert(module.conditions[id].test);
  for (const FunctionId id : module.functions.ids()) {
    const Function::Kind kind = module.functions[id].kind;
    if ((kind == Function::Kind::Test || kind == Function::Kind::Gateway) && !unheeded.contains(id))
      add(flow.resultOf(id), kValue);
  }
  const std::array positions{summary_.cell(CellKind::ThingPositions), summary_.fieldAt({}, kPositionSlot)};
  for (const Condition& condition : module.conditions) {
    for (const FunctionId function : withCallees(summary_, condition.test)) {
      for (const NodeId id : instructionsOf(summary_, function)) {
        pureConditions_ &= !changesTheGame(summary_, id);
        if (std::ranges::find_first_of(summary_[id].loads, positions) != summary_[id].loads.end())
          watchedPosition_ = id;
      }
    }
  }
  if (!isLoose() && summary_.uses(Builtin::WalkTo)) {
    track(summary_.fieldAt({}, kPositionSlot));
    track(summary_.fieldAt({}, kSpeedSlot));
  }
}

void Slice::propagate() {
  while (!pending_.empty()) {
    const auto [id, mark] = pending_.back();
    pending_.pop_back();
    const ValueFlow::Node& node = summary_.flow()[id];
    if (mark == kValue) followValue(id);
    if (mark == kEffect) followEffect(id);
    if (mark == kPause) followPause(id);
    if (mark == kControl) add(node.inputs[0], kValue);
    if (mark == kControl || mark == kOverPause) add(node.branch, mark);
  }
}

void Slice::followValue(NodeId id) {
  if (has(id, kGuessed)) return;
  const ValueFlow& flow = summary_.flow();
  const ValueFlow::Node& node = flow[id];
  const Summary::Step& step = summary_[id];
  const Instruction* in = flow.instruction(id);
  if (in != nullptr && callsRoutine(in->op)) {
    for (const FunctionId callee : step.callees) add(flow.resultOf(callee), kValue);
    for (const NodeId value : step.vital) add(value, kValue);
    return;
  }
  for (const NodeId input : node.inputs) {
    add(input, kValue);
    // Where several values meet, the branches say which it is.
    if (node.kind == NodeKind::Merge || node.kind == NodeKind::Result) add(flow[input].branch, kControl);
  }
  for (const CellId cell : step.loads) track(cell);
}

void Slice::followEffect(NodeId id) {
  const ValueFlow::Node& node = summary_.flow()[id];
  if (node.kind == NodeKind::Result) {
    for (const NodeId caller : summary_.callers(node.function)) add(caller, kEffect);
    return;
  }
  add(node.branch, kControl);
  add(summary_.flow().resultOf(node.function), kEffect);
  for (const NodeId value : summary_[id].vital) add(value, kValue);
  for (const CellId cell : summary_[id].senses) track(cell);
}

void Slice::followPause(NodeId id) {
  const ValueFlow::Node& node = summary_.flow()[id];
  if (node.kind == NodeKind::Result) {
    // An event's script runs beside the code that fired it, and may be running already.
    for (const NodeId caller : summary_.callers(node.function)) {
      add(caller, summary_.isCallOf(caller, Builtin::FireEvent) ? kEffect : kPause);
    }
    return;
  }
  add(node.branch, kOverPause);
  add(summary_.flow().resultOf(node.function), kPause);
  for (const CellId cell : summary_[id].senses) track(cell);
  if (summary_[id].callees.size() > 1) add(node.inputs[0], kValue);
}

/// Such code ends well within the time to settle. It moves the player only at once, since later that could interrupt
/// a Cutscene's walk, and moves nothing else that walks.
void Slice::findStutters(const WalkBounds& walkBounds) {
  const Module& module = summary_.module();
  std::set<ThingId> walkers;
  for (const Builtin builtin : {Builtin::WalkToPos, Builtin::WalkToObj}) {
    for (const NodeId site : summary_.sitesOf(builtin)) walkers.insert(summary_[site].moves);
  }
  struct Course {
    double longest = 0;
    bool movesPlayer = false, disturbs = false;
  };
  Table<FunctionId, Course> courses(module.functions.size());
  stutters_.resize(module.functions.size());
  talks_.resize(module.functions.size());
  for (const FunctionId function : summary_.calleesFirst()) {
    Course& course = courses[function];
    for (const NodeId id : instructionsOf(summary_, function)) {
      const Summary::Step& step = summary_[id];
      const bool mayWalk = walkers.contains(step.moves) || walkers.contains({}) || summary_.mayPlay(step.moves);
      course.disturbs |= step.movesPlayer ? course.longest > 0 : step.positional && mayWalk;
      course.movesPlayer |= step.movesPlayer;
      if (step.duration) course.longest += std::max(step.duration->most, 1.0);
      if (step.moves && infoOf(static_cast<Builtin>(summary_.flow().instruction(id)->a)).is(kWaits))
        course.longest += static_cast<double>(walkBounds.longestWalk(step.moves));
      for (const FunctionId callee : step.callees) {
        course.disturbs |= courses[callee].disturbs || (courses[callee].movesPlayer && course.longest > 0);
        course.movesPlayer |= courses[callee].movesPlayer;
        course.longest += courses[callee].longest;
      }
    }
    stutters_[function.index] = course.longest <= kLongestStutter && !course.disturbs;
    talks_[function.index] = stutters_[function.index] && !course.movesPlayer;
  }
}

void Slice::listSceneInputs() {
  const Module& module = summary_.module();
  if (!module.production) return;
  sceneInputs_.clear();
  for (const Scene& scene : module.production->scenes) {
    std::vector<Move>& inputs = sceneInputs_.emplace_back();
    const auto offer = [&](Move::Kind kind, const std::string& name, const std::string& action) {
      const auto event = program_.events.find(action);
      const FunctionId function = event != program_.events.end() ? event->second.action : FunctionId();
      const auto same = [&](const Move& move) { return move.kind == kind && move.text == name; };
      if (!function || std::ranges::any_of(inputs, same)) return;
      if (pureConditions_ && !matters(function) && !pauses(summary_.flow().resultOf(function))) return;
      inputs.push_back({.kind = kind, .text = name, .location = module.functions[function].location});
    };
    for (const Sprite& sprite : scene.sprites) {
      offer(Move::Kind::Click, sprite.name, sprite.action);
      for (const Hotspot& hotspot : sprite.hotspots) offer(Move::Kind::Click, hotspot.name, hotspot.action);
    }
    for (const Move& click : inputs) {
      for (const Sprite& sprite : scene.sprites) {
        if (answersTo(sprite, click.text)) track(summary_.spriteNamed(sprite.name));
      }
    }
    for (const Binding& key : scene.keys) offer(Move::Kind::Key, key.name, key.value);
  }
}

void Slice::listButtons() {
  buttons_ = buttonsThatMatter(*this);
  const auto isInOverlay = [&](const Move& move) { return !buttonOf(summary_.module(), move).overlay.empty(); };
  if (std::ranges::any_of(buttons_, isInOverlay)) track(summary_.cell(CellKind::Overlays));
}

bool answersTo(const Sprite& sprite, std::string_view click) {
  return sprite.name == click || std::ranges::count(sprite.hotspots, click, &Hotspot::name) != 0;
}

}  // namespace fabula::explore
