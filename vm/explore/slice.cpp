#include "vm/explore/slice.hpp"

#include <algorithm>
#include <set>

#include "vm/bytecode/traits.hpp"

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

Slice::Slice(const Program& program, const Summary& summary, const WalkBounds& walkBounds, SliceOptions options)
    : program_(program),
      summary_(summary),
      options_(options),
      marks_(summary.flow().nodes().size()),
      tracked_(summary.cells().size()) {
  seed();
  findStutters(walkBounds);
  // A sentence that matters makes the reach of its objects matter, and so the code that changes that.
  do {
    propagate();
    listSentences();
    listSceneInputs();
  } while (!pending_.empty());

  const Module& module = summary.module();
  movedByStutter_.resize(module.things.size());
  for (const ScriptId script : module.scripts.ids()) {
    const std::vector<Trigger>& triggers = module.scripts[script].triggers;
    bool skipped = false;
    for (u32 at = 0; at < triggers.size(); ++at)
      skipped |= triggers[at].kind == Trigger::Kind::Sentence && isIdle({script, at});
    if (!skipped) continue;
    for (const FunctionId function : withCallees(summary, module.scripts[script].body)) {
      for (const NodeId id : instructionsOf(summary, function)) {
        if (summary[id].moves) movedByStutter_[summary[id].moves.index] = true;
      }
    }
  }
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

void Slice::seed() {
  const Module& module = summary_.module();
  const ValueFlow& flow = summary_.flow();
  for (const NodeId id : flow.nodes().ids()) {
    const Instruction* in = flow.instruction(id);
    if (in == nullptr) continue;
    if (summary_[id].nature == Nature::Effect) add(id, kEffect);
    if (summary_[id].nature == Nature::Pause) add(id, isLoose() ? kPause : kEffect);
    if (options_.keepsAll && (in->op == Op::JumpIf || in->op == Op::JumpUnless)) add(id, kControl);
    if (options_.keepsAll && !summary_[id].outside) add(id, kEffect);
  }
  for (const FunctionId id : module.functions.ids()) {
    const Function::Kind kind = module.functions[id].kind;
    if (kind == Function::Kind::Test || kind == Function::Kind::Gateway) add(flow.resultOf(id), kValue);
  }
  for (const Condition& condition : module.conditions) {
    for (const FunctionId function : withCallees(summary_, condition.test)) {
      for (const NodeId id : instructionsOf(summary_, function)) pureConditions_ &= !changesTheGame(summary_, id);
    }
  }
  if (!isLoose() && summary_.uses(Builtin::WalkTo)) {
    track(summary_.fieldAt({}, kPositionSlot));
    track(summary_.fieldAt({}, kSpeedSlot));
  }
  if (!options_.keepsAll) return;
  for (const CellId cell : summary_.cells().ids()) track(cell);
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
  const ValueFlow& flow = summary_.flow();
  const ValueFlow::Node& node = flow[id];
  const Summary::Step& step = summary_[id];
  const Instruction* in = flow.instruction(id);
  if (in != nullptr && (in->op == Op::Call || in->op == Op::CallMethod)) {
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

void Slice::findStutters(const WalkBounds& walkBounds) {
  const Module& module = summary_.module();
  brief_.resize(module.functions.size());
  Table<FunctionId, double> longest(module.functions.size());
  for (const FunctionId function : summary_.calleesFirst()) {
    for (const NodeId id : instructionsOf(summary_, function)) {
      const Summary::Step& step = summary_[id];
      if (step.duration) longest[function] += step.duration->most;
      if (step.moves && infoOf(static_cast<Builtin>(summary_.flow().instruction(id)->a)).is(kWaits)) {
        longest[function] += static_cast<double>(walkBounds.longestWalk(step.moves));
      }
      for (const FunctionId callee : step.callees) longest[function] += longest[callee];
    }
    brief_[function.index] = longest[function] <= kLongestStutter;
  }
}

bool Slice::isIdle(TriggerRef ref) const {
  const Script& script = summary_.module().scripts[ref.script];
  const FunctionId guard = script.triggers[ref.trigger].guard;
  if (!pureConditions_ || matters(script.body) || (guard && matters(guard))) return false;
  if (!pauses(summary_.flow().resultOf(script.body))) return true;
  const auto isSentence = [](const Trigger& trigger) { return trigger.kind == Trigger::Kind::Sentence; };
  return options_.skipsStutters && brief_[script.body.index] && std::ranges::all_of(script.triggers, isSentence);
}

void Slice::addSentence(const Trigger& trigger, ThingId first, ThingId second) {
  sentences_.push_back({.kind = Move::Kind::Sentence,
                        .verb = trigger.verb,
                        .first = first,
                        .second = second,
                        .location = trigger.location});
  for (const ThingId thing : {first, second}) {
    if (!thing) continue;
    for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts})
      track(summary_.cell(kind, thing.index));
  }
}

void Slice::listSentences() {
  const Module& module = summary_.module();
  const auto matching = [&](ThingId pattern) {
    std::vector<ThingId> things{pattern};
    if (!pattern) things.clear();
    for (u32 index = 0; index < module.things.size() && !pattern; ++index) things.emplace_back(index);
    return things;
  };
  const auto addAll = [&](const Trigger& trigger, ThingId first, std::optional<ThingId> second) {
    for (const ThingId one : matching(first)) {
      for (const ThingId other : second ? matching(*second) : std::vector<ThingId>(1)) addSentence(trigger, one, other);
    }
  };
  sentences_.clear();
  for (const Program::VerbInfo& verb : program_.verbs) {
    for (const auto& [first, refs] : verb.byFirstObject) {
      const auto isAlone = [&](TriggerRef ref) { return program_.trigger(ref).alone; };
      for (const TriggerRef ref : refs) {
        if (isIdle(ref)) continue;
        const Trigger& trigger = program_.trigger(ref);
        addAll(trigger, first, trigger.objects.size() == 2 ? std::optional(trigger.objects[1]) : std::nullopt);
        if (trigger.objects.size() == 2 || trigger.alone) continue;
        // It also fires on the way to a second object, where other scripts run beside it, or don't.
        if (std::ranges::any_of(refs, isAlone) || (trigger.guard && matters(trigger.guard)))
          addAll(trigger, first, ThingId());
        for (const TriggerRef longer : refs) {
          if (program_.trigger(longer).objects.size() == 2) addAll(trigger, first, program_.trigger(longer).objects[1]);
        }
      }
    }
    for (const TriggerRef ref : verb.fallbacks) {
      const Trigger& trigger = program_.trigger(ref);
      if (isIdle(ref)) continue;
      addAll(trigger, trigger.objects[0],
             trigger.objects.size() == 2 ? std::optional(trigger.objects[1]) : std::nullopt);
    }
  }
  const auto words = [](const Move& move) { return std::tuple(move.verb, move.first, move.second); };
  std::ranges::stable_sort(sentences_, {}, words);
  const auto same = [&](const Move& one, const Move& other) { return words(one) == words(other); };
  sentences_.erase(std::unique(sentences_.begin(), sentences_.end(), same), sentences_.end());
  std::ranges::stable_sort(sentences_, {}, &Move::location);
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
      if (!function || (pureConditions_ && !matters(function)) || std::ranges::any_of(inputs, same)) return;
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

bool answersTo(const Sprite& sprite, std::string_view click) {
  return sprite.name == click || std::ranges::count(sprite.hotspots, click, &Hotspot::name) != 0;
}

}  // namespace fabula::explore
