#include "compiler/lint/rehearsal.hpp"

#include <algorithm>
#include <utility>

#include "compiler/ir/walk.hpp"

namespace fabula::linting {
namespace {

using ir::ExprKind;
using ir::Operation;
using ir::StmtKind;

constexpr u32 kPlays = 24;
constexpr u32 kSentencesInPlay = 12;
/// More than one, since a Cycle may wait only now and then.
constexpr u32 kIdleTurnsOfHang = 16;
/// After so many turns that change nothing, the options are taken to remain.
constexpr u32 kSteadyTurns = 2 * kIdleTurnsOfHang;

u64 stepsFor(const ir::Body& body) { return 10'000 + 300 * u64{body.stmts.size()}; }

bool isSentence(const Trigger& trigger) { return trigger.kind == Trigger::Kind::Sentence; }

bool changesInventory(const ir::Expr& expr) {
  return expr.kind == ExprKind::Builtin &&
         ((infoOf(expr.builtin()).writes & GamePart::Held) != 0 || expr.builtin() == Builtin::SetPlayer);
}

bool holdsLoop(const ir::Body& body, ir::StmtId id) {
  bool holds = body[id].kind == StmtKind::Loop || body[id].kind == StmtKind::Run;
  forEachChild(body, body[id], [&](ir::StmtId child) { holds = holds || holdsLoop(body, child); });
  return holds;
}

std::optional<double> combine(Operation operation, std::optional<double> a, std::optional<double> b) {
  if (operation == Operation::And && (a == 0.0 || b == 0.0)) return 0;
  if (operation == Operation::Or && (a == 1.0 || b == 1.0)) return 1;
  if (!a || !b) return std::nullopt;
  switch (operation) {
    case Operation::And:
    case Operation::Or: return a;
    case Operation::Add: return *a + *b;
    case Operation::Subtract: return *a - *b;
    case Operation::Multiply: return *a * *b;
    case Operation::Equal: return *a == *b;
    case Operation::NotEqual: return *a != *b;
    case Operation::Less: return *a < *b;
    case Operation::AtMost: return *a <= *b;
    case Operation::Greater: return *a > *b;
    case Operation::AtLeast: return *a >= *b;
    default: return std::nullopt;
  }
}

}  // namespace

Cells::Cells(const Linter& linter)
    : firstItem_(static_cast<u32>(linter.module.globals.size())),
      scripts_(linter.module.functions.size()),
      played_(firstItem_ + linter.module.things.size()),
      others_(played_.size()) {
  std::vector<bool> unasked(scripts_.size(), true);
  for (const Script& script : linter.module.scripts) {
    scripts_[script.body.index] = &script;
    unasked[script.body.index] = !std::ranges::all_of(script.triggers, isSentence);
  }
  spread(RunOrder(linter).runs, unasked);
  bool anyItem = false;
  for (const FunctionId id : linter.program.bodies.ids()) {
    const ir::Body& body = linter.program.bodies[id];
    const auto add = [&](u32 cell) {
      std::vector<u32>& writers = (unasked[id.index] ? others_ : played_)[cell];
      if (writers.empty() || writers.back() != id.index) writers.push_back(id.index);
    };
    forEachWritten(body, [&](const ir::Expr& root) {
      if (root.kind == ExprKind::Global) add(root.index);
    });
    for (const ir::Expr& expr : body.exprs) {
      if (!changesInventory(expr)) continue;
      const u32 thing =
          isBuiltin(expr, Builtin::SetPlayer) ? kNone : namedRow(body[argument(body, expr, expr.items.count - 1)]);
      if (thing != kNone) add(ofItem(thing));
      anyItem = anyItem || (thing == kNone && unasked[id.index]);
    }
  }
  for (u32 cell = firstItem_; anyItem && cell < others_.size(); ++cell) others_[cell].push_back(kNone);
}

Rehearsal::Rehearsal(const Linter& linter, const Cells& cells, Hangs& hangs)
    : linter_(linter),
      cells_(cells),
      hangs_(hangs),
      quitters_(linter.findHolders([](const ir::Expr& expr) { return isBuiltin(expr, Builtin::Quit); },
                                   [](const ir::Body&, const ir::Stmt&) { return false; })) {
  for (const Condition& condition : linter.module.conditions) {
    if (condition.kind == Condition::Kind::FinalEnding) finalEndings_.push_back(condition.test);
  }
}

void Rehearsal::tryLoop(FunctionId script, ir::StmtId loop) {
  const ir::Body& body = bodyOf(script);
  chance_.seed();
  tested_.clear();
  stepsLeft_ = 10'000 + 30 * u64{body[loop].extent.end - body[loop].extent.begin};
  for (u32 play = 0; play < kPlays && spend() && !hangs_.contains(linter_.keyword(body, body[loop])); ++play) {
    restart(true);
    running_ = {script.index};
    perform(body, loop);
  }
}

void Rehearsal::tryScript(const Script& script) {
  chance_.seed();
  tested_.clear();
  cast_.clear();
  stepsLeft_ = stepsFor(bodyOf(script.body));
  for (u32 count = 0; count < kPlays && spend(); ++count) {
    restart(false);
    std::set<const Script*> spent;
    const u32 opening = below(kSentencesInPlay / 2);
    for (u32 sentence = 0; sentence < kSentencesInPlay && spend() && !hasEnded(); ++sentence) {
      const Script* next = cast_.empty() || (sentence >= opening && below(2) == 0)
                               ? &script
                               : cells_.scriptOf(cast_[below(cast_.size())]);
      // One without a trigger is played through a script that runs it.
      while (next != nullptr && next->triggers.empty() && spend()) {
        const std::vector<u32>& runners = linter_.callers()[next->body.index];
        next = runners.empty() ? nullptr : cells_.scriptOf(runners[below(runners.size())]);
      }
      if (next == nullptr || next->triggers.empty() || spent.contains(next)) continue;
      mayReturn_ = std::ranges::all_of(next->triggers, isSentence);
      if (!play(*next)) break;
      if (!mayReturn_) spent.insert(next);
    }
  }
}

void Rehearsal::restart(bool blind) {
  blind_ = blind;
  written_.clear();
  running_.clear();
  nouns_.clear();
}

/// Texts are numbered, which is enough to tell whether two are equal.
Rehearsal::Known Rehearsal::numberOf(const Value& value) {
  switch (value.kind) {
    case Value::Kind::Bool: return static_cast<double>(value.integer);
    case Value::Kind::Int:
    case Value::Kind::Real: return value.number();
    case Value::Kind::String: return texts_.try_emplace(value.text, static_cast<double>(texts_.size())).first->second;
    default: return std::nullopt;
  }
}

Rehearsal::Known Rehearsal::read(u32 cell) {
  if (testing_ && tested_.insert(cell).second) {
    constexpr std::size_t kMostWriters = 8;
    const std::vector<u32>& writers = cells_.playedWriters(cell);
    for (std::size_t at = 0; at < std::min(writers.size(), kMostWriters); ++at) cast_.push_back(writers[at]);
  }
  const auto isRunning = [&](u32 function) { return std::ranges::find(running_, function) != running_.end(); };
  if (!std::ranges::all_of(cells_.otherWriters(cell), isRunning)) return std::nullopt;
  const Variable* variable = cells_.isItem(cell) ? nullptr : &linter_.module.globals[GlobalId(cell)];
  if (variable != nullptr && variable->native) return std::nullopt;
  if (const auto found = written_.find(cell); found != written_.end()) return found->second;
  if (variable != nullptr && variable->isHidden()) return 0;
  if (blind_ || (variable != nullptr && variable->initializer)) return std::nullopt;
  if (variable == nullptr) {
    const ThingId carrier = linter_.module.things[cells_.itemOf(cell)].carrier;
    return carrier && carrier == linter_.module.player ? 1 : 0;
  }
  if (variable->initial.kind != Value::Kind::None) return numberOf(variable->initial);
  if (variable->type == kString) return numberOf(Value::ofString(""));
  return variable->type == kBool || variable->type == kInt || variable->type == kReal ? Known(0) : std::nullopt;
}

void Rehearsal::write(u32 cell, Known value) {
  if (tested_.contains(cell) && (!value || read(cell) != value)) ++changes_;
  written_[cell] = value;
}

Rehearsal::Known Rehearsal::evaluate(const ir::Body& body, ir::ExprId id) {
  const ir::Expr& expr = body[id];
  if (!spend()) return std::nullopt;
  switch (expr.kind) {
    case ExprKind::Constant:
    case ExprKind::Text:
    case ExprKind::Zero: return numberOf(ir::evaluate(linter_.module, body, id).value_or(Value{}));
    case ExprKind::Global: return read(expr.index);
    case ExprKind::Widen: return evaluate(body, expr.left);
    case ExprKind::Not: return combine(Operation::Equal, evaluate(body, expr.left), 0);
    case ExprKind::Negate: return combine(Operation::Subtract, 0, evaluate(body, expr.left));
    case ExprKind::Chain: return evaluateChain(body, expr);
    default:
      const u32 thing = isBuiltin(expr, Builtin::Has) ? namedRow(body[argument(body, expr, 0)]) : kNone;
      return thing != kNone ? read(cells_.ofItem(thing)) : std::nullopt;
  }
}

Rehearsal::Known Rehearsal::evaluateChain(const ir::Body& body, const ir::Expr& chain) {
  Known value = evaluate(body, chain.left);
  for (const ir::Link& link : body[chain.links]) {
    if (link.operation == Operation::Widen) continue;
    const bool orders = link.operation >= Operation::Less && link.operation <= Operation::AtLeast;
    if (!link.operand || (orders && body[link.operand].type == kString)) return std::nullopt;
    value = combine(link.operation, value, evaluate(body, link.operand));
  }
  return value;
}

Rehearsal::Known Rehearsal::test(const ir::Body& body, ir::ExprId condition) {
  if (!condition) return 1;
  testing_ = true;
  const Known truth = evaluate(body, condition);
  testing_ = false;
  return truth;
}

Rehearsal::Known Rehearsal::test(FunctionId function) {
  if (!function) return 1;
  const ir::Body& body = bodyOf(function);
  const auto result = std::ranges::find(body.stmts, StmtKind::Return, &ir::Stmt::kind);
  return result != body.stmts.end() ? test(body, result->value) : std::nullopt;
}

bool Rehearsal::hasEnded() {
  return std::ranges::any_of(finalEndings_, [&](FunctionId ending) { return test(ending) == 1.0; });
}

/// False if the play can't go on.
bool Rehearsal::play(const Script& script) {
  const Trigger& trigger = script.triggers[below(script.triggers.size())];
  nouns_ = trigger.objects;
  for (const ThingId noun : nouns_) {
    if (!noun || !linter_.module.things[noun].item) continue;
    // Whoever names an item is taken to have come by it, but not to get it back.
    const u32 cell = cells_.ofItem(noun.index);
    if (written_.try_emplace(cell, 1).first->second == 0.0) return true;
  }
  const Known allowed = test(trigger.guard);
  mayReturn_ = mayReturn_ && allowed.has_value();
  return allowed == 0.0 || run(script.body) != Outcome::Stop;
}

Rehearsal::Outcome Rehearsal::run(FunctionId script) {
  constexpr std::size_t kDeepest = 8;
  const ir::Body& body = bodyOf(script);
  if (!body.root || body.damaged || running_.size() >= kDeepest) return Outcome::Stop;
  running_.push_back(script.index);
  const Outcome outcome = perform(body, body.root);
  running_.pop_back();
  return outcome == Outcome::Stop ? outcome : Outcome::Completes;
}

Rehearsal::Outcome Rehearsal::perform(const ir::Body& body, ir::StmtId id) {
  const ir::Stmt& stmt = body[id];
  if (!spend()) return Outcome::Stop;
  switch (stmt.kind) {
    case StmtKind::Block:
    case StmtKind::Cutscene: return sequence(body, stmt);
    case StmtKind::Evaluate: return effect(body, body[stmt.value]);
    case StmtKind::Assign: {
      if (body[stmt.target].kind != ExprKind::Global) return Outcome::Stop;
      const u32 cell = body[stmt.target].index;
      const Known value = evaluate(body, stmt.value);
      write(cell, stmt.operation == Operation::None ? value : combine(stmt.operation, read(cell), value));
      return Outcome::Completes;
    }
    case StmtKind::If: return branch(body, stmt);
    case StmtKind::Break: return Outcome::Breaks;
    case StmtKind::Return: return Outcome::Returns;
    case StmtKind::All:
    case StmtKind::Any:
    case StmtKind::Race: return fork(body, stmt);
    case StmtKind::Loop: return loop(body, stmt);
    case StmtKind::Once:
      if (read(stmt.index) == 1.0) return Outcome::Completes;
      write(stmt.index, 1);
      return sequence(body, stmt);
    case StmtKind::Cycle: {
      if (stmt.children.count == 0) return Outcome::Completes;
      if (stmt.order == ir::Order::Shuffle) return perform(body, body[stmt.children][below(stmt.children.count)]);
      const auto next = static_cast<u32>(read(stmt.index).value_or(0));
      write(stmt.index, ir::stepAfter(stmt, next));
      return perform(body, body[stmt.children][next]);
    }
    case StmtKind::Choose: return choose(body, stmt);
    case StmtKind::Run: return run(FunctionId(stmt.index));
    default: return Outcome::Stop;
  }
}

Rehearsal::Outcome Rehearsal::sequence(const ir::Body& body, const ir::Stmt& stmt) {
  for (const ir::StmtId child : body[stmt.children]) {
    if (const Outcome outcome = perform(body, child); outcome != Outcome::Completes) return outcome;
  }
  return Outcome::Completes;
}

Rehearsal::Outcome Rehearsal::effect(const ir::Body& body, const ir::Expr& call) {
  if (call.kind != ExprKind::Builtin) {
    mayReturn_ = false;
    if (call.kind != ExprKind::Call || quitters_[call.index]) return Outcome::Stop;
    if (linter_.module.functions[FunctionId(call.index)].latent) ++waits_;
    return Outcome::Completes;
  }
  if (infoOf(call.builtin()).is(kWaits)) ++waits_;
  switch (call.builtin()) {
    case Builtin::InventoryAddTo:
    case Builtin::InventoryRemoveFrom:
    case Builtin::SetPlayer:
    case Builtin::Quit: return Outcome::Stop;
    case Builtin::InventoryAdd:
    case Builtin::InventoryRemove: {
      const ir::Expr& named = body[argument(body, call, 0)];
      const std::size_t noun = isBuiltin(named, Builtin::Noun1) ? 0 : isBuiltin(named, Builtin::Noun2) ? 1 : kNone;
      const u32 thing = noun < nouns_.size() ? nouns_[noun].index : namedRow(named);
      if (thing == kNone) return Outcome::Stop;
      write(cells_.ofItem(thing), call.builtin() == Builtin::InventoryAdd ? 1 : 0);
      break;
    }
    case Builtin::Hide:
    case Builtin::HideThing:
    case Builtin::SetRoom:
    case Builtin::SetRoomAt:
    case Builtin::SetLocation:
    case Builtin::FireEvent: mayReturn_ = false; break;
    default: break;
  }
  return Outcome::Completes;
}

Rehearsal::Outcome Rehearsal::branch(const ir::Body& body, const ir::Stmt& stmt) {
  for (const ir::Arm& arm : body[stmt.arms]) {
    const Known truth = test(body, arm.condition);
    if (!truth) {
      ++waits_;
      mayReturn_ = false;
    }
    if (truth ? *truth != 0 : below(2) == 0) return perform(body, arm.body);
  }
  return stmt.otherwise ? perform(body, stmt.otherwise) : Outcome::Completes;
}

/// The branches take turns, those with loops last: what the others do may keep an option on offer.
Rehearsal::Outcome Rehearsal::fork(const ir::Body& body, const ir::Stmt& stmt) {
  for (const bool loops : {false, true}) {
    for (const ir::StmtId child : body[stmt.children]) {
      if (holdsLoop(body, child) != loops) continue;
      if (const Outcome outcome = perform(body, child); outcome != Outcome::Completes) return outcome;
    }
  }
  return Outcome::Completes;
}

Rehearsal::Outcome Rehearsal::choose(const ir::Body& body, const ir::Stmt& stmt) {
  const ir::Arm* chosen = nullptr;
  std::size_t offered = 0;
  for (const ir::Arm& arm : body[stmt.arms]) {
    if (!spend() || arm.list) return Outcome::Stop;
    if ((arm.once && read(arm.once.index) == 1.0) || test(body, arm.condition) == 0.0) continue;
    if (below(++offered) == 0) chosen = &arm;
  }
  if (chosen == nullptr) {
    emptyChoice_ = linter_.keyword(body, stmt);
    return stmt.otherwise ? perform(body, stmt.otherwise) : Outcome::Completes;
  }
  if (!blind_ && hasEnded()) return Outcome::Stop;
  ++waits_;
  if (chosen->once) {
    write(chosen->once.index, 1);
    ++changes_;
  }
  return perform(body, chosen->body);
}

Rehearsal::Outcome Rehearsal::loop(const ir::Body& body, const ir::Stmt& stmt) {
  const u64 mostTurns = 256 + 2 * u64{body.armPool.size()};
  u32 idle = 0, steady = 0;
  for (u64 turn = 0; turn < mostTurns && steady < kSteadyTurns && spend(); ++turn) {
    const u64 waitsBefore = waits_, changesBefore = changes_;
    emptyChoice_ = {};
    const Outcome outcome = sequence(body, stmt);
    if (outcome != Outcome::Completes) return outcome == Outcome::Breaks ? Outcome::Completes : outcome;
    steady = changes_ == changesBefore ? steady + 1 : 0;
    idle = steady > 0 && waits_ == waitsBefore ? idle + 1 : 0;
    if (idle < kIdleTurnsOfHang) continue;
    if (emptyChoice_) hangs_.try_emplace(linter_.keyword(body, stmt), emptyChoice_);
    break;
  }
  return Outcome::Stop;
}

}  // namespace fabula::linting
