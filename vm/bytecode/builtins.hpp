#pragma once

#include <array>
#include <span>
#include <string_view>

#include "vm/bytecode/types.hpp"
#include "vm/bytecode/wait.hpp"

namespace fabula {

enum class Builtin : u8 {
#define FABULA_BUILTIN(id, ...) id,
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

/// Whose built-in it is, which tells the checker who may name it.
enum class BuiltinHome : u8 { Adventure, Carl, Scriptarin, Maths, World, Library, Hidden };

enum BuiltinTraits : u16 {
  kPure = 1 << 0,                 ///< Its result follows from its arguments. It may fail.
  kLowered = 1 << 1,              ///< The compiler turns it into other instructions: no module holds it.
  kTraced = 1 << 2,               ///< The host gets an effect of its name, with its arguments.
  kSpoken = 1 << 3 | kTraced,     ///< Even a host that only listens to speech.
  kSafe = 1 << 4,                 ///< It fails only on an argument that names nothing, so the search may leave it out.
  kTakesNone = 1 << 5,            ///< Its thing may be none.
  kMetered = 1 << 6,              ///< Its function counts the steps for its texts, in place of their lengths.
  kForgets = 1 << 7,              ///< It only takes a resource's name out of the state.
  kCalculated = 1 << 11 | kPure,  ///< `calculate` gives its result from its operands' bits.
                                  // These follow from the rest of the row.
  kReads = 1 << 8,                ///< It looks at the running game, and does no more.
  kWrites = 1 << 9,               ///< It changes the running game.
  kWaits = 1 << 10,               ///< It suspends the code that calls it.
  kShows = 1 << 12,               ///< It takes text for the player, which may be a line.
};

/// The parts of the running game that built-ins read and write.
struct GamePart {
  enum Bit : u32 {
    Held = 1 << 0,    ///< Who carries the thing that is the last argument.
    Hidden = 1 << 1,  ///< Of the thing that is the first argument, as is the next.
    Whereabouts = 1 << 2,
    ThingPositions = 1 << 3,
    Directions = 1 << 4,
    Animations = 1 << 5,
    Room = 1 << 6,        ///< The current one, and who the player in it is.
    Visibility = 1 << 7,  ///< Of the sprite or thing that the first argument names.
    SpritePositions = 1 << 8,
    Images = 1 << 9,
    Scene = 1 << 10,
    Overlays = 1 << 11,
    Texts = 1 << 12,
    Sounds = 1 << 13,
    EntityNames = 1 << 14,
    EntityPositions = 1 << 15,
    EntityStates = 1 << 16,
    Maps = 1 << 17,
    Clock = 1 << 18,
    Generator = 1 << 19,
    Queue = 1 << 20,
    Answers = 1 << 21,
    Context = 1 << 22,  ///< The run itself: its options, and what started the code.
    Descriptions = 1 << 23,
  };
};

/// What a production declares, and a text can name.
enum class Resource : u8 { None, Sprite, SpriteOrThing, Image, Scene, Overlay, Text, Sound };
struct Production;
/// For SpriteOrThing, whether there is such a sprite.
bool declares(const Production& production, Resource kind, std::string_view name);
std::string_view nounOf(Resource kind);

struct BuiltinInfo {
  Builtin id;
  std::string_view name;
  BuiltinHome home;
  std::string_view parameters, result;
  u16 traits;
  std::string_view description;
  u32 reads = 0, writes = 0;  ///< GameParts.
  Wait wait = Wait::Nothing;
  std::array<Resource, 2> names{};  ///< What its first arguments must name.
  std::string_view tracedAs;        ///< Its name, unless this is set.
  u16 weight = 0;  ///< Where an addition weighs 1 and a step 128. With none, tolls.cpp reckons it from the row.

  bool is(BuiltinTraits trait) const { return (traits & trait) == trait; }
  /// Which argument is its text for the player. Those before it have a slot each.
  constexpr std::size_t shownArgument() const { return parameters.find('x'); }
  bool readsOnly(u32 parts) const { return (reads & ~parts) == 0; }
  bool writesOnly(u32 parts) const { return (writes & ~parts) == 0; }
};

std::span<const BuiltinInfo> builtins();
inline const BuiltinInfo& infoOf(Builtin id) { return builtins()[static_cast<u8>(id)]; }

/// The type that a letter of a signature has in bytecode: a string for `x`, and kError for `?`.
TypeId signatureType(char letter);

}  // namespace fabula
