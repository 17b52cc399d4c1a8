#include <algorithm>
#include <stdexcept>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/function.hpp"
#include "vm/bytecode/production.hpp"

namespace fabula {
namespace {

constexpr OpInfo kOpcodes[] = {
#define FABULA_OPCODE(name, a, b, c, traits, meaning) {#name, Role::a, Role::b, Role::c, meaning},
#include "vm/bytecode/opcodes.def"
#undef FABULA_OPCODE
};

consteval BuiltinInfo completed(BuiltinInfo row) {
  if (row.tracedAs.empty()) row.tracedAs = row.name;
  if (row.writes != 0) row.traits |= kWrites;
  if (row.wait != Wait::Nothing) row.traits |= kWaits;
  if (row.reads != 0 && (row.traits & (kWrites | kWaits)) == 0) row.traits |= kReads;
  if ((row.traits & kTraced) != 0 && row.shownArgument() < row.parameters.size()) row.traits |= kShows;
  const bool acts = (row.traits & (kReads | kWrites | kWaits | kTraced)) != 0;
  if ((row.traits & kLowered) == 0 && acts == ((row.traits & kPure) != 0))
    throw std::logic_error("a built-in is either pure, or says what it reads, writes, waits for or traces");
  return row;
}

namespace rows {
using enum GamePart::Bit;
constexpr BuiltinInfo kBuiltins[] = {
#define FABULA_BUILTIN(key, spelling, where, takes, gives, flags, text, ...) \
  completed({.id = Builtin::key,                                             \
             .name = spelling,                                               \
             .home = BuiltinHome::where,                                     \
             .parameters = takes,                                            \
             .result = gives,                                                \
             .traits = flags,                                                \
             .description = text,                                            \
             __VA_ARGS__}),
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};
}  // namespace rows

}  // namespace

std::span<const OpInfo> opcodes() { return kOpcodes; }
std::span<const BuiltinInfo> builtins() { return rows::kBuiltins; }

bool declares(const Production& production, Resource kind, std::string_view name) {
  const auto among = [&](const auto& rows) {
    return std::ranges::any_of(rows, [&](const auto& row) { return row.name == name; });
  };
  switch (kind) {
    case Resource::Sprite:
    case Resource::SpriteOrThing: return std::ranges::any_of(production.scenes, among, &Scene::sprites);
    case Resource::Image: return std::ranges::find(production.images, name) != production.images.end();
    case Resource::Scene: return among(production.scenes);
    case Resource::Overlay: return among(production.overlays);
    case Resource::Text: return std::ranges::any_of(production.overlays, among, &Overlay::texts);
    case Resource::Sound: return std::ranges::find(production.sounds, name) != production.sounds.end();
    case Resource::None: break;
  }
  return true;
}

std::string_view nounOf(Resource kind) {
  constexpr std::string_view kNouns[] = {"", "sprite", "sprite", "image", "scene", "overlay", "text", "sound"};
  return kNouns[static_cast<u8>(kind)];
}

TypeId signatureType(char letter) {
  switch (letter) {
    case 'i': return kInt;
    case 'r': return kReal;
    case 'b': return kBool;
    case 's':
    case 'x': return kString;
    case 'p': return kPoint;
    case 't': return kThing;
    case 'm': return kRoom;
    case 'd': return kDirection;
    case 'e': return kEntity;
    case 'P': return kPointArray;
    case 'E': return kEntityArray;
    default: return kError;
  }
}

}  // namespace fabula
