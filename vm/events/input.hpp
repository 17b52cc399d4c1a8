#pragma once

#include <optional>

#include "vm/bytecode/ids.hpp"
#include "vm/support/value.hpp"

namespace fabula {

/// Why an input wasn't taken, for the player to read; nothing if it was. A refused input changes nothing.
using Refusal = std::optional<std::string>;

/// Something that an engine does to its game, as plain data, so that it can wait for its turn or be recorded.
struct Input {
  enum class Kind : u8 {
    // These only change the state.
    SetVariable,  ///< The variable `id` of the entity `target`, or else the global, to the value.
    SetCell,      ///< The field `id` of the REA row whose serial is `target`, to the value.
    AddRow,       ///< Of the REA type `id`, called `text`, with a value for each field.
    RemoveRow,    ///< By its serial, `target`.
    Language,     ///< The tag `text`.
    // After these the machine is run.
    Start,
    Drain,
    Settle,
    Advance,   ///< By `target`.
    Recover,   ///< From the error at which the game has stopped. Its goal holds, unless `id` is kOnlyThisInstant.
    Sentence,  ///< The verb `id`, with two values that are things' indexes.
    Click,     ///< On `text`.
    Key,       ///< Likewise.
    Walk,      ///< To the value.
    Answer,    ///< With the value.
    Call,      ///< The function `id`. A method's entity is the first value.
    Spawn,     ///< One of the class `id`. The values are pairs: a variable's index, and what it is set to.
    Destroy,   ///< The entity `target`.
    // These can be posted too.
    Fire,     ///< The event `text`.
    Send,     ///< The message `id`, to the entity `target`, or else to the class or entity called `text`.
    Finish,   ///< The request `target`, with its result if it has one.
    Furnish,  ///< The entity `target`, with a Spawn's pairs.
    Fail,     ///< With the message `text`, and no code to blame.
  };
  static constexpr u32 kOnlyThisInstant = 1;

  Kind kind = Kind::Drain;
  u32 id = 0;
  u64 target = 0;
  std::string text;
  std::vector<Value> values;
  FABULA_FIELDS(kind, id, target, text, values)

  bool runs() const { return kind >= Kind::Start; }
};

}  // namespace fabula
