#pragma once

#include "vm/events/runtime.hpp"

/// The tree of tasks that is a script's run: forks, joins and cancellation.
namespace fabula {

/// A new run's first task, which has yet to be made ready.
TaskId startRun(Runtime& runtime, ScriptId script, Nouns nouns, bool background);
/// A new last child, with its parent's script, nouns and background.
TaskId addChild(Runtime& runtime, TaskId parent, u32 branch, FunctionId function, u32 pc);
/// It runs next, before whatever is on the agenda.
void makeReady(Runtime& runtime, TaskId task);
void resumeScript(Runtime& runtime, TaskId task);
/// By script, then by where in its tree each stands.
void sortInSourceOrder(const Tasks& tasks, std::vector<TaskId>& ids);

/// The fork that a task started, or null if it is a root or started a Run.
const Fork* forkOf(const Module& module, const Task& task);

/// Whether all that this run waits for is a walk of the player outside a Cutscene.
bool onlyWalksPlayer(const Runtime& runtime, TaskId run);

/// The instructions, for the running task.
void fork(Runtime& runtime, const Fork& fork);
void runSubscript(Runtime& runtime, FunctionId body);
void gotoScript(Runtime& runtime, FunctionId body);
void endBranch(Runtime& runtime);
/// Completes the enclosing fork, or for null the script's body.
void breakOut(Runtime& runtime, const Fork* fork);

/// All of the task's branches have run up to their first wait.
void finishStarting(Runtime& runtime, TaskId task);
/// A waiting task's branch ends without completing.
void interrupt(Runtime& runtime, TaskId task);
/// Ends a task and all below it, telling no one above. For a root, that is the whole run.
void cancelTree(Runtime& runtime, TaskId task);

}  // namespace fabula
