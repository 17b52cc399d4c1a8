#include "vm/api/vm.hpp"
#include "vm/events/frames.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

/// Gives the machine an input, and runs what follows from it at this instant.
template <class Input>
FabulaStatus give(FabulaVM* vm, const Input& input) noexcept {
  return whilePlaying(vm, [&](Play& play) {
    if (const Refusal refusal = input(play)) refuse(*refusal);
    play.machine.drain();
    vm->run();
  });
}

/// A verb or a thing, whose letter case is free as in a click.
template <class Id, class Row>
Id wordNamed(const Program::ByName<Id>& index, const Table<Id, Row>& rows, const char* noun, const char* name) {
  if (const auto exact = index.find(std::string_view(required(name, "a name"))); exact != index.end())
    return exact->second;
  std::vector<std::string_view> names;
  for (const Row& row : rows) names.push_back(row.name);
  const u32 found = findSpelling(names, name);
  if (found == kNone) refuseUnknown(noun, name);
  return Id(found);
}

ThingId thingNamed(Play& play, const char* name) {
  const ThingId thing = play.machine.thingCalled(required(name, "a name"));
  if (!thing) refuseUnknown("thing", name);
  return thing;
}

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

/// What Machine::call does, without its allocations, for numbers and bools. False if the call is of another kind.
bool beginPlainCall(Runtime& runtime, FunctionId id, const FabulaValue* args, std::size_t count) {
  const Function& function = runtime.module.functions[id];
  if (function.latent || function.native || count != function.parameters.size()) return false;
  if (args == nullptr && count > 0) return false;
  runtime.beginInstant();
  Slot* registers = activateForHost(runtime, id);
  for (std::size_t i = 0; i < count; ++i) {
    if (writePlain(function.parameters[i], args[i], registers + i)) continue;
    unwind(runtime, 0);
    return false;
  }
  runtime.state.work.changed = true;
  return true;
}

void handBack(FabulaVM& vm, const Value& value, FabulaValue& result) {
  if (value.kind != Value::Kind::Int && value.kind != Value::Kind::Real) {
    result = vm.lend(value);
    return;
  }
  result = {};
  result.kind = value.kind == Value::Kind::Int ? FABULA_INT : FABULA_REAL;
  result.integer = value.integer;
  result.real = value.point.x;
}

/// Of the first of the namesakes that takes these values.
void beginCall(Machine& machine, std::span<const FunctionId> namesakes, std::span<const Value> values) {
  Refusal refusal;
  for (const FunctionId id : namesakes) {
    refusal = machine.call(id, values);
    if (!refusal) return;
  }
  refuse(refusal.value_or(""));
}

}  // namespace

[[gnu::always_inline]] inline const std::vector<FunctionId>& Play::routinesNamed(const char* name) {
  auto& recent = recentRoutines_[reinterpret_cast<std::uintptr_t>(required(name, "a name")) % recentRoutines_.size()];
  if (recent == nullptr || !isSameText(recent->first.c_str(), name)) recent = &findRoutines(*catalogue, name);
  return recent->second;
}

FabulaStatus fabula_start(FabulaVM* vm) {
  return changing(vm, [&](Play& play) {
    vm->requireAlive();
    if (play.machine.state().started) misuse("the game has started already");
    play.machine.start();
    play.machine.drain();
    vm->run();
  });
}

FabulaStatus fabula_advance(FabulaVM* vm, int64_t duration) {
  return whilePlaying(vm, [&](Play& play) {
    if (duration < 0) misuse("time can't go back");
    play.machine.advance(duration);
    vm->run();
  });
}

FabulaStatus fabula_settle(FabulaVM* vm) {
  return whilePlaying(vm, [&](Play& play) {
    play.machine.settle();
    vm->run();
  });
}

FabulaStatus fabula_sentence(FabulaVM* vm, const char* verb, const char* first, const char* second) {
  return give(vm, [&](Play& play) {
    const VerbId action = wordNamed(play.catalogue->verbs, play.machine.module().verbs, "verb", verb);
    const ThingId object =
        first == nullptr && second == nullptr && play.machine.standsAlone(action) ? ThingId() : thingNamed(play, first);
    return play.machine.sentence(action, object, second == nullptr ? ThingId() : thingNamed(play, second));
  });
}

FabulaStatus fabula_click(FabulaVM* vm, const char* name) {
  return give(vm, [&](Play& play) { return play.machine.click(required(name, "the name")); });
}

FabulaStatus fabula_key(FabulaVM* vm, const char* name) {
  return give(vm, [&](Play& play) { return play.machine.key(required(name, "the name")); });
}

FabulaStatus fabula_walk(FabulaVM* vm, double x, double y) {
  return give(vm, [&](Play& play) { return play.machine.walk({x, y}); });
}

FabulaStatus fabula_answer(FabulaVM* vm, FabulaValue answer) {
  return give(vm, [&](Play& play) { return play.machine.answer(copyIn(answer, &play.handles)); });
}

FabulaStatus fabula_fire(FabulaVM* vm, const char* event) {
  return give(vm, [&](Play& play) {
    if (!isValidUtf8(required(event, "the event"))) misuse("the event's name isn't UTF-8");
    play.machine.fire(event);
    return Refusal();
  });
}

FabulaStatus fabula_send(FabulaVM* vm, const char* target, const char* message, const FabulaValue* args, size_t count) {
  return give(vm, [&](Play& play) {
    const MessageId id = lookUp(play.catalogue->messages, "message", message);
    return play.machine.send(required(target, "the target"), id, copyIn(args, count, &play.handles));
  });
}

FabulaStatus fabula_call(FabulaVM* vm, const char* routine, const FabulaValue* args, size_t count,
                         FabulaValue* result) {
  return whilePlaying(vm, [&](Play& play) {
    const std::vector<FunctionId>& namesakes = play.routinesNamed(routine);
    if (!beginPlainCall(play.runtime(), namesakes.front(), args, count)) {
      beginCall(play.machine, namesakes, copyIn(args, count, &play.handles));
    }
    play.machine.drain();
    vm->run();
    if (result != nullptr) handBack(*vm, play.runtime().state.work.returned, *result);
  });
}

FabulaStatus fabula_finish(FabulaVM* vm, FabulaRequest request, const FabulaValue* result) {
  return give(vm, [&](Play& play) {
    if (!play.machine.state().tasks.requests.contains(request)) {
      misuse("this request isn't pending: it may have been finished or cancelled");
    }
    return play.machine.finish(request, result == nullptr ? Value() : copyIn(*result, &play.handles));
  });
}
