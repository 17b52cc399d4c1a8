#include "vm/bytecode/disassembler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vm/bytecode/builtins.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

constexpr std::string_view kFunctionKinds[] = {"routine", "action", "script", "test", "initializer", "handler",
                                               "gateway", "init",   "loop",   "exit", "rule"};
constexpr std::string_view kForkKinds[] = {"All", "Any", "Race", "Loop", "Cutscene"};
constexpr std::size_t kLongestQuote = 100;

template <class Items, class Spell>
std::string joined(const Items& items, Spell spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + spell(item);
  return text;
}

std::string registerName(u32 index) { return fmt::format("r{}", index); }

/// The variable that holds a slot, and how far into it the slot is.
std::string slotName(const std::vector<Variable>& variables, u32 slot) {
  const auto after = std::upper_bound(variables.begin(), variables.end(), slot,
                                      [](u32 wanted, const Variable& variable) { return wanted < variable.slot; });
  if (after == variables.begin()) return fmt::format("slot{}", slot);
  const Variable& variable = *std::prev(after);
  return slot == variable.slot ? variable.name : fmt::format("{}+{}", variable.name, slot - variable.slot);
}

class Speller {
 public:
  Speller(const Module& module, const Function& function) : module_(module), function_(function) {}

  std::string instruction(u32 at) const {
    const Instruction& in = function_.code[at];
    const OpInfo& info = infoOf(in.op);
    if (in.op == Op::Constant) return fmt::format("Constant r{}, {}", in.a, constant(in));
    if (in.op == Op::Goto)
      return "Goto " + (in.a == kNone ? "none" : module_.classes[function_.owner].states[in.a].name);
    std::string text(info.name);
    if (info.a != Role::None) text += ' ' + operand(info.a, in.a);
    if (info.b != Role::None) text += ", " + operand(info.b, in.b);
    if (info.c != Role::None) text += ", " + operand(info.c, in.c);
    return text;
  }

  std::string listing() const {
    std::string text = heading();
    for (const Local& local : function_.locals) {
      text += fmt::format("  local {}: {} in r{}, from {} to {}\n", local.name, type(local.type), local.first,
                          local.begin, local.end);
    }
    for (const ScriptLocal& local : function_.scriptLocals) {
      const Variable& variable = module_.globals[local.variable];
      text += fmt::format("  {} {}: {}, from {} to {}\n", local.parameter ? "parameter" : "local", variable.name,
                          type(variable.type), local.begin, local.end);
    }
    for (u32 at = 0; at < function_.code.size(); ++at) {
      const Instruction& in = function_.code[at];
      if (in.op == Op::Statement) text += quote(function_.statements[in.a]);
      text += fmt::format("  {:5}  {}\n", at, instruction(at));
    }
    return text;
  }

 private:
  std::string type(TypeId id) const { return typeName(module_, id, function_.language); }

  std::string heading() const {
    const auto spell = [this](TypeId id) { return type(id); };
    std::string text = fmt::format("{}{}{} {}({})", function_.native ? "native " : "",
                                   function_.latent ? "latent " : "", kFunctionKinds[static_cast<u8>(function_.kind)],
                                   qualifiedName(module_, function_), joined(function_.parameters, spell));
    if (function_.result != kVoid) text += ": " + type(function_.result);
    text += fmt::format("  ; {}\n", describe(module_, function_.location));
    if (function_.registers.empty()) return text;
    u32 index = 0;
    return text + "  registers " +
           joined(function_.registers, [&](TypeId id) { return fmt::format("r{}: {}", index++, type(id)); }) + '\n';
  }

  std::string quote(const Statement& statement) const {
    std::string_view source = sourceText(module_, statement);
    if (source.empty()) return fmt::format("  ; line {}\n", statement.location.line);
    source = source.substr(0, codePointOffset(source, kLongestQuote));
    return fmt::format("  ; {}: {}\n", statement.location.line, source.substr(0, source.find('\n')));
  }

  std::string constant(const Instruction& in) const {
    const u64 bits = in.constantBits();
    const Type& wanted = module_.types[function_.registers[in.a]];
    switch (wanted.kind) {
      case TypeKind::Real: return formatReal(std::bit_cast<double>(bits));
      case TypeKind::Bool: return bits != 0 ? "true" : "false";
      case TypeKind::Enum: return wanted.members[bits].name;
      case TypeKind::Direction: return std::string(kDirections[bits]);
      case TypeKind::Thing: return bits == 0 ? "none" : module_.things[ThingId(bits - 1)].name;
      case TypeKind::Room: return bits == 0 ? "none" : module_.rooms[RoomId(bits - 1)].name;
      default: return std::to_string(static_cast<i64>(bits));
    }
  }

  std::string root(const Place& place) const {
    switch (place.root) {
      case Place::Root::Register: return registerName(place.offset);
      case Place::Root::Global: return '@' + slotName(module_.globals, place.offset);
      case Place::Root::Reference: return fmt::format("r{}^{}", place.base, offset(place.offset));
      case Place::Root::Field: break;
    }
    const ClassId owner(module_.types[function_.registers[place.base]].of);
    if (!owner) return fmt::format("r{}.slot{}", place.base, place.offset);
    return fmt::format("r{}.{}", place.base, slotName(module_.classes[owner].variables, place.offset));
  }

  static std::string offset(u32 slots) { return slots == 0 ? "" : fmt::format("+{}", slots); }

  std::string place(const Place& place) const {
    std::string text = root(place);
    const auto steps = function_.list(place.steps);
    for (std::size_t i = 0; i < steps.size(); i += 2) text += fmt::format("[r{}]{}", steps[i], offset(steps[i + 1]));
    return text;
  }

  std::string fork(u32 index) const {
    const Fork& fork = function_.forks[index];
    const auto spell = [](const Fork::Branch& branch) {
      return fmt::format("->{}{}", branch.start, branch.background ? " in the background" : "");
    };
    return fmt::format("{} ({}) then ->{}", kForkKinds[static_cast<u8>(fork.kind)], joined(fork.branches, spell),
                       fork.next);
  }

  std::string operand(Role role, u32 value) const {
    switch (role) {
      case Role::OutList:
      case Role::InList: return '(' + joined(function_.list(value), registerName) + ')';
      case Role::Place: return place(function_.places[value]);
      case Role::Label: return fmt::format("->{}", value);
      case Role::Fork: return fork(value);
      case Role::Text:
        return value < module_.texts.size() ? jsonString(module_.texts[value]) : fmt::format("text{}", value);
      case Role::Line:
        return module_.wording.lines.has(LineId(value)) ? "#" + module_.wording.lines[LineId(value)].id : "#";
      case Role::Type: return type(TypeId(value));
      case Role::Function: return qualifiedName(module_, module_.functions[FunctionId(value)]);
      case Role::Class: return module_.classes[ClassId(value)].name;
      case Role::Message: return module_.messages[MessageId(value)].name;
      case Role::ReaType: return module_.reaTypes[ReaTypeId(value)].name;
      case Role::Builtin: return std::string(infoOf(static_cast<Builtin>(value)).name);
      case Role::Statement:
      case Role::Number: return std::to_string(value);
      default: return registerName(value);
    }
  }

  const Module& module_;
  const Function& function_;
};

std::string variableLine(const Module& module, std::string_view keyword, const Variable& variable) {
  std::string text =
      fmt::format("{} {}: {} at {}", keyword, variable.name, typeName(module, variable.type), variable.slot);
  if (variable.initial.kind != Value::Kind::None) text += " = " + toJson(variable.initial);
  return text + '\n';
}

std::string classLines(const Module& module, const Class& declared) {
  std::string text = "class " + declared.name;
  if (declared.parent) text += " expands " + module.classes[declared.parent].name;
  text += '\n';
  for (const Variable& field : declared.variables) text += variableLine(module, "  field", field);
  for (const ClassState& state : declared.states) text += "  state " + state.name + '\n';
  return text;
}

std::string tables(const Module& module) {
  std::string text;
  const auto named = [](const auto& row) { return row.name; };
  const auto line = [&](std::string_view heading, const auto& rows) {
    if (!rows.empty()) text += fmt::format("{} {}\n", heading, joined(rows, named));
  };
  for (const ModuleFile& file : module.files) text += "file " + file.path + '\n';
  for (const Variable& global : module.globals) {
    if (global.kind == Variable::Kind::Local) continue;
    text += variableLine(module, global.kind == Variable::Kind::Constant ? "constant" : "global", global);
  }
  for (const Class& declared : module.classes) text += classLines(module, declared);
  for (const ReaType& type : module.reaTypes) line("REA type " + type.name + ':', type.columns);
  line("REA actions", module.reaActions);
  line("events", module.events);
  line("messages", module.messages);
  line("verbs", module.verbs);
  line("rooms", module.rooms);
  line("things", module.things);
  line("conditions", module.conditions);
  line("maps", module.maps);
  return text;
}

}  // namespace

std::string disassemble(const Module& module) {
  std::string text = tables(module);
  for (const Function& function : module.functions) text += '\n' + disassemble(module, function);
  return text;
}

std::string disassemble(const Module& module, const Function& function) { return Speller(module, function).listing(); }

std::string disassemble(const Module& module, const Function& function, u32 at) {
  return Speller(module, function).instruction(at);
}

}  // namespace fabula
