#include "vm/events/tolls.hpp"

#include <algorithm>
#include <utility>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/events/costs.hpp"

namespace fabula {
namespace {

/// The weight of a step, where an addition weighs 1.
constexpr u64 kStep = 128;

/// The work of instructions, as far as it doesn't depend on their operands' values.
class Scales {
 public:
  explicit Scales(const Module& module) : module_(module) {
    if (const std::optional<Production>& production = module.production) {
      names_ = production->images.size() + production->sounds.size() + production->scenes.size();
      for (const Overlay& overlay : production->overlays) names_ += 1 + overlay.texts.size();
    }
    for (const Class& type : module.classes) {
      u64 fields = 0, stateSlots = 0;
      for (const Variable& variable : type.variables) {
        fields += 4 * slotCount(module.types, variable.type);
        if (variable.initial.kind != Value::Kind::None)
          fields += kStep / 4 * valueSteps(variable.initial, kScannedBytes);
        if (variable.initializer) fields += 16 * module.functions[variable.initializer].code.size();
      }
      for (const ClassState& state : type.states) stateSlots = std::max<u64>(stateSlots, state.slotCount);
      classes_.add({.fields = fields, .stateSlots = stateSlots});
    }
    for (const Class& type : module.classes) {
      for (ClassId above = type.parent; above; above = module.classes[above].parent) ++classes_[above].descendants;
    }
  }

  u64 weigh(const Function& function, const Instruction& in) const {
    // Scripts are never tuned.
    const u64 untuned = function.kind == Function::Kind::Script ? 32 : 0;
    return untuned + (in.op == Op::Builtin ? builtin(infoOf(static_cast<Builtin>(in.a))) : opcode(function, in));
  }

 private:
  struct OfClass {
    u64 fields = 0, stateSlots = 0, descendants = 0;
  };

  u64 opcode(const Function& function, const Instruction& in) const {
    switch (in.op) {
      using enum Op;
      case Statement:
      case Constant: return 0;
      case DivideInt:
      case RemainderInt: return 10;
      case DivideReal: return 4;
      case EqualString:
      case LessString:
      case IsOfClass:
      case Narrow:
      case Refer: return 8;
      case Join:
      case Resize: return 24;
      case Line: return kStep / 2 + 56 * function.list(in.c).size();
      case ToText: return TypeId(in.b) == kString ? 1 : TypeId(in.b) == kInt ? 32 : kStep;
      case Load:
      case Length: return 1 + function.list(function.places[in.b].steps).size();
      case Store: return 1 + function.list(function.places[in.a].steps).size();
      case Find:
      case Lookup:
      case Enter:
      case Remove:
      case KeyAt: return 24;
      case Insert:
      case Delete:
      case Extend:
      case Slice: return 48;
      case ReaSpawn:
      case ReaDestroy:
      case ReaFirsts: return 2 * kStep;
      case CallValue:
      case Append:
      case Call:
      case CallMethod: return 4 + function.list(in.b).size();
      case Send: return 24 + 2 * function.list(in.c).size();
      case EqualDeep: return module_.types[function.registers[in.b]].kind == TypeKind::Entity ? 2 : kStep;
      case FirstOfClass: return 4 + 32 * classes_[ClassId(in.b)].descendants;
      case FirstsOfClass:
      case SendToClass:
      case AllOfClass: return 2 * kStep + 32 * classes_[ClassId(in.b)].descendants;
      case Create:
      case Spawn: return (2 + kEffectSteps) * kStep + classes_[ClassId(in.b)].fields;
      case Goto:
      case GoBack: return 4 * classes_[function.owner].stateSlots;
      case Fork: return (1 + kTaskSteps * function.forks[in.a].branches.size()) * kStep;
      case GotoScript:
      case Run: return kTaskSteps * kStep;
      case Offer: return 3 * kStep;
      case Choose: return kEffectSteps * kStep;
      case Destroy:
      case FetchNative:
      case FlushNative:
      case ReaLoad:
      case ReaStore:
      case ReaCount:
      case ReaSum:
      case ReaNamed: return kStep / 2;
      default: return 1;
    }
  }

  u64 builtin(const BuiltinInfo& info) const {
    if (info.weight != 0) return info.weight;
    const bool looksUp = info.home == BuiltinHome::Carl && !info.is(kPure);
    const auto reals =
        static_cast<u64>(std::ranges::count(info.parameters, 'r') + 2 * std::ranges::count(info.parameters, 'p'));
    return (info.is(kTraced) ? (kEffectSteps + 2 * reals) * kStep : 0) + (info.is(kWaits) ? kTaskSteps * kStep : 0) +
           (looksUp                           ? kStep + 4 * names_
            : info.home == BuiltinHome::World ? kStep
                                              : 48);
  }

  const Module& module_;
  u64 names_ = 0;  ///< Those of the production that are searched one by one.
  Table<ClassId, OfClass> classes_;
};

u32 stepsIn(u64 weight) { return static_cast<u32>(std::min<u64>(weight / kStep, kNone)); }

/// Each statement adds its weight to what the heaviest way to it has left unpaid, and pays the whole steps in that. A
/// loop's turn starts with nothing unpaid, since its own step covers the rest; what was unpaid before it waits at its
/// end.
Tolls tollsOf(const Function& function, const Scales& scales) {
  const std::vector<Instruction>& code = function.code;
  const auto weightFrom = [&](std::size_t pc) {
    u64 weight = 0;
    for (; pc < code.size() && code[pc].op != Op::Statement; ++pc) weight += scales.weigh(function, code[pc]);
    return weight;
  };
  std::vector<u32> loopEnd(code.size());
  for (u32 pc = 0; pc < code.size(); ++pc) {
    if (code[pc].op == Op::Loop) loopEnd[code[pc].a] = pc + 1;
  }
  Tolls tolls{.ahead = stepsIn(weightFrom(0))};
  std::vector<u64> unpaid(code.size() + 1), waiting(code.size() + 1);
  unpaid[0] = function.registers.size() / 4;
  for (u32 pc = 0; pc < code.size(); ++pc) {
    const Instruction& in = code[pc];
    u64 weight = unpaid[pc] + waiting[pc];
    if (loopEnd[pc] != 0) waiting[loopEnd[pc]] += std::exchange(weight, 0);
    if (in.op == Op::Statement) {
      weight += weightFrom(pc + 1);
      if (weight >= kStep) {
        tolls.at.resize(code.size());
        tolls.at[pc] = stepsIn(weight);
      }
      weight %= kStep;
    }
    if (fallsThrough(in.op)) unpaid[pc + 1] = std::max(unpaid[pc + 1], weight);
    if (infoOf(in.op).a == Role::Label && in.op != Op::Loop) unpaid[in.a] = std::max(unpaid[in.a], weight);
  }
  return tolls;
}

}  // namespace

Table<FunctionId, Tolls> findTolls(const Module& module) {
  const Scales scales(module);
  Table<FunctionId, Tolls> all;
  all.reserve(module.functions.size());
  for (const Function& function : module.functions) {
    // A rule runs once a frame, and must count alike whether it is called or has become a kernel.
    all.add(function.kind == Function::Kind::Rule ? Tolls() : tollsOf(function, scales));
  }
  return all;
}

}  // namespace fabula
