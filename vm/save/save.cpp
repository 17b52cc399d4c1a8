#include "vm/save/save.hpp"

#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/natives.hpp"
#include "vm/events/recovery.hpp"
#include "vm/events/waits.hpp"
#include "vm/internals/internals.hpp"
#include "vm/save/restorer.hpp"

namespace fabula {
namespace {

template <class Visit>
void forEachRequest(save::Snapshot& snapshot, const Visit& visit) {
  for (save::SavedEntity& entity : snapshot.entities) {
    if (entity.task) visit(entity.task->request);
  }
  for (save::SavedTask& task : snapshot.tasks) visit(task.request);
}

void adopt(const Identities& kept, save::Snapshot& snapshot, Entities& entities) {
  std::size_t taken = 0;
  forEachRequest(snapshot,
                 [&](u64& request) { request = taken++ < kept.requests.size() ? kept.requests[taken - 1] : 0; });
  if (taken != kept.requests.size() || kept.rows.size() != snapshot.entities.size() ||
      kept.natives.size() != kept.rows.size() ||
      std::ranges::count(kept.rows, 0) + std::ranges::count(kept.generations, 0) != 0) {
    throw FormatError(FormatError::Kind::Damaged, "the handles are of another save");
  }
  for (std::size_t at = 0; at < kept.rows.size(); ++at) snapshot.entities[at].row = kept.rows[at];
  for (std::size_t row = 1; row < kept.generations.size(); ++row) entities.rows.push_back({kept.generations[row]});
}

std::vector<Slot> strangersIn(const Runtime& runtime, const Identities* kept) {
  std::set<Slot> known;
  for (std::size_t at = 0; kept != nullptr && at < kept->rows.size(); ++at) {
    if (kept->natives[at] != 0) known.insert(Slot{kept->generations[kept->rows[at]]} << 32 | kept->rows[at]);
  }
  std::vector<Slot> strangers;
  for (const u32 row : runtime.state.entities.order) {
    const bool native = row != 0 && runtime.program.classes[runtime.state.entities.rows[row].type].native;
    if (native && !known.contains(runtime.handleOf(row))) strangers.push_back(runtime.handleOf(row));
  }
  return strangers;
}

void askAgain(Runtime& runtime, TaskId id, bool reloaded) {
  const Task& task = runtime.state.tasks.rows[id];
  if (task.request != 0) return;
  try {
    if (task.wait == Wait::Native && !task.done) requestNative(runtime, id);
  } catch (const TaskError& error) {
    // Each of the others is still to be asked for, so this one is ended now, and reported in its turn.
    runtime.state.failure = describeFailure(runtime, error.what(), id);
    recover(runtime);
    post(runtime, {.kind = Input::Kind::Fail, .text = error.what()});
  }
  if ((task.wait != Wait::Line && task.wait != Wait::Walk) || !runtime.options.offerRequests || reloaded) return;
  const Builtin builtin = task.isFloorWalk()
                              ? Builtin::WalkToPos
                              : static_cast<Builtin>(runtime.module.functions[task.function].code[task.pc - 1].a);
  if (offerToHost(runtime, id, infoOf(builtin).name)) clearTimer(runtime, id);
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

std::string saveGame(const Machine& machine, Identities& identities) {
  if (const Refusal refusal = whyNoSave(machine)) throw ScriptError(*refusal);
  const Runtime& runtime = Internals::of(machine);
  save::Snapshot snapshot = save::capture(runtime);
  identities = {};
  for (const Entity& entity : runtime.state.entities.rows) identities.generations.push_back(entity.generation);
  for (const save::SavedEntity& entity : snapshot.entities) {
    identities.rows.push_back(entity.row);
    identities.natives.push_back(runtime.program.classes[ClassId(entity.type)].native ? 1 : 0);
  }
  forEachRequest(snapshot, [&](u64 request) { identities.requests.push_back(request); });
  return save::encode(snapshot);
}

LoadOutcome restoreGame(Machine& machine, std::string_view bytes, bool anyway, const Identities* kept) {
  save::Snapshot snapshot = save::decode(bytes);
  Runtime& runtime = Internals::of(machine);
  Host nobody;
  Runtime scratch(runtime.program, nobody, runtime.options);
  // Requests go on being numbered upwards, so that a late answer to an old one can't be taken for a new one.
  Tasks& tasks = scratch.state.tasks;
  tasks.nextOrder = runtime.state.tasks.nextOrder;
  if (kept != nullptr) adopt(*kept, snapshot, scratch.state.entities);
  LoadOutcome outcome{.hazards = save::Restorer(snapshot, scratch).run(), .reloaded = kept != nullptr};
  if (!outcome.hazards.empty() && !anyway) return outcome;

  for (const TaskId id : tasks.rows.ids()) {
    if (tasks.rows[id].request == 0) continue;
    tasks.requests[tasks.rows[id].request] = id;
    clearTimer(scratch, id);
  }
  scratch.state.steps = runtime.state.steps;
  machine.restore(std::move(scratch.state));
  reword(runtime);
  runtime.beginInstant();
  outcome.loaded = true;
  outcome.strangers = strangersIn(runtime, kept);
  return outcome;
}

void introduceGame(Machine& machine, const LoadOutcome& outcome) {
  Runtime& runtime = Internals::of(machine);
  for (const Slot entity : outcome.strangers) notifyHost(runtime, [&] { runtime.host->nativeCreated(entity); });
  for (const TaskId id : runtime.state.tasks.rows.ids()) askAgain(runtime, id, outcome.reloaded);
}

LoadOutcome loadGame(Machine& machine, std::string_view bytes, bool anyway) {
  LoadOutcome outcome = restoreGame(machine, bytes, anyway);
  if (outcome.loaded) introduceGame(machine, outcome);
  return outcome;
}

}  // namespace fabula
