#include "vm/save/outline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "vm/bytecode/builtins.hpp"
#include "vm/save/arms.hpp"
#include "vm/save/script_locals.hpp"
#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

constexpr std::array<std::string_view, 5> kForkNames = {"All", "Any", "Race", "Loop", "Cutscene"};
constexpr u32 kDeepestCall = 32;

void addTerms(Terms& terms, const Terms& more) { terms.insert(terms.end(), more.begin(), more.end()); }

std::string_view counterName(Variable::Kind kind) {
  switch (kind) {
    case Variable::Kind::Once: return "Once";
    case Variable::Kind::Stopping: return "Stopping";
    case Variable::Kind::Shuffle: return "Shuffle";
    default: return "Cycle";
  }
}

/// Walks a function's code in order, noting what each statement names and what encloses it.
class Builder {
 public:
  Builder(const Outliner& outliner, const Module& module, FunctionId id, const std::vector<GlobalId>& counters)
      : outliner_(outliner),
        module_(module),
        id_(id),
        function_(module.functions[id]),
        tracker_(module, function_),
        scriptLocals_(module, function_),
        marked_(function_.statements.size()) {
    for (const GlobalId counter : counters) counters_[module.globals[counter].statement].push_back(counter);
    if (function_.kind != Function::Kind::Script)
      liveness_.emplace(module, function_, LivenessOptions{.askedAtWaits = true});
  }

  Outline build() {
    for (pc_ = 0; pc_ < function_.code.size(); ++pc_) {
      tracker_.arrive(pc_);
      followScopes();
      const Instruction& instruction = function_.code[pc_];
      if (instruction.op == Op::Statement) {
        beginStatement(instruction.a);
      } else if (isWaitPoint(module_, instruction)) {
        suspension(instruction);
      } else {
        note(instruction);
      }
      if (pc_ == arms_.lastJump) openArms();
      scriptLocals_.pass(pc_, tracker_);
      tracker_.pass(pc_);
    }
    return std::move(marks_);
  }

 private:
  /// A mark whose children divide the code up to `end` among them.
  struct Scope {
    u32 mark;
    std::vector<Mark> parts;
    u32 end;
    u32 opened = 0;
    u32 part = kNone;  ///< The mark of the one that is open.
  };

  u32 add(Mark mark) {
    if (mark.parent == kNone && !scopes_.empty()) mark.parent = scopes_.back().part;
    mark.function = id_;
    mark.pc = pc_;
    if (mark.location.file == kNone) mark.location = function_.locations[pc_];
    marks_.push_back(std::move(mark));
    return static_cast<u32>(marks_.size() - 1);
  }

  void followScopes() {
    for (; !scopes_.empty(); scopes_.pop_back()) {
      Scope& scope = scopes_.back();
      const bool ends = pc_ >= scope.end;
      if (ends && marks_[scope.mark].kind == Mark::Kind::Fork) open_ = kNone;
      for (; scope.opened < scope.parts.size() && (ends || pc_ >= scope.parts[scope.opened].pc); ++scope.opened) {
        Mark& part = scope.parts[scope.opened];
        part.parent = scope.mark;
        part.ordinal = scope.opened;
        scope.part = add(std::move(part));
      }
      if (!ends) return;
    }
  }

  void beginStatement(u32 index) {
    open_ = kNone;
    guard_.clear();
    if (marked_[index]) return;  // A loop's test comes round again.
    marked_[index] = true;
    const Statement& statement = function_.statements[index];
    const bool test = statement.kind == Statement::Kind::Condition;
    const bool option = !marks_.empty() && marks_.back().kind == Mark::Kind::Option && marks_.back().pc == pc_;
    if (!option) add({.what = test ? "test" : ""});
    Mark& mark = marks_.back();
    mark.location = statement.location;
    const auto counters = counters_.find(index);
    const bool counts = counters != counters_.end();
    const Variable::Kind kind = counts ? module_.globals[counters->second[0]].kind : Variable::Kind::Plain;
    shuffled_ = kind == Variable::Kind::Shuffle ? counters->second : std::span<const GlobalId>();
    if (counts && shuffled_.empty()) {
      mark.counts = true;
      mark.counter = counters->second[0];
    }
    if (option) return;
    if (counts) {
      mark.kind = Mark::Kind::Counter;
      mark.what = counterName(kind);
    } else {
      open_ = static_cast<u32>(marks_.size() - 1);
    }
    if (test || counts) arms_ = armsAt(function_, pc_);
  }

  void openArms() {
    // A latent call in the condition has taken the statement's place.
    if (marks_.back().suspends()) open_ = add({.location = marks_.back().location});
    Mark& holder = marks_.back();
    if (holder.kind != Mark::Kind::Counter) holder.kind = Mark::Kind::Test;
    Scope scope{static_cast<u32>(marks_.size() - 1), {}, arms_.end};
    const std::vector<Arms::Arm>& arms = arms_.arms;
    for (const Arms::Arm& arm : arms) {
      if (arm.start == arms_.end && !holder.isCycle() && shuffled_.empty()) break;
      Mark& part = scope.parts.emplace_back(Mark{.kind = Mark::Kind::Arm, .pc = arm.start});
      if (scope.parts.size() <= shuffled_.size()) {
        part.what = "Shuffle's statement";
        part.counts = true;
        part.counter = shuffled_[scope.parts.size() - 1];
      }
      if (holder.kind == Mark::Kind::Counter) continue;
      // What a `case` tried last says nothing about its `else`.
      if (arms.size() > 2 && &arm == &arms.back()) {
        part.terms = {std::string(kFails)};
        continue;
      }
      for (const Arms::Edge& edge : arm.edges) addTerms(part.terms, outcomes_[{edge.jump, edge.truth}]);
      if (arms.size() != 2) continue;
      for (const Arms::Edge& edge : arms[&arm == arms.data() ? 1 : 0].edges) {
        if (edge.jump != arms_.lastJump) addTerms(part.terms, outcomes_[{edge.jump, !edge.truth}]);
      }
    }
    outcomes_.clear();
    // A `break` that was taken for the end of an arm mustn't lead out of what encloses it.
    if (!scopes_.empty()) {
      const Scope& outer = scopes_.back();
      scope.end = std::min(scope.end, outer.opened < outer.parts.size() ? outer.parts[outer.opened].pc : outer.end);
    }
    scopes_.push_back(std::move(scope));
  }

  /// What follows a wait in its statement can only add terms to it.
  void noteName(std::string name) {
    if (open_ != kNone && !name.empty())
      (marks_[open_].suspends() ? marks_[open_].terms : marks_[open_].names).push_back(std::move(name));
  }
  void noteDetail(std::string_view text) {
    if (open_ == kNone) return;
    Mark& mark = marks_[open_];
    if (mark.suspends()) return mark.terms.push_back(fmt::format("#{}", text));
    mark.detail += mark.detail.empty() ? "" : " ";
    mark.detail += text;
  }

  bool isHidden(u32 place) const {
    const Variable* variable = variableOf(module_, function_, function_.places[place]);
    return variable != nullptr && variable->script;
  }
  void notePlace(u32 place) {
    const Variable* variable = variableOf(module_, function_, function_.places[place]);
    if (variable != nullptr && !variable->script) noteName(variable->name);
  }

  void noteConstant(const Instruction& instruction) {
    const Instruction& next = function_.code[std::min<std::size_t>(pc_ + 1, function_.code.size() - 1)];
    if (next.op == Op::Store && isHidden(next.a)) return;
    const TypeId type = function_.registers[instruction.a];
    const u64 bits = instruction.constantBits();
    if (type == kInt || type == kBool) noteDetail(std::to_string(static_cast<i64>(bits)));
    if (type == kReal) noteDetail(formatReal(std::bit_cast<double>(bits)));
    if (module_.types[type].kind == TypeKind::Routine && bits != 0)
      return noteName(module_.functions[FunctionId(bits - 1)].name);
    noteName(tracker_.nameOfConstant(instruction.a, bits));
  }

  void noteLine(Mark& mark) const {
    const LineId id = module_.wording.shownAt(id_.index, pc_);
    if (!id) return;
    mark.shows = id;
    if (module_.wording.lines[id].lasting) mark.line = module_.wording.lines[id].id;
  }

  void noteWords(const Line& line) {
    for (const PatternPart& part : line.pattern) {
      if (part.kind == PatternPart::Kind::Text) noteDetail(part.text);
    }
  }

  void noteOffer(const Instruction& offer) {
    Mark& option = offers_.emplace_back(Mark{.kind = Mark::Kind::Option, .what = "option", .pc = offer.a});
    if (pc_ > 0 && function_.code[pc_ - 1].op == Op::Append) option.what = "options";
    noteLine(option);
    option.text = tracker_.literalText(offer.b);
    option.terms = std::exchange(guard_, {});
    option.detail = option.text.value_or("");
    for (const std::string& term : option.text ? Terms() : tracker_.operand(offer.b)) {
      if (!term.starts_with(':')) option.detail += term.substr(term.starts_with('#') ? 1 : 0) + ' ';
    }
  }

  void noteJump(const Instruction& jump) {
    if (arms_.lastJump == kNone || pc_ > arms_.lastJump)
      return addTerms(guard_, tracker_.outcome(jump.b, jump.op == Op::JumpUnless));
    for (const bool truth : {false, true}) outcomes_[{pc_, truth}] = tracker_.outcome(jump.b, truth);
  }

  void note(const Instruction& instruction) {
    if (open_ != kNone) noteTerms(marks_[open_], instruction);
    if (open_ != kNone && instruction.op == Op::Builtin) noteLine(marks_[open_]);
    switch (instruction.op) {
      case Op::Constant: return noteConstant(instruction);
      case Op::Text: return noteDetail(module_.texts[instruction.b]);
      case Op::Line: return noteWords(module_.wording.lines[LineId(instruction.b)]);
      case Op::Load: return notePlace(instruction.b);
      case Op::Remove:
      case Op::Insert:
      case Op::Delete:
      case Op::Extend:
      case Op::Store:
      case Op::Append: return notePlace(instruction.a);
      case Op::Call:
      case Op::GotoScript:
      case Op::CallMethod: return noteName(module_.functions[FunctionId(instruction.a)].name);
      case Op::Builtin: return noteName(std::string(infoOf(static_cast<Builtin>(instruction.a)).name));
      case Op::Send:
      case Op::SendToClass: return noteName(module_.messages[MessageId(instruction.a)].name);
      case Op::Offer: return noteOffer(instruction);
      case Op::JumpIf:
      case Op::JumpUnless: return noteJump(instruction);
      default: return;
    }
  }

  /// The locals that a statement uses, its operators and where it leads.
  void noteTerms(Mark& mark, const Instruction& instruction) {
    const Op op = instruction.op;
    const OpInfo& info = infoOf(op);
    if (op == Op::Return && pc_ + 1 == function_.code.size() && instruction.a == 0) return;
    findRegisterUse(module_, function_, instruction, use_);
    for (const std::vector<u32>* registers : {&use_.reads, &use_.writes}) {
      for (const u32 reg : *registers) {
        if (tracker_.localIn(reg) == nullptr) continue;
        addTerms(mark.terms, tracker_.operand(reg));
        // A loop's own stepping belongs to where the loop stands.
        mark.changes |= registers == &use_.writes && mark.kind != Mark::Kind::Test && mark.what != "test";
      }
    }
    mark.changes |= outliner_.changes(function_, instruction) || scriptLocals_.isChangedBy(instruction);
    const bool leaves = op == Op::Jump ? function_.code[pc_ - 1].op == Op::Statement
                                       : !fallsThrough(op) && op != Op::Loop && op != Op::EndBranch;
    const bool computes = info.b >= Role::In && info.b <= Role::InEntity && info.c != Role::None;
    if (leaves || computes || op == Op::Not || op == Op::NegateInt || op == Op::NegateReal || op == Op::Destroy)
      mark.terms.push_back(fmt::format(":{}", info.name));
    if (op == Op::Goto && instruction.a != kNone)
      mark.terms.push_back(module_.classes[function_.owner].states[instruction.a].name);
    if (hasTrait(op, kCalls) || op == Op::CallValue) mark.terms.emplace_back(kCall);
    if (op == Op::Refer || op == Op::Length || op == Op::Resize) {
      const Place& place = function_.places[op == Op::Resize ? instruction.a : instruction.b];
      if (const Variable* variable = variableOf(module_, function_, place)) mark.terms.push_back(variable->name);
    }
    if (info.b == Role::Class) mark.terms.push_back(module_.classes[ClassId(instruction.b)].name);
  }

  /// The things that a wait is about, and its event.
  void nameWait(Mark& mark, const Instruction& instruction) const {
    const BuiltinInfo& info = infoOf(static_cast<Builtin>(instruction.a));
    mark.what = info.wait == Wait::Turn ? "wait until" : info.name;
    for (const u32 reg : function_.list(instruction.b)) {
      if (info.wait == Wait::Event && tracker_.literalText(reg)) mark.names.push_back(*tracker_.literalText(reg));
      if (function_.registers[reg] == kThing && tracker_.literal(reg))
        mark.names.push_back(tracker_.nameOfConstant(reg, tracker_.literal(reg)->constantBits()));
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
    if (open_ != kNone && &marks_[open_] == &marks_.back() && marks_.back().kind == Mark::Kind::Statement) {
      Mark statement = std::move(marks_.back());
      marks_.pop_back();
      mark.location = statement.location;
      if (instruction.op != Op::Choose) {
        mark.detail = std::move(statement.detail);
        for (const std::string& name : statement.names) mark.detail += ' ' + name;
        mark.terms = std::move(statement.terms);
      }
    } else if (infoOf(instruction.op).b == Role::InList) {
      for (const u32 reg : function_.list(instruction.b)) addTerms(mark.terms, tracker_.operand(reg));
    }
    noteTerms(mark, instruction);
    Scope scope{static_cast<u32>(marks_.size())};
    switch (instruction.op) {
      case Op::Builtin:
        mark.kind = Mark::Kind::Wait;
        nameWait(mark, instruction);
        noteLine(mark);
        break;
      case Op::Fork: {
        const Fork& fork = function_.forks[instruction.a];
        mark = {.kind = Mark::Kind::Fork,
                .what = std::string(kForkNames[static_cast<u8>(fork.kind)]),
                .location = mark.location};
        for (const Fork::Branch& branch : fork.branches)
          scope.parts.push_back({.kind = Mark::Kind::Branch, .pc = branch.start});
        scope.end = fork.next;
        break;
      }
      case Op::Choose: {
        mark.kind = Mark::Kind::Choose;
        mark.what = "Choose";
        scope.parts = std::exchange(offers_, {});
        const Instruction& skip = function_.code[pc_ + 1];
        scope.end = skip.op == Op::Jump ? skip.a : 0;
        break;
      }
      default: mark.kind = instruction.op == Op::Run ? Mark::Kind::Run : Mark::Kind::Call; nameCall(mark, instruction);
    }
    if (liveness_) listKept(mark);
    if (!liveness_) mark.locals = scriptLocals_.keptAt(pc_);
    const u32 added = add(std::move(mark));
    open_ = scope.parts.empty() ? added : kNone;
    if (!scope.parts.empty()) scopes_.push_back(std::move(scope));
  }

  /// Without `self`, which is kept apart since a method may move to another class.
  void listKept(Mark& mark) {
    const std::vector<u32> live = liveness_->across(pc_);
    std::vector<bool> named(function_.registers.size());
    if (function_.owner) named[0] = true;
    const std::size_t parameterSlots = slotTypes(module_, function_.parameters).size();
    for (; nextLocal_ < function_.locals.size() && function_.locals[nextLocal_].begin <= pc_; ++nextLocal_)
      inScope_.push_back(&function_.locals[nextLocal_]);
    std::erase_if(inScope_, [&](const Local* local) { return pc_ >= local->end; });
    for (const Local* open : inScope_) {
      const Local& local = *open;
      if (named[local.first]) continue;
      Kept kept{local.name, local.type, false, {}, local.first, local.first < parameterSlots};
      for (u32 reg = local.first; reg < local.first + slotCount(module_.types, local.type); ++reg) {
        named[reg] = true;
        kept.live |= std::ranges::binary_search(live, reg);
        kept.start.push_back(tracker_.constant(reg));
        addTerms(kept.origin, tracker_.formula(reg));
      }
      mark.locals.push_back(std::move(kept));
    }
    for (const u32 reg : live) {
      if (named[reg]) continue;
      mark.temporaries.push_back(
          {"", function_.registers[reg], true, tracker_.formula(reg), reg, false, {tracker_.constant(reg)}});
    }
    // Registers are handed out by type and reused, so only the order in which they got their values is stable.
    std::ranges::stable_sort(mark.temporaries, {}, [&](const Kept& kept) { return tracker_.writtenAt(kept.first); });
    mark.stateSlots = tracker_.stateSlots();
  }

  const Outliner& outliner_;
  const Module& module_;
  const FunctionId id_;
  const Function& function_;
  Tracker tracker_;
  ScriptLocals scriptLocals_;
  std::optional<Liveness> liveness_;
  std::map<u32, std::vector<GlobalId>> counters_;  ///< By statement.
  std::span<const GlobalId> shuffled_;             ///< One for each arm of the statement, if it is a `Shuffle`.
  std::vector<const Local*> inScope_;  ///< At the last wait. They are listed in the order in which they begin.
  std::size_t nextLocal_ = 0;
  std::vector<bool> marked_;
  std::vector<Scope> scopes_;
  u32 open_ = kNone;  ///< The mark of the statement whose code this is.
  Arms arms_;         ///< Those of the last test.
  std::map<std::pair<u32, bool>, Terms> outcomes_;
  Terms guard_;
  std::vector<Mark> offers_;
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
    const Variable& global = module.globals[id];
    if (global.script && global.statement != kNone) counters_[global.script.index].push_back(id);
  }
}

Outline Outliner::outline(FunctionId function) const {
  return Builder(*this, module_, function, counters_[function.index]).build();
}

bool Outliner::changes(const Function& function, const Instruction& instruction, u32 depth) const {
  if (hasTrait(instruction.op, kChangesPlace)) {
    const Place& place = function.places[instruction.a];
    const Variable* variable = variableOf(module_, function, place);
    return place.root != Place::Root::Register && (variable == nullptr || !variable->isHidden());
  }
  if (instruction.op == Op::CallValue) return true;
  if (hasTrait(instruction.op, kCalls)) {
    const Function& callee = module_.functions[FunctionId(instruction.a)];
    const auto [known, added] = changing_.try_emplace(FunctionId(instruction.a), true);
    if (added && !callee.native && depth < kDeepestCall) {
      known->second =
          std::ranges::any_of(callee.code, [&](const Instruction& each) { return changes(callee, each, depth + 1); });
    }
    return known->second;
  }
  constexpr u32 kLooks = GamePart::Directions | GamePart::Animations | GamePart::Generator;
  const bool looks = instruction.op == Op::Builtin && infoOf(static_cast<Builtin>(instruction.a)).writesOnly(kLooks);
  return changesGame(instruction) && !looks && !isWaitPoint(module_, instruction);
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

}  // namespace fabula::save
