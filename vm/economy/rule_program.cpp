// Derives a RuleProgram by running a function's code on names of values instead of values, down all its paths at once.
#include "vm/economy/rule_program.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "vm/bytecode/builtins.hpp"

namespace fabula::economy {
namespace {

using Step = RuleProgram::Step;
using Do = RuleProgram::Op;

/// Each step needs a buffer, and each branch a copy of the registers.
constexpr std::size_t kLongestCode = 2000;
/// Likewise for the routines that it calls, which may call themselves.
constexpr u32 kDeepestCall = 8, kMostTranslated = 4 * kLongestCode;

bool canFail(Do op) {
  return (op >= Do::AddInt && op <= Do::RemainderInt) || op == Do::Field || op == Do::Element || op == Do::Calculate ||
         op == Do::Fail;
}

class Deriver {
 public:
  Deriver(const Module& module, const Function& function) : module_(module), function_(&function) {}

  std::optional<RuleProgram> derive() {
    zero_ = constant(0);
    one_ = constant(1);
    path_ = Path{one_, std::vector<u32>(function_->registers.size(), zero_)};
    if (!function_->parameters.empty()) self_ = path_->values[0] = add({Do::Self});
    if (!translateBody()) return std::nullopt;
    program_.results = returned_->values;
    dropUnused();
    return std::move(program_);
  }

 private:
  /// The entities that get to some place in the code, and what each register holds there.
  struct Path {
    u32 guard;
    std::vector<u32> values;
  };

  bool translateBody() {
    for (u32 at = 0; at < function_->code.size(); ++at) {
      if (const auto arriving = waiting_.find(at); arriving != waiting_.end())
        merge(path_, std::move(*arriving->second));
      if (path_ && !translate(function_->code[at])) return false;
      if (program_.steps.size() > kLongestCode || ++translated_ > kMostTranslated) return false;
    }
    return returned_.has_value();
  }

  bool call(const Instruction& in) {
    const Function& callee = module_.functions[FunctionId(in.a)];
    if (callee.native || depth_ == kDeepestCall || callee.registers.size() > kLongestCode) return false;
    Path inner{path_->guard, read(in.b)};
    inner.values.resize(callee.registers.size(), zero_);
    auto outer = std::tuple(std::exchange(function_, &callee), std::exchange(path_, std::move(inner)),
                            std::exchange(returned_, {}), std::exchange(waiting_, {}));
    ++depth_;
    if (!translateBody()) return false;
    --depth_;
    const std::vector<u32> results = returned_->values;
    std::tie(function_, path_, returned_, waiting_) = std::move(outer);
    give(in.c, results);
    return program_.calls = true;
  }

  void give(u32 list, const std::vector<u32>& values) {
    const u32* value = values.data();
    for (const u32 reg : function_->list(list)) at(reg) = *value++;
  }

  u32 add(const Step& step) {
    const auto [known, fresh] = known_.try_emplace(step, static_cast<u32>(program_.steps.size()));
    if (fresh) program_.steps.push_back(step);
    return known->second;
  }
  u32 constant(Slot bits) { return add({.number = bits}); }
  u32 both(u32 a, u32 b) { return a == one_ ? b : add({Do::And, a, b}); }
  u32 select(u32 test, u32 yes, u32 no) { return yes == no ? yes : add({Do::Select, yes, no, test}); }
  u32 guarded(Do op, u32 a, u32 b) { return add({op, a, b, path_->guard}); }
  void failIf(u32 test) { guarded(Do::Fail, test, kNone); }
  u32& at(u32 reg) { return path_->values[reg]; }

  void merge(std::optional<Path>& into, Path other) {
    if (!into) {
      into = std::move(other);
      return;
    }
    for (std::size_t i = 0; i < other.values.size(); ++i) {
      into->values[i] = select(other.guard, other.values[i], into->values[i]);
    }
    into->guard = add({Do::Or, into->guard, other.guard});
  }

  void branch(u32 label, u32 taken, u32 passed) {
    merge(waiting_[label], {both(path_->guard, taken), path_->values});
    path_->guard = both(path_->guard, passed);
  }

  bool set(const Instruction& instruction, u32 value) {
    at(instruction.a) = value;
    return value != kNone;
  }

  bool translate(const Instruction& in) {
    const auto unary = [&](Do op) { return set(in, add({op, at(in.b)})); };
    const auto binary = [&](Do op) { return set(in, add({op, at(in.b), at(in.c)})); };
    const auto checked = [&](Do op) { return set(in, guarded(op, at(in.b), at(in.c))); };
    switch (in.op) {
      case Op::Statement: return true;
      case Op::Constant: return set(in, constant(in.constantBits()));
      case Op::Text: return set(in, add({.op = Do::Text, .number = in.b}));
      case Op::Clear: return set(in, zero_);
      case Op::Move: return set(in, at(in.b));
      case Op::AddInt: return checked(Do::AddInt);
      case Op::SubtractInt: return checked(Do::SubtractInt);
      case Op::MultiplyInt: return checked(Do::MultiplyInt);
      case Op::DivideInt: return checked(Do::DivideInt);
      case Op::RemainderInt: return checked(Do::RemainderInt);
      case Op::NegateInt: return set(in, guarded(Do::SubtractInt, zero_, at(in.b)));
      case Op::AddReal: return binary(Do::Add);
      case Op::SubtractReal: return binary(Do::Subtract);
      case Op::MultiplyReal: return binary(Do::Multiply);
      case Op::DivideReal: failIf(add({Do::Equal, at(in.c), zero_})); return binary(Do::Divide);
      case Op::NegateReal: return unary(Do::Negate);
      case Op::Widen: return set(in, widened(at(in.b)));
      case Op::Not: return unary(Do::Not);
      case Op::EqualBits: return binary(Do::EqualBits);
      case Op::LessInt: return binary(Do::LessInt);
      case Op::AtMostInt: return set(in, add({Do::Not, add({Do::LessInt, at(in.c), at(in.b)})}));
      case Op::EqualReal: return binary(Do::Equal);
      case Op::LessReal: return binary(Do::Less);
      case Op::AtMostReal: return binary(Do::AtMost);
      case Op::EqualString: return binary(Do::EqualString);
      case Op::LessString: return binary(Do::LessString);
      case Op::EqualDeep: return isReaEntity(function_->registers[in.b]) && binary(Do::EqualBits);
      case Op::Load: return set(in, load(function_->places[in.b]));
      case Op::Length:
        return module_.types[function_->places[in.b].type].kind == TypeKind::Array &&
               set(in, load(function_->places[in.b])) && set(in, add({Do::Length, at(in.a)}));
      case Op::ReaLoad: return set(in, field(at(in.b), in.c));
      case Op::ReaCount: return set(in, add({.op = Do::Count, .extra = in.b}));
      case Op::ReaSum:
        failIf(add({.op = Do::SumFails, .number = in.c, .extra = in.b}));
        return set(in, add({.op = Do::Sum, .number = in.c, .extra = in.b}));
      case Op::ReaNamed:
        return set(in, add({.op = Do::Named, .number = in.b, .extra = module_.types[function_->registers[in.a]].of}));
      case Op::Builtin: return builtin(static_cast<Builtin>(in.a), read(in.b), function_->list(in.c));
      case Op::Call: return call(in);
      case Op::Convert: return function_->registers[in.a] == kInt && set(in, at(in.b));
      default: return control(in);
    }
  }

  bool control(const Instruction& in) {
    if (in.op == Op::JumpIf || in.op == Op::JumpUnless) {
      const u32 holds = at(in.b), fails = add({Do::Not, holds});
      branch(in.a, in.op == Op::JumpIf ? holds : fails, in.op == Op::JumpIf ? fails : holds);
      return true;
    }
    if (in.op == Op::Jump) {
      merge(waiting_[in.a], std::move(*path_));
    } else if (in.op == Op::Return) {
      merge(returned_, {path_->guard, read(in.a)});
    } else {
      return false;
    }
    path_.reset();
    return true;
  }

  std::vector<u32> read(u32 list) {
    std::vector<u32> values;
    for (const u32 reg : function_->list(list)) values.push_back(at(reg));
    return values;
  }

  bool isReaEntity(TypeId type) const { return module_.types[type].kind == TypeKind::ReaEntity; }

  u32 widened(u32 value) {
    const Step step = program_.steps[value];
    return step.op == Do::Constant ? constant(realSlot(static_cast<double>(asInt(step.number))))
                                   : add({Do::Widen, value});
  }

  u32 field(u32 entity, u32 slot) {
    if (entity == self_) return add({.op = Do::Own, .number = slot});
    return add({.op = Do::Field, .a = entity, .c = path_->guard, .number = slot});
  }

  /// Every reference that a program holds is live or none, as those in columns are.
  u32 load(const Place& place) {
    if (place.root != Place::Root::Register && place.root != Place::Root::Global) return kNone;
    const bool global = place.root == Place::Root::Global;
    u32 value = global ? add({.op = Do::Global, .number = place.offset}) : at(place.offset);
    const std::span<const u32> steps = function_->list(place.steps);
    for (std::size_t i = 0; i + 1 < steps.size(); i += 2) {
      value = add({.op = Do::Element, .a = value, .b = at(steps[i]), .c = path_->guard, .number = steps[i + 1]});
    }
    return isReaEntity(place.type) ? add({Do::Live, value}) : value;
  }

  u32 length(u32 x, u32 y) {
    return add({Do::Sqrt, add({Do::Add, add({Do::Multiply, x, x}), add({Do::Multiply, y, y})})});
  }

  bool builtin(Builtin id, const std::vector<u32>& in, std::span<const u32> out) {
    const auto give = [&](u32 value) {
      if (!out.empty()) at(out[0]) = value;
      return true;
    };
    switch (id) {
      case Builtin::DeltaTime: return give(add({Do::Seconds}));
      case Builtin::MinInt: return give(select(add({Do::LessInt, in[1], in[0]}), in[1], in[0]));
      case Builtin::MaxInt: return give(select(add({Do::LessInt, in[0], in[1]}), in[1], in[0]));
      case Builtin::MinReal: return give(select(add({Do::Less, in[1], in[0]}), in[1], in[0]));
      case Builtin::MaxReal: return give(select(add({Do::Less, in[0], in[1]}), in[1], in[0]));
      case Builtin::AbsReal: return give(add({Do::Abs, in[0]}));
      case Builtin::AbsInt:
        return give(select(add({Do::LessInt, in[0], zero_}), guarded(Do::SubtractInt, zero_, in[0]), in[0]));
      case Builtin::Sqrt: failIf(add({Do::Less, in[0], zero_})); return give(add({Do::Sqrt, in[0]}));
      case Builtin::PointLength: return give(length(in[0], in[1]));
      case Builtin::Distance: return give(length(add({Do::Subtract, in[0], in[2]}), add({Do::Subtract, in[1], in[3]})));
      case Builtin::Normalize: {
        const u32 size = length(in[0], in[1]), isZero = add({Do::Equal, size, zero_});
        for (std::size_t i = 0; i < out.size(); ++i) at(out[i]) = select(isZero, in[i], add({Do::Divide, in[i], size}));
        return true;
      }
      case Builtin::Assert:
      case Builtin::AssertThat: failIf(add({Do::Not, in[0]})); return true;
      case Builtin::Fail: failIf(one_); return true;
      default:
        return infoOf(id).is(kCalculated) &&
               give(add({Do::Calculate, in.front(), in.back(), path_->guard, static_cast<u8>(id)}));
    }
  }

  void dropUnused() {
    std::vector<Step>& steps = program_.steps;
    std::vector<u32> place(steps.size(), kNone);
    for (const u32 result : program_.results) place[result] = 0;
    for (std::size_t i = steps.size(); i-- > 0;) {
      if (canFail(steps[i].op)) place[i] = 0;
      for (const u32 operand : {steps[i].a, steps[i].b, steps[i].c}) {
        if (place[i] != kNone && operand != kNone) place[operand] = 0;
      }
    }
    u32 kept = 0;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (place[i] == kNone) continue;
      for (u32* operand : {&steps[i].a, &steps[i].b, &steps[i].c}) {
        if (*operand != kNone) *operand = place[*operand];
      }
      place[i] = kept;
      steps[kept++] = steps[i];
    }
    steps.resize(kept);
    for (u32& result : program_.results) result = place[result];
  }

  const Module& module_;
  const Function* function_;
  u32 depth_ = 0, translated_ = 0;
  RuleProgram program_;
  std::map<Step, u32> known_;
  std::optional<Path> path_, returned_;
  std::map<u32, std::optional<Path>> waiting_;
  u32 zero_ = 0, one_ = 0, self_ = kNone;
};

}  // namespace

std::optional<RuleProgram> deriveProgram(const Module& module, const Function& function) {
  if (function.code.size() > kLongestCode || function.registers.size() > kLongestCode) return std::nullopt;
  return Deriver(module, function).derive();
}

}  // namespace fabula::economy
