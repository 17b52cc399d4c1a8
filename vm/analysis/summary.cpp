#include "vm/analysis/summary.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using CellKind = Summary::Cell::Kind;
using NodeKind = ValueFlow::Node::Kind;

}  // namespace

Summary::Summary(const Module& module, Foreign foreign)
    : module_(module), foreign_(std::move(foreign)), flow_(module, !foreign_.players.empty()) {
  addCells();
  inherit();
  indexCode();
  indexListeners();
  findPlayers();
  countNouns();
  describeSteps();
  findRecursion();
  findOverflows();
  findDoubling();
}

void Summary::addCells() {
  for (const GlobalId id : module_.globals.ids()) {
    const Variable& global = module_.globals[id];
    const CellId cell = cells_.add({CellKind::Global, id.index, &global, global.name});
    globalCells_.resize(global.slot + slotCount(module_.types, global.type), cell);
  }
  addFieldCells();
  for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts}) {
    firstOfKind_[kind] = static_cast<u32>(cells_.size());
    for (const ThingId id : module_.things.ids()) cells_.add({kind, id.index, nullptr, module_.things[id].name});
  }
  for (const ThingId id : module_.things.ids()) things_.emplace(module_.things[id].name, id);
  for (const CellKind kind : {CellKind::UndeclaredSprites, CellKind::SpritePositions, CellKind::Texts,
                              CellKind::Overlays, CellKind::Descriptions, CellKind::ThingPositions}) {
    firstOfKind_[kind] = cells_.add({kind}).index;
  }
  if (!module_.production) return;
  for (const Scene& scene : module_.production->scenes) {
    for (const Sprite& sprite : scene.sprites) {
      if (!sprites_.contains(sprite.name))
        sprites_[sprite.name] = cells_.add({CellKind::Sprite, 0, nullptr, sprite.name});
    }
  }
}

/// A class shares a cell with its furthest ancestor that has the slot.
void Summary::addFieldCells() {
  const CellId name = cells_.add({CellKind::Field, 0, nullptr, "Name"});
  const CellId position = cells_.add({CellKind::Field, 0, nullptr, "Position"});
  builtinFields_ = {name, position, position, cells_.add({CellKind::Field, 0, nullptr, "Speed"})};
  std::map<std::pair<ClassId, std::size_t>, CellId> declared;
  for (const ClassId id : module_.classes.ids()) {
    std::vector<CellId>& cells = fieldCells_.emplace_back(builtinFields_);
    const std::vector<Variable>& variables = module_.classes[id].variables;
    for (std::size_t at = 0; at < variables.size(); ++at) {
      if (variables[at].slot < kBuiltinFieldSlots) continue;
      ClassId top = id;
      for (ClassId up = id; up && at < module_.classes[up].variables.size(); up = module_.classes[up].parent) top = up;
      const auto [known, fresh] = declared.try_emplace({top, at}, CellId(cells_.size()));
      if (fresh) cells_.add({CellKind::Field, 0, &variables[at], variables[at].name});
      cells.resize(variables[at].slot + slotCount(module_.types, variables[at].type), known->second);
    }
  }
}

Summary::CellId Summary::spriteNamed(std::string_view name) const {
  const auto found = sprites_.find(name);
  return found != sprites_.end() ? found->second : CellId();
}

bool Summary::isCallOf(NodeId id, Builtin builtin) const {
  const Instruction* in = flow_.instruction(id);
  return in != nullptr && in->op == Op::Builtin && static_cast<Builtin>(in->a) == builtin;
}

void Summary::findPlayers() {
  std::vector<bool> named(module_.things.size());
  bool any = false;
  for (const NodeId site : sitesOf(Builtin::SetPlayer)) {
    const std::optional<u64> thing = flow_.constant(flow_[site].inputs[0]);
    any |= !thing;
    if (thing && *thing != 0) named[*thing - 1] = true;
  }
  for (const ThingId id : module_.things.ids()) {
    othersCarry_ |= module_.things[id].carrier && module_.things[id].carrier != module_.player;
    if (id == module_.player || foreign_.players.contains(id) ||
        (module_.things[id].character && (any || named[id.index])))
      players_.push_back(id);
  }
}

std::vector<Summary::NodeId> Summary::keptIn(FunctionId id) const {
  const Function& function = module_.functions[id];
  const auto waits = [&](const Instruction& in) { return isWaitPoint(module_, in); };
  std::vector<NodeId> values;
  if (function.kind == Function::Kind::Script || std::ranges::none_of(function.code, waits)) return values;
  const Liveness liveness(module_, function);
  for (u32 pc = 0; pc < function.code.size(); ++pc) {
    for (const u32 reg : waits(function.code[pc]) ? liveness.across(pc) : std::vector<u32>())
      values.push_back(flow_.valueIn(id, pc, reg));
  }
  std::erase(values, NodeId());
  return values;
}

bool Summary::mayPlay(ThingId thing) const { return std::ranges::binary_search(players_, thing); }

bool Summary::limits(NodeId id) const {
  return std::ranges::any_of(std::array{Builtin::MinInt, Builtin::MinReal, Builtin::MaxInt, Builtin::MaxReal},
                             [&](Builtin builtin) { return isCallOf(id, builtin); });
}

bool Summary::rounds(NodeId id) const {
  return std::ranges::any_of(std::array{Builtin::Floor, Builtin::Ceil, Builtin::Round, Builtin::Trunc, Builtin::ToInt},
                             [&](Builtin builtin) { return isCallOf(id, builtin); });
}

bool Summary::readsRoom(NodeId id) const {
  if (isCallOf(id, Builtin::CurrentRoom) || isCallOf(id, Builtin::RoomOf)) return true;
  return switchesPlayer() && (isCallOf(id, Builtin::CurrentPlayer) || isCallOf(id, Builtin::Has));
}

void Summary::indexCode() {
  usedOps_.resize(opcodes().size());
  builtinSites_.resize(builtins().size());
  users_.resize(flow_.nodes().size());
  for (const NodeId id : flow_.nodes().ids()) {
    const Instruction* in = flow_.instruction(id);
    if (in != nullptr) usedOps_[static_cast<u8>(in->op)] = true;
    if (in != nullptr && in->op == Op::Builtin) builtinSites_[in->a].push_back(id);
    if (in == nullptr || !callsRoutine(in->op)) {
      for (const NodeId input : flow_[id].inputs) users_[input].push_back(id);
    } else {
      for (const FunctionId target : flow_.targets(*in)) users_[flow_.resultOf(target)].push_back(id);
    }
  }
}

void Summary::indexListeners() {
  for (const Script& script : module_.scripts) {
    for (const Trigger& trigger : script.triggers) {
      if (trigger.kind != Trigger::Kind::Event) continue;
      listeners_.emplace(trigger.event, script.body);
      if (trigger.guard) listeners_.emplace(trigger.event, trigger.guard);
    }
  }
  for (const Event& event : module_.events) {
    if (event.action) listeners_.emplace(event.name, event.action);
  }
}

std::vector<FunctionId> Summary::listeners(std::string_view event, bool& awaited) const {
  awaited = std::ranges::any_of(sitesOf(Builtin::WaitEvent), [&](NodeId wait) {
    return flow_.text(flow_[wait].inputs[0]).value_or(event) == event;
  });
  // Any event moves a chain on or breaks it.
  const auto isChain = [](const Trigger& trigger) { return !trigger.earlier.empty(); };
  for (const Script& script : module_.scripts) awaited = awaited || std::ranges::any_of(script.triggers, isChain);
  std::vector<FunctionId> found;
  for (auto [at, end] = listeners_.equal_range(event); at != end; ++at) found.push_back(at->second);
  const auto named = std::ranges::find(module_.events, event, &Event::name);
  const MessageId message = named != module_.events.end() ? named->message : MessageId();
  const auto add = [&](const std::vector<Reaction>& reactions) {
    for (const Reaction& reaction : reactions) {
      if (reaction.message != message && asciiLower(module_.messages[reaction.message].name) != asciiLower(event))
        continue;
      if (reaction.gateway) found.push_back(reaction.gateway);
      if (reaction.handler) found.push_back(reaction.handler);
    }
  };
  for (const Class& type : module_.classes) {
    add(type.reactions);
    for (const ClassState& state : type.states) add(state.reactions);
  }
  return found;
}

void Summary::inherit() {
  const auto mark = [&](const Variable& variable, CellId cell) {
    cells_[cell].large |= foreign_.large.contains(&variable) || !isSmall(variable.initial);
    cells_[cell].resized |= foreign_.resized.contains(&variable);
  };
  for (const GlobalId id : module_.globals.ids()) mark(module_.globals[id], CellId(id.index));
  for (const ClassId id : module_.classes.ids()) {
    for (const Variable& field : module_.classes[id].variables) mark(field, fieldAt(id, field.slot));
  }
}

void Summary::countNouns() {
  nouns_.resize(module_.functions.size());
  std::vector<FunctionId> pending;
  for (const Script& script : module_.scripts) nouns_[script.body] = 2;
  for (const Script& script : module_.scripts) {
    for (const Trigger& trigger : script.triggers) {
      nouns_[script.body] = std::min(nouns_[script.body], static_cast<u8>(trigger.objects.size()));
    }
    if (const auto saved = foreign_.nouns.find(script.body); saved != foreign_.nouns.end())
      nouns_[script.body] = std::min(nouns_[script.body], saved->second);
    pending.push_back(script.body);
  }
  while (!pending.empty()) {
    const FunctionId caller = pending.back();
    pending.pop_back();
    for (const Instruction& in : module_.functions[caller].code) {
      if (!runsScript(in.op) || nouns_[FunctionId(in.a)] <= nouns_[caller]) continue;
      nouns_[FunctionId(in.a)] = nouns_[caller];
      pending.emplace_back(in.a);
    }
  }
}

void Summary::makeEffect(NodeId id) {
  steps_[id].nature = Nature::Effect;
  steps_[id].vital = flow_[id].inputs;
}

/// A call or an event that can come back to itself may pass the limit of depth or of steps.
void Summary::findRecursion() {
  Table<FunctionId, u32> open(module_.functions.size());
  for (const std::vector<NodeId>& sites : callers_) {
    for (const NodeId site : sites) ++open[flow_[site].function];
  }
  for (const FunctionId id : module_.functions.ids()) {
    if (open[id] == 0) calleesFirst_.push_back(id);
  }
  for (std::size_t next = 0; next < calleesFirst_.size(); ++next) {
    for (const NodeId site : callers_[calleesFirst_[next]]) {
      if (--open[flow_[site].function] == 0) calleesFirst_.push_back(flow_[site].function);
    }
  }
  for (const FunctionId id : module_.functions.ids()) {
    if (open[id] == 0) continue;
    for (const NodeId site : callers_[id]) steps_[site].nature = Nature::Effect;
  }
}

std::vector<bool> Summary::spread(std::vector<NodeId> from, const std::function<bool(NodeId)>& passes) const {
  std::vector<bool> marked(flow_.nodes().size()), stored(cells_.size());
  for (const NodeId id : from) marked[id.index] = true;
  const auto reach = [&](const std::vector<NodeId>& users) {
    for (const NodeId user : users) {
      if (marked[user.index]) continue;
      marked[user.index] = true;
      if (flow_[user].kind != NodeKind::Instruction || passes(user)) from.push_back(user);
    }
  };
  while (!from.empty()) {
    const NodeId id = from.back();
    from.pop_back();
    reach(users_[id]);
    for (const CellId cell : steps_[id].stores) {
      if (!stored[cell.index]) reach(cells_[cell].loads);
      stored[cell.index] = true;
    }
  }
  return marked;
}

}  // namespace fabula
