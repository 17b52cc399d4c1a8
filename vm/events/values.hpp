#pragma once

#include "vm/events/runtime.hpp"

/// Between slots and values that stand by themselves. All throw ScriptError.
namespace fabula {

/// Of a live REA entity: `keep`, or `Soldier#7`.
std::string reaNameOf(const Runtime& runtime, Slot entity);
/// An entity that is gone is none.
Value toValue(const Runtime& runtime, TypeId type, const Slot* slots);

/// Replaces what the slots hold, which mustn't lie in the arena. None is zero for any type; an int widens; a name may
/// be a string; a point may be a list of two numbers; a record's missing members are zero. A dictionary may be a record
/// or a list of pairs.
void assignValue(Runtime& runtime, TypeId type, const Value& value, Slot* slots);

/// The value's text as a new string.
Slot toTextSlot(Runtime& runtime, TypeId type, const Slot* slots);

bool equalTexts(Runtime& runtime, Slot left, Slot right);
/// For two slots of a scalar type, as the languages compare them.
bool equalDeep(Runtime& runtime, TypeId scalar, Slot left, Slot right);

}  // namespace fabula
