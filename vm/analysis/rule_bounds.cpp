#include "vm/analysis/rule_bounds.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <map>
#include <tuple>

#include "vm/bytecode/traits.hpp"

namespace fabula::bounds {
namespace {

constexpr Interval kAnySign{-1, 1}, kEither{0, 1}, kNotZero{Interval::kLeast, Interval::kMost, true};
constexpr i64 kLongestText = i64{1} << 16, kLongestScalarText = 64;
constexpr std::size_t kLongestRule = 5000;
constexpr std::string_view kOverflow =
    "an int may overflow in this rule: bound the fields that it reads with `min` and `max`, or make them reals";

Interval signOf(double number) { return Interval::of(static_cast<i64>(number > 0) - static_cast<i64>(number < 0)); }

/// Runs a rule's code once from top to bottom on intervals. The world stands still meanwhile, so equal expressions have
/// equal values: each gets one number, and a test narrows it wherever it comes again.
class RuleJudge {
 public:
  RuleJudge(const Summary& summary, const World& world, FunctionId id, u32 written)
      : summary_(summary),
        module_(summary.module()),
        world_(world),
        id_(id),
        function_(module_.functions[id]),
        written_(written) {}

  Judgement judge() {
    results_.resize(slotCount(module_.types, function_.result));
    if (function_.code.size() > kLongestRule) {
      risk("this rule is too long to judge: move its expression into a function");
    } else {
      run();
    }
    for (std::size_t slot = 0; risk_ && slot < results_.size(); ++slot) {
      const Interval any = anyOf(module_, module_.types[function_.result].slots[slot]);
      results_[slot] = {.value = any, .others = any};
    }
    return {results_, risk_};
  }

 private:
  /// An operation, its immediate operands and the numbers of its inputs.
  struct Term {
    Op op = Op::Statement;  ///< Statement for a value that equals no other.
    u64 detail = 0;
    std::vector<u32> inputs;
    bool operator<(const Term& other) const {
      return std::tie(op, detail, inputs) < std::tie(other.op, other.detail, other.inputs);
    }
  };
  struct Held {
    u32 number = 0;
    Interval step, others;  ///< As in Result, if there is a step.
  };
  /// What holds at one instruction.
  struct Path {
    std::vector<Held> registers;
    std::map<u32, Interval> values;
  };

  void run() {
    path_.registers.resize(function_.registers.size());
    for (u32 reg = 0; reg < function_.registers.size(); ++reg) give(reg, zeroOf(module_, function_.registers[reg]));
    if (!function_.parameters.empty()) give(0, Interval::of(1));
    self_ = function_.parameters.empty() ? kNone : numberIn(0);
    std::map<u32, u32> loops;
    for (u32 at = 0; at < function_.code.size(); ++at) {
      if (function_.code[at].op == Op::Loop) loops[function_.code[at].a] = at;
    }
    bool reached = true;
    for (at_ = 0; at_ < function_.code.size() && !risk_; ++at_) {
      if (reached && ahead_.contains(at_)) flowTo(at_, path_);
      if (auto arrived = ahead_.extract(at_)) {
        path_ = std::move(arrived.mapped());
        reached = true;
      }
      if (reached && loops.contains(at_)) enterSum(loops[at_]);
      if (reached && !risk_) reached = execute(function_.code[at_]);
    }
  }

  void risk(std::string_view message) {
    if (!risk_) risk_ = {std::string(message), function_.locations[at_]};
  }

  u32 numberIn(u32 reg) const { return path_.registers[reg].number; }
  Interval in(u32 reg) const { return path_.values.at(numberIn(reg)); }
  static Result resultIn(const Path& path, u32 reg) {
    const Held& held = path.registers[reg];
    const Interval value = path.values.at(held.number);
    return {value, held.step, held.step.empty() ? value : held.others};
  }

  u32 fresh() {
    terms_.emplace_back();
    return static_cast<u32>(terms_.size() - 1);
  }
  void give(u32 reg, Interval value) { path_.values[(path_.registers[reg] = {fresh()}).number] = value; }
  /// The result of the current instruction, which follows from its inputs.
  void derive(u32 reg, Interval value, u64 detail = 0) {
    Term term{function_.code[at_].op, detail};
    for (const u32 read : registerUse(module_, function_, at_).reads) term.inputs.push_back(numberIn(read));
    const auto [known, isNew] = numbers_.try_emplace(term, static_cast<u32>(terms_.size()));
    if (isNew) terms_.push_back(term);
    path_.registers[reg] = {known->second};
    Interval& narrowed = path_.values.try_emplace(known->second, value).first->second;
    if (!(narrowed & value).empty()) narrowed = narrowed & value;
  }
  Interval checked(std::optional<Interval> value) {
    if (!value) risk(kOverflow);
    return value.value_or(Interval::all());
  }

  void flowTo(u32 target, const Path& from) {
    const auto [known, isFirst] = ahead_.try_emplace(target, from);
    if (isFirst) return;
    Path both{known->second.registers};
    for (const auto& [number, value] : known->second.values) {
      if (from.values.contains(number)) both.values[number] = value | from.values.at(number);
    }
    for (u32 reg = 0; reg < both.registers.size(); ++reg) {
      const Result a = resultIn(known->second, reg), b = resultIn(from, reg);
      Held& held = both.registers[reg];
      if (held.number != from.registers[reg].number) both.values[held.number = fresh()] = a.value | b.value;
      held.step = a.step | b.step;
      held.others = a.others | b.others;
    }
    known->second = std::move(both);
  }

  /// Narrows the path by the outcome of a test. False if that can't come about.
  bool assume(Path& path, u32 test, bool holds) const {
    const auto narrow = [&](u32 number, Interval to) {
      const auto known = path.values.find(number);
      return known == path.values.end() || !(known->second = known->second & to).empty();
    };
    if (!narrow(test, Interval::of(holds ? 1 : 0))) return false;
    const Term& term = terms_[test];
    if (term.op == Op::Not) return assume(path, term.inputs[0], !holds);
    if (!hasTrait(term.op, kCompares) && term.op != Op::EqualDeep) return true;
    const bool equality = term.op == Op::EqualBits || term.op == Op::EqualReal || term.op == Op::EqualDeep;
    const bool reals = term.op == Op::EqualReal || term.op == Op::LessReal || term.op == Op::AtMostReal;
    const bool strict = (term.op == Op::LessInt || term.op == Op::LessReal) == holds;
    for (const u32 side : {0U, 1U}) {
      const u32 own = term.inputs[side], other = term.inputs[1 - side];
      if (!path.values.contains(own) || !path.values.contains(other)) continue;
      const Interval bound = path.values.at(other);
      const bool toZero = bound == Interval::of(0);
      const bool below = (side == 0) == holds;
      const i64 gap = strict && (!reals || toZero) && bound.isWithin(Interval::kMost - 1) ? 1 : 0;
      const Interval allowed = equality ? (holds    ? bound
                                           : toZero ? kNotZero
                                                    : Interval::all())
                               : below  ? Interval{Interval::kLeast, bound.most - gap}
                                        : Interval{bound.least + gap, Interval::kMost};
      // A real may be no number whatever its sign, so only a constant tells anything, and no outcome is ruled out.
      if (reals && (terms_[other].op != Op::Constant || (path.values.at(own) & allowed).empty())) continue;
      if (!narrow(own, allowed)) return false;
    }
    return true;
  }

  /// The only loop that a rule has is that of `sum` over a list. Its body is run once, for any element.
  void enterSum(u32 end) {
    const std::vector<Instruction>& code = function_.code;
    if (end < at_ + 3 || code[at_].op != Op::Length || code[at_ + 1].op != Op::LessInt ||
        code[at_ + 2].op != Op::JumpUnless) {
      return risk("this rule has a loop that can't be judged: move it into a function");
    }
    sumEnd_ = end;
    sumIndex_ = code[at_ + 1].b;
    give(sumIndex_, {0, kMostItems});
  }

  /// Whether the next instruction follows.
  bool execute(const Instruction& op) {
    switch (op.op) {
      case Op::Jump: flowTo(op.a, path_); return false;
      case Op::Loop: flowTo(function_.code[op.a + 2].a, path_); return false;
      case Op::JumpIf:
      case Op::JumpUnless: {
        Path taken = path_;
        if (assume(taken, numberIn(op.b), op.op == Op::JumpIf)) flowTo(op.a, taken);
        return assume(path_, numberIn(op.b), op.op != Op::JumpIf);
      }
      case Op::Return:
        for (std::size_t slot = 0; slot < results_.size(); ++slot) {
          const Result old = results_[slot], more = resultIn(path_, function_.list(op.a)[slot]);
          results_[slot] = {old.value | more.value, old.step | more.step, old.others | more.others};
        }
        return false;
      default:
        if (!(hasTrait(op.op, kArithmetic) ? calculate(op) : fetch(op) || compose(op))) trustSummary();
        return true;
    }
  }

  bool calculate(const Instruction& op) {
    const Interval a = in(op.b);
    const bool unary = infoOf(op.op).c == Role::None;
    const Interval b = unary ? Interval() : in(op.c);
    if (hasTrait(op.op, kDivides) && b.hasZero()) {
      risk("this rule may divide by zero: test the divisor first, as in `if D <> 0 then A / D else 0`");
    }
    if (at_ < sumEnd_ && op.a == op.b && op.a != sumIndex_ && (op.op == Op::AddInt || op.op == Op::AddReal)) {
      give(op.a, op.op == Op::AddInt ? checked(b.summed(kMostItems)) : kAnySign);
      return true;
    }
    switch (op.op) {
      case Op::AddInt:
      case Op::SubtractInt: addInts(op, a, b); break;
      case Op::MultiplyInt: derive(op.a, checked(a.times(b))); break;
      case Op::NegateInt:
      case Op::NegateReal: derive(op.a, negated(a)); break;
      case Op::DivideInt:
      case Op::RemainderInt: derive(op.a, a.least >= 0 && b.least >= 0 ? Interval{0, a.most} : spanned(a)); break;
      case Op::Widen: derive(op.a, signsOf(a)); break;
      case Op::AddReal:
        derive(op.a, a.least >= 0 && b.least >= 0 ? Interval{std::max(a.least, b.least), 1} : kAnySign);
        break;
      case Op::MultiplyReal:
      case Op::DivideReal:
        derive(op.a, numberIn(op.b) == numberIn(op.c) || (a.least >= 0 && b.least >= 0) ? kEither : kAnySign);
        break;
      default: derive(op.a, anyOf(module_, function_.registers[op.a]));
    }
    return true;
  }

  Interval negated(Interval value) {
    return checked(Interval::of(0).minus(value)) & (value.hasZero() ? Interval::all() : kNotZero);
  }
  Interval spanned(Interval value) { return value | negated(value) | Interval::of(0); }

  void addInts(const Instruction& op, Interval a, Interval b) {
    const bool adds = op.op == Op::AddInt;
    const auto isOld = [&](u32 reg) {
      const Term& term = terms_[numberIn(reg)];
      return term.op == Op::ReaLoad && term.detail == written_ && term.inputs[0] == self_;
    };
    const Interval step = isOld(op.b)           ? (adds ? b : Interval::of(0).minus(b).value_or(Interval()))
                          : adds && isOld(op.c) ? a
                                                : Interval();
    derive(op.a, checked(adds ? a.plus(b) : a.minus(b)));
    path_.registers[op.a].step = step;
  }

  /// A reference may have outlived its entity.
  Interval stored(u32 reg, Interval value) const {
    const Type& type = module_.types[function_.registers[reg]];
    const bool mayBeGone = type.kind == TypeKind::ReaEntity && world_.kinds[ReaTypeId(type.of)].mortal;
    return mayBeGone ? value | Interval::of(0) : value;
  }
  const World::Kind& kindIn(u32 reg) const {
    return world_.kinds[ReaTypeId(module_.types[function_.registers[reg]].of)];
  }

  bool fetch(const Instruction& op) {
    switch (op.op) {
      case Op::ReaLoad: {
        if (in(op.b).hasZero()) {
          risk("this rule may read a field of none: test the reference first, as in `if R <> none then R.F else 0`");
        }
        const bool isOld = op.c == written_ && numberIn(op.b) == self_;
        derive(op.a, stored(op.a, kindIn(op.b).slots[op.c]), op.c);
        if (isOld) path_.registers[op.a].step = Interval::of(0);
        return true;
      }
      case Op::ReaCount: {
        const World::Kind& kind = world_.kinds[ReaTypeId(op.b)];
        const bool isOwn = self_ != kNone && &kindIn(0) == &kind;
        const bool hasOne = isOwn || (!kind.mortal && !kind.names.empty());
        derive(op.a, {hasOne ? 1 : 0, kind.population}, op.b);
        return true;
      }
      case Op::ReaSum: {
        const World::Kind& kind = world_.kinds[ReaTypeId(op.b)];
        const bool ints = function_.registers[op.a] == kInt;
        derive(op.a, ints ? checked(kind.slots[op.c].summed(kind.population)) : kAnySign, op.constantBits());
        return true;
      }
      case Op::ReaNamed:
        give(op.a, world_.named(ReaTypeId(module_.types[function_.registers[op.a]].of), module_.texts[op.b]));
        return true;
      case Op::Length:
      case Op::Load: return load(op, function_.places[op.b]);
      default: return false;
    }
  }

  bool load(const Instruction& op, const Place& place) {
    const std::span<const u32> steps = function_.list(place.steps);
    if (place.root == Place::Root::Global && steps.empty() && op.op == Op::Load) {
      const Summary::Cell& cell = summary_[summary_.globalAt(place.offset)];
      const Variable& global = *cell.variable;
      const bool fixed = cell.stores.empty() && !global.native && !global.initializer && global.type == place.type;
      // A text of the story's is as long as the story makes it, however many frames pass.
      derive(op.a,
             fixed                   ? boundsOf(module_, place.type, global.initial)
             : place.type == kString ? Interval::of(0)
                                     : anyOf(module_, place.type),
             calls_ << 32 | place.offset);
      return true;
    }
    if (place.root != Place::Root::Register) return false;
    const Interval elements = in(place.offset);
    if (op.op == Op::Length) {
      if (steps.empty()) derive(op.a, {0, elements.empty() && !isNested(place.offset) ? 0 : kMostItems});
      return steps.empty();
    }
    if (steps.size() != 2 || !isIndex(numberIn(steps[0]), numberIn(place.offset))) return false;
    derive(op.a, stored(op.a, elements), steps[1]);
    return true;
  }

  /// A list of empty lists has a length, but no elements to bound.
  bool isNested(u32 list) const {
    return module_.types[TypeId(module_.types[function_.registers[list]].of)].kind == TypeKind::Array;
  }

  bool isIndex(u32 index, u32 list) const {
    const auto length = numbers_.find({Op::Length, 0, {list}});
    if (length == numbers_.end() || path_.values.at(index).least < 0) return false;
    const auto test = numbers_.find({Op::LessInt, 0, {index, length->second}});
    return test != numbers_.end() && path_.values.contains(test->second) && !path_.values.at(test->second).hasZero();
  }

  bool compose(const Instruction& op) {
    if (hasTrait(op.op, kCompares) || op.op == Op::Not ||
        (op.op == Op::EqualDeep && module_.types[function_.registers[op.b]].kind == TypeKind::ReaEntity)) {
      derive(op.a, kEither);
      return true;
    }
    switch (op.op) {
      case Op::Constant: {
        const u64 bits = op.constantBits();
        const bool real = function_.registers[op.a] == kReal;
        const auto number = std::bit_cast<double>(bits);
        if (real && std::isnan(number)) return false;
        // The type is part of the term, since a real and an int may have the same bits.
        derive(op.a, real ? signOf(number) : Interval::of(static_cast<i64>(bits)), constantNumber(real, bits));
        return true;
      }
      case Op::Clear: give(op.a, zeroOf(module_, function_.registers[op.a])); return true;
      case Op::Move: path_.registers[op.a] = path_.registers[op.b]; return true;
      case Op::Text: give(op.a, Interval::of(static_cast<i64>(module_.texts[op.b].size()))); return true;
      case Op::ToText:
        if (TypeId(op.b) == kString || TypeId(op.b).index > kPoint.index) return false;
        give(op.a, {0, kLongestScalarText});
        return true;
      case Op::Join: {
        const Interval bytes = in(op.b).plus(in(op.c)).value_or(Interval::all());
        if (bytes.most > kLongestText)
          risk("a text that this rule joins may grow until memory is full: join only texts of bounded length");
        give(op.a, bytes);
        return true;
      }
      case Op::Append: {
        const Place& place = function_.places[op.a];
        if (place.root != Place::Root::Register || place.steps != 0) return false;
        Interval elements = in(place.offset);
        for (const u32 reg : function_.list(op.b)) elements = elements | in(reg);
        give(place.offset, elements);
        return true;
      }
      case Op::Builtin: return builtin(op);
      default: return false;
    }
  }

  u64 constantNumber(bool real, u64 bits) {
    return constants_.try_emplace({real, bits}, constants_.size()).first->second;
  }

  bool builtin(const Instruction& op) {
    const std::span<const u32> inputs = function_.list(op.b);
    const Interval a = inputs.empty() ? Interval() : in(inputs.front()), b = inputs.empty() ? a : in(inputs.back());
    Interval result;
    switch (static_cast<Builtin>(op.a)) {
      using enum Builtin;
      case DeltaTime: result = Interval::of(1); break;
      case Distance:
      case PointLength: result = kEither; break;
      case AbsInt:
      case AbsReal: result = (a | negated(a)) & Interval{0, Interval::kMost}; break;
      case MinInt: result = {std::min(a.least, b.least), std::min(a.most, b.most)}; break;
      case MaxInt: result = {std::max(a.least, b.least), std::max(a.most, b.most)}; break;
      case MinReal: result = a | b; break;
      // It is the first where the second is no number.
      case MaxReal:
        result = {terms_[numberIn(inputs[1])].op == Op::Constant ? std::max(a.least, b.least) : a.least, 1};
        break;
      case Sqrt:
        if (a.least < 0) risk("this rule may take the root of a negative number: write `sqrt(max(X, 0))`");
        result = a;
        break;
      default: return false;
    }
    derive(function_.list(op.c)[0], result, op.a);
    return true;
  }

  /// Whether it may fail, or make something longer than it was given.
  bool isRisky(Summary::NodeId node, bool called) const {
    const Op op = summary_.flow().instruction(node)->op;
    return summary_[node].nature != Summary::Nature::Inert ||
           (called && (op == Op::Join || op == Op::Line || op == Op::Append));
  }

  void trustSummary() {
    const Summary::NodeId node = summary_.flow().at(id_, at_);
    if (isRisky(node, false)) risk("this part of the rule may fail: work it out in a script, and store the result");
    std::vector<FunctionId> callees = summary_[node].callees;
    calls_ += callees.empty() ? 0 : 1;
    std::set<FunctionId> seen(callees.begin(), callees.end());
    while (!callees.empty() && !risk_) {
      const FunctionId callee = callees.back();
      callees.pop_back();
      for (u32 at = 0; at < module_.functions[callee].code.size(); ++at) {
        const Summary::NodeId inner = summary_.flow().at(callee, at);
        if (isRisky(inner, true)) {
          return risk(
              fmt::format("this rule runs code that may fail or fill memory, at {}: write it in the rule itself",
                          describe(module_, summary_.flow().location(inner))));
        }
        for (const FunctionId next : summary_[inner].callees) {
          if (seen.insert(next).second) callees.push_back(next);
        }
      }
    }
    for (const u32 reg : registerUse(module_, function_, at_).writes)
      give(reg, anyOf(module_, function_.registers[reg]));
  }

  const Summary& summary_;
  const Module& module_;
  const World& world_;
  FunctionId id_;
  const Function& function_;
  u32 written_;

  std::vector<Term> terms_;
  std::map<Term, u32> numbers_;
  std::map<std::pair<bool, u64>, u64> constants_;
  std::map<u32, Path> ahead_;
  Path path_;
  u32 at_ = 0, self_ = kNone, sumEnd_ = 0, sumIndex_ = kNone;
  u64 calls_ = 0;  ///< So far. Each may change globals.
  std::vector<Result> results_;
  std::optional<EconomyRisk> risk_;
};

}  // namespace

Interval signsOf(Interval numbers) {
  if (numbers.empty()) return numbers;
  const Interval signs{std::clamp<i64>(numbers.least, -1, 1), std::clamp<i64>(numbers.most, -1, 1)};
  return numbers.hasZero() ? signs : signs & kNotZero;
}

Interval anyOf(const Module& module, TypeId type) {
  switch (module.types[type].kind) {
    case TypeKind::Real:
    case TypeKind::Point: return kAnySign;
    case TypeKind::Bool:
    case TypeKind::ReaEntity: return kEither;
    case TypeKind::String: return {0, Interval::kMost};
    case TypeKind::Array: {
      const TypeId element(module.types[type].of);
      return module.types[element].kind == TypeKind::Array ? Interval::all() : anyOf(module, element);
    }
    default: return Interval::all();
  }
}

Interval zeroOf(const Module& module, TypeId type) {
  return module.types[type].kind == TypeKind::Array ? Interval() : Interval::of(0);
}

Interval boundsOf(const Module& module, TypeId type, const Value& value) {
  if (value.kind == Value::Kind::None) return zeroOf(module, type);
  switch (module.types[type].kind) {
    case TypeKind::Int:
    case TypeKind::Bool: return Interval::of(value.integer);
    case TypeKind::Real: return signOf(value.number());
    case TypeKind::String: return Interval::of(static_cast<i64>(value.text.size()));
    case TypeKind::ReaEntity: return Interval::of(1);
    case TypeKind::Array: {
      Interval elements;
      for (const Value& item : value.items) elements = elements | boundsOf(module, TypeId(module.types[type].of), item);
      return elements;
    }
    default: return anyOf(module, type);
  }
}

Judgement judgeRule(const Summary& summary, const World& world, FunctionId function, u32 written) {
  return RuleJudge(summary, world, function, written).judge();
}

}  // namespace fabula::bounds
