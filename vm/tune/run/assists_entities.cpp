// The out-of-line work on entities, of classes and of REA.

#include "vm/events/entities.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/roster.hpp"
#include "vm/events/transitions.hpp"
#include "vm/tune/run/assists.hpp"

namespace fabula::tune {
namespace {

bool isOfClass(const Context& context, const Entity& entity, u64 type) {
  return type == kNone || expands(context.runtime->module, entity.type, ClassId(type));
}

/// Whether entering its first state runs no code, and tells the host nothing.
[[gnu::noinline]] bool beginsQuietly(const Context& context, ClassId type) {
  const u32 first = context.runtime->module.classes[type].firstState;
  return first == kNone || (context.classes[type.index].states[first + 1].init == nullptr &&
                            !context.runtime->traces(Options::Trace::Everything));
}

/// As createSpawned, for a class with TunedProgram::Class::fresh.
[[gnu::always_inline]] inline Slot createQuickly(Context& context, ClassId type, Entity::Phase phase) {
  const TunedProgram::Class& plan = context.classes[type.index];
  Runtime& runtime = *context.runtime;
  Heap& heap = runtime.state.heap;
  const Slot name = numberedName(heap, plan.prefix, ++runtime.state.entities.classes[type].spawned);
  const u32 fields = allocateFields(heap, plan.block, name);
  Slot* const slots = heap.arena().data() + fields;
  Slot* to = slots;
  for (const auto& group : plan.fresh) {
    std::memcpy(to, group.data(), sizeof group);
    to += group.size();
  }
  slots[kNameSlot] = name;
  return enrol(runtime, type, fields, phase);
}

}  // namespace

FABULA_ASSIST(Spawn) {
  Runtime& runtime = *context.runtime;
  const ClassId type(op.k);
  const TunedProgram::Class& plan = context.classes[type.index];
  const bool deferred = op.d != 0, complete = plan.stateless && !deferred;
  if (!deferred && !complete && !beginsQuietly(context, type)) {
    ++context.cursor.fuel;  // The plain interpreter counts the step itself.
    return false;
  }
  const bool quick = !plan.fresh.empty();
  const Slot handle = r[op.a] =
      quick ? createQuickly(context, type, complete ? Entity::Phase::Looping : Entity::Phase::Fresh)
            : createSpawned(runtime, type, false);
  context.entities = runtime.state.entities.rows.data();
  if (deferred) {
    Job& job = runtime.state.work.agenda.emplace_back();
    job.kind = Job::Kind::FirstInit;
    job.index = kNone;
    job.handle = handle;
  } else if (!complete || !quick) {
    enterFirstState(runtime, handle);
  }
  return true;
}

FABULA_ASSIST(Begin) {
  const Entity* entity = context.find(r[op.b]);
  if (entity != nullptr && !context.classes[entity->type.index].stateless && !beginsQuietly(context, entity->type))
    return false;
  begin(*context.runtime, r[op.b]);
  return true;
}

// A caller whose self this is finds out when it next refocuses.
FABULA_ASSIST(Destroy) {
  const Slot handle = r[op.b];
  Entity* entity = context.find(handle);
  if (entity == nullptr) return true;
  const TunedProgram::Class& plan = context.classes[entity->type.index];
  if (!startsLoop(*entity) || entity->running != kNone || (op.d != 0 && handle == r[0]) || plan.native ||
      plan.states[entity->state + 1].exit != nullptr) {
    return false;
  }
  Runtime& runtime = *context.runtime;
  if (runtime.state.entities.walks.empty()) {
    strikeOff(runtime, *entity, static_cast<u32>(handle), plan.counted, plan.block);
  } else {
    removeEntity(runtime, handle);
  }
  return true;
}

FABULA_ASSIST(List) {
  const Metered metered(context);
  return replace(*context.heap, r[op.a],
                 listEntities(*context.runtime, ClassId(op.k), TypeId(op.c), op.d != 0 ? listedAfter(r[op.b]) : kNone));
}

FABULA_ASSIST(LoadUnit) {
  const Economy& economy = context.runtime->economy;
  if (!economy.alive(r[op.b])) return false;
  r[op.a] = economy.load(r[op.b], static_cast<u32>(op.k));
  return true;
}

FABULA_ASSIST(StoreUnit) {
  Economy& economy = context.runtime->economy;
  if (economy.inFrame() || !economy.alive(r[op.b])) return false;
  economy.store(r[op.b], static_cast<u32>(op.k), r[op.c]);
  return true;
}

FABULA_ASSIST(CountUnits) {
  r[op.a] = context.runtime->economy.count(ReaTypeId(op.k));
  return true;
}

FABULA_ASSIST(Moved) {
  context.runtime->moved(r[op.b]);
  return true;
}
FABULA_ASSIST(First) {
  r[op.a] = firstOf(*context.runtime, ClassId(op.k));
  return true;
}
FABULA_ASSIST(IsOfClass) {
  const Entity* entity = context.find(r[op.b]);
  r[op.a] = entity != nullptr && isOfClass(context, *entity, op.k);
  return true;
}
FABULA_ASSIST(Narrow) {
  const Entity* entity = context.find(r[op.b]);
  if (entity != nullptr && !isOfClass(context, *entity, op.k)) return false;
  r[op.a] = r[op.b];
  return true;
}
FABULA_ASSIST(Send) {
  if (context.find(r[op.b]) == nullptr) return true;
  const MessageId message(op.k);
  const Program::MessageInfo& info = context.runtime->program.messages[message];
  std::vector<Slot>& queue = context.runtime->state.work.queue;
  if (queue.capacity() - queue.size() < 3 + info.slots.size()) {
    queueMessage(*context.runtime, message, r[op.b], r[op.a], r + op.c);
    return true;
  }
  queue.push_back(headOfEntry(QueueEntry::Message, message.index));
  queue.push_back(r[op.b]);
  queue.push_back(r[op.a]);
  for (std::size_t at = 0; at < info.slots.size(); ++at) {
    queue.push_back(r[op.c + at]);
    if (info.counted && context.heap->isCounted(info.slots[at])) context.retain(r[op.c + at]);
  }
  return true;
}

}  // namespace fabula::tune
