#pragma once

#include "vm/save/schema.hpp"

namespace fabula {
struct Runtime;
}

namespace fabula::save {

/// Slots as the VM has them, except that a string, an array or a reference is its index + 1 in Snapshot::objects, and
/// an entity its index + 1 in Snapshot::entities, or among all REA entities, table after table. A routine is its
/// name, as a string. Where entities are keys, those that are gone are numbered on from the last that lives.
using Slots = std::vector<u64>;

/// What several slots share is saved once. An array's objects come before it.
struct Object {
  TypeId type;
  std::string text;
  /// An array's elements, or a dictionary's entries with zeros for their hashes. For a reference: its Place::Root; the
  /// frame, or the entity; the variable, in Schema::globals, the class or the mark's locals; then for each step an
  /// array's index, a dictionary with just the key, a record's member, or 0 for x and 1 for y.
  Slots slots;
  FABULA_FIELDS(type, text, slots)
};

struct SavedFrame {
  u32 routine = 0, mark = 0;
  u64 self = 0;
  Slots slots;  ///< The mark's locals, then its temporaries.
  FABULA_FIELDS(routine, mark, self, slots)
};

struct SavedOption {
  std::string text;  ///< In the source's language, if it is a line, as is every line in a save.
  u32 mark = 0;
  Value fillings;
  FABULA_FIELDS(text, mark, fillings)
};

/// What a task waits for follows from where it waits.
struct SavedTask {
  std::vector<SavedFrame> frames;  ///< One for a script's task, and none for the root of a run.
  u32 script = kNone;
  u32 parent = kNone;  ///< An earlier task.
  std::array<u64, 2> nouns{};
  bool background = false;  ///< Of a root.
  bool lingering = false, failed = false;

  bool done = false;
  u32 timer = kNone;  ///< Its place in the order in which the timers were set.
  Micros began = 0, due = 0;
  std::string event;
  u64 thing = 0;
  /// A thing's way; for WalkTo, the start, the goal, the last position written, and the speed as an x.
  std::vector<Point> path;
  u64 walker = 0;
  std::vector<SavedOption> options;
  u32 choice = kNone;  ///< Its place among the open choices.
  std::vector<Value> arguments, outcome;
  std::optional<Point> aim;  ///< Of a thing's walk, where that isn't the way's end.
  FABULA_FIELDS(frames, script, parent, nouns, background, lingering, failed, done, timer, began, due, event, thing,
                path, walker, options, choice, arguments, outcome, aim)

  u64 request = 0;  ///< Only a reload keeps it.
};

struct SavedEntity {
  u32 type = 0;
  u32 state = kNone, previousState = kNone;
  Slots slots;
  std::optional<SavedTask> task;
  bool failed = false;  ///< In its `init`, so it is to enter its state again.
  FABULA_FIELDS(type, state, previousState, slots, task, failed)

  u32 row = 0;  ///< Only a reload keeps it.
};

struct SavedTimer {
  u32 script = 0, trigger = 0;  ///< Among SavedScript::timers.
  Micros due = 0;
  u32 order = 0;
  FABULA_FIELDS(script, trigger, due, order)
};

/// One that a script has set.
struct SavedDescription {
  std::string text, line;
  Value fillings;
  FABULA_FIELDS(text, line, fillings)
};

struct SavedRoom {
  u32 room = 0;
  SavedDescription description;
  FABULA_FIELDS(room, description)
};

struct SavedThing {
  u64 room = 0;
  Point position;
  bool hidden = false, held = false;
  u8 direction = 0;
  std::string animation;
  u64 holder = 0;  ///< Who has it, if that isn't the player.
  std::optional<SavedDescription> description;
  FABULA_FIELDS(room, position, hidden, held, direction, animation, holder, description)
};

struct SavedCounter {
  u32 routine = 0, mark = 0;
  i64 value = 0;
  FABULA_FIELDS(routine, mark, value)
};

struct SavedChain {
  u32 script = 0;
  std::vector<std::string> heard;
  FABULA_FIELDS(script, heard)
};

struct SavedTable {
  Slots serials, names;
  std::vector<Slots> columns;
  FABULA_FIELDS(serials, names, columns)
};

/// One difference from what the production declares.
struct SavedResource {
  enum class Kind : u8 { Scene, Visible, Position, Image, Text, Overlay, Loop };
  Kind kind = Kind::Scene;
  std::string name;
  Value value;
  FABULA_FIELDS(kind, name, value)
};

/// A save's payload.
struct Snapshot {
  Schema schema;
  Micros now = 0;
  u64 random = 0;
  std::vector<i64> rolls;
  std::vector<Value> answers;
  std::vector<Object> objects;
  Slots globals;
  std::vector<SavedCounter> counters;
  std::vector<SavedEntity> entities;  ///< In creation order.
  std::vector<u64> spawned;           ///< For each class.
  std::vector<SavedTask> tasks;       ///< The scripts'. A root without a script is a walk from a click on the floor.
  std::vector<SavedTimer> timers;

  u64 room = 0;
  std::vector<SavedThing> things;
  u32 verb = kNone;
  u64 object = 0;
  bool taken = false;
  std::vector<u32> endings;
  bool over = false;
  std::vector<SavedResource> resources;

  std::vector<SavedTable> tables;
  u64 created = 0;
  std::vector<GridMap> maps;
  std::vector<i64> visits;  ///< For each script, or for none if they weren't counted.
  std::vector<SavedChain> chains;
  u64 player = 0;  ///< None unless the game can hand control to another.
  std::vector<SavedRoom> descriptions;
  std::vector<u32> failedScripts;
  FABULA_FIELDS(schema, now, random, rolls, answers, objects, globals, counters, entities, spawned, tasks, timers, room,
                things, verb, object, taken, endings, over, resources, tables, created, maps, visits, chains, player,
                descriptions, failedScripts)

  u32 version = 0;  ///< That of the file that it was read from.
};

Snapshot capture(const Runtime& runtime);
/// Much quicker, with the schema of an earlier capture of the same module. Its routines keep their indexes.
Snapshot capture(const Runtime& runtime, Schema earlier);

std::string encode(const Snapshot& snapshot);
/// Checks every index, count and slot, so that readers can trust them. Throws FormatError.
Snapshot decode(std::string_view bytes);

}  // namespace fabula::save
