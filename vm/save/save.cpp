#include "vm/save/save.hpp"

#include "vm/bytecode/builtins.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/natives.hpp"
#include "vm/events/waits.hpp"
#include "vm/internals/internals.hpp"
#include "vm/save/restorer.hpp"

namespace fabula {
namespace {

/// Tells the host that what it was doing for the state that is being replaced is void.
void takeLeave(Runtime& runtime) {
  for (const auto& [request, task] : runtime.state.tasks.requests) runtime.host->cancel(request);
  for (const u32 row : runtime.state.entities.order) {
    if (row == 0 || !runtime.program.classes[runtime.state.entities.rows[row].type].native) continue;
    runtime.host->nativeDestroyed(runtime.handleOf(row));
  }
}

/// Introduces the loaded state to the host, and asks it again for the lines, walks and latent calls that are under way.
void askAgain(Runtime& runtime) {
  for (const u32 row : runtime.state.entities.order) {
    if (row == 0 || !runtime.program.classes[runtime.state.entities.rows[row].type].native) continue;
    runtime.host->nativeCreated(runtime.handleOf(row));
  }
  Tasks& tasks = runtime.state.tasks;
  for (const TaskId id : tasks.rows.ids()) {
    Task& task = tasks.rows[id];
    if (task.wait == Wait::Native && !task.done) requestNative(runtime, id);
    if ((task.wait != Wait::Line && task.wait != Wait::Walk) || !runtime.options.offerRequests) continue;
    const Builtin builtin = task.isFloorWalk()
                                ? Builtin::WalkToPos
                                : static_cast<Builtin>(runtime.module.functions[task.function].code[task.pc - 1].a);
    if (offerToHost(runtime, id, infoOf(builtin).name)) clearTimer(runtime, id);
  }
}

}  // namespace

Refusal whyNoSave(const Machine& machine) {
  if (machine.failure()) return "the game has stopped with an error";
  if (!machine.state().started) return "the game hasn't started";
  if (!machine.atRest()) return "the game is in the middle of running something: let it get to its next wait";
  return std::nullopt;
}

std::string saveGame(const Machine& machine) {
  if (const Refusal refusal = whyNoSave(machine)) throw ScriptError(*refusal);
  return save::encode(save::capture(Internals::of(machine)));
}

LoadOutcome loadGame(Machine& machine, std::string_view bytes, bool anyway) {
  const save::Snapshot snapshot = save::decode(bytes);
  Runtime& runtime = Internals::of(machine);
  Host nobody;
  Runtime scratch(runtime.program, nobody, runtime.options);
  // Requests go on being numbered upwards, so that a late answer to an old one can't be taken for a new one.
  scratch.state.tasks.nextOrder = runtime.state.tasks.nextOrder;
  LoadOutcome outcome{.hazards = save::Restorer(snapshot, scratch).run()};
  if (!outcome.hazards.empty() && !anyway) return outcome;

  takeLeave(runtime);
  scratch.state.steps = runtime.state.steps;
  machine.restore(std::move(scratch.state));
  reword(runtime);
  runtime.beginInstant();
  outcome.loaded = true;
  try {
    askAgain(runtime);
  } catch (const ScriptError& error) {
    runtime.state.failure = Failure{.message = error.what()};
  }
  return outcome;
}

}  // namespace fabula
