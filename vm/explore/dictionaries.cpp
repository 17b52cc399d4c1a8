#include "vm/explore/dictionaries.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"
#include "vm/events/collections.hpp"
#include "vm/explore/variables.hpp"

namespace fabula::explore {
namespace {

constexpr u32 kFewKeys = 16, kMostKeys = 256;

bool findsPosition(Op op) { return op == Op::Find || op == Op::Lookup || op == Op::Enter; }

/// Null unless it has to do with one key or element.
const Place* entryOf(const Summary& summary, NodeId id) {
  const Instruction* in = summary.flow().instruction(id);
  if (in == nullptr || !(findsPosition(in->op) || in->op == Op::Remove || in->op == Op::Load || in->op == Op::Store))
    return nullptr;
  const Function& function = summary.module().functions[summary.flow()[id].function];
  const Place& place = function.places[infoOf(in->op).a == Role::Place ? in->a : in->b];
  const bool indexes = in->op == Op::Load || in->op == Op::Store;
  return function.list(place.steps).size() == (indexes ? 2U : 0U) ? &place : nullptr;
}

}  // namespace

CellId dictionaryAt(const Summary& summary, NodeId id) {
  const ValueFlow& flow = summary.flow();
  const Place* place = entryOf(summary, id);
  CellId cell = place != nullptr && place->root == Place::Root::Global ? summary.globalAt(place->offset) : CellId();
  if (place != nullptr && place->root == Place::Root::Register && !hasTrait(flow.instruction(id)->op, kChangesPlace)) {
    const NodeId copy = flow.origin(flow.valueIn(flow[id].function, flow[id].index, place->offset));
    if (copy && flow.instruction(copy)->op == Op::Load && summary[copy].loads.size() == 1)
      cell = summary[copy].loads[0];
  }
  const bool isOne = cell && summary[cell].kind == CellKind::Global &&
                     summary.module().types[summary[cell].variable->type].kind == TypeKind::Dictionary;
  return isOne ? cell : CellId();
}

std::vector<NodeId> accessesOf(const Summary& summary, CellId dictionary) {
  std::set<FunctionId> functions;
  for (const NodeId id : summary[dictionary].loads) functions.insert(summary.flow()[id].function);
  std::vector<NodeId> found;
  for (const FunctionId function : functions) {
    std::ranges::copy_if(instructionsOf(summary, function), std::back_inserter(found),
                         [&](NodeId id) { return dictionaryAt(summary, id) == dictionary; });
  }
  return found;
}

bool isKeyed(const Slice& slice, CellId id) {
  const Summary& summary = slice.summary();
  const ValueFlow& flow = summary.flow();
  const Module& module = summary.module();
  const Summary::Cell& cell = summary[id];
  const auto isSingle = [&](TypeId type) { return module.types[type].slots.size() == 1 && isPlain(module, type); };
  if (cell.kind != CellKind::Global || module.types[cell.variable->type].kind != TypeKind::Dictionary) return false;
  const TypeId key = keyOfDictionary(module.types, cell.variable->type);
  const TypeId value = valueOfDictionary(module.types, cell.variable->type);
  if (!isSingle(key) || !isSingle(value) || key == kReal || module.types[value].slots[0] != value) return false;
  const auto isAccess = [&](NodeId node) { return dictionaryAt(summary, node) == id; };
  std::vector<NodeId> copies, positions;
  for (const NodeId load : cell.loads) {
    if (isAccess(load) || (!slice.needs(load) && summary[load].stores.empty())) continue;
    if (flow.instruction(load)->op != Op::Load) return false;
    copies.push_back(load);
  }
  const auto stops = [](NodeId) { return false; };
  std::vector<bool> held = summary.spread(copies, stops);
  for (const NodeId node : flow.nodes().ids()) {
    if (!held[node.index] || flow.instruction(node) == nullptr || std::ranges::count(copies, node) != 0) continue;
    if (!isAccess(node) && (slice.needs(node) || slice.matters(node))) return false;
    held[node.index] = false;
  }
  std::ranges::copy_if(accessesOf(summary, id), std::back_inserter(positions),
                       [&](NodeId node) { return findsPosition(flow.instruction(node)->op); });
  const std::vector<bool> placed = summary.spread(positions, stops);
  // A copy or a position mustn't get into a control, nor outlast a change.
  const auto isHeld = [&](NodeId node) {
    return held[node.index] ||
           (placed[node.index] && (flow.instruction(node) == nullptr || findsPosition(flow.instruction(node)->op)));
  };
  return std::ranges::all_of(cell.stores, isAccess) && !isKeptAcross(summary, isHeld, [&](NodeId node) {
           const Instruction& in = *flow.instruction(node);
           return in.op == Op::Statement || !summary[node].callees.empty() || isWaitPoint(module, in) ||
                  summary[node].stores == std::vector{id};
         });
}

Keys::Key Keys::Dictionary::keyFor(const Heap& heap, Slot key) const {
  return shape.key[0] == kString ? Key(0, heap.text(key)) : Key(key, "");
}

Slot Keys::Dictionary::keyAt(const Heap& heap, Slot entries, u32 position) const {
  return dictionary::entryAt(heap, entries, shape, position)[dictionary::Shape::kKeySlot];
}

Keys::Keys(const Slice& slice, Refinements& refinements, const Runtime& started, const State* saved)
    : module_(slice.summary().module()), refinements_(refinements) {
  const Summary& summary = slice.summary();
  for (const CellId id : summary.cells().ids()) {
    const Variable* declared = summary[id].variable;
    if (declared == nullptr || module_.types[declared->type].kind != TypeKind::Dictionary || !isVariable(slice, id))
      continue;
    const Dictionary& one =
        all_.emplace(id, Dictionary{*started.program.dictionaries[declared->type], declared->slot}).first->second;
    for (const State* state : {&started.state, saved}) {
      const Slot entries = state != nullptr ? state->globals[one.slot] : 0;
      if (entries == 0) continue;
      dictionary::forEachEntry(state->heap, entries, one.shape, [&](u32 at) { numberAt(*state, id, entries, at); });
    }
  }
}

u32 Keys::roomIn(CellId dictionary) const {
  const auto found = refinements_.mostKeys.find(dictionary);
  return found != refinements_.mostKeys.end() ? found->second : kFewKeys;
}

u32 Keys::numberOf(const State& state, CellId dictionary, Slot key) {
  Dictionary& one = all_.at(dictionary);
  const Key wanted = one.keyFor(state.heap, key);
  const auto number = static_cast<u32>(std::ranges::find(one.keys, wanted) - one.keys.begin());
  if (number == roomIn(dictionary)) {
    if (number == kMostKeys) refinements_.inControl.insert(dictionary);
    refinements_.mostKeys[dictionary] = 4 * number;
    throw Restart();
  }
  if (number == one.keys.size()) one.keys.push_back(wanted);
  return number;
}

u32 Keys::numberAt(const State& state, CellId dictionary, Slot copy, Slot position) {
  return numberOf(state, dictionary, all_.at(dictionary).keyAt(state.heap, copy, static_cast<u32>(position)));
}

std::string Keys::textOf(CellId dictionary, u32 number) const {
  const Dictionary& one = all_.at(dictionary);
  const auto& [bits, text] = one.keys[number];
  return valueText(module_, one.shape.key[0], bits, text);
}

const Slot* Keys::valueIn(const State& state, CellId dictionary, u32 number) const {
  const Dictionary& one = all_.at(dictionary);
  const Slot entries = state.globals[one.slot];
  const Slot* value = nullptr;
  if (number >= one.keys.size() || entries == 0) return value;
  const auto& [bits, text] = one.keys[number];
  dictionary::forEachEntry(state.heap, entries, one.shape, [&, bits = bits, &text = text](u32 at) {
    const Slot key = one.keyAt(state.heap, entries, at);
    if (one.shape.key[0] == kString ? state.heap.text(key) == text : key == bits)
      value = dictionary::entryAt(state.heap, entries, one.shape, at) + one.shape.valueSlot();
  });
  return value;
}

Slot* Keys::enter(Runtime& runtime, CellId dictionary, u32 number) const {
  const Dictionary& one = all_.at(dictionary);
  if (number >= one.keys.size()) return nullptr;
  Heap& heap = runtime.state.heap;
  const bool isText = one.shape.key[0] == kString;
  const Slot key = isText ? heap.makeString(one.keys[number].second) : one.keys[number].first;
  Slot& entries = runtime.state.globals[one.slot];
  const u32 position = enterKey(runtime, SlotAt(&entries), one.shape, &key);
  if (isText) heap.release(key);
  return heap.slots(entries) + u64{position} * one.shape.stride + one.shape.valueSlot();
}

void Keys::remove(Runtime& runtime, CellId dictionary, u32 number) const {
  const Slot* value = valueIn(runtime.state, dictionary, number);
  if (value == nullptr) return;
  const Dictionary& one = all_.at(dictionary);
  const Slot key = value[-1];
  removeKey(runtime, SlotAt(&runtime.state.globals[one.slot]), one.shape, &key);
}

}  // namespace fabula::explore
