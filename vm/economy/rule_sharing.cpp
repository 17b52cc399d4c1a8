#include "vm/economy/rule_sharing.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"

namespace fabula::economy {
namespace {

/// Of a rule and all that it calls, which also ends the look at a recursion.
constexpr u32 kMostSurveyed = 2000;

class SharingSurvey {
 public:
  explicit SharingSurvey(const Module& module) : module_(module) {}

  bool onlyCalculates(const Function& function) {
    return !function.native && std::ranges::all_of(function.code, [&](const Instruction& in) {
      return ++surveyed_ <= kMostSurveyed && onlyCalculates(function, in);
    });
  }

  bool listsType = false;

 private:
  bool onlyCalculates(const Function& function, const Instruction& in) {
    listsType |= in.op == Op::ReaFirsts;
    if (hasTrait(in.op, kChangesPlace)) return function.places[in.a].root == Place::Root::Register;
    switch (in.op) {
      case Op::Call: return onlyCalculates(module_.functions[FunctionId(in.a)]);
      case Op::Builtin:
        return infoOf(static_cast<Builtin>(in.a)).is(kPure) || static_cast<Builtin>(in.a) == Builtin::DeltaTime;
      case Op::Load:
      case Op::Length:
      case Op::ReaSum:
      case Op::ReaFirsts:
      case Op::ReaNamed: return true;
      default: return hasTrait(in.op, kInRegisters) || hasTrait(in.op, kSteers) || hasTrait(in.op, kReadsGame);
    }
  }

  const Module& module_;
  u32 surveyed_ = 0;
};

/// Whether the operand names the first register.
bool namesFirst(const Function& function, Role role, u32 operand) {
  if (role == Role::InList || role == Role::OutList) return std::ranges::count(function.list(operand), 0U) != 0;
  if (role != Role::Place) return (role == Role::In || role == Role::Out) && operand == 0;
  return function.places[operand].root == Place::Root::Register && function.places[operand].offset == 0;
}

}  // namespace

std::optional<std::vector<u32>> findDecidingSlots(const Module& module, const Function& function) {
  SharingSurvey survey(module);
  if (function.parameters.empty() || !survey.onlyCalculates(function) || !survey.listsType) return std::nullopt;
  std::vector<u32> slots;
  for (const Instruction& in : function.code) {
    const auto& roles = infoOf(in.op);
    const bool readsOwn = in.op == Op::ReaLoad && in.b == 0;
    if (readsOwn) slots.push_back(in.c);
    if (namesFirst(function, roles.a, in.a) || (!readsOwn && namesFirst(function, roles.b, in.b)) ||
        namesFirst(function, roles.c, in.c)) {
      return std::nullopt;
    }
  }
  return slots;
}

}  // namespace fabula::economy
