#include "vm/explore/variables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/production.hpp"

namespace fabula::explore {
namespace {

/// Entities and arrays stay with the situation, as does what a `var` argument can reach unseen.
bool isVariable(const Slice& slice, CellId id) {
  const Summary::Cell& cell = slice.summary()[id];
  const Module& module = slice.summary().module();
  if (!slice.varies(id) || cell.referred) return false;
  switch (cell.kind) {
    case CellKind::Held: return module.things[ThingId(cell.index)].item;
    case CellKind::Whereabouts: return ThingId(cell.index) != module.player;
    case CellKind::Hidden:
    case CellKind::Sprite: return true;
    case CellKind::Global:
      return std::ranges::none_of(module.types[cell.variable->type].slots, [&](TypeId type) {
        const TypeKind kind = module.types[type].kind;
        return kind == TypeKind::Entity || kind == TypeKind::Array || kind == TypeKind::ReaEntity;
      });
    default: return false;
  }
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

Undecided tooManyValues(std::string_view name, Location location, u32 most) {
  return {fmt::format("`{}` takes more than {} values, and they can matter: if it only needs to count up to some "
                      "number, stop it there",
                      name, most),
          location, true};
}

Variables::Variables(const Slice& slice, const Runtime& started, u32 mostValues)
    : summary_(slice.summary()),
      byCell_(summary_.cells().size(), kNone),
      byGlobalSlot_(started.state.globals.size(), kNone) {
  std::vector<CellId> cells;
  for (const CellId cell : summary_.cells().ids()) {
    if (isVariable(slice, cell)) cells.push_back(cell);
  }
  for (const CellId cell : clustered(slice, cells)) add(cell, started.program, mostValues);
  for (u32 variable = 0; variable < size(); ++variable) number(started, variable);
}

void Variables::add(CellId id, const Program& program, u32 mostValues) {
  const Summary::Cell& cell = summary_[id];
  byCell_[id] = size();
  if (cell.kind == CellKind::Global) {
    u32 slot = cell.variable->slot;
    for (const TypeId type : program.module.types[cell.variable->type].slots) {
      byGlobalSlot_[slot] = size();
      const u32 most = type == kBool ? 2 : type == kString ? std::min(mostValues, kMostCountedValues) : mostValues;
      all_.push_back({id, cell.kind, slot++, type, nullptr, most});
    }
  } else if (cell.kind == CellKind::Sprite) {
    for (const Program::SpriteInfo& sprite : program.sprites.find(cell.name)->second) {
      bySprite_[&sprite] = size();
      all_.push_back({.cell = id, .kind = cell.kind, .sprite = &sprite});
    }
  } else if (cell.kind == CellKind::Whereabouts) {
    all_.push_back({id, cell.kind, cell.index, kRoom, nullptr, static_cast<u32>(program.module.rooms.size() + 1)});
  } else {
    all_.push_back({id, cell.kind, cell.index});
  }
}

u32 Variables::ofSprite(const Program::SpriteInfo& sprite) const {
  const auto found = bySprite_.find(&sprite);
  return found != bySprite_.end() ? found->second : kNone;
}

Variables::Content Variables::read(const Runtime& runtime, const Entry& entry) {
  const State& state = runtime.state;
  switch (entry.kind) {
    case CellKind::Held: return {state.stage.things[ThingId(entry.index)].held};
    case CellKind::Hidden: return {state.stage.things[ThingId(entry.index)].hidden};
    case CellKind::Whereabouts: return {state.stage.things[ThingId(entry.index)].room.index};
    case CellKind::Sprite: return {isVisible(state, *entry.sprite)};
    default: break;
  }
  const Slot slot = state.globals[entry.index];
  return entry.type == kString ? Content{0, std::string(state.heap.text(slot))} : Content{slot};
}

void Variables::store(Runtime& runtime, Fact fact) const {
  const Entry& entry = all_[fact.variable];
  const Content& content = entry.values[fact.value];
  State& state = runtime.state;
  switch (entry.kind) {
    case CellKind::Held: state.stage.things[ThingId(entry.index)].held = content.bits != 0; return;
    case CellKind::Hidden: state.stage.things[ThingId(entry.index)].hidden = content.bits != 0; return;
    case CellKind::Whereabouts: state.stage.things[ThingId(entry.index)].room = RoomId(content.bits); return;
    case CellKind::Sprite: return setVisible(state, *entry.sprite, content.bits != 0);
    default: break;
  }
  Slot& slot = state.globals[entry.index];
  if (entry.type != kString) {
    slot = content.bits;
  } else if (state.heap.text(slot) != content.text) {
    state.heap.release(std::exchange(slot, state.heap.makeString(content.text)));
  }
}

u32 Variables::find(const Runtime& runtime, u32 variable) const {
  const Entry& entry = all_[variable];
  const auto found = entry.numbers.find(read(runtime, entry));
  return found != entry.numbers.end() ? found->second : kNone;
}

u32 Variables::number(const Runtime& runtime, u32 variable) {
  constexpr std::size_t kLongestText = 1 << 16;
  if (const u32 known = find(runtime, variable); known != kNone) return known;
  Entry& entry = all_[variable];
  const Content content = read(runtime, entry);
  if (!entry.values.empty() && (entry.values.size() == entry.mostValues || content.text.size() > kLongestText)) {
    const Variable& declared = *summary_[entry.cell].variable;
    throw tooManyValues(declared.name, declared.location, valueCount(variable));
  }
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
  switch (module.types[type].kind) {
    case TypeKind::Bool: return content.bits != 0 ? "true" : "false";
    case TypeKind::Real: return formatReal(asReal(content.bits));
    case TypeKind::String: return jsonString(content.text);
    case TypeKind::Enum: return module.types[type].members[content.bits].name;
    default: return std::to_string(asInt(content.bits));
  }
}

}  // namespace fabula::explore
