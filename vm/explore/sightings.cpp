#include "vm/explore/sightings.hpp"

#include <bit>

namespace fabula::explore {
namespace {

/// The same on every system, as `std::hash` isn't.
u64 hashOfBytes(std::string_view bytes) {
  u64 hash = 0;
  for (const char byte : bytes) hash = mixHash(hash, static_cast<u8>(byte));
  return hash;
}

class Spotter {
 public:
  Spotter(const Slice& slice, const Runtime& runtime)
      : slice_(slice), summary_(slice.summary()), runtime_(runtime), module_(runtime.module), state_(runtime.state) {}

  std::vector<Sighting> look() {
    for (const Variable& global : module_.globals) {
      const CellId cell = summary_.globalAt(global.slot);
      if (slice_.varies(cell)) addValue(subjectOf(cell), global.type, &state_.globals[global.slot]);
    }
    for (const ThingId id : module_.things.ids()) {
      const ThingState& thing = state_.stage.things[id];
      addOfThing(CellKind::Held, id, thing.holder ? u64{thing.holder->index} + 1 : 0);
      addOfThing(CellKind::Hidden, id, thing.hidden);
      addOfThing(CellKind::Whereabouts, id, thing.room.index);
    }
    for (const auto& [sprite, visible] : state_.production.visible)
      all_.push_back({Sighting::Kind::Flag, hashOfBytes(sprite), visible});
    for (const ClassId type : module_.classes.ids()) addFirstOf(type);
    for (const ReaTypeId type : module_.reaTypes.ids()) addRowsOf(type);
    if (summary_.uses(Builtin::Time)) addNumber(kOfClock, std::bit_width(static_cast<u64>(state_.now / 1'000'000)));
    return std::move(all_);
  }

 private:
  enum Owner : u8 { kOfCell = 1, kOfClass, kOfEconomy, kOfClock };
  static constexpr u32 kMostElements = 32;

  static u64 subjectOf(CellId cell) { return mixHash(kOfCell, cell.index); }

  void addNumber(u64 subject, double number) {
    all_.push_back({Sighting::Kind::Number, subject, realSlot(number == number ? number : 0), number});
  }

  void addValue(u64 subject, TypeId type, const Slot* slots, bool isElement = false) {
    for (const TypeId part : module_.types[type].slots) {
      const Slot slot = *slots++;
      subject = mixHash(subject, 1);
      const Type& own = module_.types[part];
      if (part == kInt || part == kReal) {
        addNumber(subject, part == kReal ? asReal(slot) : static_cast<double>(asInt(slot)));
      } else if (own.isCollection()) {
        addNumber(subject, state_.heap.size(slot));
        if (own.kind == TypeKind::Array && !isElement) addElements(subject, TypeId(own.of), slot);
      } else {
        all_.push_back({part == kBool ? Sighting::Kind::Flag : Sighting::Kind::Other, subject,
                        part == kString ? hashOfBytes(state_.heap.text(slot)) : slot});
      }
    }
  }

  void addElements(u64 subject, TypeId element, Slot array) {
    const std::size_t stride = module_.types[element].slots.size();
    for (u32 at = 0; at < std::min(state_.heap.size(array), kMostElements); ++at)
      addValue(mixHash(subject, at + 2), element, state_.heap.slots(array) + at * stride, true);
  }

  void addOfThing(CellKind kind, ThingId thing, u64 value) {
    using enum Sighting::Kind;
    if (const CellId cell = summary_.cell(kind, thing.index); slice_.varies(cell)) {
      const bool isItem = module_.things[thing].item;
      all_.push_back({kind != CellKind::Whereabouts ? Flag : isItem ? Detail : Other, subjectOf(cell), value});
    }
  }

  void addFirstOf(ClassId type) {
    const Entities::OfClass& peers = state_.entities.classes[type];
    const u64 subject = mixHash(kOfClass, type.index);
    addNumber(subject, peers.live);
    if (peers.first == 0) return;
    const Entity& entity = state_.entities.rows[peers.first];
    all_.push_back({Sighting::Kind::Other, mixHash(subject, kNone), entity.state});
    for (const Variable& field : module_.classes[type].variables) {
      if (slice_.varies(summary_.fieldAt(type, field.slot)))
        addValue(mixHash(subject, field.slot), field.type, state_.heap.arena().data() + entity.fields + field.slot);
    }
  }

  void addRowsOf(ReaTypeId type) {
    const u64 subject = mixHash(kOfEconomy, type.index);
    addNumber(subject, runtime_.economy.count(type));
    u64 first = 0;
    for (const Column& column : state_.economy.tables[type].columns)
      first = mixHash(first, column.empty() ? 0 : column.front());
    all_.push_back({Sighting::Kind::Detail, subject, first});
  }

  const Slice& slice_;
  const Summary& summary_;
  const Runtime& runtime_;
  const Module& module_;
  const State& state_;
  std::vector<Sighting> all_;
};

}  // namespace

std::vector<Sighting> sightingsIn(const Slice& slice, const Runtime& runtime) { return Spotter(slice, runtime).look(); }

u64 placeIn(const State& state) {
  u64 place = mixHash(hashOfBytes(state.production.scene.value_or("")), state.stage.room.index);
  place = mixHash(place, state.stage.player.index);
  for (const TaskId choice : state.tasks.choices) {
    for (TaskId id = choice; id; id = state.tasks.rows[id].parent)
      place = mixHash(place, u64{state.tasks.rows[id].function.index} << 32 | state.tasks.rows[id].pc);
  }
  return place;
}

}  // namespace fabula::explore
