#include "vm/debug/stride.hpp"

#include "vm/debug/inspect.hpp"
#include "vm/events/entities.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::debug {
namespace {

/// Whether the entity runs a statement in the next frame, unless it waits.
bool loops(const Runtime& runtime, Slot handle) {
  const Entity* entity = findEntity(runtime.state, handle);
  if (entity == nullptr || entity->state == kNone || !runtime.state.entities.awake.contains(entity->rank)) return false;
  const FunctionId loop = runtime.module.classes[entity->type].states[entity->state].loop;
  return loop && !runtime.module.functions[loop].statements.empty();
}

}  // namespace

// What follows a wait is never a routine's first statement, so there a step into is a step over.
Stride::Stride(Kind kind, const Machine& machine, TaskId waiting)
    : runtime_(Internals::of(machine)),
      kind_(waiting && kind == Kind::Step ? Kind::Next : kind),
      from_(waiting ? positionOf(waiting) : position()) {}

void Stride::placeInScript(Position& position, TaskId task) const {
  const auto& rows = runtime_.state.tasks.rows;
  position.task = task;
  position.script = rows[task].script;
  position.generation = rows[task].generation;
  for (TaskId id = rows[task].parent; id; id = rows[id].parent) {
    const Task& above = rows[id];
    position.depth += above.pc > 0 && runtime_.module.functions[above.function].code[above.pc - 1].op == Op::Run;
  }
}

Stride::Position Stride::positionOf(TaskId waiting) const {
  const Task& task = runtime_.state.tasks.rows[waiting];
  Position there{.entity = task.entity, .depth = std::max(static_cast<u32>(task.frames.size()), 1U), .activations = 1};
  if (task.script) placeInScript(there, waiting);
  return there;
}

Stride::Position Stride::position() const {
  const State& state = runtime_.state;
  const Work& work = state.work;
  Position here{.activations = work.activations.size()};
  if (work.activations.empty()) return here;
  const Activation& top = work.activations.back();
  here.depth = static_cast<u32>(work.frames.size()) - top.firstFrame;
  here.occasion = {static_cast<u64>(state.now), work.deliveries, top.entity,
                   work.frames[top.firstFrame].function.index};
  if (top.kind == Activation::Kind::Init || top.kind == Activation::Kind::Loop || top.kind == Activation::Kind::Exit)
    here.entity = top.entity;
  if (top.kind == Activation::Kind::Script) placeInScript(here, TaskId(top.detail));
  return here;
}

const Task* Stride::waitingTask() const {
  const State& state = runtime_.state;
  if (const Entity* entity = findEntity(state, from_.entity))
    return entity->task ? &state.tasks.rows[entity->task] : nullptr;
  if (!state.tasks.rows.has(from_.task)) return nullptr;
  const Task& task = state.tasks.rows[from_.task];
  return task.generation == from_.generation && task.wait >= Wait::Event ? &task : nullptr;
}

bool Stride::endsAt(const Moment& moment) const {
  if (moment.kind != Moment::Kind::Statement && moment.kind != Moment::Kind::Action) return false;
  if (kind_ == Kind::Step || from_.activations == 0) return true;
  if (waitingTask() != nullptr) return false;
  const Position here = position();
  const bool shallow = here.depth + (kind_ == Kind::Finish ? 1 : 0) <= from_.depth;
  if (from_.script)
    return runtime_.state.tasks.runs[from_.script] ? here.script == from_.script && shallow : here.activations <= 1;
  if (here.activations != from_.activations && (from_.entity == 0 || here.entity != from_.entity))
    return here.activations < from_.activations;
  if (from_.entity == 0) return shallow || here.occasion != from_.occasion;
  if (here.entity == from_.entity)
    return shallow || (from_.depth == 1 && here.depth == 1 && here.occasion != from_.occasion);
  const Entity* entity = findEntity(runtime_.state, from_.entity);
  return entity == nullptr || !runtime_.state.entities.awake.contains(entity->rank);
}

bool Stride::outlastsInput() const {
  return from_.activations == 0 || waitingTask() != nullptr ||
         (from_.script && runtime_.state.tasks.runs[from_.script]);
}

std::optional<Micros> Stride::timeToGoOn() const {
  if (kind_ == Kind::Step) return std::nullopt;
  const Task* task = waitingTask();
  const Micros now = runtime_.state.now, frame = runtime_.options.frame;
  if (task == nullptr) return loops(runtime_, from_.entity) ? std::optional(frame - now % frame) : std::nullopt;
  if (task->timed) return task->due - now;
  // A `wait until` may look in vain for ever, so it is left to the author's own `wait`.
  const bool ready = task->done && !polls(runtime_.module, *task);
  const bool walks = task->wait == Wait::EntityWalk && runtime_.state.entities.walks.at(task->walker).speed > 0;
  return ready || walks ? std::optional(frame - now % frame) : std::nullopt;
}

}  // namespace fabula::debug
