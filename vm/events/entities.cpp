#include "vm/events/entities.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/costs.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/recovery.hpp"
#include "vm/events/roster.hpp"
#include "vm/events/transitions.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

using Phase = Entity::Phase;

const ClassState* stateOf(const Runtime& runtime, const Entity& entity) {
  return entity.state == kNone ? nullptr : &runtime.module.classes[entity.type].states[entity.state];
}

std::vector<ClassId> withSubclasses(const Program& program, ClassId type) {
  std::vector<ClassId> family{type};
  for (std::size_t at = 0; at < family.size(); ++at) {
    const std::vector<ClassId>& children = program.classes[family[at]].children;
    family.insert(family.end(), children.begin(), children.end());
  }
  return family;
}

/// Where that passes the limit on memory, the entity's block is freed.
[[gnu::noinline]] void giveCompositeValues(Runtime& runtime, ClassId type, u32 fields) {
  Heap& heap = runtime.state.heap;
  const Program::ClassInfo& info = runtime.program.classes[type];
  try {
    for (const u32 index : info.composite) {
      const Variable& variable = runtime.module.classes[type].variables[index];
      std::vector<Slot> value(slotCount(runtime.module.types, variable.type));
      assignValue(runtime, variable.type, variable.initial, value.data());
      std::ranges::copy(value, heap.arena().data() + fields + variable.slot);
    }
  } catch (const ScriptError&) {
    heap.releaseAll(heap.arena().data() + fields, info.slots);
    heap.arena().free(fields, static_cast<u32>(Arena::blockSize(info.fresh.size())));
    throw;
  }
}

/// Takes over the name's count.
Slot addEntity(Runtime& runtime, ClassId type, Slot name) {
  Heap& heap = runtime.state.heap;
  const Program::ClassInfo& info = runtime.program.classes[type];
  const u32 fields = allocateFields(heap, Arena::blockSize(info.fresh.size()), name);
  Slot* const slots = heap.arena().data() + fields;
  std::ranges::copy(info.fresh, slots);
  slots[kNameSlot] = name;
  if (!info.composite.empty()) giveCompositeValues(runtime, type, fields);
  const Slot handle = enrol(runtime, type, fields, Phase::Fresh);
  if (info.native) notifyHost(runtime, [&] { runtime.host->nativeCreated(handle); });
  return handle;
}

/// Where the stack has no room for it, the entity isn't left between two phases.
void beginOwnCode(Runtime& runtime, Activation::Kind kind, FunctionId function, Slot handle) {
  try {
    activate(runtime, kind, function, handle);
  } catch (const ScriptError&) {
    halt(runtime, *runtime.find(handle));
    throw;
  }
}

void enter(Runtime& runtime, Slot handle, u32 index) {
  Entity& entity = *runtime.find(handle);
  const ClassState* state = index != kNone ? &runtime.module.classes[entity.type].states[index] : nullptr;
  changeState(runtime, entity, index, stateOf(runtime, entity), state);
  if (runtime.traces(Options::Trace::Everything)) {
    notifyHost(runtime, [&] {
      runtime.emit("state", {toValue(runtime, kEntity, &handle), Value::ofString(state != nullptr ? state->name : "")});
    });
  }
  if (state != nullptr && state->init) {
    beginOwnCode(runtime, Activation::Kind::Init, state->init, handle);
  } else {
    finishInit(runtime, handle);
  }
  if (runtime.stepping && runtime.observer->stateEntered(handle, index)) runtime.pauseRequested = true;
}

/// Cancels its wait and runs its `exit`; `finishExit` follows.
void leave(Runtime& runtime, Slot handle, Phase phase, u32 nextState) {
  Entity& entity = *runtime.find(handle);
  if (entity.task) dropEntityTask(runtime, entity.task);
  entity.phase = phase;
  const ClassState* state = stateOf(runtime, entity);
  if (state == nullptr || !state->exit) return finishExit(runtime, handle, nextState);
  beginOwnCode(runtime, Activation::Kind::Exit, state->exit, handle);
  runtime.state.work.activations.back().detail = nextState;
}

bool belongsTo(Runtime& runtime, const Frame& frame, Slot handle) {
  return runtime.function(frame.function).owner && runtime.registers(frame)[0] == handle;
}

/// The lowest frame of the code that a `goto` stands in: the entity's own, and the plain routines between them.
u32 firstOwnFrame(Runtime& runtime, Slot handle) {
  const Work& work = runtime.state.work;
  auto first = static_cast<u32>(work.frames.size() - 1);
  for (u32 at = first; at-- > work.activations.back().firstFrame;) {
    if (belongsTo(runtime, work.frames[at], handle)) {
      first = at;
    } else if (runtime.function(work.frames[at].function).owner) {
      break;
    }
  }
  return first;
}

/// State code that lies deeper, under another entity's method or a `spawn`, ends when control comes back to it.
void abandonStateCode(Runtime& runtime, Entity& entity, Slot handle) {
  Work& work = runtime.state.work;
  const u32 index = std::exchange(entity.running, kNone);
  const std::size_t end =
      index + 1 < work.activations.size() ? work.activations[index + 1].firstFrame : work.frames.size();
  work.activations[index].kind = Activation::Kind::Abandoned;
  for (std::size_t at = work.activations[index].firstFrame; at < end; ++at) {
    if (belongsTo(runtime, work.frames[at], handle)) work.frames[at].resume = Frame::kAbandoned;
  }
}

}  // namespace

std::string_view nameOf(const State& state, const Entity& entity) {
  return state.heap.text(state.heap.arena().data()[entity.fields + kNameSlot]);
}

Slot entityNamed(const Runtime& runtime, std::string_view name) {
  constexpr std::size_t kFew = 32;
  const Entities& entities = runtime.state.entities;
  if (entities.order.size() > kFew) return runtime.state.work.outside.names.find(runtime.state, name);
  for (const u32 row : entities.order) {
    if (row != 0 && nameOf(runtime.state, entities.rows[row]) == name) return runtime.handleOf(row);
  }
  return 0;
}

std::vector<Slot> entitiesOfExactly(const Runtime& runtime, std::span<const ClassId> types) {
  const Entities& entities = runtime.state.entities;
  std::vector<Slot> found;
  for (const ClassId type : types) {
    for (u32 row = entities.classes[type].first; row != 0; row = entities.rows[row].next) {
      found.push_back(runtime.handleOf(row));
    }
  }
  const auto rank = [&](Slot handle) { return entities.rows[static_cast<u32>(handle)].rank; };
  if (!std::ranges::is_sorted(found, {}, rank)) std::ranges::sort(found, {}, rank);
  return found;
}

std::vector<Slot> entitiesOf(const Runtime& runtime, ClassId type) {
  return entitiesOfExactly(runtime, withSubclasses(runtime.program, type));
}

Slot firstOf(const Runtime& runtime, ClassId type) {
  const Entities& entities = runtime.state.entities;
  u32 best = entities.classes[type].first;
  if (!runtime.program.classes[type].children.empty()) {
    for (const ClassId kin : withSubclasses(runtime.program, type)) {
      const u32 row = entities.classes[kin].first;
      if (row != 0 && (best == 0 || entities.rows[row].rank < entities.rows[best].rank)) best = row;
    }
  }
  return best == 0 ? 0 : runtime.handleOf(best);
}

Slot listEntities(Runtime& runtime, ClassId type, TypeId element, u64 most) {
  const Entities& entities = runtime.state.entities;
  const u64 count = std::min<u64>(most, entities.classes[type].live);
  runtime.spend(count / 4);
  const Slot array = runtime.state.heap.resize(0, element, count);
  Slot* const found = runtime.state.heap.slots(array);
  if (runtime.program.classes[type].children.empty()) {
    for (u32 at = 0, row = entities.classes[type].first; at < count; ++at, row = entities.rows[row].next)
      found[at] = runtime.handleOf(row);
    return array;
  }
  // Each class has its own chain, and a heap merges them.
  std::vector<u32> heads;
  for (const ClassId kin : withSubclasses(runtime.program, type)) {
    if (entities.classes[kin].first != 0) heads.push_back(entities.classes[kin].first);
  }
  const auto later = [&](u32 a, u32 b) { return entities.rows[a].rank > entities.rows[b].rank; };
  std::ranges::make_heap(heads, later);
  for (u64 at = 0; at < count; ++at) {
    std::ranges::pop_heap(heads, later);
    found[at] = runtime.handleOf(heads.back());
    heads.back() = entities.rows[heads.back()].next;
    heads.back() == 0 ? heads.pop_back() : void(std::ranges::push_heap(heads, later));
  }
  return array;
}

Slot createEntity(Runtime& runtime, ClassId type, std::string_view name) {
  return addEntity(runtime, type, runtime.state.heap.makeString(name));
}

Slot createSpawned(Runtime& runtime, ClassId type, bool deferred) {
  const Slot name = numberedName(runtime.state.heap, runtime.program.classes[type].prefix,
                                 ++runtime.state.entities.classes[type].spawned);
  const Slot handle = addEntity(runtime, type, name);
  if (deferred) runtime.state.work.agenda.push_back({Job::Kind::FirstInit, kNone, handle});
  return handle;
}

void removeEntity(Runtime& runtime, Slot handle) {
  Entities& entities = runtime.state.entities;
  Entity& entity = entities.rows[static_cast<u32>(handle)];
  const Program::ClassInfo& info = runtime.program.classes[entity.type];
  if (info.native) notifyHost(runtime, [&] { runtime.host->nativeDestroyed(handle); });
  if (const auto walk = entities.walks.find(handle); walk != entities.walks.end()) endWait(runtime, walk->second.task);
  strikeOff(runtime, entity, static_cast<u32>(handle), info.counted,
            static_cast<u32>(Arena::blockSize(info.fresh.size())));
}

void spawn(Runtime& runtime, ClassId type, u32 target, bool deferred) {
  runtime.countStep();
  const Slot handle = createSpawned(runtime, type, deferred);
  runtime.registers(runtime.state.work.frames.back())[target] = handle;
  if (const FunctionId constructor = runtime.module.classes[type].constructor) {
    beginOwnCode(runtime, deferred ? Activation::Kind::Plain : Activation::Kind::Constructor, constructor, handle);
  } else if (!deferred) {
    enterFirstState(runtime, handle);
  }
}

void begin(Runtime& runtime, Slot handle) {
  std::vector<Job>& agenda = runtime.state.work.agenda;
  if (!agenda.empty() && agenda.back().kind == Job::Kind::FirstInit && agenda.back().handle == handle)
    agenda.pop_back();
  enterFirstState(runtime, handle);
}

void destroy(Runtime& runtime, Slot handle) {
  Entity* entity = runtime.find(handle);
  if (entity == nullptr || entity->phase == Phase::Dying) return;
  if (entity->phase == Phase::Leaving) {  // Its `exit` is running already, and runs only once.
    entity->phase = Phase::Dying;
    return;
  }
  leave(runtime, handle, Phase::Dying, kNone);
}

void switchState(Runtime& runtime, u32 state) {
  const Slot handle = runtime.registers(runtime.state.work.frames.back())[0];
  Entity* entity = runtime.find(handle);
  if (entity != nullptr && runsExit(*entity)) {
    throw ScriptError(fmt::format("{} can't switch states while its `exit` runs", nameOf(runtime.state, *entity)));
  }
  const Activation& outermost = runtime.state.work.activations.front();
  if (outermost.kind == Activation::Kind::Gateway && outermost.entity == handle) {
    throw ScriptError("an entity can't switch states while its gateway decides");
  }
  runtime.state.steps.fuel -= kSwitchSteps;
  runtime.countStep();
  const u32 first = firstOwnFrame(runtime, handle);
  unwind(runtime, first);
  if (entity == nullptr) return;
  if (entity->running != kNone) abandonStateCode(runtime, *entity, handle);
  leave(runtime, handle, Phase::Leaving, state);
}

void goBack(Runtime& runtime) {
  const Entity* entity = runtime.find(runtime.registers(runtime.state.work.frames.back())[0]);
  switchState(runtime, entity != nullptr ? entity->previousState : kNone);
}

void enterFirstState(Runtime& runtime, Slot handle, u32 instead) {
  Entity* entity = runtime.find(handle);
  if (entity == nullptr || entity->phase != Phase::Fresh) return;
  const u32 first = instead != kNone ? instead : runtime.module.classes[entity->type].firstState;
  if (first == kNone) {
    entity->phase = Phase::Looping;
  } else {
    enter(runtime, handle, first);
  }
}

void finishInit(Runtime& runtime, Slot handle) {
  Entity* entity = runtime.find(handle);
  if (entity == nullptr) return;
  const ClassState* state = stateOf(runtime, *entity);
  beginLooping(runtime.state.entities, *entity, state != nullptr && state->loop);
}

void finishExit(Runtime& runtime, Slot handle, u32 nextState) {
  if (runtime.find(handle)->phase == Phase::Dying) {
    removeEntity(runtime, handle);
  } else {
    enter(runtime, handle, nextState);
  }
}

void beginTurns(Runtime& runtime) {
  Entities& entities = runtime.state.entities;
  entities.turn = 0;
  entities.turnEnd = static_cast<u32>(entities.order.size());
}

bool takeTurn(Runtime& runtime) {
  Entities& entities = runtime.state.entities;
  for (u32 rank = nextTurn(entities); rank < entities.turnEnd; rank = nextTurn(entities)) {
    entities.turn = rank + 1;
    const u32 row = entities.order[rank];
    const Entity& entity = entities.rows[row];
    if (entity.task) {
      if (resumeEntityTask(runtime, entity.task)) return true;
    } else if (const ClassState* state = stateOf(runtime, entity);
               startsLoop(entity) && state != nullptr && state->loop) {
      activate(runtime, Activation::Kind::Loop, state->loop, runtime.handleOf(row));
      return true;
    }
    entities.awake.erase(rank);
  }
  entities.turn = entities.turnEnd = 0;
  return false;
}

}  // namespace fabula
