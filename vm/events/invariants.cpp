#include "vm/events/invariants.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace fabula {
namespace {

void insist(bool holds, std::string_view invariant) {
  if (!holds) throw std::logic_error(fmt::format("the VM has broken an invariant: {}", invariant));
}

/// Counts the holders of each object afresh.
class HeapAudit {
 public:
  explicit HeapAudit(const Runtime& runtime) : runtime_(runtime), module_(runtime.module), heap_(runtime.state.heap) {}

  void run() {
    const State& state = runtime_.state;
    const Program& program = runtime_.program;
    u64 slots = 0;
    for (const Slot text : program.texts) hold(text, kString);
    for (u32 code = 0; code < Heap::kLetters && heap_.letters() != 0; ++code)
      hold(heap_.letters() + Slot{code} * Arena::kSmallest, kString);
    holdAll(state.globals.data(), program.globalSlots);
    for (const u32 row : state.entities.order) {
      if (row == 0) continue;
      const std::vector<TypeId>& fields = program.classes[state.entities.rows[row].type].slots;
      holdAll(heap_.arena().data() + state.entities.rows[row].fields, fields);
      slots += Arena::blockSize(fields.size());
    }
    for (const Task& task : state.tasks.rows) {
      for (const Frame& frame : task.frames)
        holdAll(task.slots.data() + frame.base, module_.functions[frame.function].registers);
      for (std::size_t at = 0; at < task.locals.slots.size(); ++at) {
        const Program& program = runtime_.program;
        hold(task.locals.slots[at], program.globalSlots[program.functions[task.locals.body].localSlots[at]]);
      }
    }
    for (const ReaTypeId type : module_.reaTypes.ids()) holdTable(module_.reaTypes[type], state.economy.tables[type]);
    while (!unopened_.empty()) {
      const auto [array, element] = unopened_.back();
      unopened_.pop_back();
      const std::vector<TypeId>& layout = module_.types[element].slots;
      for (u64 at = 0; at < heap_.size(array); ++at) holdAll(heap_.slots(array) + at * layout.size(), layout);
    }
    for (const auto& [object, holders] : holders_) {
      insist(heap_.header(object).count == holders, "an object's count is the number of its holders");
      slots += heap_.header(object).block;
    }
    insist(slots == heap_.arena().allocatedSlots(), "each block belongs to an entity, or to an object that is held");
  }

 private:
  void hold(Slot object, TypeId scalar) {
    const Type& type = module_.types[scalar];
    if (!type.isCounted() || object == 0 || holders_[object]++ > 0) return;
    heap_.forEachKey(object, [&](Slot key) {
      if (holders_[key]++ == 0) unopened_.emplace_back(key, heap_.header(key).element);
    });
    if (type.isCollection() && heap_.holdsCounted(TypeId(type.of))) unopened_.emplace_back(object, type.of);
  }
  void holdAll(const Slot* slots, std::span<const TypeId> types) {
    for (const TypeId scalar : types) hold(*slots++, scalar);
  }
  void holdTable(const ReaType& type, const EntityTable& table) {
    for (const Slot name : table.names) hold(name, kString);
    const Column* column = table.columns.data();
    for (const ReaField& field : type.columns) {
      for (const TypeId scalar : module_.types[field.type].slots) {
        for (const Slot slot : *column++) hold(slot, scalar);
      }
    }
  }

  const Runtime& runtime_;
  const Module& module_;
  const Heap& heap_;
  std::unordered_map<Slot, u32> holders_;
  std::vector<std::pair<Slot, TypeId>> unopened_;
};

void auditTasks(const State& state) {
  const Tasks& tasks = state.tasks;
  std::size_t unused = 0, foreground = 0, choices = 0;
  for (const TaskId id : tasks.rows.ids()) {
    const Task& task = tasks.rows[id];
    if (task.wait == Wait::Unused) {
      ++unused;
      continue;
    }
    foreground += task.timed && !task.background ? 1 : 0;
    choices += task.wait == Wait::Choice ? 1 : 0;
    const bool requested = task.request != 0 && tasks.requests.contains(task.request);
    if (task.wait == Wait::Line || task.wait == Wait::Walk || (task.wait == Wait::Native && !task.done))
      insist(task.timed || requested, "a timer or the host will end each line, walk and latent call");
    if (task.entity != 0) {
      insist(state.entities.rows[static_cast<u32>(task.entity)].task == id, "an entity knows its task");
      continue;
    }
    if (task.isFloorWalk()) {
      insist(task.wait == Wait::Walk && state.stage.things[task.thing].walk == id, "a task without code is a walk");
      continue;
    }
    insist(task.wait != Wait::Nothing, "at rest, each task of a script waits");
    insist(task.parent ? tasks.rows[task.parent].script == task.script : tasks.runs[task.script] == id,
           "a script's tasks form one tree");
    const bool holdsOthers = task.wait == Wait::Branches || task.wait == Wait::Lingering;
    insist(holdsOthers == static_cast<bool>(task.firstChild), "a task has children just if it waits for them");
    TaskId previous;
    for (TaskId child = task.firstChild; child; previous = std::exchange(child, tasks.rows[child].next))
      insist(tasks.rows[child].parent == id && tasks.rows[child].previous == previous, "children are linked both ways");
    insist(task.lastChild == previous, "a task knows its last child");
  }
  insist(unused == tasks.unused.size(), "each unused task is on the free list");
  insist(foreground == tasks.foreground, "the timers that settling waits for are counted");
  insist(choices == tasks.choices.size(), "each open choice is listed");
}

void auditEntities(const State& state) {
  const Entities& entities = state.entities;
  insist(std::ranges::count(entities.order, 0) == entities.gone, "the gaps in the order of entities are counted");
  for (u32 rank = 0; rank < entities.order.size(); ++rank) {
    if (entities.order[rank] == 0) continue;
    const Entity& entity = entities.rows[entities.order[rank]];
    insist(entity.rank == rank, "an entity knows its rank");
    insist(entity.running == kNone, "at rest, no entity's code runs");
    const bool failed = entity.phase == Entity::Phase::FailedInInit || entity.phase == Entity::Phase::FailedInLoop;
    insist(entity.phase == Entity::Phase::Looping || (entity.task ? entity.phase == Entity::Phase::Entering : failed),
           "at rest, an entity waits in its init, is past it or has failed");
  }
}

}  // namespace

void checkInvariants(const Runtime& runtime) {
  HeapAudit(runtime).run();
  auditTasks(runtime.state);
  auditEntities(runtime.state);
}

}  // namespace fabula
