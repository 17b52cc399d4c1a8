#include "vm/explore/menus.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/events/locals.hpp"

namespace fabula::explore {
namespace {

std::string sketchOf(const Summary& summary, NodeId text) {
  const ValueFlow& flow = summary.flow();
  if (const std::optional<std::string_view> constant = flow.text(text)) return std::string(*constant);
  std::string sketch;
  const Instruction* in = flow.instruction(flow.origin(text));
  if (in != nullptr && in->op == Op::Line) {
    const Pattern& pattern = summary.module().wording.lines[LineId(in->b)].pattern;
    for (std::size_t at = 0; at < pattern.size(); at += std::size_t{1} + pattern[at].size)
      sketch += pattern[at].kind == PatternPart::Kind::Text ? pattern[at].text : "…";
    return sketch;
  }
  for (; in != nullptr && in->op == Op::Join; in = flow.instruction(flow.origin(text))) {
    const std::vector<NodeId>& parts = flow[flow.origin(text)].inputs;
    sketch.insert(0, flow.text(parts[1]).value_or("…"));
    text = parts[0];
  }
  return std::string(flow.text(text).value_or("…")) + sketch;
}

/// A parameter of this script, which only its callers set.
bool isFixedArgument(const Summary& summary, FunctionId script, CellId cell) {
  const Module& module = summary.module();
  const auto isIt = [&](const ScriptLocal& local) {
    return local.parameter && summary.globalAt(module.globals[local.variable].slot) == cell;
  };
  return std::ranges::any_of(module.functions[script].scriptLocals, isIt) && !summary[cell].referred &&
         std::ranges::none_of(summary[cell].stores, [&](NodeId id) { return summary.flow()[id].function == script; });
}

GlobalId globalOf(const Summary& summary, const std::vector<CellId>& cells) {
  return cells.size() == 1 && summary[cells[0]].kind == CellKind::Global ? GlobalId(summary[cells[0]].index)
                                                                         : GlobalId();
}

/// The names of its members and of theirs, which say what its slots and values mean.
void writeMembers(ByteWriter& out, const Module& module, TypeId root) {
  std::vector<TypeId> types{root};
  const auto add = [&](TypeId type) {
    if (type && std::ranges::count(types, type) == 0) types.push_back(type);
  };
  for (std::size_t next = 0; next < types.size(); ++next) {
    const Type& type = module.types[types[next]];
    if (type.isCollection()) add(TypeId(type.of));
    for (const Member& member : type.members) {
      out.write(std::string_view(member.name));
      add(member.type);
    }
  }
}

}  // namespace

GlobalId listOfOffer(const Summary& summary, NodeId id) {
  const Instruction* in = summary.flow().instruction(id);
  if (in == nullptr || in->op != Op::Offer || summary.flow()[id].index == 0) return {};
  const NodeId before(id.index - 1);
  return summary.flow().instruction(before)->op == Op::Append ? globalOf(summary, summary[before].stores) : GlobalId();
}

Menus::Menus(const Slice& slice, const Variables& variables, const Refinements& refinements, bool lazy)
    : slice_(slice), flow_(slice.summary().flow()), variables_(variables) {
  for (const NodeId id : flow_.nodes().ids()) {
    const Instruction* in = flow_.instruction(id);
    if (!lazy || in == nullptr || in->op != Op::Offer || !slice.matters(id) || refinements.eagerOptions.contains(id))
      continue;
    const FunctionId function = flow_[id].function;
    const u32 offer = flow_[id].index, begin = startOfOption(slice.summary().module().functions[function], offer);
    if (std::optional<Entry> entry = listOfOffer(slice.summary(), id) ? describeList(function, offer)
                                                                      : describe({id, begin, offer}, offer + 1)) {
      byStart_[flow_.at(function, entry->begin).index] = byTarget_[flow_.at(function, in->a).index] =
          static_cast<u32>(entries_.size());
      entries_.push_back(std::move(*entry));
    }
  }
}

/// Each turn of its loop stores the element, tests the guard, makes the text, and then loads the element to list it.
std::optional<Menus::Entry> Menus::describeList(FunctionId function, u32 offer) const {
  const Summary& summary = slice_.summary();
  const Module& module = summary.module();
  if (offer < 2) return std::nullopt;
  Entry entry{.offer = flow_.at(function, offer), .begin = offer - 2, .end = offer - 2};
  entry.listed = listOfOffer(summary, entry.offer);
  entry.element = globalOf(summary, summary[flow_.at(function, entry.end)].loads);
  if (!entry.element || slotCount(module.types, module.globals[entry.element].type) != 1 ||
      !isPlain(module, module.globals[entry.element].type))
    return std::nullopt;
  while (entry.begin > 0 && globalOf(summary, summary[flow_.at(function, entry.begin - 1)].stores) != entry.element)
    --entry.begin;
  return describe(std::move(entry), offer + 1);
}

/// The code goes on at `refused` if the guard doesn't hold.
std::optional<Menus::Entry> Menus::describe(Entry entry, u32 refused) const {
  const Summary& summary = slice_.summary();
  const FunctionId function = flow_[entry.offer].function;
  std::vector<NodeId>& code = entry.code;
  bool guarded = false;
  for (u32 pc = entry.begin; pc < entry.end; ++pc) {
    const NodeId id = code.emplace_back(flow_.at(function, pc));
    const Instruction& in = *flow_.instruction(id);
    if (infoOf(in.op).a == Role::Label && (in.a <= pc || (in.a > entry.end && in.a != refused))) return std::nullopt;
    guarded |= infoOf(in.op).a == Role::Label && in.a == refused;
    for (const FunctionId callee : summary[id].callees) {
      for (const FunctionId inner : withCallees(summary, callee))
        std::ranges::copy(instructionsOf(summary, inner), std::back_inserter(code));
    }
  }
  for (const NodeId id : code) {
    const Summary::Step& step = summary[id];
    const Instruction& in = *flow_.instruction(id);
    const bool looksFurther = in.op == Op::Builtin
                                  ? !infoOf(static_cast<Builtin>(in.a))
                                         .readsOnly(GamePart::Held | GamePart::Hidden | GamePart::Whereabouts |
                                                    GamePart::Room | GamePart::Descriptions)
                                  : (hasTrait(in.op, kUntuned) && in.op != Op::Line) || hasTrait(in.op, kReadsGame);
    if (!step.stores.empty() || changesGame(in) || step.outside || looksFurther) return std::nullopt;
    entry.mayFail |= step.nature == Summary::Nature::Effect && !readsWithinArray(id);
    entry.readsRoom |= summary.readsRoom(id);
    for (const CellId cell : slice_.needs(id) ? step.loads : std::vector<CellId>()) {
      if (isFixedArgument(summary, function, cell) || (entry.element && globalOf(summary, {cell}) == entry.element))
        continue;
      if (slice_.varies(cell) && (variables_.ofCell(cell) == kNone || summary[cell].kind == CellKind::Field))
        return std::nullopt;
      std::ranges::copy(variables_.allOf(cell), std::back_inserter(entry.variables));
    }
  }
  std::ranges::sort(entry.variables);
  // A failure must not go unseen because the choice was never answered.
  if (!guarded || (entry.mayFail && mayBeCancelled(function))) return std::nullopt;
  return entry;
}

bool Menus::readsWithinArray(NodeId id) const {
  const std::vector<CellId>& cells = slice_.summary()[id].loads;
  const u32 first = flow_.instruction(id)->op == Op::Load && cells.size() == 1 ? variables_.ofCell(cells[0]) : kNone;
  if (first == kNone || flow_[id].inputs.size() != 1) return false;
  const std::optional<ValueFlow::Range> index = flow_.range(flow_[id].inputs[0]);
  return index && index->least >= 0 && index->most < variables_.lengthAt(first);
}

bool Menus::mayBeCancelled(FunctionId function) const {
  const Summary& summary = slice_.summary();
  std::vector<FunctionId> above{function};
  for (std::size_t next = 0; next < above.size(); ++next) {
    const auto isParallel = [](const Fork& fork) { return fork.branches.size() > 1; };
    if (std::ranges::any_of(summary.module().functions[above[next]].forks, isParallel)) return true;
    for (const NodeId caller : summary.callers(above[next])) {
      if (runsScript(flow_.instruction(caller)->op) && std::ranges::count(above, flow_[caller].function) == 0)
        above.push_back(flow_[caller].function);
    }
  }
  return false;
}

const Menus::Entry* Menus::startingAt(NodeId instruction) const {
  const auto found = byStart_.find(instruction.index);
  return found != byStart_.end() ? &entries_[found->second] : nullptr;
}

const Menus::Entry* Menus::offeredAt(NodeId instruction) const {
  return find(flow_[instruction].function, flow_.instruction(instruction)->a);
}

i64 Menus::numberOf(const Runtime& runtime, std::size_t option) const {
  const State& state = runtime.state;
  const Task& task = state.tasks.rows[state.tasks.choices.back()];
  const u32 pc = task.options[option].pc;
  i64 which = std::ranges::count(std::span(task.options).first(option), pc, &Option::pc);
  if (const Entry* entry = find(task.function, pc); entry != nullptr && entry->listed) {
    const Module& module = runtime.module;
    const Slot* slot = state.tasks.rows[keeperOf(runtime, state.tasks.choices.back())].locals.slots.data();
    for (auto local = module.functions[task.function].scriptLocals.begin(); local->variable != entry->listed; ++local)
      slot += slotCount(module.types, module.globals[local->variable].type);
    const Slot element = state.heap.slots(*slot)[which];
    const bool isText = module.types[module.globals[entry->element].type].slots[0] == kString;
    which =
        elements_
            .try_emplace({isText ? 0 : element, std::string(isText ? state.heap.text(element) : "")}, elements_.size())
            .first->second;
  }
  return which << 32 | pc;
}

std::size_t Menus::placeOf(const Runtime& runtime, i64 number) const {
  const std::vector<Option>& options = runtime.state.tasks.rows[runtime.state.tasks.choices.back()].options;
  std::size_t at = 0;
  while (at < options.size() && (options[at].pc != static_cast<u32>(number) || numberOf(runtime, at) != number)) ++at;
  return at;
}

const Menus::Entry* Menus::find(FunctionId function, u32 pc) const {
  const auto found = byTarget_.find(flow_.at(function, pc).index);
  return found != byTarget_.end() ? &entries_[found->second] : nullptr;
}

std::string Menus::guardOf(const Entry& entry, const std::function<CellId(CellId)>& nameOf) const {
  const Summary& summary = slice_.summary();
  const Module& module = summary.module();
  ByteWriter out;
  for (const NodeId id : entry.code) {
    const Instruction& in = *flow_.instruction(id);
    const u32 pc = flow_[id].index;
    out.write(in.op, in.op == Op::Builtin ? in.a : infoOf(in.op).a == Role::Label ? in.a - pc : 0);
    for (const NodeId input : flow_[id].inputs) out.write(flow_[input].kind, pc - flow_[input].index);
    // The rest only makes the option's text.
    if (!slice_.needs(id)) continue;
    const Function& function = module.functions[flow_[id].function];
    out.write(flow_.text(id).value_or(""));
    if (infoOf(in.op).b == Role::Place) {
      const Place& place = function.places[in.b];
      if (place.root == Place::Root::Global) out.write(place.offset - summary[summary[id].loads[0]].variable->slot);
      for (std::size_t at = 1; at < function.list(place.steps).size(); at += 2)
        out.write(function.list(place.steps)[at]);
    }
    if (const std::optional<u64> bits = flow_.constant(id); bits && *bits != 0) {
      const TypeId type = function.registers[in.a];
      if (type == kThing) out.write(nameOf(summary.cell(CellKind::Held, asId<ThingId>(*bits).index)));
      if (type == kRoom) out.write(std::string_view(module.rooms[asId<RoomId>(*bits)].name));
      if (type != kThing && type != kRoom) out.write(*bits);
    }
    for (const CellId cell : summary[id].loads.size() == 1 ? summary[id].loads : std::vector<CellId>()) {
      const Variable* variable = summary[cell].variable;
      // A load hands the flag of a `once` on with its option.
      if (variable == nullptr || variable->kind != Variable::Kind::Once) out.write(nameOf(cell));
      if (variable != nullptr) writeMembers(out, module, variable->type);
      if (variable != nullptr && variable->kind == Variable::Kind::Constant) out.write(variable->initial);
    }
  }
  return out.take();
}

std::string Menus::labelOf(FunctionId function, u32 pc) const {
  for (u32 at = pc; at-- > 0;) {
    const NodeId id = flow_.at(function, at);
    if (flow_.instruction(id)->op == Op::Offer && flow_.instruction(id)->a == pc)
      return sketchOf(slice_.summary(), flow_[id].inputs[0]);
  }
  return {};
}

}  // namespace fabula::explore
