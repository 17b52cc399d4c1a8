#pragma once

#include <optional>
#include <string>
#include <string_view>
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

/// `north`, of `fort.north`.
inline std::string_view shortName(std::string_view name) { return name.substr(name.find('.') + 1); }

/// An item and an object of one name are one thing.
struct Thing {
  std::string name;  ///< `room.name`, where several rooms have one of its name.
  std::string description;
  Location location;
  bool item = false;
  bool character = false;
  RoomId room;  ///< None for what is only an item, and for a piece of floor.
  Point position;
  std::optional<Point> walkspot;
  double speed = 100;
  bool hidden = false;
  bool exit = false;
  ThingId carrier;  ///< Whose inventory it starts in.
  RoomId floorOf;   ///< The room to whose floor it adds `floor`, while it is shown.
  Polygon floor;
  bool scenery = false;  ///< No sentence can name it, unless it is held or is the player.
  FABULA_FIELDS(name, description, location, item, character, room, position, walkspot, speed, hidden, exit, carrier,
                floorOf, floor, scenery)

  /// Where it is declared.
  RoomId home() const { return room ? room : floorOf; }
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
  bool exit = false;                 ///< It is a fallback, though it has no `*`.
  FABULA_FIELDS(kind, location, verb, objects, alone, event, period, repeats, room, guard, earlier, exit)
};

/// An exit's script has this before the thing's name.
inline constexpr std::string_view kExitScript = "exit:";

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
