#include "vm/events/scripts.hpp"

#include <algorithm>

#include "vm/events/frames.hpp"
#include "vm/events/locals.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

Task& taskAt(Runtime& runtime, TaskId id) { return runtime.state.tasks.rows[id]; }

bool isCutscene(const Module& module, const Task& task) {
  const Fork* started = forkOf(module, task);
  return started != nullptr && started->kind == Fork::Kind::Cutscene;
}

/// Its fork can no longer complete, or just has.
void stopWaitingForBranches(Runtime& runtime, Task& task) {
  if (task.wait != Wait::Branches) return;
  if (isCutscene(runtime.module, task)) --runtime.state.tasks.cutscenes;
  task.wait = Wait::Lingering;
  task.pending = 0;
  task.winner = kNone;
  task.starting = task.failed = false;
  ++task.generation;
}

/// For a task without children.
void removeTask(Runtime& runtime, TaskId id) {
  Tasks& tasks = runtime.state.tasks;
  Task& task = tasks.rows[id];
  stopWaitingForBranches(runtime, task);
  if (task.parent) {
    Task& parent = tasks.rows[task.parent];
    (task.previous ? tasks.rows[task.previous].next : parent.firstChild) = task.next;
    (task.next ? tasks.rows[task.next].previous : parent.lastChild) = task.previous;
  } else {
    tasks.runs[task.script] = {};
  }
  freeTask(runtime, id);
}

/// Removes it, and those above it, while they only linger and have no children left.
void prune(Runtime& runtime, TaskId id) {
  while (id && taskAt(runtime, id).wait == Wait::Lingering && !taskAt(runtime, id).firstChild) {
    const TaskId parent = taskAt(runtime, id).parent;
    removeTask(runtime, id);
    id = parent;
  }
}

void cancelChildren(Runtime& runtime, TaskId id, u32 sparedBranch) {
  for (TaskId child = taskAt(runtime, id).firstChild; child;) {
    const TaskId next = taskAt(runtime, child).next;
    if (taskAt(runtime, child).branch != sparedBranch) cancelTree(runtime, child);
    child = next;
  }
}

/// What follows the fork runs next.
void complete(Runtime& runtime, TaskId id) {
  const Fork* started = forkOf(runtime.module, taskAt(runtime, id));
  if (started != nullptr && started->kind == Fork::Kind::Race) cancelChildren(runtime, id, taskAt(runtime, id).winner);
  Task& task = taskAt(runtime, id);
  stopWaitingForBranches(runtime, task);
  const u32 next = started != nullptr ? started->next : task.pc;
  if (task.firstChild) {
    const bool background = task.background;
    id = addChild(runtime, task.parent, task.branch, task.function, next);
    taskAt(runtime, id).background = background;
  } else {
    task.wait = Wait::Nothing;
    task.pc = next;
    endLocals(runtime, id);
  }
  makeReady(runtime, id);
}

/// Completes the fork if it has; and if it never can, that interrupts the branch that it stands in.
void decide(Runtime& runtime, TaskId id) {
  while (true) {
    Task& task = taskAt(runtime, id);
    if (task.wait != Wait::Branches) return prune(runtime, id);
    if (task.starting) return;
    const Fork* started = forkOf(runtime.module, task);
    const bool needsAll = started != nullptr && started->kind == Fork::Kind::All;
    if (needsAll ? task.pending == 0 && !task.failed : task.winner != kNone) return complete(runtime, id);
    if (task.pending > 0) return;

    const TaskId parent = task.parent;
    stopWaitingForBranches(runtime, task);
    if (!task.firstChild) removeTask(runtime, id);
    id = parent;
    if (Task& above = taskAt(runtime, id); above.wait == Wait::Branches) {
      --above.pending;
      above.failed = true;
    }
  }
}

void endTask(Runtime& runtime, TaskId id, bool completed) {
  const TaskId parent = taskAt(runtime, id).parent;
  const u32 branch = taskAt(runtime, id).branch;
  removeTask(runtime, id);
  if (Task& above = taskAt(runtime, parent); above.wait == Wait::Branches) {
    --above.pending;
    above.failed |= !completed;
    if (completed && above.winner == kNone) above.winner = branch;
  }
  decide(runtime, parent);
}

TaskId suspendScript(Runtime& runtime, Wait wait) {
  if (runtime.state.work.activations.back().kind != Activation::Kind::Script) {
    throw ScriptError("only a script's own code can do this");
  }
  return suspend(runtime, wait);
}

void checkRoom(Runtime& runtime, std::size_t tasks) {
  runtime.state.heap.arena().require(tasks * sizeof(Task));
  const Activation& activation = runtime.state.work.activations.back();
  if (activation.kind == Activation::Kind::Script &&
      taskAt(runtime, TaskId(activation.detail)).depth >= runtime.options.maxDepth) {
    failTooDeep(runtime);
  }
}

}  // namespace

const Fork* forkOf(const Module& module, const Task& task) {
  if (task.pc == 0) return nullptr;
  const Function& function = module.functions[task.function];
  const Instruction& instruction = function.code[task.pc - 1];
  return instruction.op == Op::Fork ? &function.forks[instruction.a] : nullptr;
}

bool onlyWalksPlayer(const Runtime& runtime, TaskId run) {
  const Tasks& tasks = runtime.state.tasks;
  TaskId id = run;
  for (; tasks.rows[id].firstChild; id = tasks.rows[id].firstChild) {
    const Task& task = tasks.rows[id];
    if (task.firstChild != task.lastChild) return false;
    if (task.wait == Wait::Branches && isCutscene(runtime.module, task)) return false;
  }
  return tasks.rows[id].wait == Wait::Walk && tasks.rows[id].thing == runtime.state.stage.player;
}

TaskId addChild(Runtime& runtime, TaskId parent, u32 branch, FunctionId function, u32 pc) {
  const TaskId id = newTask(runtime);
  Task& task = taskAt(runtime, id);
  Task& above = taskAt(runtime, parent);
  task.function = function;
  task.pc = pc;
  task.script = above.script;
  task.nouns = above.nouns;
  task.background = above.background;
  task.parent = parent;
  task.branch = branch;
  task.depth = above.depth + 1;
  task.previous = above.lastChild;
  (above.lastChild ? taskAt(runtime, above.lastChild).next : above.firstChild) = id;
  above.lastChild = id;
  if (above.locals.body != function && forkOf(runtime.module, above) == nullptr) beginLocals(runtime, parent, function);
  return id;
}

TaskId startRun(Runtime& runtime, ScriptId script, Nouns nouns, bool background) {
  const TaskId id = newTask(runtime);
  Task& root = taskAt(runtime, id);
  root.wait = Wait::Lingering;
  root.function = runtime.module.scripts[script].body;
  root.script = script;
  root.nouns = nouns;
  root.background = background;
  runtime.state.tasks.runs[script] = id;
  return addChild(runtime, id, 0, root.function, 0);
}

void makeReady(Runtime& runtime, TaskId task) {
  runtime.state.work.agenda.push_back({Job::Kind::Resume, task.index, taskAt(runtime, task).generation});
}

void resumeScript(Runtime& runtime, TaskId id) {
  const Task& task = taskAt(runtime, id);
  activate(runtime, Activation::Kind::Script, task.function);
  runtime.state.work.frames.back().pc = task.pc;
  runtime.state.work.activations.back().detail = id.index;
  exchangeLocals(runtime, id);
}

void sortInSourceOrder(const Tasks& tasks, std::vector<TaskId>& ids) {
  const auto above = [&](TaskId id) { return tasks.rows[id].parent; };
  const auto before = [&](TaskId a, TaskId b) {
    if (tasks.rows[a].script != tasks.rows[b].script) return tasks.rows[a].script < tasks.rows[b].script;
    while (tasks.rows[a].depth > tasks.rows[b].depth) a = above(a);
    while (tasks.rows[b].depth > tasks.rows[a].depth) b = above(b);
    for (; above(a) != above(b); b = above(b)) a = above(a);
    if (tasks.rows[a].branch != tasks.rows[b].branch) return tasks.rows[a].branch < tasks.rows[b].branch;
    if (a == b || tasks.rows[a].pc != tasks.rows[b].pc) return tasks.rows[a].pc < tasks.rows[b].pc;
    // What lingers from two turns of one loop: the older is first among its siblings.
    return tasks.rows[a].order < tasks.rows[b].order;
  };
  if (ids.size() > 1) std::ranges::stable_sort(ids, before);
}

void fork(Runtime& runtime, const Fork& fork) {
  checkRoom(runtime, fork.branches.size());
  const TaskId id = suspendScript(runtime, Wait::Branches);
  Task& task = taskAt(runtime, id);
  const FunctionId function = task.function;
  task.pending = static_cast<u32>(fork.branches.size());
  task.order = runtime.state.tasks.nextOrder++;
  task.starting = true;
  if (fork.kind == Fork::Kind::Cutscene) ++runtime.state.tasks.cutscenes;
  runtime.state.work.agenda.push_back({Job::Kind::Started, id.index, task.generation});
  for (u32 branch = 0; branch < fork.branches.size(); ++branch) {
    const TaskId child = addChild(runtime, id, branch, function, fork.branches[branch].start);
    taskAt(runtime, child).background |= fork.branches[branch].background;
  }
  for (TaskId child = taskAt(runtime, id).lastChild; child; child = taskAt(runtime, child).previous) {
    makeReady(runtime, child);
  }
}

void runSubscript(Runtime& runtime, FunctionId body) {
  checkRoom(runtime, 1);
  runtime.countStep();
  const TaskId id = suspendScript(runtime, Wait::Branches);
  taskAt(runtime, id).pending = 1;
  taskAt(runtime, id).order = runtime.state.tasks.nextOrder++;
  makeReady(runtime, addChild(runtime, id, 0, body, 0));
}

void gotoScript(Runtime& runtime, FunctionId body) {
  runtime.countStep();
  const TaskId keeper = keeperOf(runtime, suspendScript(runtime, Wait::Nothing));
  // A script that jumps to itself has stored the arguments in its own parameters.
  if (taskAt(runtime, keeper).locals.body == body) exchangeArguments(runtime, keeper);
  cancelChildren(runtime, keeper, kNone);
  endLocals(runtime, keeper);
  makeReady(runtime, addChild(runtime, keeper, 0, body, 0));
}

void endBranch(Runtime& runtime) { endTask(runtime, suspendScript(runtime, Wait::Nothing), true); }

void breakOut(Runtime& runtime, const Fork* fork) {
  TaskId id = taskAt(runtime, suspendScript(runtime, Wait::Nothing)).parent;
  while (id && forkOf(runtime.module, taskAt(runtime, id)) != fork) id = taskAt(runtime, id).parent;
  if (!id) throw ScriptError("there is no loop here to leave");
  cancelChildren(runtime, id, kNone);
  if (taskAt(runtime, id).wait == Wait::Branches) {
    complete(runtime, id);
  } else {
    prune(runtime, id);
  }
}

void finishStarting(Runtime& runtime, TaskId task) {
  taskAt(runtime, task).starting = false;
  decide(runtime, task);
}

void interrupt(Runtime& runtime, TaskId task) { endTask(runtime, task, false); }

void cancelTree(Runtime& runtime, TaskId top) {
  for (TaskId id = top;;) {
    while (const TaskId child = taskAt(runtime, id).firstChild) id = child;
    const TaskId parent = taskAt(runtime, id).parent;
    removeTask(runtime, id);
    if (id == top) return;
    id = parent;
  }
}

}  // namespace fabula
