#include "vm/save/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <map>

#include "vm/analysis/flow.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

constexpr std::array<std::string_view, 5> kForkNames = {"All", "Any", "Race", "Loop", "Cutscene"};
constexpr Instruction kZero{Op::Clear};

/// Walks a function's code in order, noting which registers hold constants and what each statement names.
class Builder {
 public:
  Builder(const Module& module, FunctionId id, const std::vector<GlobalId>& counters)
      : module_(module),
        function_(module.functions[id]),
        constants_(function_.registers.size()),
        writtenAt_(function_.registers.size()),
        marked_(function_.statements.size()) {
    for (const GlobalId counter : counters) counters_[module.globals[counter].statement] = counter;
    if (function_.kind != Function::Kind::Script) liveness_.emplace(module, function_);
  }

  Outline build() {
    for (pc_ = 0; pc_ < function_.code.size(); ++pc_) {
      followForks();
      const Instruction& instruction = function_.code[pc_];
      if (instruction.op == Op::Statement) {
        beginStatement(instruction.a);
      } else if (isWaitPoint(module_, instruction)) {
        suspension(instruction);
      } else {
        note(instruction);
      }
      track(instruction);
    }
    endStatement();
    lendDetailsToCounters();
    return std::move(marks_);
  }

 private:
  struct OpenFork {
    const Fork* fork;
    u32 mark;
    u32 branches = 0;
    u32 branchMark = kNone;
  };

  Mark& add(Mark mark) {
    if (mark.kind != Mark::Kind::Branch) mark.parent = forks_.empty() ? kNone : forks_.back().branchMark;
    mark.pc = pc_;
    if (mark.location.file == kNone) mark.location = function_.locations[pc_ < function_.code.size() ? pc_ : 0];
    return marks_.emplace_back(std::move(mark));
  }

  void followForks() {
    for (; !forks_.empty() && pc_ >= forks_.back().fork->next; forks_.pop_back()) endStatement();
    if (forks_.empty()) return;
    OpenFork& open = forks_.back();
    if (open.branches == open.fork->branches.size() || pc_ < open.fork->branches[open.branches].start) return;
    endStatement();
    open.branchMark = static_cast<u32>(marks_.size());
    add({.kind = Mark::Kind::Branch, .parent = open.mark, .branch = open.branches++});
  }

  void endStatement() {
    if (statement_) add(std::move(*statement_));
    statement_.reset();
  }

  void beginStatement(u32 index) {
    endStatement();
    if (marked_[index]) return;  // A loop's test comes round again.
    marked_[index] = true;
    const Statement& statement = function_.statements[index];
    Mark mark{.what = statement.kind == Statement::Kind::Condition ? "test" : "", .location = statement.location};
    if (const auto counter = counters_.find(index); counter != counters_.end()) {
      mark.kind = Mark::Kind::Counter;
      mark.what = module_.globals[counter->second].kind == Variable::Kind::Once ? "Once" : "Cycle";
      mark.counts = true;
      mark.counter = counter->second;
    }
    if (const auto offer = offers_.find(pc_); offer != offers_.end()) {
      mark.kind = Mark::Kind::Option;
      mark.what = "option";
      mark.detail = offer->second.detail;
      mark.text = offer->second.text;
      mark.choose = offer->second.choose;
    }
    if (mark.kind == Mark::Kind::Statement) {
      statement_ = std::move(mark);
    } else {
      add(std::move(mark));
    }
  }

  std::optional<std::string> textIn(u32 reg) const {
    if (!constants_[reg] || function_.registers[reg] != kString) return std::nullopt;
    return constants_[reg]->op == Op::Text ? module_.texts[constants_[reg]->b] : "";
  }

  /// A thing's, a room's or an enum member's; else nothing.
  std::string nameOfConstant(TypeId id, u64 bits) const {
    const Type& type = module_.types[id];
    if (type.kind == TypeKind::Thing && bits != 0) return module_.things[ThingId(bits - 1)].name;
    if (type.kind == TypeKind::Room && bits != 0) return module_.rooms[RoomId(bits - 1)].name;
    return type.kind == TypeKind::Enum ? type.members[bits].name : "";
  }

  void noteName(std::string name) {
    if (statement_ && !name.empty()) statement_->names.push_back(std::move(name));
  }
  void noteDetail(std::string_view text) {
    if (!statement_) return;
    statement_->detail += statement_->detail.empty() ? "" : " ";
    statement_->detail += text;
  }

  void notePlace(const Place& place) {
    const std::vector<Variable>* variables = nullptr;
    if (place.root == Place::Root::Global) variables = &module_.globals;
    if (const u32 of = place.root == Place::Root::Field ? module_.types[function_.registers[place.base]].of : kNone;
        of != kNone) {
      variables = &module_.classes[ClassId(of)].variables;
    }
    if (variables == nullptr) return;
    const Variable& variable = (*variables)[variableAt(*variables, place.offset)];
    if (!variable.script) noteName(variable.name);
  }

  void note(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Constant: {
        const TypeId type = function_.registers[instruction.a];
        const u64 bits = instruction.constantBits();
        if (type == kInt || type == kBool) noteDetail(std::to_string(static_cast<i64>(bits)));
        if (type == kReal) noteDetail(formatReal(std::bit_cast<double>(bits)));
        return noteName(nameOfConstant(type, bits));
      }
      case Op::Text: return noteDetail(module_.texts[instruction.b]);
      case Op::Load: return notePlace(function_.places[instruction.b]);
      case Op::Store:
      case Op::Append: return notePlace(function_.places[instruction.a]);
      case Op::Call:
      case Op::CallMethod: return noteName(module_.functions[FunctionId(instruction.a)].name);
      case Op::Builtin: return noteName(std::string(infoOf(static_cast<Builtin>(instruction.a)).name));
      case Op::Send:
      case Op::SendToClass: return noteName(module_.messages[MessageId(instruction.a)].name);
      case Op::Offer:
        offers_[instruction.a] = {.detail = textIn(instruction.b).value_or(""), .text = textIn(instruction.b)};
        return unchosen_.push_back(instruction.a);
      default: return;
    }
  }

  void track(const Instruction& instruction) {
    std::optional<Instruction> value;
    if (instruction.op == Op::Constant || instruction.op == Op::Text || instruction.op == Op::Clear)
      value = instruction;
    if (instruction.op == Op::Move) value = constants_[instruction.b];
    if (instruction.op == Op::Widen && constants_[instruction.b]) {
      const auto bits =
          std::bit_cast<u64>(static_cast<double>(static_cast<i64>(constants_[instruction.b]->constantBits())));
      value = {Op::Constant, 0, static_cast<u32>(bits), static_cast<u32>(bits >> 32)};
    }
    findRegisterUse(module_, function_, instruction, use_);
    for (const u32 reg : use_.writes) {
      constants_[reg] = value;
      writtenAt_[reg] = pc_;
    }
  }

  /// The things that a wait is about, and its event.
  void nameWait(Mark& mark, const Instruction& instruction) const {
    const BuiltinInfo& info = infoOf(static_cast<Builtin>(instruction.a));
    mark.what = info.id == Builtin::WaitTurn ? "wait until" : info.name;
    for (const u32 reg : function_.list(instruction.b)) {
      if (info.id == Builtin::WaitEvent && textIn(reg)) mark.names.push_back(*textIn(reg));
      if (function_.registers[reg] == kThing && constants_[reg]) {
        mark.names.push_back(nameOfConstant(kThing, constants_[reg]->constantBits()));
      }
    }
  }

  void nameCall(Mark& mark, const Instruction& instruction) const {
    const Function& callee = module_.functions[FunctionId(instruction.a)];
    mark.names = {callee.name};
    if (!callee.native) return;
    // The save holds a native's arguments, so they must go on meaning the same.
    mark.what = "native";
    for (std::size_t i = callee.owner ? 1 : 0; i < callee.parameters.size(); ++i) {
      mark.names.push_back(typeName(module_, callee.parameters[i]));
    }
    mark.names.push_back(typeName(module_, callee.result));
  }

  void suspension(const Instruction& instruction) {
    Mark mark;
    if (statement_ && instruction.op != Op::Choose) {
      mark.detail = std::move(statement_->detail);
      for (const std::string& name : statement_->names) mark.detail += ' ' + name;
    }
    if (statement_) mark.location = statement_->location;
    statement_.reset();
    switch (instruction.op) {
      case Op::Builtin:
        mark.kind = Mark::Kind::Wait;
        nameWait(mark, instruction);
        break;
      case Op::Fork:
        mark.kind = Mark::Kind::Fork;
        mark.what = kForkNames[static_cast<u8>(function_.forks[instruction.a].kind)];
        break;
      case Op::Choose:
        mark.kind = Mark::Kind::Choose;
        mark.what = "Choose";
        for (const u32 option : std::exchange(unchosen_, {})) {
          offers_[option].choose = static_cast<u32>(marks_.size());
          mark.detail += offers_[option].detail + ' ';
        }
        break;
      default: mark.kind = instruction.op == Op::Run ? Mark::Kind::Run : Mark::Kind::Call; nameCall(mark, instruction);
    }
    if (liveness_) listKept(mark);
    add(std::move(mark));
    if (instruction.op == Op::Fork)
      forks_.push_back({&function_.forks[instruction.a], static_cast<u32>(marks_.size() - 1)});
  }

  /// Without `self`, which is kept apart since a method may move to another class.
  void listKept(Mark& mark) const {
    std::vector<bool> named(function_.registers.size());
    if (function_.owner) named[0] = true;
    std::size_t parameterSlots = 0;
    for (const TypeId type : function_.parameters) parameterSlots += slotCount(module_.types, type);
    for (const Local& local : function_.locals) {
      if (pc_ < local.begin || pc_ >= local.end || named[local.first]) continue;
      Kept kept{local.name, local.type, local.first, local.first < parameterSlots};
      for (u32 reg = local.first; reg < local.first + slotCount(module_.types, local.type); ++reg) {
        named[reg] = true;
        kept.start.push_back(constants_[reg].value_or(kZero));
      }
      mark.locals.push_back(std::move(kept));
    }
    for (const u32 reg : liveness_->across(pc_)) {
      if (!named[reg]) mark.temporaries.push_back({"", function_.registers[reg], reg});
    }
    // Registers are handed out by type and reused, so only the order in which they got their values is stable.
    std::ranges::stable_sort(mark.temporaries, {}, [&](const Kept& kept) { return writtenAt_[kept.first]; });
  }

  /// One `Once` is told from another by what it starts with.
  void lendDetailsToCounters() {
    for (std::size_t at = marks_.size(); at-- > 1;) {
      if (marks_[at - 1].kind != Mark::Kind::Counter) continue;
      marks_[at - 1].detail = marks_[at].detail.substr(0, kLentDetail);
      while (!isValidUtf8(marks_[at - 1].detail)) marks_[at - 1].detail.pop_back();
    }
  }

  static constexpr std::size_t kLentDetail = 200;

  const Module& module_;
  const Function& function_;
  std::optional<Liveness> liveness_;
  std::map<u32, GlobalId> counters_;  ///< By statement.
  std::vector<std::optional<Instruction>> constants_;
  std::vector<u32> writtenAt_;
  std::vector<bool> marked_;
  std::map<u32, Mark> offers_;  ///< By the start of the option's code.
  std::vector<u32> unchosen_;
  std::vector<OpenFork> forks_;
  std::optional<Mark> statement_;
  RegisterUse use_;
  Outline marks_;
  u32 pc_ = 0;
};

template <class Fits>
u32 markAt(const Outline& outline, u32 pc, Fits fits) {
  for (auto mark = std::ranges::lower_bound(outline, pc, {}, &Mark::pc); mark != outline.end() && mark->pc == pc;
       ++mark) {
    if (fits(*mark)) return static_cast<u32>(mark - outline.begin());
  }
  return kNone;
}

}  // namespace

Outliner::Outliner(const Module& module) : module_(module), counters_(module.functions.size()) {
  for (const GlobalId id : module.globals.ids()) {
    if (const FunctionId script = module.globals[id].script) counters_[script.index].push_back(id);
  }
}

Outline Outliner::outline(FunctionId function) const {
  return Builder(module_, function, counters_[function.index]).build();
}

u32 suspendingMarkAt(const Outline& outline, u32 pc) { return markAt(outline, pc, std::mem_fn(&Mark::suspends)); }

u32 optionMarkAt(const Outline& outline, u32 pc) {
  return markAt(outline, pc, [](const Mark& mark) { return mark.kind == Mark::Kind::Option; });
}

std::string describe(const Mark& mark) {
  const std::string name = mark.names.empty() ? "" : mark.names[0];
  if (mark.kind == Mark::Kind::Call) return fmt::format("the call of '{}'", name);
  if (mark.kind == Mark::Kind::Run) return fmt::format("'run({})'", name);
  if (mark.kind == Mark::Kind::Option) return fmt::format("the option {}", jsonString(mark.detail));
  std::string names;
  for (const std::string& each : mark.names) names += (names.empty() ? "" : ", ") + each;
  return names.empty() ? fmt::format("'{}'", mark.what) : fmt::format("'{}({})'", mark.what, names);
}

u32 variableAt(const std::vector<Variable>& variables, u32 slot) {
  return static_cast<u32>(std::ranges::upper_bound(variables, slot, {}, &Variable::slot) - variables.begin() - 1);
}

}  // namespace fabula::save
