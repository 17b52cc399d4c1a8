#include "vm/debug/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "vm/bytecode/builtins.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/locals.hpp"
#include "vm/events/values.hpp"
#include "vm/internals/internals.hpp"
#include "vm/support/text.hpp"

namespace fabula::debug {
namespace {

Call callAt(const Runtime& runtime, FunctionId id, u32 next) {
  const Function& function = runtime.function(id);
  const u32 pc = next == 0 ? 0 : next - 1;
  return {qualifiedName(runtime.module, function), next == 0 ? function.location : function.locations[pc], id, pc};
}

void addRunners(const Runtime& runtime, TaskId id, std::vector<Call>& calls) {
  const Tasks& tasks = runtime.state.tasks;
  for (id = tasks.rows[id].parent; id; id = tasks.rows[id].parent) {
    const Task& task = tasks.rows[id];
    if (task.pc > 0 && runtime.module.functions[task.function].code[task.pc - 1].op == Op::Run) {
      calls.emplace_back(callAt(runtime, task.function, task.pc)).task = id;
    }
  }
}

std::string reasonOf(const Runtime& runtime, const Task& task) {
  const Module& module = runtime.module;
  const std::string until = fmt::format("until {} ms", formatReal(static_cast<double>(task.due) / 1000));
  if (task.done && polls(module, task)) {
    std::string_view line = sourceLine(module, callAt(runtime, task.function, task.pc).location);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (line.empty()) return "its condition";
    return fmt::format("the condition in `{}`", line.substr(0, codePointOffset(line, 100)));
  }
  if (task.done) return "its next turn";
  switch (task.wait) {
    case Wait::Event: return "the event " + jsonString(task.event);
    case Wait::Line: return fmt::format("a line of {}, {}", module.things[task.thing].name, until);
    case Wait::Walk: return fmt::format("a walk of {}, {}", module.things[task.thing].name, until);
    case Wait::Choice: return fmt::format("an answer from 1 to {}", task.options.size());
    case Wait::Answer: return "an answer";
    case Wait::EntityWalk:
      return "its walk to " + toText(Value::ofPoint(runtime.state.entities.walks.at(task.walker).to));
    case Wait::Native: return module.functions[task.native].name;
    case Wait::Nothing: return "the code before it to end or wait";
    default: return "time, " + until;
  }
}

Named namedValue(const Runtime& runtime, const std::string& name, TypeId type, const Slot* slots) {
  try {
    return {name, toValue(runtime, type, slots), type};
  } catch (const ScriptError& error) {
    return {name, Value::ofName(fmt::format("({})", error.what())), kVoid};
  }
}

std::vector<Named> scriptLocalsOf(const Runtime& runtime, const Call& call) {
  const State& state = runtime.state;
  const bool runs = !call.task || hasLocalsInGlobals(runtime, call.task);
  std::vector<Named> found;
  u32 offset = 0;
  for (const ScriptLocal& local : runtime.function(call.function).scriptLocals) {
    const Variable& variable = runtime.module.globals[local.variable];
    const Slot* slots =
        runs ? &state.globals[variable.slot] : &state.tasks.rows[keeperOf(runtime, call.task)].locals.slots[offset];
    if (call.pc >= local.begin && call.pc < local.end)
      found.push_back(namedValue(runtime, variable.name, variable.type, slots));
    offset += slotCount(runtime.module.types, variable.type);
  }
  return found;
}

}  // namespace

bool hasLocalsInGlobals(const Runtime& runtime, TaskId task) {
  const std::vector<Activation>& running = runtime.state.work.activations;
  return !running.empty() && running[0].kind == Activation::Kind::Script &&
         keeperOf(runtime, TaskId(running[0].detail)) == keeperOf(runtime, task);
}

Inspector::Inspector(const Machine& machine) : runtime_(Internals::of(machine)) {}

Location Inspector::locationOf(const Moment& moment) const {
  const Module& module = runtime_.module;
  switch (moment.kind) {
    case Moment::Kind::Statement: return runtime_.function(moment.function).statements[moment.index].location;
    case Moment::Kind::Action: return module.reaActions[ReaActionId(moment.index)].location;
    case Moment::Kind::State: {
      const Class& type = module.classes[findEntity(runtime_.state, moment.entity)->type];
      return moment.index == kNone ? type.location : type.states[moment.index].location;
    }
    case Moment::Kind::Message:
      if (runtime_.state.work.frames.empty()) return module.messages[MessageId(moment.index)].location;
      return runtime_.function(runtime_.state.work.frames.back().function).location;
    default: break;
  }
  // An event stands at the first thing that it reaches.
  if (const std::vector<TaskId>& woken = runtime_.state.work.triggering.woken; !woken.empty()) {
    return callAt(runtime_, runtime_.state.tasks.rows[woken[0]].function, runtime_.state.tasks.rows[woken[0]].pc)
        .location;
  }
  const auto known = runtime_.program.events.find(moment.event);
  if (known == runtime_.program.events.end()) return {};
  const Program::EventInfo& event = known->second;
  if (!event.triggers.empty()) return runtime_.program.trigger(event.triggers[0]).location;
  if (event.action) return module.functions[event.action].location;
  return event.message ? module.messages[event.message].location : Location();
}

u32 startOf(const Function& function, u32 statement) {
  const auto marker = std::ranges::find_if(
      function.code, [&](const Instruction& each) { return each.op == Op::Statement && each.a == statement; });
  return static_cast<u32>(marker - function.code.begin());
}

bool Inspector::writes(const Moment& statement) const {
  const Function& function = runtime_.function(statement.function);
  for (const Instruction& each : std::span(function.code).subspan(startOf(function, statement.index) + 1)) {
    if (each.op == Op::Statement) break;
    if (changesGame(each) || hasTrait(each.op, kChangesPlace)) return true;
  }
  return false;
}

std::string_view Inspector::eventBehind(MessageId message) const {
  const Work& work = runtime_.state.work;
  for (u64 age = 1; age <= std::min<u64>(work.deliveries, work.recent.size()); ++age) {
    const Slot taken = work.recent[(work.deliveries - age) % work.recent.size()], id = taken >> 8;
    const auto kind = static_cast<QueueEntry>(taken & 0xFF);
    if (kind == QueueEntry::Event && id < runtime_.module.events.size()) return runtime_.module.events[id].name;
    if (kind != QueueEntry::Message || id != message.index) break;
  }
  return {};
}

bool Inspector::stillRuns(const Call& call, Slot self) const {
  const Work& work = runtime_.state.work;
  return call.frame < depth() && work.frames[call.frame].function == call.function &&
         (self == 0 || work.stack[work.frames[call.frame].base] == self);
}

bool Inspector::stillWaits(const Call& call) const {
  if (!call.task) return findEntity(runtime_.state, call.self) != nullptr;
  if (!runtime_.state.tasks.rows.has(call.task)) return false;
  const Task& task = runtime_.state.tasks.rows[call.task];
  if (task.wait == Wait::Unused) return false;
  if (call.level == kNone) return task.parent && task.function == call.function && task.pc == call.pc + 1;
  return call.level < task.frames.size() && task.frames[call.level].function == call.function;
}

const Slot* Inspector::registersOf(const Call& call) const {
  const State& state = runtime_.state;
  if (stillRuns(call, 0)) return state.work.stack.data() + state.work.frames[call.frame].base;
  if (call.level == kNone || !stillWaits(call)) return nullptr;
  const Task& task = state.tasks.rows[call.task];
  return task.slots.data() + task.frames[call.level].base;
}

Slot Inspector::selfOf(const Call& call) const {
  const Slot* registers = registersOf(call);
  return registers != nullptr && runtime_.function(call.function).owner ? registers[0] : 0;
}

std::vector<Call> Inspector::runningCalls(const Moment* moment) const {
  const Work& work = runtime_.state.work;
  std::vector<Call> calls;
  for (auto index = static_cast<u32>(work.frames.size()); index-- > 0;) {
    calls.push_back(callAt(runtime_, work.frames[index].function, work.frames[index].pc));
    calls.back().frame = index;
  }
  if (!work.activations.empty() && work.activations[0].kind == Activation::Kind::Script) {
    addRunners(runtime_, TaskId(work.activations[0].detail), calls);
  }
  if (calls.empty() && moment != nullptr) {
    const bool action = moment->kind == Moment::Kind::Action;
    calls.push_back({action ? runtime_.module.reaActions[ReaActionId(moment->index)].name : "(the scheduler)",
                     locationOf(*moment)});
  }
  return calls;
}

std::vector<Call> Inspector::waitingCalls(TaskId id) const {
  const Task& task = runtime_.state.tasks.rows[id];
  std::vector<Call> calls;
  for (auto level = static_cast<u32>(task.frames.size()); level-- > 0;) {
    calls.emplace_back(callAt(runtime_, task.frames[level].function, task.frames[level].pc)).task = id;
    calls.back().level = level;
  }
  if (!calls.empty()) return calls;
  calls.emplace_back(callAt(runtime_, task.function, task.pc)).task = id;
  addRunners(runtime_, id, calls);
  return calls;
}

bool polls(const Module& module, const Task& task) {
  if (task.pc == 0) return false;
  const Instruction& instruction = module.functions[task.function].code[task.pc - 1];
  return instruction.op == Op::Builtin && static_cast<Builtin>(instruction.a) == Builtin::WaitTurn;
}

std::vector<Waiter> Inspector::waiters() const {
  const State& state = runtime_.state;
  const std::vector<Activation>& running = state.work.activations;
  std::vector<Waiter> found;
  for (const TaskId root : state.tasks.runs) {
    for (std::vector<TaskId> open(root ? 1 : 0, root); !open.empty();) {
      const TaskId id = open.back();
      const Task& task = state.tasks.rows[id];
      open.pop_back();
      for (TaskId child = task.lastChild; child; child = state.tasks.rows[child].previous) open.push_back(child);
      const bool runs =
          !running.empty() && running[0].kind == Activation::Kind::Script && running[0].detail == id.index;
      if (!task.firstChild && !runs)
        found.push_back({runtime_.module.scripts[task.script].name, reasonOf(runtime_, task), id});
    }
  }
  for (const u32 row : state.entities.order) {
    const Entity& entity = state.entities.rows[row];
    if (entity.task)
      found.push_back(
          {std::string(nameOf(state, entity)), reasonOf(runtime_, state.tasks.rows[entity.task]), entity.task});
  }
  return found;
}

std::vector<Named> Inspector::localsOf(const Call& call) const {
  std::vector<Named> found;
  if (call.task && !stillWaits(call)) return found;
  if (call.function && !runtime_.function(call.function).scriptLocals.empty()) return scriptLocalsOf(runtime_, call);
  const Slot* registers = registersOf(call);
  if (registers == nullptr) return found;
  const Function& function = runtime_.function(call.function);
  for (const Local& local : function.locals) {
    if (call.pc >= local.begin && call.pc < local.end)
      found.push_back(namedValue(runtime_, local.name, local.type, registers + local.first));
  }
  const bool hasSelf = function.owner || (function.kind == Function::Kind::Rule && !function.parameters.empty());
  if (hasSelf && std::ranges::none_of(function.locals, [](const Local& local) { return local.first == 0; })) {
    found.insert(found.begin(), namedValue(runtime_, "self", function.registers[0], registers));
  }
  return found;
}

std::vector<Named> Inspector::pairsOf(ReaActionId action) const {
  constexpr std::size_t kMostSources = 50;
  const Economy& economy = runtime_.economy;
  const auto valueOf = [&](Slot entity) { return Value::ofName(reaNameOf(runtime_, entity)); };
  const std::vector<Slot> sources = economy.sources(action);
  std::vector<Named> found{{"sources", Value::ofInt(std::ssize(sources)), kInt}};
  for (const Slot source : std::span(sources).first(std::min(sources.size(), kMostSources))) {
    found.push_back({"targets of " + valueOf(source).text, Value::ofList({}), kVoid});
    for (const Slot target : economy.targets(action, source)) found.back().value.items.push_back(valueOf(target));
  }
  return found;
}

std::vector<Named> Inspector::globals() const {
  std::vector<Named> found;
  for (const Variable& global : runtime_.module.globals) {
    if (global.kind == Variable::Kind::Plain)
      found.push_back(namedValue(runtime_, global.name, global.type, &runtime_.state.globals[global.slot]));
  }
  return found;
}

std::vector<Named> Inspector::fieldsOf(TypeId type, Slot handle) const {
  const Module& module = runtime_.module;
  std::vector<Named> found;
  if (module.types[type].kind == TypeKind::ReaEntity && runtime_.economy.alive(handle)) {
    for (const ReaField& field : module.reaTypes[runtime_.economy.typeOf(handle)].columns) {
      std::vector<Slot> slots(slotCount(module.types, field.type));
      for (u32 at = 0; at < slots.size(); ++at) slots[at] = runtime_.economy.load(handle, field.slot + at);
      found.push_back(namedValue(runtime_, field.name, field.type, slots.data()));
    }
  }
  const Entity* entity = module.types[type].kind == TypeKind::Entity ? findEntity(runtime_.state, handle) : nullptr;
  if (entity == nullptr) return found;
  const Class& declared = module.classes[entity->type];
  const ClassState* state = entity->state == kNone ? nullptr : &declared.states[entity->state];
  found.push_back({"state", Value::ofString(state != nullptr ? state->name : ""), kString});
  for (const Variable& field : declared.variables) {
    if (field.state != kNone && (state == nullptr || field.slot - state->firstSlot >= state->slotCount)) continue;
    found.push_back(
        namedValue(runtime_, field.name, field.type, runtime_.state.heap.arena().data() + entity->fields + field.slot));
  }
  return found;
}

}  // namespace fabula::debug
