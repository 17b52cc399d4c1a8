#include "vm/bytecode/module.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/support/checksum.hpp"

namespace fabula {

bool switchesPlayer(const Module& module) {
  return std::ranges::any_of(module.functions, [](const Function& function) {
    return std::ranges::any_of(function.code, [](const Instruction& in) {
      return in.op == Op::Builtin && static_cast<Builtin>(in.a) == Builtin::SetPlayer;
    });
  });
}

bool expands(const Module& module, ClassId child, ClassId ancestor) {
  while (child && child != ancestor) child = module.classes[child].parent;
  return static_cast<bool>(child);
}

bool isAssignable(const Module& module, TypeId from, TypeId to) {
  return isAssignable(
      module.types, from, to, [&](ClassId child, ClassId ancestor) { return expands(module, child, ancestor); }, [] {});
}

bool canHold(const Module& module, TypeId routine, const Function& function) {
  return canHold(module.types[routine], function,
                 [&](TypeId from, TypeId to) { return isAssignable(module, from, to); });
}

std::string signatureName(const Module& module, const std::vector<TypeId>& parameters, TypeId result) {
  std::string text = result == kVoid ? "procedure(" : "function(";
  for (const TypeId type : parameters)
    text += (text.back() == '(' ? "" : ", ") + typeName(module, type, Language::Scriptarin);
  return text + (result == kVoid ? ")" : "): " + typeName(module, result, Language::Scriptarin));
}

TypeId signatureType(const Module& module, char letter) {
  if (letter != 'S') return signatureType(letter);
  for (const TypeId id : module.types.ids()) {
    if (module.types[id].kind == TypeKind::Array && module.types[id].of == kString.index) return id;
  }
  return kError;
}

std::vector<TypeId> slotTypes(const Module& module, const std::vector<TypeId>& parameters) {
  std::vector<TypeId> slots;
  for (const TypeId type : parameters) {
    slots.insert(slots.end(), module.types[type].slots.begin(), module.types[type].slots.end());
  }
  return slots;
}

std::vector<TypeId> slotTypes(const Module& module, const std::vector<Variable>& variables) {
  std::vector<TypeId> types;
  types.reserve(variables.size());
  for (const Variable& variable : variables) types.push_back(variable.type);
  return slotTypes(module, types);
}

std::vector<u32> localSlots(const Module& module, const Function& script) {
  std::vector<u32> slots;
  for (const ScriptLocal& local : script.scriptLocals) {
    const Variable& variable = module.globals[local.variable];
    for (u32 at = 0; at < slotCount(module.types, variable.type); ++at) slots.push_back(variable.slot + at);
  }
  return slots;
}

std::string typeName(const Module& module, TypeId id, Language language) {
  const Type& type = module.types[id];
  const bool pascal = language == Language::Scriptarin;
  const bool rea = language == Language::Rea;
  switch (type.kind) {
    case TypeKind::Void: return "nothing";
    case TypeKind::Int: return pascal ? "integer" : "int";
    case TypeKind::Real: return "real";
    case TypeKind::Bool: return pascal ? "boolean" : "bool";
    case TypeKind::String: return "string";
    case TypeKind::Point: return rea ? "Vector2" : "point";
    case TypeKind::Thing: return "thing";
    case TypeKind::Room: return "room";
    case TypeKind::Direction: return "direction";
    case TypeKind::Entity: return type.of == kNone ? "entity" : module.classes[ClassId(type.of)].name;
    case TypeKind::Nothing: return "none";
    case TypeKind::Error: return "unknown";
    case TypeKind::Array: return (rea ? "List " : "array of ") + typeName(module, TypeId(type.of), language);
    case TypeKind::Dictionary:
      return fmt::format("dictionary of {} to {}", typeName(module, keyOfDictionary(module.types, id), language),
                         typeName(module, valueOfDictionary(module.types, id), language));
    case TypeKind::ReaEntity: return (pascal ? "" : "Ref ") + module.reaTypes[ReaTypeId(type.of)].name;
    case TypeKind::Reference: return "var " + typeName(module, TypeId(type.of), language);
    default: return type.name;
  }
}

std::string qualifiedName(const Module& module, const Function& function) {
  if (!function.owner) return function.name;
  const Class& owner = module.classes[function.owner];
  if (function.state == kNone) return owner.name + '.' + function.name;
  return owner.name + '.' + owner.states[function.state].name + '.' + function.name;
}

std::string describe(const Module& module, Location location) {
  if (location.file >= module.files.size()) return "<input>";
  return fmt::format("{}:{}:{}", module.files[location.file].path, location.line, location.column);
}

u64 sourceChecksum(std::string_view text) { return u64{text.size()} << 32 | crc32(text); }

std::string_view sourceLine(const Module& module, Location location) {
  if (location.file >= module.files.size()) return {};
  std::string_view text = module.files[location.file].text;
  for (u32 line = 1; line < location.line; ++line) {
    const std::size_t end = text.find('\n');
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + 1);
  }
  return text.substr(0, text.find('\n'));
}

std::string_view sourceText(const Module& module, const Statement& statement) {
  if (statement.location.file >= module.files.size()) return {};
  const std::string_view text = module.files[statement.location.file].text;
  if (statement.begin > statement.end || statement.end > text.size()) return {};
  return text.substr(statement.begin, statement.end - statement.begin);
}

}  // namespace fabula
