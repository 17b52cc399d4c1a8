#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {

void Translator::entity(const Instruction& in) {
  const u32 target = reg(in.a);
  switch (in.op) {
    case Op::FirstOfClass: return produce(target, {.kind = Kind::First, .k = in.b}, kArena);
    case Op::CountOfClass: return produce(target, {.kind = Kind::Count, .k = in.b}, kArena);
    case Op::IsOfClass: return overwrite({.kind = Kind::IsOfClass, .a = target, .b = operand(reg(in.b)), .k = in.c});
    case Op::ReaCount: return overwrite({.kind = Kind::CountUnits, .a = target, .k = in.b});
    case Op::ReaLoad:
      if (holdingOf(target) != Holding::Bits) return leaveToPlain();
      return overwrite({.kind = Kind::LoadUnit, .a = target, .b = operand(reg(in.b)), .k = in.c});
    case Op::ReaStore:
      if (holdingOf(reg(in.b)) != Holding::Bits) return leaveToPlain();
      return emit({Kind::StoreUnit, 0, operand(reg(in.a)), operand(reg(in.b)), in.c});
    case Op::AllOfClass:
    case Op::FirstsOfClass: {
      const bool limited = in.op == Op::FirstsOfClass;
      beforeWrite(target);
      overwrite({Kind::List, target, limited ? operand(reg(in.c)) : 0, module_.types[function().registers[in.a]].of,
                 in.b, limited});
      break;
    }
    case Op::Create:
    case Op::Spawn: overwrite({.kind = Kind::Spawn, .a = target, .k = in.b, .d = in.op == Op::Create}); break;
    case Op::Begin: return emit({.kind = Kind::Begin, .b = operand(reg(in.a))});
    case Op::Destroy:
      flushBorrowed();
      emit({.kind = Kind::Destroy, .b = operand(reg(in.a)), .d = static_cast<bool>(scopes_.front().function->owner)});
      break;
    default: return leaveToPlain();
  }
  changed(kArena | kShape);
}

void Translator::sameEntity(const Instruction& in) {
  Known left = known(reg(in.b)), right = known(reg(in.c));
  if (left.isConstant()) std::swap(left, right);
  if (!right.isConstant())
    return produce(reg(in.a), {.kind = Kind::SameEntity, .b = inRegister(left), .c = inRegister(right)}, kArena);
  const Instruction* branch = soleBranchOn(in);
  if (branch == nullptr) return produce(reg(in.a), {.kind = Kind::Gone, .b = inRegister(left)}, kArena);
  const Node test{branch->op == Op::JumpIf ? Kind::IfGone : Kind::IfLives, 0, inRegister(left), takeScratch()};
  ++scope().pc;
  jump(test, branch->a);
}

}  // namespace fabula::tune
