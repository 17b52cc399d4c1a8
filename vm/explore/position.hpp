#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/point.hpp"

/// What the searches work on. docs/verify.md explains the design.
namespace fabula::explore {

/// A variable and its value. Values are numbered as they turn up, and 0 is the one before the start.
struct Fact {
  u32 variable = 0;
  u32 value = 0;
  friend auto operator<=>(const Fact&, const Fact&) = default;
};
using Facts = std::vector<Fact>;

/// The game between two steps: the many small independent variables, and all the rest as one numbered situation.
struct Position {
  u32 situation = 0;  ///< 0 is before the start.
  std::vector<u32> values;
  friend auto operator<=>(const Position&, const Position&) = default;
};

/// A timer, or an entity's next turn, by whose it is. It keeps its number when it is set again.
using ClockId = u32;

/// The room and the code that waits: whatever of the VM's state is no variable. Where a play stops is one too.
struct Control {
  enum class Kind : u8 {
    Open,
    Cut,  ///< In the middle of a step, which has read too much to be remembered in one piece.
    Over,
    Quit,
    Failed,
    Unknown,  ///< The search can't tell what follows.
  };
  Kind kind = Kind::Open;
  RoomId room;
  ThingId player;
  std::vector<ConditionId> endings;
  ConditionId never;
  std::string message;  ///< Why it is unknown.
  Location location;
  bool overflow = false;  ///< As in Undecided.
  u32 forgotten = kNone;  ///< Likewise.
  bool won = false;       ///< As far as dead ends go.
  bool lost = false;      ///< An ending that is no goal has ended the game, which is no dead end.
  bool settled = true;
  bool choosing = false;
  bool mayAct = false;
  std::vector<ClockId> foreground, background;  ///< Without those of lanes.

  bool isPosition() const { return settled && (kind == Kind::Open || kind == Kind::Over || kind == Kind::Quit); }
};

struct Move {
  enum class Kind : u8 {
    Start,
    Sentence,
    Option,  ///< `number` is where its code starts, and from bit 32 up which of a list's it is.
    Click,
    Key,
    Button,  ///< `number` is which of the module's.
    Answer,
    Unlisted,  ///< Stands for the inputs that can't be listed. `text` says why.
    Aside,     ///< Stands for the options that don't matter. `number` is 1 if the player can count on one.
    Floor,     ///< Stands for every click on the floor.
    Strike,    ///< Of the clock `number`. Under strict timing, the next instant.
    Continue,  ///< After a cut.
    Rest,      ///< Nothing more strikes at this instant.
    Elapse,    ///< Time passes, and nothing strikes.
  };
  /// Of a sentence. By clicks, time can pass before its second object.
  enum class Part : u8 {
    Whole,
    Start,
    Rest,
    RestOfTaken,  ///< A trigger has taken the start, so the first object needn't be in reach any more.
  };
  Kind kind = Kind::Start;
  Part part = Part::Whole;
  VerbId verb;
  ThingId first, second;
  i64 number = 0;
  std::string text;   ///< A sprite's or key's name, or an option's text.
  Location location;  ///< Of the trigger, option, action or wait.
  friend auto operator<=>(const Move&, const Move&) = default;

  bool isInput() const { return kind <= Kind::Floor; }
  /// Those of a sentence's objects that must be in reach.
  std::array<ThingId, 2> reachesFor() const { return {part == Part::RestOfTaken ? ThingId() : first, second}; }
  /// An input that the player may not have.
  bool isUnsure() const { return kind == Kind::Aside && number == 0; }
};

/// What is known of where the player stands.
struct Stand {
  enum class Kind : u8 {
    Anywhere,
    Near,  ///< Among the points that the game names.
    Exact,
  };
  Kind kind = Kind::Anywhere;
  double x = 0, y = 0;
  friend auto operator<=>(const Stand&, const Stand&) = default;

  static Stand at(Point point) { return {Kind::Exact, point.x, point.y}; }
  Point point() const { return {x, y}; }
  Stand blurred() const { return {std::min(kind, Kind::Near)}; }
};

/// What a step does to the clocks.
struct ClockChange {
  struct Start {
    enum class Kind : u8 {
      Background,
      Foreground,
      Turn,
      Poll,  ///< A turn that was due already, and may have something new to see.
    };
    ClockId clock = 0;
    Kind kind = Kind::Background;
    Micros least = 0, most = 0;
    bool walk = false;       ///< Of the player, to `target`: its length follows from the zone.
    bool unbounded = false;  ///< It may take longer than `most`, if the player has strayed.
    bool idle = false;       ///< Its script only waits and moves things about.
    friend auto operator<=>(const Start&, const Start&) = default;
  };
  std::vector<ClockId> stopped;
  std::vector<Start> started;    ///< Oldest first.
  std::optional<Stand> strayed;  ///< The player may be anywhere on the way to there.
  std::optional<Stand> placed;   ///< After that, and before any walk.
  bool handedOver = false;       ///< Before both: a walk under way is no longer the player's.
  Stand target;
  friend auto operator<=>(const ClockChange&, const ClockChange&) = default;
};

struct Outcome {
  u32 control = 0;
  u32 change = 0;  ///< A ClockChange, by its number.
  Facts writes;    ///< By variable.
  friend auto operator<=>(const Outcome&, const Outcome&) = default;
};

/// What a move, with certain rolls, does wherever the guard holds. Which outcome it has isn't up to the player.
struct Rule {
  u32 from = 0;  ///< The control.
  u32 move = 0;
  Facts guard;  ///< By variable.
  std::vector<Outcome> outcomes;
  std::vector<u32> exits;  ///< For each outcome, among those of its tree.
};

inline constexpr std::string_view kEconomyAdvice =
    "let the story go by a timer or a variable of its own, or rely on play files";

/// Why the search can't tell what a move leads to.
struct Undecided {
  std::string message;
  Location location;
  bool overflow = false;  ///< Something has too many values, which a higher limit may mend.
  u32 forgotten = kNone;  ///< The variable whose value is needed after all.
};

}  // namespace fabula::explore
