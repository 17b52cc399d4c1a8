#include "vm/explore/causes.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

/// The Offer of the innermost option whose code holds this instruction, or kNone.
u32 offerAround(const Function& function, u32 pc) {
  for (u32 at = pc; at-- > 0;) {
    if (function.code[at].op == Op::Offer && function.code[at].a <= pc && pc < endOfOption(function, at)) return at;
  }
  return kNone;
}

Move ofScript(const Script& script, Nouns nouns) {
  for (const Trigger& trigger : script.triggers) {
    const auto fits = [&](std::size_t at) {
      return at < trigger.objects.size() ? nouns[at] && (!trigger.objects[at] || trigger.objects[at] == nouns[at])
                                         : !nouns[at];
    };
    if (trigger.kind == Trigger::Kind::Sentence && fits(0) && fits(1))
      return {Move::Kind::Sentence, Move::Part::Whole, trigger.verb, nouns[0], nouns[1], 0, {}, trigger.location};
  }
  return {.kind = Move::Kind::Strike, .text = script.name, .location = script.location};
}

Move ofTask(const Stepper& stepper, const State& state, TaskId id, u32 pc) {
  const Module& module = stepper.study().summary.module();
  const Task& leaf = state.tasks.rows[id];
  for (const Task* task = &leaf; task->parent; task = &state.tasks.rows[task->parent], pc = task->pc) {
    const Function& function = module.functions[task->function];
    if (const u32 offer = offerAround(function, pc - 1); offer != kNone)
      return stepper.optionAt(task->function, function.code[offer].a);
  }
  return ofScript(module.scripts[leaf.script], leaf.nouns);
}

Move ofClass(const Class& type) { return {.kind = Move::Kind::Strike, .text = type.name, .location = type.location}; }

}  // namespace

Move causeOf(const Model& model, const Rule& rule) {
  Stepper& stepper = model.stepper();
  const Module& module = stepper.study().summary.module();
  const Move& move = model.move(rule.move);
  if (move.kind != Move::Kind::Strike && move.kind != Move::Kind::Continue) return move;
  const State& state = stepper.exampleOf(rule.from);
  const auto ofEntity = [&](Slot handle) {
    return ofClass(module.classes[state.entities.rows[static_cast<u32>(handle)].type]);
  };
  if (move.kind == Move::Kind::Continue) {
    const Activation& running = state.work.activations.front();
    if (running.kind == Activation::Kind::Script)
      return ofTask(stepper, state, TaskId(running.detail), state.work.frames.front().pc + 1);
    return running.entity != 0 ? ofEntity(running.entity) : move;
  }
  const auto clock = static_cast<ClockId>(move.number);
  const std::vector<Pending>& pending = stepper.pendingAt(rule.from);
  const auto struck = std::ranges::find(pending, clock, &Pending::clock);
  if (struck == pending.end() || struck->lane != kNone) {
    const auto [script, type, idle] = stepper.lanes()[stepper.encoder().clocks()[clock].lane];
    return type ? ofClass(module.classes[type]) : ofScript(module.scripts[script], {});
  }
  if (struck->turn && !state.answers.empty())
    return {.kind = Move::Kind::Answer,
            .number = state.answers.front().integer,
            .location = stepper.encoder().placeOf(state, *struck)};
  if (struck->turn)
    return ofEntity(state.entities.order[struck->rank != kNone ? struck->rank : state.entities.awake.from(0)]);
  if (!struck->timer.task) return ofScript(module.scripts[struck->timer.script], {});
  const Task& task = state.tasks.rows[struck->timer.task];
  return task.entity != 0 ? ofEntity(task.entity) : ofTask(stepper, state, struck->timer.task, task.pc);
}

Move firstSynonymOf(const Module& module, const Move& sentence) {
  for (const Script& script : module.scripts) {
    if (std::ranges::count(script.triggers, sentence.location, &Trigger::location) == 0) continue;
    if (Move first = ofScript(script, {sentence.first, sentence.second}); first.kind == sentence.kind) return first;
  }
  return sentence;
}

bool hasOwnEffect(const Slice& slice, const Move& option) {
  const Summary& summary = slice.summary();
  const auto changes = [&](NodeId id) {
    const auto isNamed = [&](CellId cell) {
      return slice.tracks(cell) &&
             (summary[cell].variable == nullptr || summary[cell].variable->kind == Variable::Kind::Plain);
    };
    return std::ranges::any_of(summary[id].stores, isNamed) || summary.isCallOf(id, Builtin::SetRoom) ||
           summary.isCallOf(id, Builtin::SetRoomAt) || summary.isCallOf(id, Builtin::SetPlayer);
  };
  for (const FunctionId id : summary.module().functions.ids()) {
    const Function& function = summary.module().functions[id];
    const auto begin = static_cast<u32>(option.number);
    if (begin >= function.code.size() || function.locations[begin] != option.location) continue;
    const u32 offer = offerAround(function, begin);
    for (u32 pc = begin; offer != kNone && pc < endOfOption(function, offer); ++pc) {
      if (changes(summary.flow().at(id, pc))) return true;
      for (const FunctionId callee : summary[summary.flow().at(id, pc)].callees) {
        for (const FunctionId inner : withCallees(summary, callee)) {
          if (std::ranges::any_of(instructionsOf(summary, inner), changes)) return true;
        }
      }
    }
  }
  return false;
}

}  // namespace fabula::explore
