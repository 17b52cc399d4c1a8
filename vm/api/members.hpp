#pragma once

#include <fabula/fabula.h>

#include "vm/bytecode/module.hpp"

namespace fabula::api {

class Play;

/// A field, method or message by its names, and what those mean in one module.
struct FoundMember {
  enum class Home : u8 { Nowhere, Game, Class, Rows };

  FabulaMemberKind kind = FABULA_FIELD;
  std::string owner, name;

  Home home = Home::Nowhere;
  u32 type = kNone;   ///< The class, or the REA type.
  u32 index = kNone;  ///< Among the variables, fields, methods or messages. None for an entity's `state`.
  const Variable* variable = nullptr;
  const std::vector<FunctionId>* routines = nullptr;
  std::vector<u8> holders;  ///< By class: whether it expands `type`.
};

/// Its home is Nowhere if there is none.
FoundMember findMember(const Play& play, FabulaMemberKind kind, std::string owner, std::string name);
/// A variable of the state, if that isn't none, comes before a field.
const Variable* findField(const Play& play, ClassId type, u32 state, std::string_view name);
/// Refuses an unknown one.
u32 columnNamed(const Play& play, ReaTypeId type, const char* name);

/// A variable of a live entity, or a global for none; and a field of a live row.
FabulaValue readVariable(FabulaVM& vm, Slot entity, const Variable& variable);
FabulaValue readState(FabulaVM& vm, Slot entity);
FabulaValue readCell(FabulaVM& vm, Slot row, u32 field);
void writeVariable(FabulaVM& vm, Slot entity, const Variable& variable, const FabulaValue& value);
void writeCell(FabulaVM& vm, Slot row, u32 field, const FabulaValue& value);
void requireScriptsOwn(const Play& play, const Variable& variable);

}  // namespace fabula::api
