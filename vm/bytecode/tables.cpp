#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/function.hpp"

namespace fabula {
namespace {

constexpr OpInfo kOpcodes[] = {
#define FABULA_OPCODE(name, a, b, c, traits, meaning) {#name, Role::a, Role::b, Role::c, meaning},
#include "vm/bytecode/opcodes.def"
#undef FABULA_OPCODE
};

constexpr BuiltinInfo kBuiltins[] = {
#define FABULA_BUILTIN(id, name, home, parameters, result, traits, description) \
  {Builtin::id, name, BuiltinHome::home, parameters, result, traits, description},
#include "vm/bytecode/builtins.def"
#undef FABULA_BUILTIN
};

}  // namespace

std::span<const OpInfo> opcodes() { return kOpcodes; }
std::span<const BuiltinInfo> builtins() { return kBuiltins; }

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
