#include "vm/tune/tuned_program.hpp"

#include <fmt/core.h>

#include "vm/tune/translate/translator.hpp"

namespace fabula::tune {

TunedProgram::TunedProgram(const Program& program, bool counting)
    : program_(program),
      counting_(counting),
      routines_(program.module.functions.size()),
      replaced_(program.module.functions.size()) {
  for (const FunctionId id : program.module.functions.ids()) {
    const Function& function = program.module.functions[id];
    Routine& routine = routines_[id.index];
    routine.function = id;
    routine.counted = program.functions[id].counted;
    routine.size = static_cast<u32>(function.registers.size());
    routine.parameterSlots = program.functions[id].parameterSlots;
    routine.result = function.result;
    routine.hasSelf = bool(function.owner);
    // A script's body is mostly effects and waits, and an initialiser has no loops.
    routine.plainOnly =
        function.native || function.kind == Function::Kind::Script || function.kind == Function::Kind::Initializer;
  }
  for (const ClassId id : program.module.classes.ids()) indexClass(id);
}

std::vector<TunedProgram::Reaction> TunedProgram::reactionsOf(const std::vector<fabula::Reaction>& reactions) const {
  std::vector<Reaction> found;
  found.reserve(reactions.size());
  for (const auto& each : reactions) found.push_back({each.message, optional(each.gateway), optional(each.handler)});
  return found;
}

void TunedProgram::indexClass(ClassId id) {
  const Module& module = program_.module;
  const fabula::Class& declared = module.classes[id];
  Class& indexed = classes_.emplace_back();
  for (const FunctionId method : declared.methods) indexed.methods.push_back(optional(method));
  indexed.reactions = reactionsOf(declared.reactions);
  indexed.states.emplace_back();
  for (const ClassState& state : declared.states) {
    indexed.states.push_back({optional(state.init), optional(state.loop), optional(state.exit), state.firstSlot,
                              state.slotCount, reactionsOf(state.reactions)});
  }
  const Program::ClassInfo& info = program_.classes[id];
  for (std::size_t slot = 0; slot < info.fresh.size() && info.composite.empty() && !info.native; ++slot) {
    if (slot % Arena::kSmallest == 0) indexed.fresh.emplace_back();
    indexed.fresh.back()[slot % Arena::kSmallest] = info.fresh[slot];
  }
  indexed.block = static_cast<u32>(Arena::blockSize(info.fresh.size()));
  indexed.stateless = declared.firstState == kNone;
  indexed.native = info.native;
  indexed.prefix = info.prefix;
  indexed.counted = info.counted;
  if (!declared.parent) return;
  const std::vector<FunctionId>& inherited = module.classes[declared.parent].methods;
  for (std::size_t index = 0; index < inherited.size(); ++index) {
    if (inherited[index] != declared.methods[index]) replaced_[inherited[index].index] = true;
  }
}

void TunedProgram::tune(FunctionId id) const {
  const std::lock_guard lock(tuning_);
  Routine& routine = routines_[id.index];
  if (routine.body) return;
  link(Translator(*this, id).translate(), counting_, routine);
  routine.room.store(routine.size + kExtraSlots, std::memory_order_release);
}

std::string_view nameOf(Kind kind) {
  static constexpr std::string_view kNames[] = {
#define FABULA_OPERATION(name, traits) #name,
#include "vm/tune/operations.def"
#undef FABULA_OPERATION
  };
  return kNames[static_cast<u8>(kind)];
}

std::string listing(const TunedProgram& program, FunctionId function) {
  const Routine* routine = program.ready(function);
  if (routine == nullptr) return {};
  std::string text;
  i64 index = 0;
  for (const Operation& each : routine->body->code) {
    const bool calls = each.kind == Kind::Call || each.kind == Kind::CallOn;
    const std::string a = has(each.kind, kJumps)
                              ? fmt::format("->{}", index + static_cast<i32>(each.a) / i64{sizeof(Operation)})
                              : std::to_string(each.a);
    const std::string k =
        calls ? program.program().module.functions[reinterpret_cast<const Routine*>(each.k)->function].name
              : std::to_string(asInt(each.k));
    text +=
        fmt::format("{:5}  {} a={} b={} c={} d={} k={}\n", index++, nameOf(each.kind), a, each.b, each.c, each.d, k);
  }
  return text;
}

}  // namespace fabula::tune
