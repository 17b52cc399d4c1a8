#include <algorithm>
#include <numeric>

#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/waits.hpp"
#include "vm/interpreter/plain.hpp"
#include "vm/tune/run/context.hpp"

namespace fabula::tune {
namespace {

/// Runs tuned code wherever a plain frame can enter it, and the plain interpreter from each exit to the next entry.
class TunedEngine final : public Engine {
 public:
  TunedEngine(const TunedProgram& program, Census* census)
      : program_(program), visits_(program.program().module.functions.size()) {
    context_.classes = program.classes();
    context_.census = census;
    context_.routines = program.routines();
    context_.letters = program.program().heap.letters();
    context_.bottom[1] = {.handler = handlerFor(Kind::Finish), .kind = Kind::Finish};
    context_.calls[0] = context_.bottom.data();
    context_.cursor.context = &context_;
  }

  void run(Runtime& runtime) override {
    const std::vector<Frame>& frames = runtime.state.work.frames;
    context_.runtime = &runtime;
    context_.heap = &runtime.state.heap;
    context_.globals = runtime.state.globals.data();
    while (!frames.empty() && !runtime.pauseRequested && frames.back().resume != Frame::kAbandoned) {
      const Context::Stop stop = enter(runtime) ? runTuned(runtime) : Context::Stop::Exit;
      if (stop == Context::Stop::Exit) runPlainStretch(runtime);
      if (stop == Context::Stop::Waits) beginWait(runtime);
    }
  }

 private:
  /// Sets the context up for the top frame, if tuned code can go on from where that stands.
  bool enter(Runtime& runtime) {
    Work& work = runtime.state.work;
    const Frame& frame = work.frames.back();
    const u64 below = work.frames.size() - 1, depth = below + 1 + kMaxInlineDepth;
    if (runtime.stepping || frame.function.index >= visits_.size() || depth > runtime.options.maxDepth) return false;
    if (u32& visits = visits_[frame.function.index]; visits < runtime.options.warmUp) {
      ++visits;
      return false;
    }
    const Routine* routine = program_.ready(frame.function);
    const Operation* entry = routine != nullptr ? routine->entries[frame.pc] : nullptr;
    if (entry == nullptr) return false;

    const std::size_t wanted = std::size_t{frame.base} + routine->size + 2 * std::size_t{kExtraSlots};
    if (wanted > work.stack.size()) {
      if (!runtime.state.heap.arena().fits(wanted * sizeof(Slot))) return false;
      growStack(runtime, wanted);
    }
    Context& context = context_;
    context.memory = context.cursor.self = runtime.state.heap.arena().data();
    context.focus(*routine, runtime.registers(frame), below);
    if (routine->hasSelf) {
      const Entity* self = runtime.find(context.cursor.r[0]);
      if (self == nullptr) return false;
      context.cursor.self += self->fields;
    }
    context.entities = runtime.state.entities.rows.data();
    context.stackEnd = work.stack.data() + work.stack.size();
    context.call = context.calls.data();
    context.framesBelow = static_cast<u32>(below - work.activations.back().origin);
    context.cursor.at = entry;
    context.cursor.fuel = runtime.state.steps.fuel;
    return true;
  }

  Context::Stop runTuned(Runtime& runtime) {
    try {
      execute(context_);
    } catch (...) {
      runtime.state.steps.fuel = context_.cursor.fuel;
      restorePlainFrames(runtime);
      takeBackLetters();
      ++runtime.state.work.frames.back().pc;
      throw;
    }
    runtime.state.steps.fuel = context_.cursor.fuel;
    const Context::Stop stop = context_.stop;
    if (stop == Context::Stop::Exit) restorePlainFrames(runtime);
    if (context_.lends) takeBackLetters();
    if (stop == Context::Stop::Returned) leaveEnteredFrame(runtime);
    return stop;
  }

  void takeBackLetters() {
    for (Slot& letter : context_.lent) context_.heap->release(std::exchange(letter, 0));
    context_.lends = false;
  }

  /// Suspends the code that has stopped at a Wait, and begins the next turn as the scheduler would.
  void beginWait(Runtime& runtime) {
    Work& work = runtime.state.work;
    const Operation& wait = *context_.cursor.at;
    const double seconds = asReal(context_.cursor.r[wait.b]);
    if (context_.call == context_.calls.data() && wait.exit->repairs == nullptr) {
      work.frames.back().function = wait.exit->site->function;
      work.frames.back().pc = wait.exit->pc;
    } else {
      restorePlainFrames(runtime);
    }
    ++work.frames.back().pc;
    wait.d != 0 ? waitForTurn(runtime) : waitFor(runtime, Wait::Seconds, seconds * 1e6);
    if (work.frames.empty() && turnsAreNext(work) && takeTurn(runtime)) work.changed = true;
  }

  /// The frames of one routine: its own, and those inlined in it.
  struct Stretch {
    const ExitPoint* exit;
    Slot* registers;
    const Operation** call;
  };

  /// Makes the frames what the plain interpreter's would be, just before the instruction at which the code stopped.
  [[gnu::noinline]] void restorePlainFrames(Runtime& runtime) {
    stretches_.assign(1, {context_.cursor.at->exit, context_.cursor.r, context_.call});
    while (stretches_.back().call != context_.calls.data()) {
      const Stretch inner = stretches_.back();
      const Operation& call = **inner.call;
      stretches_.push_back({call.exit, inner.registers - call.a, inner.call - call.d});
    }
    runtime.state.work.frames.pop_back();
    for (std::size_t at = stretches_.size(); at-- > 0;) {
      const Stretch& stretch = stretches_[at];
      noteFrames(runtime, stretch, *stretch.exit->site, stretch.exit->pc + (at > 0 ? 1 : 0));
    }
    for (const Stretch& stretch : stretches_) {
      if (stretch.exit->repairs == nullptr) continue;
      context_.memory = runtime.state.heap.arena().data();
      context_.call = stretch.call;
      context_.cursor = {stretch.exit->repairs, stretch.registers, &context_, 0, context_.memory};
      execute(context_);
    }
  }

  void noteFrames(Runtime& runtime, const Stretch& stretch, const Site& site, u32 pc) {
    if (site.caller != nullptr) noteFrames(runtime, stretch, *site.caller, site.resumeAt);
    Work& work = runtime.state.work;
    addFrame(work.frames, site.function, pc, static_cast<u32>(stretch.registers - work.stack.data()) + site.base);
    // The frame that the engine entered came with all its counted registers in order.
    if (site.caller == nullptr && stretch.call == context_.calls.data()) return;
    for (const u32 index : site.idle) stretch.registers[index] = 0;
    for (const u32 index : site.borrowed) runtime.state.heap.retain(stretch.registers[index]);
  }

  [[gnu::noinline]] void leaveEnteredFrame(Runtime& runtime) {
    Work& work = runtime.state.work;
    const Routine& routine = *context_.entered;
    work.frames.back().function = routine.function;
    const TypeId type = runtime.module.functions[routine.function].result;
    const std::vector<TypeId>& slots = runtime.module.types[type].slots;
    Slot* const spare = context_.cursor.r + routine.size;
    if (isLightResult(runtime.module, type)) context_.results[0] = *spare;
    if (work.frames.size() > work.activations.back().firstFrame + 1) {
      popFrame(runtime);
      return deliverResult(runtime, context_.results.data());
    }
    std::array<u32, kMaxResultSlots> places;
    std::iota(places.begin(), places.begin() + std::ssize(slots), routine.size);
    std::copy_n(context_.results.data(), slots.size(), spare);
    leaveActivation(runtime, {places.data(), slots.size()});
    if (!slots.empty()) runtime.state.heap.releaseAll(context_.results.data(), slots);
  }

  const TunedProgram& program_;
  std::vector<u32> visits_;  ///< By function, up to Options::warmUp.
  Context context_;
  std::vector<Stretch> stretches_;
};

}  // namespace

std::unique_ptr<Engine> makeEngine(const TunedProgram& program, Census* census) {
  return std::make_unique<TunedEngine>(program, census);
}

}  // namespace fabula::tune
