#pragma once

#include "vm/bytecode/builtins.hpp"
#include "vm/events/runtime.hpp"

/// Text for the player: made in the host's language, and put into another where it is still on show.
namespace fabula {

/// Where `sayLine` has its text.
inline constexpr std::size_t kSpokenText = 1;

/// What a Line instruction gives. Its operands are the placeholders' ints, reals and strings; a string that is a
/// description is followed by its thing or room.
Slot makeLine(Runtime& runtime, LineId id, const Function& function, const Slot* registers,
              std::span<const u32> operands);

/// What the top frame's instruction shows, which may be no line.
ShownLine takeShownLine(Runtime& runtime);
/// Of a task that waits for a line to be said.
ShownLine spokenLineOf(const Runtime& runtime, const Task& task);

/// The text that an instruction was given for it, in the current language. Nothing if it is that already.
std::optional<std::string> translated(const Runtime& runtime, const ShownLine& shown);
/// Its text in a language. Nothing if that can't be made afresh.
std::optional<std::string> wordsOf(const Runtime& runtime, const ShownLine& shown, const Localizer& language);
LineLabel labelOf(const Runtime& runtime, const ShownLine& shown);

/// As `callBuiltin`, for one that takes text for the player.
void callShowing(Runtime& runtime, Builtin builtin, std::span<const Slot> arguments);

/// Puts the options on offer, and the lines that are being said, into the current language.
void reword(Runtime& runtime);

/// As last set or as declared, in the current language; or else the name.
std::string descriptionOf(const Runtime& runtime, ThingId thing);
std::string descriptionOf(const Runtime& runtime, RoomId room);

}  // namespace fabula
