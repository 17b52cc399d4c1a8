#include "vm/events/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"

namespace fabula {
namespace {

/// Slots for values of these types, which it releases again.
class Converted {
 public:
  Converted(Runtime& runtime, const std::vector<TypeId>& types, std::string_view name, std::span<const Value> values)
      : Converted(runtime, slotTypes(runtime.module, types)) {
    if (values.size() != types.size()) {
      throw ScriptError(fmt::format("{} takes {} argument{}, not {}", name, types.size(), types.size() == 1 ? "" : "s",
                                    values.size()));
    }
    Slot* next = slots_.data();
    for (std::size_t i = 0; i < values.size(); ++i) {
      assignValue(runtime, types[i], values[i], next);
      next += slotCount(runtime.module.types, types[i]);
    }
  }
  Converted(const Converted&) = delete;
  ~Converted() { heap_.releaseAll(slots_.data(), scalars_); }

  std::span<const Slot> lent() const { return slots_; }
  std::span<const Slot> counted() const {
    heap_.retainAll(slots_.data(), scalars_);
    return slots_;
  }

 private:
  Converted(Runtime& runtime, std::vector<TypeId> scalars)
      : heap_(runtime.state.heap), scalars_(std::move(scalars)), slots_(scalars_.size()) {}

  Heap& heap_;
  std::vector<TypeId> scalars_;
  std::vector<Slot> slots_;
};

template <class Row>
const Row& rowAt(const std::vector<Row>& rows, u64 index) {
  if (index >= rows.size()) throw ScriptError("this input names a part that the game doesn't have");
  return rows[index];
}

const Entity& liveEntity(const Runtime& runtime, Slot handle) {
  const Entity* entity = findLive(runtime.state, handle);
  if (entity == nullptr) throw ScriptError("this entity is gone");
  return *entity;
}

void requireWritable(const Variable& variable, bool isField) {
  if (variable.kind != Variable::Kind::Plain) throw ScriptError(fmt::format("{} is a constant", variable.name));
  if (isField && variable.slot == kNameSlot) throw ScriptError("an entity's name can't change");
}

void setVariable(Runtime& runtime, Slot handle, u64 index, std::span<const Value> value) {
  const Module& module = runtime.module;
  const Variable& variable =
      rowAt(handle == 0 ? module.globals : module.classes[liveEntity(runtime, handle).type].variables, index);
  requireWritable(variable, handle != 0);
  storeVariable(runtime, handle, variable, Converted(runtime, {variable.type}, variable.name, value).counted().data());
}

void setCell(Runtime& runtime, const Input& input) {
  Economy& economy = runtime.economy;
  const Slot row = economy.withSerial(input.target);
  if (row == 0) throw ScriptError("this row is gone");
  const ReaField& field = rowAt(runtime.module.reaTypes[economy.typeOf(row)].columns, input.id);
  const Converted value(runtime, {field.type}, field.name, input.values);
  for (u32 at = 0; at < value.lent().size(); ++at) economy.store(row, field.slot + at, value.lent()[at]);
}

void spawnForHost(Runtime& runtime, const Input& input) {
  const Class& type = rowAt(runtime.module.classes, input.id);
  if (type.kind != Class::Kind::Spawned) throw ScriptError(fmt::format("{} isn't a class that is spawned", type.name));
  for (std::size_t at = 0; at + 1 < input.values.size(); at += 2) {
    const Variable& field = rowAt(type.variables, intSlot(input.values[at].integer));
    requireWritable(field, true);
    const Converted trial(runtime, {field.type}, field.name, {&input.values[at + 1], 1});
  }
  Work& work = runtime.state.work;
  const Slot handle = createSpawned(runtime, ClassId(input.id), true);
  // Ahead of anything that `created` has posted, and on the agenda, so that no event comes between.
  work.outside.posted.insert(work.outside.posted.begin(), {Input::Kind::Furnish, 0, handle, "", input.values});
  work.agenda.push_back({Job::Kind::Posted});
  work.agenda.push_back({Job::Kind::Construct, 0, handle});
  work.returned = toValue(runtime, kEntity, &handle);
}

void furnish(Runtime& runtime, const Input& input) {
  for (std::size_t at = 0; at + 1 < input.values.size() && findLive(runtime.state, input.target) != nullptr; at += 2)
    setVariable(runtime, input.target, intSlot(input.values[at].integer), {&input.values[at + 1], 1});
}

void sendForHost(Runtime& runtime, const Input& input) {
  const auto& classes = runtime.module.classes;
  std::vector<Slot> targets;
  if (input.target != 0) {
    if (findLive(runtime.state, input.target) != nullptr) targets = {input.target};
  } else if (const auto type = std::ranges::find(classes, input.text, &Class::name); type != classes.end()) {
    targets = entitiesOf(runtime, ClassId(type - classes.begin()));
  } else if (const Slot entity = entityNamed(runtime, input.text); entity != 0) {
    targets = {entity};
  } else {
    throw ScriptError(fmt::format("there is no entity {}", input.text));
  }
  const Message& message = rowAt(runtime.module.messages, input.id);
  const Converted arguments(runtime, message.parameters, message.name, input.values);
  for (const Slot entity : targets) queueMessage(runtime, MessageId(input.id), entity, 0, arguments.lent().data());
}

/// One that has been cancelled since its end was posted is passed over.
void finishRequest(Runtime& runtime, const Input& input) {
  Tasks& tasks = runtime.state.tasks;
  const auto found = tasks.requests.find(input.target);
  if (found == tasks.requests.end()) return;
  const TaskId id = found->second;
  Task& task = tasks.rows[id];
  if (task.wait == Wait::Native) {
    const Function& native = runtime.module.functions[task.native];
    const Value result = input.values.empty() ? Value() : input.values[0];
    if (result.kind == Value::Kind::None && !canBeNone(runtime.module, native.result))
      throw ScriptError(fmt::format("{} needs a result", native.name));
    const Converted trial(runtime, {native.result}, native.name, {&result, 1});
    task.outcome = {result};
  }
  tasks.requests.erase(found);
  task.due = std::min(task.due, runtime.state.now);  // A walker has arrived, however early.
  endWait(runtime, id);
}

}  // namespace

void takeInput(Runtime& runtime, const Input& input) {
  switch (input.kind) {
    using enum Input::Kind;
    case SetVariable: setVariable(runtime, input.target, input.id, input.values); break;
    case SetCell: setCell(runtime, input); break;
    case AddRow: runtime.economy.add(std::array{ReaSeed{input.text, ReaTypeId(input.id), input.values}}); break;
    case RemoveRow: runtime.economy.destroy(runtime.economy.withSerial(input.target)); break;
    case Spawn: spawnForHost(runtime, input); break;
    case Destroy:
      if (findLive(runtime.state, input.target) != nullptr) destroy(runtime, input.target);
      break;
    case Fire: return queueEvent(runtime, input.text);
    case Send: return sendForHost(runtime, input);
    case Finish: return finishRequest(runtime, input);
    case Furnish: return furnish(runtime, input);
    default: throw ScriptError(input.text);
  }
  runtime.state.work.changed = true;
}

void post(Runtime& runtime, Input input) {
  Work& work = runtime.state.work;
  if (work.outside.posted.empty()) work.afterDrain.push_back({Job::Kind::Posted});
  work.outside.posted.push_back(std::move(input));
}

void takePosted(Runtime& runtime) {
  Outside& outside = runtime.state.work.outside;
  if (outside.posted.empty()) return;
  const Input input = std::move(outside.posted[outside.taken++]);
  if (2 * outside.taken >= outside.posted.size()) {
    outside.posted.erase(outside.posted.begin(), outside.posted.begin() + std::exchange(outside.taken, 0));
  }
  if (!outside.posted.empty()) runtime.state.work.afterDrain.push_back({Job::Kind::Posted});
  runtime.spend(kEffectSteps);
  try {
    takeInput(runtime, input);
  } catch (const ScriptError& error) {
    throw PlacedError(
        fmt::format("{}{}", input.kind == Input::Kind::Fail ? "" : "what the host queued doesn't fit: ", error.what()),
        {});
  }
}

void beginHostCall(Runtime& runtime, FunctionId id, std::span<const Value> values) {
  const Function& function = rowAt(runtime.module.functions, id.index);
  const bool routine = function.kind == Function::Kind::Routine || function.kind == Function::Kind::Action;
  if (!routine || function.latent || function.native)
    throw ScriptError(fmt::format("{} can't be called from outside", function.name));
  Work& work = runtime.state.work;
  if (!work.frames.empty()) throw ScriptError("other code is still running");
  if (function.owner && values.size() != function.parameters.size() && !values.empty()) {
    const Converted miscounted(runtime, {function.parameters.begin() + 1, function.parameters.end()}, function.name,
                               values.subspan(1));
  }
  const Converted arguments(runtime, function.parameters, function.name, values);
  if (function.owner) liveEntity(runtime, arguments.lent()[0]);
  Slot* registers = activate(runtime, Activation::Kind::HostCall, id);
  std::ranges::copy(arguments.counted(), registers);
  work.returned = {};
  work.changed = true;
}

void storeVariable(Runtime& runtime, Slot entity, const Variable& variable, const Slot* slots) {
  if (entity != 0 && variable.slot == kPositionSlot) runtime.moved(entity);
  const std::vector<TypeId>& layout = runtime.module.types[variable.type].slots;
  Slot* place = (entity == 0 ? runtime.state.globals.data() : runtime.fieldsOf(*runtime.find(entity))) + variable.slot;
  runtime.state.heap.releaseAll(place, layout);
  std::copy_n(slots, layout.size(), place);
}

bool canBeNone(const Module& module, TypeId type) {
  const TypeKind kind = module.types[type].kind;
  return kind == TypeKind::Void || kind == TypeKind::Thing || kind == TypeKind::Room || kind == TypeKind::Entity ||
         kind == TypeKind::ReaEntity || kind == TypeKind::Routine;
}

}  // namespace fabula
