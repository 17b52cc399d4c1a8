#include "vm/debug/evaluate.hpp"

#include "vm/events/frames.hpp"
#include "vm/events/locals.hpp"
#include "vm/internals/internals.hpp"

namespace fabula::debug {
namespace {

/// Puts a call that doesn't run on the stack, so that a snippet finds it as it would one that does.
class Understudy {
 public:
  Understudy(Runtime& runtime, const Call& call)
      : runtime_(runtime), state_(runtime.state), call_(call), first_(static_cast<u32>(state_.work.frames.size())) {}

  /// Gives the call's frame.
  u32 enter() {
    if (call_.level == kNone) {
      activate(runtime_, Activation::Kind::Plain, call_.function, call_.self);
      if (call_.task) enterScript();
      return first_;
    }
    // With its callers, to whose registers a `var` parameter may refer.
    for (u32 level = 0; level <= call_.level; ++level) {
      const Frame waiting = task().frames[level];
      if (level == 0) {
        activate(runtime_, Activation::Kind::Plain, waiting.function);
      } else {
        pushFrame(runtime_, waiting.function);
      }
      state_.work.frames.back().pc = waiting.pc;
      copy(waiting.function, &task().slots[waiting.base], runtime_.registers(state_.work.frames.back()));
    }
    return first_ + call_.level;
  }

  void handBack() {
    if (call_.task && call_.level == kNone) return leaveScript();
    for (u32 level = 0; call_.task && level <= call_.level; ++level) {
      const Frame& waiting = task().frames[level];
      copy(waiting.function, runtime_.registers(state_.work.frames[first_ + level]), &task().slots[waiting.base]);
    }
  }

  void leave() {
    if (state_.work.frames.size() > first_) unwind(runtime_, first_);
  }

 private:
  Task& task() { return state_.tasks.rows[call_.task]; }

  void copy(FunctionId function, const Slot* from, Slot* to) {
    for (const TypeId type : runtime_.function(function).registers) state_.heap.assign(*to++, *from++, type);
  }

  /// Where `noun1` and `noun2` are read.
  Nouns& nouns() {
    const Activation& outermost = state_.work.activations.front();
    if (outermost.kind != Activation::Kind::Script) return state_.work.triggering.nouns;
    return state_.tasks.rows[TaskId(outermost.detail)].nouns;
  }

  void enterScript() {
    exchanges_ = !hasLocalsInGlobals(runtime_, call_.task);
    if (exchanges_) exchangeLocals(runtime_, call_.task);
    nouns_ = std::exchange(nouns(), Nouns(task().nouns));
    testing_ = std::exchange(state_.work.triggering.testing, true);
  }

  void leaveScript() {
    if (exchanges_) exchangeLocals(runtime_, call_.task);
    nouns() = nouns_;
    state_.work.triggering.testing = testing_;
  }

  Runtime& runtime_;
  State& state_;
  const Call& call_;
  u32 first_;
  Nouns nouns_;
  bool exchanges_ = false, testing_ = false;
};

}  // namespace

Machine::Evaluation evaluateIn(Machine& machine, const Call& call, std::shared_ptr<const Snippet> snippet) {
  if (call.frame != kNone) return machine.evaluate(std::move(snippet), call.frame);
  const Inspector inspector(machine);
  if (!inspector.stillWaits(call)) return {.failure = Failure{"this call has ended"}};
  Runtime& runtime = Internals::of(machine);
  Understudy understudy(runtime, call);
  Machine::Evaluation evaluation;
  try {
    const u32 frame = understudy.enter();
    evaluation = machine.evaluate(std::move(snippet), frame);
    if (runtime.state.work.frames.size() <= frame || !inspector.stillWaits(call))
      throw ScriptError("an expression can't end the code that it stands in");
    understudy.handBack();
  } catch (const ScriptError& error) {
    evaluation.failure = Failure{error.what()};
  }
  understudy.leave();
  return evaluation;
}

}  // namespace fabula::debug
