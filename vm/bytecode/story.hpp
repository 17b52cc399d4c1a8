#pragma once

#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/point.hpp"

namespace fabula {

using Polygon = std::vector<Point>;

struct Verb {
  std::string name;
  Location location;
  bool implied = false;  ///< The verb of `on click`, which no player picks. It is the last.
  FABULA_FIELDS(name, location, implied)
};

struct Room {
  std::string name;
  std::string description;
  Location location;
  std::vector<Polygon> walkable;
  std::vector<Polygon> holes;
  FABULA_FIELDS(name, description, location, walkable, holes)
};

/// An item and an object of one name are one thing.
struct Thing {
  std::string name;
  std::string description;
  Location location;
  bool item = false;
  bool character = false;
  RoomId room;  ///< None for what is only an item.
  Point position;
  std::optional<Point> walkspot;
  double speed = 100;
  bool hidden = false;
  FABULA_FIELDS(name, description, location, item, character, room, position, walkspot, speed, hidden)
};

struct Trigger {
  /// `start` is the event of that name.
  enum class Kind : u8 { Sentence, Event, Timer, Enter, Leave, AnySentence };
  Kind kind = Kind::Event;
  Location location;
  VerbId verb;
  std::vector<ThingId> objects;  ///< At most two. None is `*`.
  bool alone = false;
  std::string event;
  Micros period = 0;
  bool repeats = false;
  RoomId room;
  FunctionId guard;
  std::vector<std::string> earlier;  ///< The events that must come right before `event`, in order.
  FABULA_FIELDS(kind, location, verb, objects, alone, event, period, repeats, room, guard, earlier)
};

/// A file's statements outside any script are one with a `start` trigger, and a name that no declared one can have.
struct Script {
  std::string name;
  Location location;
  std::vector<Trigger> triggers;
  FunctionId body;
  FABULA_FIELDS(name, location, triggers, body)
};

struct Condition {
  enum class Kind : u8 { Ending, FinalEnding, Never };
  std::string name;
  Kind kind = Kind::Ending;
  Location location;
  FunctionId test;
  FABULA_FIELDS(name, kind, location, test)
};

}  // namespace fabula
