#pragma once

#include "vm/support/fields.hpp"
#include "vm/support/id.hpp"

namespace fabula {

using TypeId = Id<struct TypeTag>;
using FunctionId = Id<struct FunctionTag>;
using GlobalId = Id<struct GlobalTag>;
using ClassId = Id<struct ClassTag>;
using MessageId = Id<struct MessageTag>;
using VerbId = Id<struct VerbTag>;
using RoomId = Id<struct RoomTag>;
using ThingId = Id<struct ThingTag>;
using ScriptId = Id<struct ScriptTag>;
using ConditionId = Id<struct ConditionTag>;
using ReaTypeId = Id<struct ReaTypeTag>;
using ReaActionId = Id<struct ReaActionTag>;

/// Game time, and durations of it.
using Micros = i64;

/// Recorded for tools. The VM never asks.
enum class Language : u8 { Adventure, Carl, Scriptarin, Rea };

/// Lines and columns start at 1, and columns count code points.
struct Location {
  u32 file = kNone;  ///< In Module::files.
  u32 line = 0;
  u32 column = 0;
  FABULA_FIELDS(file, line, column)
  friend auto operator<=>(const Location&, const Location&) = default;
};

}  // namespace fabula
