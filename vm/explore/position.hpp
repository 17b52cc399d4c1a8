#pragma once

#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"

/// What the searches work on. docs/verify.md explains the design.
namespace fabula::explore {

/// A variable and its value. Values are numbered as they turn up, and 0 is the one before the start.
struct Fact {
  u32 variable = 0;
  u32 value = 0;
  friend auto operator<=>(const Fact&, const Fact&) = default;
};
using Facts = std::vector<Fact>;

/// The game at rest: the many small independent variables, and all the rest as one numbered situation.
struct Position {
  u32 situation = 0;  ///< 0 is before the start.
  std::vector<u32> values;
  friend auto operator<=>(const Position&, const Position&) = default;
};

/// The room, the code that waits, the entities: whatever is no variable. Where a play stops is one too.
struct Situation {
  enum class Kind : u8 {
    Open,
    Ended,
    Quit,
    Failed,
    Unknown,  ///< The search can't tell what follows.
  };
  Kind kind = Kind::Open;
  RoomId room;
  std::vector<ConditionId> endings;
  ConditionId never;
  std::string message;  ///< Of the error, or why it is unknown.
  Location location;
  bool overflow = false;  ///< As in Undecided.
  bool timed = false;     ///< Something goes on in the background.

  bool isPosition() const { return kind != Kind::Failed && kind != Kind::Unknown; }
};

struct Move {
  enum class Kind : u8 {
    Start,
    Sentence,
    Option,
    Click,
    Key,
    Answer,
    OtherAnswer,  ///< Stands for the answers that can't be listed.
    Wait,         ///< Until the next instant, or under loose timing until the clock `number` strikes.
    Elapse,       ///< Under loose timing, stands for every way of letting time pass.
  };
  Kind kind = Kind::Start;
  VerbId verb;
  ThingId first, second;
  i64 number = 0;
  std::string text;   ///< A sprite's or key's name, or an option's text.
  Location location;  ///< Of the trigger, option, action or wait.
  friend auto operator<=>(const Move&, const Move&) = default;
};

struct Draw {
  FunctionId function;
  u32 pc = 0;  ///< After the instruction.
  i64 result = 0;
};

struct Outcome {
  u32 situation = 0;
  Facts writes;             ///< By variable.
  std::vector<Draw> draws;  ///< Those of one way to get here.

  friend bool operator==(const Outcome& a, const Outcome& b) {
    return a.situation == b.situation && a.writes == b.writes;
  }
  friend bool operator<(const Outcome& a, const Outcome& b) {
    return a.situation != b.situation ? a.situation < b.situation : a.writes < b.writes;
  }
};

/// What a move, with certain rolls, does wherever the guard holds. Which outcome it has is up to the timing.
struct Rule {
  u32 from = 0;
  u32 move = 0;
  Facts guard;  ///< By variable.
  std::vector<Outcome> outcomes;
};

/// Why the search can't tell what a move leads to.
struct Undecided {
  std::string message;
  Location location;
  bool overflow = false;  ///< Something has too many values, which a higher limit may mend.
};

inline Position after(Position position, const Outcome& outcome) {
  position.situation = outcome.situation;
  for (const Fact& fact : outcome.writes) position.values[fact.variable] = fact.value;
  return position;
}

}  // namespace fabula::explore
