#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "vm/analysis/net.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

std::string onOneLine(std::string_view source) {
  std::string label;
  bool indenting = false;
  for (const char letter : source) {
    if (letter == '\n') {
      while (!label.empty() && (label.back() == ' ' || label.back() == '\t')) label.pop_back();
      label += ' ';
      indenting = true;
    } else if (!indenting || (letter != ' ' && letter != '\t')) {
      label += letter;
      indenting = false;
    }
  }
  while (!label.empty() && (label.back() == ' ' || label.back() == ';')) label.pop_back();
  return label;
}

/// The name of a global that the author declared, or nothing.
std::string globalNameAt(const Module& module, const Place& place) {
  if (place.root != Place::Root::Global) return "";
  const auto after = std::upper_bound(module.globals.begin(), module.globals.end(), place.offset,
                                      [](u32 slot, const Variable& global) { return slot < global.slot; });
  if (after == module.globals.begin() || std::prev(after)->kind != Variable::Kind::Plain) return "";
  return std::prev(after)->name;
}

/// With its text, if that is a literal.
std::string optionStartingAt(const Module& module, const Function& function, u32 start) {
  for (u32 pc = start; pc-- > 1;) {
    const Instruction &offer = function.code[pc], &before = function.code[pc - 1];
    if (offer.op != Op::Offer || offer.a != start) continue;
    if (before.op == Op::Text && before.a == offer.b) return "option " + jsonString(module.texts[before.b]);
    break;
  }
  return "option";
}

/// What an author would call the instruction, or nothing.
std::string deedOf(const Module& module, const Function& function, const Instruction& instruction) {
  static constexpr std::array kForks = {"All", "Any", "Race", "Loop", "Cutscene"};
  switch (instruction.op) {
    case Op::Builtin: {
      const BuiltinInfo& info = infoOf(static_cast<Builtin>(instruction.a));
      return info.home != BuiltinHome::Hidden ? std::string(info.name) : info.is(kWaits) ? "wait" : "";
    }
    case Op::Call:
    case Op::CallMethod: return module.functions[FunctionId(instruction.a)].name;
    case Op::Run: return "run " + module.functions[FunctionId(instruction.a)].name;
    case Op::GotoScript: return "goto " + module.functions[FunctionId(instruction.a)].name;
    case Op::Send:
    case Op::SendToClass: return "send " + module.messages[MessageId(instruction.a)].name;
    case Op::Fork: return kForks[static_cast<u8>(function.forks[instruction.a].kind)];
    case Op::Choose: return "Choose";
    case Op::Break: return "break";
    case Op::LeaveScript: return "return";
    case Op::Goto: return "goto";
    case Op::GoBack: return "goback";
    case Op::Create:
    case Op::Spawn: return "spawn " + module.classes[ClassId(instruction.b)].name;
    case Op::Store: {
      const std::string name = globalNameAt(module, function.places[instruction.a]);
      return name.empty() ? "" : "set " + name;
    }
    default: return "";
  }
}

/// The last deed is the statement's own, and the earlier ones work out its operands.
std::string gistOf(const Module& module, const Function& function, u32 marker) {
  const Statement::Kind kind = function.statements[function.code[marker].a].kind;
  const bool tests = kind == Statement::Kind::Condition || function.kind == Function::Kind::Test;
  std::string gist;
  for (u32 pc = marker + 1; pc < function.code.size() && function.code[pc].op != Op::Statement; ++pc) {
    const Instruction& instruction = function.code[pc];
    std::string deed = tests && instruction.op == Op::Load ? globalNameAt(module, function.places[instruction.b])
                                                           : deedOf(module, function, instruction);
    if (!deed.empty()) gist = std::move(deed);
  }
  if (tests) return gist.empty() ? "a test" : "a test of " + gist;
  return gist.empty() ? "a statement" : gist;
}

}  // namespace

std::string statementLabel(const Module& module, const Function& function, u32 pc) {
  const Statement& statement = function.statements[function.code[pc].a];
  if (const std::string_view source = sourceText(module, statement); !source.empty()) return onOneLine(source);
  if (statement.kind == Statement::Kind::Option) return optionStartingAt(module, function, pc);
  return fmt::format("{} (line {})", gistOf(module, function, pc), statement.location.line);
}

}  // namespace fabula
