// Routines, methods and messages. Numbers, bools and points go straight into registers and the queue, unless a record
// needs them as values.

#include <fmt/core.h>

#include "vm/api/holders.hpp"
#include "vm/events/queue.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

constexpr Activation kHostCall{Activation::Kind::HostCall};

struct Arguments {
  const FabulaValue* values;
  std::size_t count;

  /// False unless each is plain, and of its type.
  [[gnu::always_inline]] bool write(std::span<const TypeId> types, Slot* slots) const {
    if (count != types.size() || (values == nullptr && count > 0)) return false;
    for (std::size_t i = 0; i < count; slots += plainSlots(types[i++])) {
      if (!writePlain(types[i], values[i], slots)) return false;
    }
    return true;
  }
};

/// Names are short, and a call of strcmp costs more than comparing them.
bool isSameText(const char* left, const char* right) {
  for (; *left == *right; ++left, ++right) {
    if (*left == '\0') return true;
  }
  return false;
}

[[gnu::noinline]] const auto& findRoutines(const Catalogue& catalogue, std::string_view name) {
  const auto found = catalogue.routines.find(name);
  if (found == catalogue.routines.end()) refuseUnknown("routine", name);
  return *found;
}

/// What Machine::call does, without its allocations. False if the call is of another kind.
[[gnu::always_inline]] inline bool beginPlainCall(Runtime& runtime, FunctionId id, Slot self, Arguments arguments) {
  const Function& function = runtime.module.functions[id];
  Work& work = runtime.state.work;
  const std::size_t count = function.registers.size();
  if (function.latent || function.native || count > work.stack.size()) return false;
  Slot* const registers = work.stack.data();
  std::fill_n(registers, count, 0);
  const std::size_t first = self != 0 ? 1 : 0;
  if (self != 0) registers[0] = self;
  if (!arguments.write(std::span(function.parameters).subspan(first), registers + first)) return false;
  work.frames.push_back({id});
  work.activations.push_back(kHostCall);
  work.changed = true;
  runtime.state.goal.kind = Goal::Kind::Drain;
  runtime.beginInstant();
  return true;
}

/// Of the first of the namesakes that takes these values.
[[gnu::noinline]] void beginCall(FabulaVM& vm, std::span<const FunctionId> namesakes, FabulaEntity self,
                                 Arguments arguments) {
  Input call{.kind = Input::Kind::Call, .values = copyIn(arguments.values, arguments.count, &vm.play->handles)};
  if (self != 0) call.values.insert(call.values.begin(), vm.play->handles.nameValue(self));
  for (const FunctionId& id : namesakes) {
    try {
      call.id = id.index;
      return vm.give(call);
    } catch (const Problem&) {
      if (&id == &namesakes.back()) throw;
    }
  }
}

[[noreturn, gnu::noinline]] void reportAborted(const FabulaVM& vm) { throw Problem(FABULA_ABORTED, vm.lastFault); }

[[gnu::noinline]] FabulaValue lendResult(FabulaVM& vm, const Value& value) {
  return vm.lent.lend({&value}, vm.play->handles, [&] { return value; });
}

[[gnu::always_inline]] inline void runCall(FabulaVM& vm, FabulaValue* result) {
  vm.callAborted = false;
  vm.run();
  if (vm.callAborted) reportAborted(vm);
  if (result == nullptr) return;
  const Value& value = vm.play->runtime().state.work.returned;
  if (value.kind > Value::Kind::Real) {
    *result = lendResult(vm, value);
    return;
  }
  static_assert(static_cast<int>(Value::Kind::Real) == FABULA_REAL);
  // Member by member: where GCC takes a path for rare, it clears a whole struct with a slow string instruction.
  auto& [kind, integer, real, point, entity, text, size, items, key] = *result;
  kind = static_cast<FabulaKind>(value.kind);
  integer = value.integer;
  real = value.point.x;
  point = {};
  entity = size = 0;
  text = key = nullptr;
  items = nullptr;
}

[[gnu::noinline]] void invokeOtherwise(FabulaVM& vm, const FoundMember& member, FabulaEntity entity,
                                       Arguments arguments, FabulaValue* result) {
  Runtime& runtime = vm.play->runtime();
  if (const Slot self = holderOf(*vm.play, member, entity)) {
    beginCall(vm, {&runtime.module.classes[runtime.find(self)->type].methods[member.index], 1}, entity, arguments);
  } else if (vm.recorder || !beginPlainCall(runtime, member.routines->front(), 0, arguments)) {
    beginCall(vm, *member.routines, 0, arguments);
  }
  runCall(vm, result);
}

void send(FabulaVM& vm, MessageId id, Slot target, std::string name, Arguments arguments) {
  Play& play = *vm.play;
  const Message& message = play.machine.module().messages[id];
  if (vm.visit != nullptr && arguments.count != message.parameters.size())
    refuse(fmt::format("{} takes {} arguments, not {}", message.name, message.parameters.size(), arguments.count));
  constexpr std::size_t kMostPlain = 8;
  std::array<Slot, 2 * kMostPlain> slots;
  if (target == 0 || vm.visit != nullptr || vm.recorder || arguments.count > kMostPlain ||
      !arguments.write(message.parameters, slots.data())) {
    return vm.perform({Input::Kind::Send, id.index, target, std::move(name),
                       copyIn(arguments.values, arguments.count, &play.handles)});
  }
  play.runtime().beginInstant();
  queueMessage(play.runtime(), id, target, 0, slots.data());
  play.machine.drain();
  vm.run();
}

}  // namespace

[[gnu::always_inline]] inline const std::vector<FunctionId>& Play::routinesNamed(const char* name) {
  auto& recent = recentRoutines_[reinterpret_cast<std::uintptr_t>(required(name, "a name")) % recentRoutines_.size()];
  if (recent == nullptr || !isSameText(recent->first.c_str(), name)) recent = &findRoutines(*catalogue, name);
  return recent->second;
}

FabulaStatus fabula_call(FabulaVM* vm, const char* routine, const FabulaValue* args, size_t count,
                         FabulaValue* result) {
  return whilePlaying(vm, [&](Play& play) {
    const std::vector<FunctionId>& namesakes = play.routinesNamed(routine);
    if (vm->recorder || !beginPlainCall(play.runtime(), namesakes.front(), 0, {args, count}))
      beginCall(*vm, namesakes, 0, {args, count});
    runCall(*vm, result);
  });
}

FabulaStatus fabula_invoke(FabulaVM* vm, FabulaEntity entity, FabulaMember method, const FabulaValue* args,
                           size_t count, FabulaValue* result) {
  return whilePlaying(vm, [&](Play& play) {
    const FoundMember& member = memberAt(play, method, FABULA_METHOD);
    Runtime& runtime = play.runtime();
    const Entity* self =
        member.home == FoundMember::Home::Class ? findLive(runtime.state, play.handles.unpublished(entity)) : nullptr;
    if (self != nullptr && member.holders[self->type.index] != 0 && !vm->recorder &&
        beginPlainCall(runtime, runtime.module.classes[self->type].methods[member.index],
                       play.handles.unpublished(entity), {args, count})) [[likely]] {
      runCall(*vm, result);
    } else {
      invokeOtherwise(*vm, member, entity, {args, count}, result);
    }
  });
}

FabulaStatus fabula_send(FabulaVM* vm, const char* target, const char* message, const FabulaValue* args, size_t count) {
  return posting(vm, [&](Play& play) {
    const MessageId id = lookUp(play.catalogue->messages, "message", message);
    const std::string name = textIn(target, "the target");
    if (vm->visit != nullptr && !play.catalogue->classes.contains(name) && entityNamed(play.runtime(), name) == 0)
      refuseUnknown("entity", name);
    send(*vm, id, 0, name, {args, count});
  });
}

FabulaStatus fabula_send_to(FabulaVM* vm, FabulaEntity entity, FabulaMember message, const FabulaValue* args,
                            size_t count) {
  return posting(vm, [&](Play& play) {
    const MessageId id(memberAt(play, message, FABULA_MESSAGE).index);
    if (Handles::isRow(entity)) refuse("a row takes no messages");
    send(*vm, id, play.handles.resolve(entity), "", {args, count});
  });
}
