#include "vm/events/locals.hpp"

#include <utility>

#include "vm/events/scripts.hpp"

namespace fabula {

TaskId keeperOf(const Runtime& runtime, TaskId task) {
  const auto& rows = runtime.state.tasks.rows;
  TaskId id = rows[task].parent;
  while (forkOf(runtime.module, rows[id]) != nullptr) id = rows[id].parent;
  return id;
}

void beginLocals(Runtime& runtime, TaskId keeper, FunctionId body) {
  endLocals(runtime, keeper);
  const std::size_t count = runtime.program.functions[body].localSlots.size();
  if (count == 0) return;
  runtime.state.heap.arena().overdraw(count * sizeof(Slot));
  runtime.state.tasks.rows[keeper].locals = {body, std::vector<Slot>(count)};
  exchangeArguments(runtime, keeper);
}

void endLocals(Runtime& runtime, TaskId keeper) {
  BodyLocals& locals = runtime.state.tasks.rows[keeper].locals;
  if (!locals.body) return;
  Heap& heap = runtime.state.heap;
  const std::vector<u32>& globals = runtime.program.functions[locals.body].localSlots;
  for (std::size_t at = 0; at < globals.size(); ++at) {
    if (heap.isCounted(runtime.program.globalSlots[globals[at]])) heap.release(locals.slots[at]);
  }
  heap.arena().refund(globals.size() * sizeof(Slot));
  locals = {};
}

void exchangeLocals(Runtime& runtime, TaskId task) {
  const std::vector<u32>& globals = runtime.program.functions[runtime.state.tasks.rows[task].function].localSlots;
  if (globals.empty()) return;
  std::vector<Slot>& kept = runtime.state.tasks.rows[keeperOf(runtime, task)].locals.slots;
  for (std::size_t at = 0; at < kept.size(); ++at) std::swap(kept[at], runtime.state.globals[globals[at]]);
}

void exchangeArguments(Runtime& runtime, TaskId keeper) {
  BodyLocals& locals = runtime.state.tasks.rows[keeper].locals;
  if (!locals.body) return;
  const Program::FunctionInfo& info = runtime.program.functions[locals.body];
  for (const u32 at : info.arguments) std::swap(locals.slots[at], runtime.state.globals[info.localSlots[at]]);
}

}  // namespace fabula
