#include "vm/api/vm.hpp"
#include "vm/bytecode/builtins.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

bool isEffect(const Module& module, std::string_view name) {
  const auto traces = [&](const BuiltinInfo& info) { return info.is(kTraced) && info.tracedAs == name; };
  const auto standsIn = [&](const Function& function) { return function.native && function.name == name; };
  return name == "state" || name == "options" || name == "ending" || std::ranges::any_of(builtins(), traces) ||
         std::ranges::any_of(module.functions, standsIn);
}

}  // namespace

FabulaStatus fabula_want_effects(FabulaVM* vm, const char* const* names, size_t count) {
  return changing(vm, [&](Play& play) {
    if (vm->recorder) misuse("the effects can't change during a record");
    decltype(Options::effects) wanted;
    if (names != nullptr || vm->config.effect == nullptr) wanted.emplace();
    for (const char* name : std::span(names, names != nullptr ? count : 0)) {
      if (!isEffect(play.machine.module(), required(name, "an effect's name"))) refuseUnknown("effect", name);
      if (vm->config.effect == nullptr) misuse("this VM has no `effect` callback");
      wanted->insert(name);
    }
    Runtime& runtime = play.runtime();
    runtime.options.effects = vm->options.effects = wanted;
    runtime.options.trace = Options::Trace::Everything;
    runtime.listen();
  });
}

FabulaStatus fabula_set_allocator(FabulaVM* vm, FabulaAllocator allocator, void* user) {
  return changing(vm, [&](Play& play) {
    if (vm->course != FabulaVM::Course::Unstarted) misuse("the allocator comes before the start");
    const Allocator chosen{required(allocator, "the allocator"), user};
    try {
      play.runtime().state.heap.arena().setAllocator(chosen);
    } catch (const ScriptError& error) {
      throw Problem(FABULA_NO_MEMORY, error.what());
    }
    vm->options.allocator = chosen;
  });
}

FabulaStatus fabula_get_memory(FabulaVM* vm, uint64_t* used, uint64_t* heap) {
  return reading(vm, [&](Play& play) {
    const Arena& arena = play.machine.state().heap.arena();
    if (used != nullptr) *used = arena.usedBytes();
    if (heap != nullptr) *heap = arena.bufferBytes();
  });
}
