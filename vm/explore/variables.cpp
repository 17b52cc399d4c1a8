#include "vm/explore/variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "vm/events/production.hpp"

namespace fabula::explore {
namespace {

constexpr std::size_t kLongestSplitArray = 256;

/// An int stays beyond a limit that isn't whole.
Slot clampedSlot(const Counter& counter, TypeId type, double value) {
  const double clamped = counter.clamped(value);
  if (type == kReal) return realSlot(clamped);
  return intSlot(static_cast<i64>(value > counter.most ? std::ceil(clamped) : std::floor(clamped)));
}

void setVisible(State& state, const Program::SpriteInfo& sprite, bool visible) {
  if (isVisible(state, sprite) == visible) return;
  if (visible == sprite.sprite->visible) {
    state.production.visible.erase(sprite.key);
    return;
  }
  // At least what a script's next change of it gives back.
  constexpr u64 kEntryBytes = 256;
  state.heap.arena().charge(kEntryBytes + sprite.key.size());
  state.production.visible[sprite.key] = visible;
}

}  // namespace

bool isPlain(const Module& module, TypeId type) {
  return std::ranges::none_of(module.types[type].slots, [&](TypeId slot) {
    const TypeKind kind = module.types[slot].kind;
    return kind == TypeKind::Entity || module.types[slot].isCollection() || kind == TypeKind::ReaEntity;
  });
}

bool isFixedArray(const Summary& summary, const Summary::Cell& cell) {
  const Module& module = summary.module();
  const Type& type = module.types[cell.variable->type];
  const auto setsElement = [&](NodeId id) {
    const Instruction& in = *summary.flow().instruction(id);
    const Function& function = module.functions[summary.flow()[id].function];
    return in.op == Op::Store && !function.list(function.places[in.a].steps).empty();
  };
  const std::size_t length = cell.variable->initial.items.size();
  return type.kind == TypeKind::Array && !cell.resized && length > 0 && length <= kLongestSplitArray &&
         (TypeId(type.of) == kBool || TypeId(type.of) == kInt || TypeId(type.of) == kReal) &&
         std::ranges::all_of(cell.stores, setsElement);
}

bool isVariable(const Slice& slice, CellId id) {
  const Summary::Cell& cell = slice.summary()[id];
  const Module& module = slice.summary().module();
  if (!slice.varies(id) || cell.referred || slice.takesForScenery(id) || slice.keepsInControl(id)) return false;
  switch (cell.kind) {
    case CellKind::Held: return module.things[ThingId(cell.index)].item;
    case CellKind::Whereabouts: return ThingId(cell.index) != module.player || slice.summary().switchesPlayer();
    case CellKind::Hidden:
    case CellKind::Sprite: return true;
    case CellKind::Global:
      if (cell.variable->kind == Variable::Kind::Local) return false;
      return isPlain(module, cell.variable->type) || isFixedArray(slice.summary(), cell) || isKeyed(slice, id);
    case CellKind::Field: return cell.variable != nullptr && isPlain(module, cell.variable->type);
    default: return false;
  }
}

Undecided tooLong(std::string_view name, Location location) {
  return {fmt::format("`{}` grows too long to be searched, and can matter: stop it at some length", name), location,
          true};
}

Undecided tooManyValues(std::string_view name, TypeId type, Location location, u32 most) {
  const std::string_view advice = type == kInt || type == kReal
                                      ? "only compare it with constants, or stop it at some number"
                                  : type == kString ? "keep no more of the text than is asked about"
                                                    : "keep what the story asks about in variables of their own";
  return {fmt::format("`{}` takes more than {} values, and they can matter: {}", name, most, advice), location, true};
}

Variables::Variables(const Slice& slice, const Lanes& lanes, const Counters& counters, const Keys& keys,
                     const std::vector<Scratch>& scratch, const Runtime& started, u32 mostValues, bool spots)
    : summary_(slice.summary()),
      lanes_(lanes),
      counters_(counters),
      keys_(keys),
      mostValues_(mostValues),
      byCell_(summary_.cells().size(), kNone),
      byGlobalSlot_(started.state.globals.size(), kNone) {
  for (const ClassId type : summary_.module().classes.ids()) {
    if (isPermanent(summary_, type)) permanent_.push_back(type);
  }
  all_.resize(lanes.size());
  for (Entry& lane : all_) {
    lane.type = kString;
    lane.mostValues = std::min(mostValues, kMostCountedValues);
  }
  std::vector<CellId> cells;
  for (const CellId cell : summary_.cells().ids()) {
    if (isVariable(slice, cell)) cells.push_back(cell);
  }
  const CellOrder order = orderCells(slice, lanes, cells);
  for (const CellId cell : order.ambient) add(cell, started);
  for (u32 variable = lanes.size(); variable < size(); ++variable) {
    if (order.paced.contains(cellOf(variable))) paced_.push_back(variable);
  }
  if (spots && std::ranges::count_if(cells, [&](CellId cell) { return canBePutDown(summary_, cell); }) > 1) {
    spot_ = size();
    all_.push_back({.cell = summary_.cell(CellKind::ThingPositions), .kind = CellKind::ThingPositions, .type = kInt});
  }
  ambient_ = size();
  for (const CellId cell : order.story) add(cell, started);
  forgotten_.assign(size(), kNone);
  spentBy_.resize(summary_.module().scripts.size());
  const std::vector<std::string> empty(lanes.size());
  for (u32 variable = 0; variable < size(); ++variable) {
    number(started, empty, variable);
    Entry& entry = all_[variable];
    if (!isLane(variable) && entry.type == kBool)
      entry.numbers[entry.values.emplace_back(Content{entry.values[0].bits ^ 1})] = 1;
    if (!isLane(variable) && canBePutDown(summary_, entry.cell)) numberRooms(entry);
  }
  for (const Scratch& one : scratch) {
    for (const u32 variable : allOf(one.cell)) {
      Entry& entry = all_[variable];
      forgotten_[variable] = valueCount(variable);
      entry.values.push_back(entry.values.front());
      ++entry.mostValues;
      entry.spentByReading = one.readers.empty() && !isPortable(variable);
      for (const ScriptId script : one.readers) spentBy_[script].push_back(variable);
    }
  }
}

void Variables::numberRooms(Entry& entry) const {
  const Module& module = summary_.module();
  for (const RoomId room : module.rooms.ids()) {
    if (entry.numbers.try_emplace({room.index}, static_cast<u32>(entry.values.size())).second)
      entry.values.push_back({room.index});
  }
  const bool placed = module.things[ThingId(entry.index)].room || !module.startRoom;
  entry.home = placed ? 0 : entry.numbers.at({module.startRoom.index});
}

void Variables::addScalar(Entry entry) {
  entry.kind = summary_[entry.cell].kind;
  if (entry.type == kInt || entry.type == kReal) entry.counter = counters_.of(entry.cell);
  entry.mostValues = entry.type == kBool ? 2 : mostValues_;
  if (entry.counter != nullptr) {
    const auto steps = [&](double limit) { return std::isinf(limit) ? 0 : std::fabs(limit) / entry.counter->grain; };
    entry.mostValues +=
        static_cast<u32>(steps(entry.counter->least) + steps(entry.counter->most) + steps(entry.counter->period));
  }
  byCell_[entry.cell] = std::min(byCell_[entry.cell], size());
  all_.push_back(std::move(entry));
}

void Variables::addSlots(CellId cell, ClassId owner) {
  u32 slot = summary_[cell].variable->slot;
  for (const TypeId type : summary_.module().types[summary_[cell].variable->type].slots) {
    (owner ? byField_[{owner, slot}] : byGlobalSlot_[slot]) = size();
    addScalar({.cell = cell, .index = slot++, .type = type, .owner = owner});
  }
}

void Variables::add(CellId id, const Runtime& started) {
  const Summary::Cell& cell = summary_[id];
  const Module& module = summary_.module();
  if (cell.kind == CellKind::Field) {
    const u32 slot = cell.variable->slot;
    for (const ClassId type : permanent_) {
      if (slot < started.program.classes[type].slots.size() && summary_.fieldAt(type, slot) == id) addSlots(id, type);
    }
  } else if (cell.kind == CellKind::Global && isPlain(module, cell.variable->type)) {
    addSlots(id, {});
  } else if (cell.kind == CellKind::Global && module.types[cell.variable->type].kind == TypeKind::Dictionary) {
    for (u32 key = 0; key < keys_.roomIn(id); ++key) {
      addScalar({.cell = id, .key = key, .isPresence = true});
      addScalar({.cell = id, .type = valueOfDictionary(module.types, cell.variable->type), .key = key});
    }
  } else if (cell.kind == CellKind::Global) {
    const u32 slot = cell.variable->slot, length = started.state.heap.size(started.state.globals[slot]);
    byGlobalSlot_[slot] = size();
    for (u32 at = 0; at < length; ++at) {
      addScalar({.cell = id,
                 .index = slot,
                 .type = TypeId(module.types[cell.variable->type].of),
                 .element = at,
                 .length = length - at});
    }
  } else if (cell.kind == CellKind::Sprite) {
    for (const Program::SpriteInfo& sprite : started.program.sprites.find(cell.name)->second) {
      bySprite_[&sprite] = size();
      addScalar({.cell = id, .sprite = &sprite});
    }
  } else {
    addScalar({.cell = id, .index = cell.index, .type = cell.kind == CellKind::Whereabouts ? kRoom : kBool});
    if (cell.kind == CellKind::Held && summary_.sharesItems()) {
      all_.back().type = kThing;
      all_.back().mostValues = static_cast<u32>(module.things.size() + 2);
    }
    if (cell.kind == CellKind::Whereabouts) all_.back().mostValues = static_cast<u32>(module.rooms.size() + 1);
  }
}

bool Variables::isEnumerable(u32 variable) const {
  const Entry& entry = all_[variable];
  // A player's room mostly follows from the control.
  if (isLane(variable) || (entry.kind == CellKind::Whereabouts && summary_.mayPlay(ThingId(entry.index)))) return false;
  return entry.type == kBool || entry.type == kRoom || entry.kind == CellKind::Held;
}

std::vector<u32> Variables::allOf(CellId cell) const {
  std::vector<u32> found;
  for (u32 variable = ofCell(cell); variable < size() && cellOf(variable) == cell; ++variable)
    found.push_back(variable);
  return found;
}

u32 Variables::ofField(ClassId type, u32 slot) const {
  const auto found = byField_.find({type, slot});
  return found != byField_.end() ? found->second : kNone;
}

u32 Variables::ofSprite(const Program::SpriteInfo& sprite) const {
  const auto found = bySprite_.find(&sprite);
  return found != bySprite_.end() ? found->second : kNone;
}

Slot Variables::slotIn(const State& state, const Entry& entry) const {
  if (entry.key != kNone) {
    const Slot* value = keys_.valueIn(state, entry.cell, entry.key);
    return value == nullptr ? 0 : entry.isPresence ? 1 : *value;
  }
  if (entry.element != kNone) return state.heap.slots(state.globals[entry.index])[entry.element];
  if (!entry.owner) return state.globals[entry.index];
  const u32 row = state.entities.classes[entry.owner].first;
  return row != 0 ? state.heap.arena().data()[state.entities.rows[row].fields + entry.index] : 0;
}

double Variables::numberIn(const Runtime& runtime, u32 variable) const {
  const Slot slot = slotIn(runtime.state, all_[variable]);
  return all_[variable].type == kReal ? asReal(slot) : static_cast<double>(asInt(slot));
}

Slot Variables::holderBits(std::optional<ThingId> holder) const {
  if (holder == summary_.module().player) return 1;
  return holder && summary_.sharesItems() ? Slot{holder->index} + 2 : 0;
}

std::optional<ThingId> Variables::holderOf(Slot bits) const {
  if (bits == 0) return std::nullopt;
  return bits == 1 ? summary_.module().player : ThingId(bits - 2);
}

Slot Variables::clampedLocal(CellId local, Slot value) const {
  const Counter* counter = counters_.of(local);
  if (counter == nullptr) return value;
  const TypeId type = summary_[local].variable->type;
  return clampedSlot(*counter, type, type == kReal ? asReal(value) : static_cast<double>(asInt(value)));
}

Variables::Content Variables::read(const Runtime& runtime, std::span<const std::string> lanes, u32 variable) const {
  if (isLane(variable)) return {0, lanes[variable]};
  const Entry& entry = all_[variable];
  const State& state = runtime.state;
  switch (entry.kind) {
    case CellKind::Held: return {holderBits(state.stage.things[ThingId(entry.index)].holder)};
    case CellKind::Hidden: return {state.stage.things[ThingId(entry.index)].hidden};
    case CellKind::Whereabouts: return {state.stage.things[ThingId(entry.index)].room.index};
    case CellKind::ThingPositions: return {};
    case CellKind::Sprite: return {isVisible(state, *entry.sprite)};
    default: break;
  }
  if (entry.counter != nullptr) return {clampedSlot(*entry.counter, entry.type, numberIn(runtime, variable))};
  const Slot slot = slotIn(state, entry);
  return entry.type == kString ? Content{0, std::string(state.heap.text(slot))} : Content{slot};
}

void Variables::store(Runtime& runtime, Fact fact) const {
  const Entry& entry = all_[fact.variable];
  const Content& content = entry.values[fact.value];
  State& state = runtime.state;
  if (isLane(fact.variable)) return lanes_.graft(runtime, fact.variable, entry.examples[fact.value].get());
  switch (entry.kind) {
    case CellKind::Held: state.stage.things[ThingId(entry.index)].holder = holderOf(content.bits); return;
    case CellKind::Hidden: state.stage.things[ThingId(entry.index)].hidden = content.bits != 0; return;
    case CellKind::Whereabouts: state.stage.things[ThingId(entry.index)].room = RoomId(content.bits); return;
    case CellKind::ThingPositions: return;
    case CellKind::Sprite: return setVisible(state, *entry.sprite, content.bits != 0);
    default: break;
  }
  if (entry.isPresence)
    return content.bits != 0 ? void(keys_.enter(runtime, entry.cell, entry.key))
                             : keys_.remove(runtime, entry.cell, entry.key);
  if (entry.key != kNone && keys_.valueIn(state, entry.cell, entry.key) == nullptr) return;
  const Slot bits = entry.type == kString ? state.heap.makeString(content.text) : content.bits;
  Slot* slot = state.globals.data() + entry.index;
  if (entry.key != kNone) slot = keys_.enter(runtime, entry.cell, entry.key);
  if (entry.owner)
    slot = runtime.fieldsOf(state.entities.rows[state.entities.classes[entry.owner].first]) + entry.index;
  if (entry.element != kNone) {
    *slot = state.heap.unshare(*slot);
    slot = state.heap.slots(*slot) + entry.element;
  }
  const Slot old = std::exchange(*slot, bits);
  if (entry.type == kString) state.heap.release(old);
}

u32 Variables::find(const Runtime& runtime, std::span<const std::string> lanes, u32 variable) const {
  const Entry& entry = all_[variable];
  const auto found = entry.numbers.find(read(runtime, lanes, variable));
  return found != entry.numbers.end() ? found->second : kNone;
}

u32 Variables::number(const Runtime& runtime, std::span<const std::string> lanes, u32 variable) {
  constexpr std::size_t kLongestText = 1 << 16;
  if (const u32 known = find(runtime, lanes, variable); known != kNone) return known;
  Entry& entry = all_[variable];
  const Content content = read(runtime, lanes, variable);
  const u32 most =
      content.text.size() > kShortValue ? std::min(entry.mostValues, kMostCountedValues) : entry.mostValues;
  if (!entry.values.empty() && (entry.values.size() >= most || content.text.size() > kLongestText)) {
    const Module& module = summary_.module();
    if (!isLane(variable)) {
      const Variable& declared = *summary_[entry.cell].variable;
      const std::string name = (entry.owner ? module.classes[entry.owner].name + '.' : "") + nameOf(variable);
      if (content.text.size() > kLongestText) throw tooLong(name, declared.location);
      throw tooManyValues(name, entry.type, declared.location, valueCount(variable));
    }
    const auto [script, type, idle] = lanes_[variable];
    throw Undecided{fmt::format("`{}` can wait in more than {} ways",
                                type ? module.classes[type].name : module.scripts[script].name, valueCount(variable)),
                    type ? module.classes[type].location : module.scripts[script].location, true};
  }
  if (isLane(variable))
    entry.examples.push_back(entry.values.empty() ? nullptr : std::make_unique<State>(runtime.state));
  entry.values.push_back(content);
  return entry.numbers[content] = valueCount(variable) - 1;
}

std::string Variables::text(Fact fact) const {
  const Module& module = summary_.module();
  const TypeId type = all_[fact.variable].type;
  const Content& content = all_[fact.variable].values[fact.value];
  if (all_[fact.variable].kind == CellKind::Whereabouts) {
    return RoomId(content.bits) ? module.rooms[RoomId(content.bits)].name : "no room";
  }
  if (all_[fact.variable].kind == CellKind::Held && type == kThing) {
    const ThingId holder = holderOf(content.bits).value_or(ThingId());
    return holder ? module.things[holder].name : content.bits != 0 ? "the player" : "nobody";
  }
  return valueText(module, type, content.bits, content.text);
}

std::string Variables::nameOf(u32 variable) const {
  const Module& module = summary_.module();
  const Entry& entry = all_[variable];
  const Summary::Cell& cell = summary_[entry.cell];
  if (entry.isPresence) return fmt::format("{} in {}", keys_.textOf(entry.cell, entry.key), cell.name);
  if (entry.key != kNone) return fmt::format("{}[{}]", cell.name, keys_.textOf(entry.cell, entry.key));
  if (entry.element != kNone) return fmt::format("{}[{}]", cell.name, entry.element);
  std::string name(cell.name);
  u32 slot = cell.variable != nullptr ? entry.index - cell.variable->slot : 0;
  for (TypeId type = cell.variable != nullptr ? cell.variable->type : kBool;
       module.types[type].kind == TypeKind::Record;) {
    auto member = module.types[type].members.begin();
    for (; slot >= slotCount(module.types, member->type); ++member) slot -= slotCount(module.types, member->type);
    name += '.' + member->name;
    type = member->type;
  }
  return name;
}

std::string valueText(const Module& module, TypeId type, Slot bits, const std::string& text) {
  switch (module.types[type].kind) {
    case TypeKind::Bool: return bits != 0 ? "true" : "false";
    case TypeKind::Real: return formatReal(asReal(bits));
    case TypeKind::String: return jsonString(text);
    case TypeKind::Enum: return module.types[type].members[bits].name;
    case TypeKind::Thing: return bits != 0 ? module.things[asId<ThingId>(bits)].name : "none";
    case TypeKind::Room: return bits != 0 ? module.rooms[asId<RoomId>(bits)].name : "none";
    default: return std::to_string(asInt(bits));
  }
}

}  // namespace fabula::explore
