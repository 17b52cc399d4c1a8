// The nets of scripts and CARL routines.
//
// A branch that runs has exactly one token: before a statement, or on the `open` place of the controller that it waits
// in. A plain net can't ask whether a place is empty, so a branch that may be cancelled or left running also has an
// `idle` place, which is marked whenever it has no token anywhere else.

#include <fmt/core.h>

#include <algorithm>

#include "vm/analysis/net.hpp"
#include "vm/analysis/net_outline.hpp"
#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using Kind = Net::Transition::Kind;
using Scope = NetOutline::Scope;

constexpr std::size_t kPlaceLabelLength = 60;

std::string placeLabel(const std::string& statement) {
  const std::size_t cut = codePointOffset(statement, kPlaceLabelLength);
  return "at " + statement.substr(0, cut) + (cut < statement.size() ? "…" : "");
}

std::string triggerLabel(const Module& module, const Trigger& trigger) {
  std::string label;
  switch (trigger.kind) {
    case Trigger::Kind::Sentence:
      label = module.verbs[trigger.verb].name;
      for (const ThingId object : trigger.objects) label += ' ' + (object ? module.things[object].name : "*");
      if (trigger.alone) label += " alone";
      break;
    case Trigger::Kind::AnySentence: label = "*"; break;
    case Trigger::Kind::Event:
      for (const std::string& event : trigger.earlier) label += jsonString(event) + ' ';
      label = label.empty() && trigger.event == "start" ? "start" : "event " + label + jsonString(trigger.event);
      break;
    case Trigger::Kind::Timer:
      label = "timer " + formatReal(static_cast<double>(trigger.period) / 1000) + (trigger.repeats ? " repeat" : "");
      break;
    case Trigger::Kind::Enter: label = "enter " + module.rooms[trigger.room].name; break;
    case Trigger::Kind::Leave: label = "leave " + module.rooms[trigger.room].name; break;
  }
  if (!trigger.guard) return label;
  const Function& guard = module.functions[trigger.guard];
  if (const auto marker = std::ranges::find(guard.code, Op::Statement, &Instruction::op); marker != guard.code.end())
    label += " if (" + statementLabel(module, guard, static_cast<u32>(marker - guard.code.begin())) + ')';
  return label;
}

class CodeNet {
 public:
  CodeNet(const Module& module, FunctionId id, const Table<FunctionId, Nets::Traits>& traits)
      : module_(module),
        function_(module.functions[id]),
        traits_(traits),
        isRun_(traits[id].isRun),
        outline_(function_, traits),
        scopes_(outline_.scopes.size()),
        branches_(outline_.branches.size()),
        placeOfMarker_(function_.code.size(), kNone),
        visited_(function_.code.size(), 0) {}

  Net ofScript(const Script& script) {
    net_.name = script.name;
    net_.location = script.location;
    const char* resting = script.triggers.empty() ? "idle" : "armed";
    net_.armed = net_.addPlace({resting, script.location, resting}, 1);
    addPlaces();
    for (const Trigger& trigger : script.triggers) addEntry(triggerLabel(module_, trigger), trigger.location);
    if (isRun_ || script.triggers.empty()) addEntry("run(" + script.name + ')', script.location);
    return finish();
  }

  Net ofRoutine() {
    net_.name = function_.name;
    net_.language = Language::Carl;
    net_.location = function_.location;
    net_.armed = net_.addPlace({"start", function_.location, "start"}, 1);
    branches_[0].end = net_.addPlace({"end", function_.location, "end"});
    addPlaces();
    addEntry((function_.kind == Function::Kind::Action ? "action " : "function ") + function_.name, function_.location);
    return finish();
  }

 private:
  struct ScopePlaces {
    u32 open = kNone;
    u32 closed = kNone;      ///< An Any's: the complement of `open`.
    u32 broken = kNone;      ///< An All's, in place of `open` once a branch has been dropped.
    u32 cancelling = kNone;  ///< In place of `open` while it sweeps.
  };

  /// A place that a branch's token can be on, and another that gets a token when it is taken from there.
  struct Holding {
    u32 place;
    u32 releases = kNone;
  };

  struct BranchPlaces {
    u32 idle = kNone;
    u32 end = kNone;
    u32 lost = kNone;  ///< Where its token goes when it ends without completing.
    std::vector<Holding> holdings;
  };

  /// Where a statement leads, and what it does on the way.
  struct Reach {
    std::vector<u32> places;  ///< The first is where its test holds.
    std::vector<u32> options;
    bool shuffles = false;
    u32 control = kNone;  ///< Its Fork, Break, GotoScript or LeaveScript.
    bool waits = false, droppable = false, chooses = false, alwaysOffers = false, testsFlag = false;
  };

  Net finish() {
    for (const auto& [pc, place] : net_.statements) addStatement(pc, place);
    for (u32 scope = 1; scope < scopes_.size(); ++scope) addJoins(scope);
    addRearming();
    for (const auto& [scope, flag, spared] : sweeps_) addSweep(scope, flag, spared);
    return std::move(net_);
  }

  // ---- Places

  Location locationOf(u32 scope) const {
    return scope == 0 ? net_.location : function_.locations[outline_.scopes[scope].pc];
  }
  static u32 groupOf(u32 scope) { return scope - 1; }
  u32 strandAt(u32 pc) const { return outline_.branches[outline_.branchAt[pc]].strand; }
  u32 outerStrand(u32 scope) const { return outline_.branches[outline_.scopes[scope].parent].strand; }

  std::string nameOf(u32 scope) const {
    static constexpr std::array kNames = {"All", "Any", "Race", "Loop", "Cutscene"};
    return scope == 0 ? "script" : kNames[static_cast<u8>(outline_.scopes[scope].kind)];
  }

  Net::Node node(u32 scope, const std::string& what, std::string caption = "") const {
    return {nameOf(scope) + ": " + what, locationOf(scope), std::move(caption), groupOf(scope)};
  }
  Net::Node detail(u32 scope, const std::string& what) const {
    Net::Node result = node(scope, what, what);
    result.detail = true;
    return result;
  }

  u32 hold(u32 strand, Net::Node node, u32 releases = kNone) {
    const u32 place = net_.addPlace(std::move(node));
    if (strand != kNone) branches_[strand].holdings.push_back({place, releases});
    return place;
  }

  void addPlaces() {
    addBodyPlaces();
    for (u32 scope = 1; scope < scopes_.size(); ++scope) {
      net_.groups.push_back({nameOf(scope), groupOf(outline_.branches[outline_.scopes[scope].parent].scope)});
      addScopePlaces(scope);
    }
    for (u32 pc = 0; pc < function_.code.size(); ++pc) {
      if (function_.code[pc].op != Op::Statement) continue;
      const Statement& statement = function_.statements[function_.code[pc].a];
      if (statement.kind == Statement::Kind::Option) continue;
      placeOfMarker_[pc] =
          hold(strandAt(pc), {placeLabel(statementLabel(module_, function_, pc)), statement.location, "", groupAt(pc)});
      net_.statements.emplace_back(pc, placeOfMarker_[pc]);
    }
  }

  u32 groupAt(u32 pc) const { return groupOf(outline_.branches[outline_.branchAt[pc]].scope); }

  void addBodyPlaces() {
    BranchPlaces& body = branches_[0];
    if (outline_.scopes[0].sweeps) {
      body.idle = net_.addPlace(detail(0, "idle"), 1);
      scopes_[0].open = net_.addPlace(detail(0, "open"));
      scopes_[0].cancelling = addCancelling(0, kNone);
    }
    if (outline_.scopes[0].sweeps || outline_.branches[0].lingers) body.end = hold(0, node(0, "finishing"));
    if (body.end == kNone) body.end = net_.armed;
    body.lost = body.end;
  }

  void addScopePlaces(u32 index) {
    const Scope& scope = outline_.scopes[index];
    if (!scope.isParallel() && !scope.sweeps) return;
    ScopePlaces& places = scopes_[index];
    const bool all = scope.kind == Fork::Kind::All;
    const bool tracked = !all || scope.swept;
    if (scope.kind == Fork::Kind::Any && !scope.repeated) places.closed = net_.addPlace(detail(index, "closed"), 1);
    if (tracked || scope.droppable) places.open = hold(outerStrand(index), detail(index, "open"), places.closed);
    if (all && scope.droppable) places.broken = hold(outerStrand(index), detail(index, "broken"));
    if (scope.sweeps) places.cancelling = addCancelling(index, kNone);

    u32 number = 0;
    for (const u32 branch : scope.branches) {
      const std::string name = fmt::format("branch {} ", ++number);
      BranchPlaces& own = branches_[branch];
      if (tracked && !scope.repeated) own.idle = net_.addPlace(detail(index, name + "idle"), 1);
      if (scope.kind != Fork::Kind::Loop) own.end = hold(branch, node(index, name + "done"));
      own.lost = all && outline_.branches[branch].droppable ? hold(branch, detail(index, name + "dropped")) : own.idle;
    }
  }

  u32 addCancelling(u32 scope, u32 spared) {
    const u32 place = hold(scope == 0 ? kNone : outerStrand(scope), node(scope, "cancelling"));
    sweeps_.push_back({scope, place, spared});
    return place;
  }

  // ---- Following the code

  Reach reach(u32 from) {
    Reach found;
    ++visit_;
    u32 skippedTo = 0;  // The furthest target of a test so far: what lies before it may be skipped.
    std::vector<u32> pending{from};
    while (!pending.empty()) {
      const u32 pc = pending.back();
      pending.pop_back();
      if (pc >= function_.code.size() || std::exchange(visited_[pc], visit_) == visit_) continue;
      const Instruction& instruction = function_.code[pc];
      switch (instruction.op) {
        case Op::Statement:
          if (placeOfMarker_[pc] == kNone) break;
          found.places.push_back(placeOfMarker_[pc]);
          continue;
        case Op::Return:
        case Op::EndBranch: {
          const u32 branch = outline_.branchAt[pc];
          if (outline_.branches[branch].strand != branch) {
            pending.push_back(outline_.scopes[outline_.branches[branch].scope].next);
          } else if (std::ranges::find(found.places, branches_[branch].end) == found.places.end()) {
            found.places.push_back(branches_[branch].end);
          }
          continue;
        }
        case Op::Fork:
        case Op::Break:
        case Op::GotoScript:
        case Op::LeaveScript: found.control = pc; continue;
        case Op::Jump:
        case Op::Loop:
          skippedTo = std::max(skippedTo, instruction.a);
          pending.push_back(instruction.a);
          continue;
        case Op::JumpIf:
        case Op::JumpUnless:
          skippedTo = std::max(skippedTo, instruction.a);
          pending.push_back(instruction.a);
          break;
        case Op::Offer:
          found.options.push_back(instruction.a);
          found.alwaysOffers |= skippedTo <= pc;
          break;
        default: note(instruction, found);
      }
      pending.push_back(pc + 1);
    }
    return found;
  }

  void note(const Instruction& instruction, Reach& found) const {
    found.chooses |= instruction.op == Op::Choose;
    found.testsFlag |= instruction.op == Op::Load && function_.places[instruction.b].type == kBool;
    found.shuffles |= instruction.op == Op::Builtin && static_cast<Builtin>(instruction.a) == Builtin::Shuffle;
    found.waits |= instruction.op == Op::Run ||
                   (instruction.op == Op::Builtin && infoOf(static_cast<Builtin>(instruction.a)).is(kWaits));
    found.droppable |=
        startsWalk(instruction) || (instruction.op == Op::Run && traits_[FunctionId(instruction.a)].walks);
  }

  /// The place of code that is about to run this instruction.
  u32 pointAt(u32 pc) {
    const Reach found = reach(pc);
    if (!found.places.empty() || pc >= function_.code.size()) return found.places.empty() ? kNone : found.places[0];
    return hold(strandAt(pc), {"in an empty loop", function_.locations[pc], "", groupAt(pc)});
  }

  u32 after(u32 scope) { return scope == 0 ? net_.armed : pointAt(outline_.scopes[scope].next); }

  // ---- Transitions

  void addEntry(const std::string& label, Location location) {
    net_.addTransition({label, location, label}, Kind::Trigger, {net_.armed, branches_[0].idle},
                       {pointAt(0), scopes_[0].open});
  }

  void addStatement(u32 pc, u32 place) {
    const Statement& statement = function_.statements[function_.code[pc].a];
    const std::string text = statementLabel(module_, function_, pc);
    const Net::Node self{text, statement.location, text, groupAt(pc)};
    const Reach found = reach(pc + 1);
    if (found.control != kNone) return addControl(self, place, found.control);
    if (found.chooses) return addOptions(self, place, found);
    if (statement.kind != Statement::Kind::Simple) return addOutcomes(self, place, statement.kind, found);
    net_.addTransition(self, found.waits ? Kind::Wait : Kind::Effect, {place}, found.places);
    if (found.droppable) addInterruption(self, place, pc);
  }

  void addInterruption(const Net::Node& self, u32 place, u32 pc) {
    net_.addTransition({self.label + " is interrupted", self.location, "interrupted", self.group, true},
                       Kind::Interrupt, {place}, {branches_[strandAt(pc)].lost});
  }

  void addOutcomes(const Net::Node& self, u32 place, Statement::Kind kind, const Reach& found) {
    const std::size_t count = found.places.size();
    for (std::size_t index = 0; index < count; ++index) {
      Net::Node outcome = self;
      if (kind == Statement::Kind::Condition && index > 0) {
        outcome.label += " is false";
        outcome.caption = "else";
      } else if (kind == Statement::Kind::Controller && count > 1) {
        outcome.label += !found.testsFlag || found.shuffles ? fmt::format(": {} of {}", index + 1, count)
                         : index == 0                       ? ": the first time"
                                                            : ": after that";
        outcome.caption = outcome.label;
      }
      net_.addTransition(std::move(outcome), Kind::Guard, {place}, {found.places[index]});
    }
  }

  void addOptions(const Net::Node& self, u32 place, const Reach& found) {
    net_.places[place].caption = self.label;
    for (const u32 start : found.options) {
      Net::Node option = self;
      if (function_.code[start].op == Op::Statement) {
        const Statement& head = function_.statements[function_.code[start].a];
        option.caption = option.label = statementLabel(module_, function_, start);
        option.location = head.location;
      }
      net_.addTransition(std::move(option), Kind::Option, {place}, {pointAt(start)});
    }
    if (found.alwaysOffers) return;
    net_.addTransition({self.label + ": none on offer", self.location, "none on offer", self.group}, Kind::Guard,
                       {place}, found.places);
  }

  void addControl(Net::Node self, u32 place, u32 pc) {
    const Instruction& instruction = function_.code[pc];
    // A `goto` waits for its script as a `run` does, and then leaves.
    const bool jumps = instruction.op == Op::GotoScript;
    const Kind kind = jumps ? Kind::Wait : Kind::Effect;
    if (jumps && traits_[FunctionId(instruction.a)].walks) addInterruption(self, place, pc);
    const u32 index = jumps || instruction.op == Op::LeaveScript ? 0 : outline_.scopeOfFork[instruction.a];
    const Scope& scope = outline_.scopes[index];
    const ScopePlaces& places = scopes_[index];
    if (instruction.op == Op::Fork) {
      std::vector<u32> inputs{place, places.closed}, outputs{places.open};
      for (const u32 branch : scope.branches) {
        inputs.push_back(branches_[branch].idle);
        outputs.push_back(pointAt(outline_.branches[branch].start));
      }
      self.group = groupOf(index);
      self.caption.clear();
      net_.addTransition(std::move(self), Kind::Fork, std::move(inputs), std::move(outputs));
    } else if (scope.sweeps) {
      net_.addTransition(std::move(self), kind, {place, places.open},
                         {places.cancelling, places.closed, branches_[strandAt(pc)].idle});
    } else {
      net_.addTransition(std::move(self), kind, {place}, {index == 0 ? branches_[0].end : after(index)});
    }
  }

  void addJoins(u32 index) {
    const Scope& scope = outline_.scopes[index];
    if (!scope.isParallel() && !scope.sweeps) return;
    if (scope.kind == Fork::Kind::All || scope.kind == Fork::Kind::Cutscene) return addJoinOfAll(index);
    const ScopePlaces& places = scopes_[index];
    std::vector<u32> idle;
    for (const u32 branch : scope.branches) {
      if (scope.kind != Fork::Kind::Loop) addFinish(index, branch, static_cast<u32>(idle.size() + 1));
      idle.push_back(branches_[branch].idle);
    }
    if (!scope.droppable) return;
    // What lingers in a Loop may yet break out of it.
    if (scope.kind == Fork::Kind::Loop) idle = idleWithin(index, kNone);
    net_.addTransition(detail(index, "dropped"), Kind::Join, {places.open},
                       {branches_[outerStrand(index)].lost, places.closed}, std::move(idle));
  }

  void addJoinOfAll(u32 index) {
    const ScopePlaces& places = scopes_[index];
    std::vector<u32> ends, idle;
    for (const u32 branch : outline_.scopes[index].branches) {
      const BranchPlaces& own = branches_[branch];
      ends.push_back(own.end);
      idle.push_back(own.idle);
      if (places.broken == kNone || !outline_.branches[branch].droppable) continue;
      net_.addTransition(detail(index, "breaks"), Kind::Join, {own.lost, places.open}, {own.end, places.broken});
      net_.addTransition(detail(index, "is broken already"), Kind::Join, {own.lost}, {own.end}, {places.broken});
    }
    const auto join = [&](Net::Node self, u32 from, u32 to) {
      std::vector<u32> inputs = ends, outputs = idle;
      inputs.push_back(from);
      outputs.push_back(to);
      net_.addTransition(std::move(self), Kind::Join, std::move(inputs), std::move(outputs));
    };
    join(node(index, "join"), places.open, after(index));
    if (places.broken != kNone) join(detail(index, "dropped"), places.broken, branches_[outerStrand(index)].lost);
  }

  /// A branch of an Any or a Race completes.
  void addFinish(u32 index, u32 branch, u32 number) {
    const ScopePlaces& places = scopes_[index];
    const BranchPlaces& own = branches_[branch];
    u32 next = places.cancelling;
    if (outline_.scopes[index].kind == Fork::Kind::Any) {
      next = after(index);
      net_.addTransition(detail(index, fmt::format("branch {} is late", number)), Kind::Join, {own.end}, {own.idle},
                         {places.closed});
    } else if (outline_.branches[branch].lingers && outline_.branches[branch].branchesEnd > branch + 1) {
      next = addCancelling(index, branch);
    }
    net_.addTransition(node(index, fmt::format("branch {} is first", number), "first"), Kind::Join,
                       {own.end, places.open}, {next, own.idle, places.closed});
  }

  bool isWithin(u32 branch, u32 outer) const {
    return outer != kNone && branch >= outer && branch < outline_.branches[outer].branchesEnd;
  }

  std::vector<u32> idleWithin(u32 index, u32 spared) const {
    const Scope& scope = outline_.scopes[index];
    std::vector<u32> idle;
    for (u32 branch = scope.branches.empty() ? kNone : scope.branches[0]; branch < scope.branchesEnd; ++branch) {
      if (!isWithin(branch, spared)) idle.push_back(branches_[branch].idle);
    }
    return idle;
  }

  void addRearming() {
    const BranchPlaces& body = branches_[0];
    if (net_.language != Language::Adventure || body.end == net_.armed) return;
    std::vector<u32> others = idleWithin(0, kNone);
    others.erase(others.begin());
    net_.addTransition(node(0, "nothing is left running", "nothing left running"), Kind::Join,
                       {body.end, scopes_[0].open}, {net_.armed, body.idle}, std::move(others));
  }

  /// While `flag` is marked, any token within the scope can be taken away. It goes on once they all have been.
  void addSweep(u32 index, u32 flag, u32 spared) {
    const Scope& scope = outline_.scopes[index];
    for (u32 branch = scope.branches.empty() ? kNone : scope.branches[0]; branch < scope.branchesEnd; ++branch) {
      if (isWithin(branch, spared)) continue;
      for (const Holding& holding : branches_[branch].holdings) {
        const Net::Place& place = net_.places[holding.place];
        net_.addTransition({"cancel: " + place.label, place.location, "cancel", place.group, true}, Kind::Cancel,
                           {holding.place}, {branches_[branch].idle, holding.releases}, {flag});
      }
    }
    net_.addTransition(node(index, "the rest is cancelled", "cancel the rest"), Kind::Join, {flag}, {after(index)},
                       idleWithin(index, spared));
  }

  struct Sweep {
    u32 scope, flag;
    u32 spared;  ///< The winner of a Race, where something of it may go on running.
  };

  const Module& module_;
  const Function& function_;
  const Table<FunctionId, Nets::Traits>& traits_;
  bool isRun_;
  NetOutline outline_;
  std::vector<ScopePlaces> scopes_;
  std::vector<BranchPlaces> branches_;
  std::vector<Sweep> sweeps_;
  std::vector<u32> placeOfMarker_;
  std::vector<u32> visited_;
  u32 visit_ = 0;
  Net net_;
};

}  // namespace

Net Nets::ofScript(ScriptId script) const {
  return CodeNet(module_, module_.scripts[script].body, traits_).ofScript(module_.scripts[script]);
}

Net Nets::ofRoutine(FunctionId routine) const { return CodeNet(module_, routine, traits_).ofRoutine(); }

}  // namespace fabula
