#include "cli/debugger/stride.hpp"

#include "vm/debug/inspect.hpp"
#include "vm/events/entities.hpp"

namespace fabula::cli {
namespace {

/// Whether the entity runs a statement in the next frame, unless it waits.
bool loops(const Runtime& runtime, Slot handle) {
  const Entity* entity = findEntity(runtime.state, handle);
  if (entity == nullptr || entity->state == kNone || !runtime.state.entities.awake.contains(entity->rank)) return false;
  const FunctionId loop = runtime.module.classes[entity->type].states[entity->state].loop;
  return loop && !runtime.module.functions[loop].statements.empty();
}

}  // namespace

Stride::Stride(Kind kind, const Runtime& runtime) : kind_(kind), from_(positionOf(runtime)) {}

Stride::Position Stride::positionOf(const Runtime& runtime) {
  const State& state = runtime.state;
  const Work& work = state.work;
  Position here{.activations = work.activations.size()};
  if (work.activations.empty()) return here;
  const Activation& top = work.activations.back();
  here.depth = static_cast<u32>(work.frames.size()) - top.firstFrame;
  here.occasion = {static_cast<u64>(state.now), work.deliveries, top.entity,
                   work.frames[top.firstFrame].function.index};
  if (top.kind == Activation::Kind::Init || top.kind == Activation::Kind::Loop || top.kind == Activation::Kind::Exit)
    here.entity = top.entity;
  if (top.kind != Activation::Kind::Script) return here;
  here.task = TaskId(top.detail);
  here.script = state.tasks.rows[here.task].script;
  here.generation = state.tasks.rows[here.task].generation;
  for (TaskId id = state.tasks.rows[here.task].parent; id; id = state.tasks.rows[id].parent) {
    const Task& above = state.tasks.rows[id];
    here.depth += above.pc > 0 && runtime.module.functions[above.function].code[above.pc - 1].op == Op::Run;
  }
  return here;
}

const Task* Stride::waitingTask(const Runtime& runtime) const {
  const State& state = runtime.state;
  if (const Entity* entity = findEntity(state, from_.entity))
    return entity->task ? &state.tasks.rows[entity->task] : nullptr;
  if (!state.tasks.rows.has(from_.task)) return nullptr;
  const Task& task = state.tasks.rows[from_.task];
  return task.generation == from_.generation && task.wait >= Wait::Event ? &task : nullptr;
}

bool Stride::endsAt(const debug::Moment& moment, const Runtime& runtime) const {
  if (moment.kind != debug::Moment::Kind::Statement && moment.kind != debug::Moment::Kind::Action) return false;
  if (kind_ == Kind::Step || from_.activations == 0) return true;
  if (waitingTask(runtime) != nullptr) return false;
  const Position here = positionOf(runtime);
  const bool shallow = here.depth + (kind_ == Kind::Finish ? 1 : 0) <= from_.depth;
  if (from_.script)
    return runtime.state.tasks.runs[from_.script] ? here.script == from_.script && shallow : here.activations <= 1;
  if (here.activations != from_.activations && (from_.entity == 0 || here.entity != from_.entity))
    return here.activations < from_.activations;
  if (from_.entity == 0) return shallow || here.occasion != from_.occasion;
  if (here.entity == from_.entity)
    return shallow || (from_.depth == 1 && here.depth == 1 && here.occasion != from_.occasion);
  const Entity* entity = findEntity(runtime.state, from_.entity);
  return entity == nullptr || !runtime.state.entities.awake.contains(entity->rank);
}

bool Stride::outlastsInput(const Runtime& runtime) const {
  return from_.activations == 0 || waitingTask(runtime) != nullptr ||
         (from_.script && runtime.state.tasks.runs[from_.script]);
}

std::optional<Micros> Stride::timeToGoOn(const Runtime& runtime) const {
  if (kind_ == Kind::Step) return std::nullopt;
  const Task* task = waitingTask(runtime);
  const Micros now = runtime.state.now, frame = runtime.options.frame;
  if (task == nullptr) return loops(runtime, from_.entity) ? std::optional(frame - now % frame) : std::nullopt;
  if (task->timed) return task->due - now;
  // A `wait until` may look in vain for ever, so it is left to the author's own `wait`.
  const bool polls = debug::polls(runtime, *task);
  const bool walks = task->wait == Wait::EntityWalk && runtime.state.entities.walks.at(task->walker).speed > 0;
  return (task->done && !polls) || walks ? std::optional(frame - now % frame) : std::nullopt;
}

}  // namespace fabula::cli
