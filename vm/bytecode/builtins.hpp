#pragma once

#include <span>
#include <string_view>

#include "vm/bytecode/types.hpp"

namespace fabula {

enum class Builtin : u8 {
#define FABULA_BUILTIN(id, ...) id,
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

/// Whose built-in it is, which tells the checker who may name it.
enum class BuiltinHome : u8 { Adventure, Carl, Scriptarin, Maths, World, Hidden };

enum BuiltinTraits : u8 {
  kPure = 1,      ///< Its result follows from its arguments. It may fail.
  kReads = 2,     ///< Looks at the running game.
  kWrites = 4,    ///< Changes it.
  kTraced = 8,    ///< The host gets an effect of its name, with its arguments.
  kWaits = 16,    ///< Suspends the code that calls it.
  kLowered = 32,  ///< The compiler turns it into other instructions: no module holds it.
};

struct BuiltinInfo {
  Builtin id;
  std::string_view name;
  BuiltinHome home;
  std::string_view parameters;
  std::string_view result;
  u8 traits;
  std::string_view description;

  bool is(BuiltinTraits trait) const { return (traits & trait) != 0; }
};

std::span<const BuiltinInfo> builtins();
inline const BuiltinInfo& infoOf(Builtin id) { return builtins()[static_cast<u8>(id)]; }

/// The type that a letter of a signature has in bytecode: a string for `x`, and kError for `?`.
TypeId signatureType(char letter);

}  // namespace fabula
