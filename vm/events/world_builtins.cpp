#include "vm/events/builtins.hpp"

namespace fabula {

void callWorldBuiltin(Runtime&, Builtin, const Slot*, Slot*) { throw ScriptError("this game has no maps"); }

}  // namespace fabula
