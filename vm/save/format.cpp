#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "vm/events/waits.hpp"
#include "vm/save/history.hpp"
#include "vm/support/checksum.hpp"

namespace fabula::save {
namespace {

constexpr FileFormat kSaveFormat{.magic = "\211FSV\r\n\032\n", .noun = "save", .version = SaveHistory::kPresent};
constexpr u32 kDeepestValue = 256;

void require(bool holds, std::string_view what) {
  if (!holds)
    throw FormatError(FormatError::Kind::Damaged, fmt::format("the save is damaged: {} makes no sense", what));
}

bool isTime(Micros time) { return time >= 0 && time <= kEndOfTime; }
bool isFinite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

class Checker {
 public:
  explicit Checker(const Snapshot& saved) : saved_(saved), schema_(saved.schema), types_(layoutsOf(schema_)) {}

  void run() {
    schema();
    require(isTime(saved_.now), "the time");
    values(saved_.answers);
    countTables();
    for (const SavedEntity& entity : saved_.entities)
      require(entity.type < schema_.classes.size(), "an entity's class");
    for (const Object& each : saved_.objects) {
      object(each);
      ++objectsChecked_;
    }
    fields(schema_.globals, saved_.globals);
    for (const SavedCounter& counter : saved_.counters) {
      require(markOf(counter.routine, counter.mark).counts && counter.value > 0, "a counter");
    }
    require(saved_.visits.empty() || saved_.visits.size() == schema_.scripts.size(), "the count of visits");
    for (const i64 count : saved_.visits) require(count >= 0, "the count of visits");
    for (const SavedChain& chain : saved_.chains)
      require(chain.script < schema_.scripts.size() && !chain.heard.empty(), "a chain of events");
    require(saved_.spawned.size() == schema_.classes.size(), "the count of spawned entities");
    for (const SavedEntity& each : saved_.entities) entity(each);
    scripts();
    stage();
    tables();
    for (const GridMap& map : saved_.maps) {
      const bool tiles = std::ranges::all_of(map.solid, [](u8 tile) { return tile < 2; });
      require(isMapSize(map.width, map.height) && map.solid.size() == u64{map.width} * map.height && tiles &&
                  map.transports.empty(),
              "a map");
    }
  }

 private:
  void storable(TypeId type, bool reference = false) const {
    require(types_.has(type) && !types_[type].slots.empty() && (reference || types_[type].kind != TypeKind::Reference),
            "a variable's type");
  }

  void schema() const {
    for (const Field& global : schema_.globals) storable(global.type);
    for (const std::vector<SavedClass>* list : {&schema_.classes, &schema_.reaTypes}) {
      for (const SavedClass& type : *list) {
        require(type.parent == kNone || type.parent < schema_.classes.size(), "a class's parent");
        for (const Field& field : type.variables) storable(field.type);
      }
    }
    for (const Routine& each : schema_.routines) routine(each);
    if (!schema_.seeds) return;
    require(std::cmp_equal(std::ranges::count(*schema_.seeds, true, &SavedSeed::named), schema_.worldNames.size()),
            "the list of WORLD's entities");
    for (const SavedSeed& seed : *schema_.seeds)
      require(seed.type < schema_.reaTypes.size(), "one of WORLD's entities");
  }

  void routine(const Routine& routine) const {
    const bool ofClass = routine.owner < schema_.classes.size();
    switch (routine.kind) {
      case Routine::Kind::Script: require(routine.owner < schema_.scripts.size(), "a script"); break;
      case Routine::Kind::Plain: require(routine.owner == kNone || ofClass, "a routine"); break;
      case Routine::Kind::Init:
      case Routine::Kind::Loop:
        require(ofClass && routine.state < schema_.classes[routine.owner].states.size(), "state code");
        break;
      default: require(false, "a routine");
    }
    for (u32 at = 0; at < routine.outline.size(); ++at) {
      const Mark& mark = routine.outline[at];
      require(mark.kind <= Mark::Kind::Arm && (mark.parent == kNone || mark.parent < at), "an outline");
      for (const Kept& kept : mark.locals) storable(kept.type, true);
      for (const Kept& kept : mark.temporaries) {
        storable(kept.type, true);
        require(types_[kept.type].slots[0] == kept.type, "a temporary");
      }
    }
  }

  const Mark& markOf(u32 routine, u32 mark) const {
    require(routine < schema_.routines.size() && mark < schema_.routines[routine].outline.size(),
            "a place in a routine");
    return schema_.routines[routine].outline[mark];
  }

  void values(const std::vector<Value>& list, u32 depth = 0) const {
    for (const Value& value : list) {
      const std::size_t keys = value.kind == Value::Kind::Record ? value.items.size() : 0;
      require(value.kind <= Value::Kind::Dictionary && value.keys.size() == keys && depth < kDeepestValue, "a value");
      values(value.items, depth + 1);
    }
  }

  void countTables() {
    require(saved_.tables.size() == schema_.reaTypes.size(), "the REA world");
    tableStarts_ = {0};
    for (const SavedTable& table : saved_.tables) tableStarts_.push_back(tableStarts_.back() + table.serials.size());
  }

  bool fits(TypeId scalar, u64 value) const {
    if (value == 0) return true;
    const Type& type = types_[scalar];
    switch (type.kind) {
      case TypeKind::Bool: return value == 1;
      case TypeKind::Thing: return value <= schema_.things.size();
      case TypeKind::Room: return value <= schema_.rooms.size();
      case TypeKind::Direction: return value < kDirections.size();
      case TypeKind::Enum: return value < type.members.size();
      case TypeKind::Entity: return value <= saved_.entities.size();
      case TypeKind::ReaEntity: return value > tableStarts_[type.of] && value <= tableStarts_[type.of + 1];
      case TypeKind::Routine: return fits(kString, value);
      case TypeKind::Dictionary:
      case TypeKind::String:
      case TypeKind::Array:
      case TypeKind::Reference: return value <= objectsChecked_ && saved_.objects[value - 1].type == scalar;
      default: return true;
    }
  }

  bool isGone(TypeId scalar, u64 value) const {
    const TypeKind kind = types_[scalar].kind;
    return value < kNone / 2 &&
           (kind == TypeKind::Entity || (kind == TypeKind::ReaEntity && value > tableStarts_.back()));
  }

  /// Takes one value's slots off the front.
  void value(TypeId type, std::span<const u64>& slots) const {
    for (const TypeId scalar : types_[type].slots) {
      require(!slots.empty() && (fits(scalar, slots[0]) || isGone(scalar, slots[0])), "a variable's value");
      slots = slots.subspan(1);
    }
  }

  void fields(const std::vector<Field>& declared, std::span<const u64> slots) const {
    for (const Field& field : declared) value(field.type, slots);
    require(slots.empty(), "the number of variables");
  }

  void object(const Object& object) const {
    require(types_.has(object.type) && types_[object.type].isCounted(), "an object's type");
    const Type& type = types_[object.type];
    if (type.kind == TypeKind::Reference) require(object.slots.size() >= 3, "a reference");
    if (!type.isCollection()) return;
    for (std::span<const u64> slots = object.slots; !slots.empty();) value(TypeId(type.of), slots);
  }

  void wait(const SavedTask& task) const {
    require(isTime(task.began) && task.began <= saved_.now && isTime(task.due), "a wait's time");
    require(fits(kThing, task.thing) && fits(kEntity, task.walker), "who waits");
    require(task.walker != 0 ? task.path.size() == 4 : std::ranges::all_of(task.path, isFinite), "a walk");
    require(isFinite(task.aim.value_or(Point())), "a walk");
    values(task.arguments);
    values(task.outcome);
    for (const SavedFrame& frame : task.frames) {
      const Mark& mark = markOf(frame.routine, frame.mark);
      require(mark.suspends() && fits(kEntity, frame.self), "a frame");
      std::span<const u64> slots = frame.slots;
      for (const Kept& kept : mark.locals) value(kept.type, slots);
      for (const Kept& kept : mark.temporaries) value(kept.type, slots);
      require(slots.empty(), "a frame's size");
    }
    for (const SavedOption& option : task.options) {
      values({option.fillings});
      require(!task.frames.empty() && markOf(task.frames[0].routine, option.mark).kind == Mark::Kind::Option,
              "an option");
    }
  }

  void entity(const SavedEntity& entity) const {
    const SavedClass& type = schema_.classes[entity.type];
    for (const u32 state : {entity.state, entity.previousState})
      require(state == kNone || state < type.states.size(), "a state");
    fields(type.variables, entity.slots);
    if (!entity.task) return;
    require(!entity.task->frames.empty(), "an entity's code");
    wait(*entity.task);
  }

  void scripts() const {
    for (u32 at = 0; at < saved_.tasks.size(); ++at) {
      const SavedTask& task = saved_.tasks[at];
      const bool root = task.parent == kNone;
      require(root ? task.script < schema_.scripts.size() || task.script == kNone : task.parent < at, "a script's run");
      require(task.frames.size() == (root ? 0 : 1) && fits(kThing, task.nouns[0]) && fits(kThing, task.nouns[1]),
              "a task");
      wait(task);
    }
    for (const SavedTimer& timer : saved_.timers) {
      require(timer.script < schema_.scripts.size() && timer.trigger < schema_.scripts[timer.script].timers.size() &&
                  isTime(timer.due),
              "a timer");
    }
  }

  void stage() const {
    require(fits(kRoom, saved_.room) && fits(kThing, saved_.object) && saved_.things.size() == schema_.things.size(),
            "the stage");
    require(saved_.verb == kNone || saved_.verb < schema_.verbs.size(), "the verb");
    for (const SavedThing& thing : saved_.things) {
      require(fits(kRoom, thing.room) && fits(kDirection, thing.direction) && isFinite(thing.position), "a thing");
      require(fits(kThing, thing.holder), "who carries a thing");
    }
    require(fits(kThing, saved_.player) && schema_.homes.size() == schema_.things.size(), "the stage");
    for (const u32 home : schema_.homes) require(home == kNone || home < schema_.rooms.size(), "a thing's room");
    for (const SavedRoom& one : saved_.descriptions) {
      require(one.room < schema_.rooms.size(), "a description");
      values({one.description.fillings});
    }
    for (const SavedThing& one : saved_.things) {
      if (one.description) values({one.description->fillings});
    }
    for (const u32 ending : saved_.endings) require(ending < schema_.conditions.size(), "an ending");
    for (const SavedResource& resource : saved_.resources) {
      require(resource.kind <= SavedResource::Kind::Loop, "a resource");
      values({resource.value});
    }
  }

  void tables() const {
    require(saved_.created < u64{1} << 62, "the count of REA entities");
    for (std::size_t at = 0; at < saved_.tables.size(); ++at) {
      const SavedTable& table = saved_.tables[at];
      const auto column = [&](TypeId scalar, const Slots& slots) {
        require(slots.size() == table.serials.size() &&
                    std::ranges::all_of(slots, [&](u64 slot) { return fits(scalar, slot); }),
                "an REA field");
      };
      require(std::ranges::adjacent_find(table.serials, std::greater_equal()) == table.serials.end() &&
                  (table.serials.empty() || (table.serials[0] > 0 && table.serials.back() <= saved_.created)),
              "the order of REA entities");
      column(kString, table.names);
      std::size_t next = 0;
      for (const Field& field : schema_.reaTypes[at].variables) {
        for (const TypeId scalar : types_[field.type].slots) {
          require(next < table.columns.size(), "an REA type");
          column(scalar, table.columns[next++]);
        }
      }
      require(next == table.columns.size(), "an REA type");
    }
  }

  const Snapshot& saved_;
  const Schema& schema_;
  const Types types_;
  std::vector<u64> tableStarts_;
  u64 objectsChecked_ = 0;  ///< An array may hold only these, so that none can hold itself.
};

}  // namespace

std::string encode(const Snapshot& snapshot) {
  ByteWriter writer;
  writer.write(snapshot);
  return seal(kSaveFormat, writer.bytes());
}

Snapshot decode(std::string_view bytes) {
  auto snapshot = readSealed<Snapshot, SaveHistory>(kSaveFormat, bytes);
  Checker(snapshot).run();
  return snapshot;
}

}  // namespace fabula::save
