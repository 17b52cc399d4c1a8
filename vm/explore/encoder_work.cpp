// The part of a shape that is code under way: frames, and what a cut finds half done.

#include <algorithm>

#include "vm/events/transitions.hpp"
#include "vm/explore/encoder.hpp"

namespace fabula::explore {

const std::vector<u32>& Encoder::neededRegisters(const Frame& frame, bool atCut) {
  const auto [known, fresh] = registers_.try_emplace({frame.function, frame.pc, atCut});
  if (fresh) {
    const Liveness liveness(module_, module_.functions[frame.function]);
    const u32 pc = atCut ? frame.pc : frame.pc - 1;
    for (const u32 reg : atCut ? liveness.before(pc) : liveness.across(pc)) {
      const NodeId value = summary_.flow().valueIn(frame.function, pc, reg);
      if (value && slice_.needs(value)) known->second.push_back(reg);
    }
    // `self` also says whose code a `goto` ends, and who sends a message.
    if (module_.functions[frame.function].owner) known->second.push_back(0);
  }
  return known->second;
}

void Encoder::writeFrames(std::span<const Frame> frames, const Slot* slots, bool running) {
  out_.number(frames.size());
  for (const Frame& frame : frames) {
    const auto& [id, pc, base, resume] = frame;
    const Function& function = module_.functions[id];
    out_.write(id, pc, resume == Frame::kAbandoned);
    for (const u32 reg : pc > 0 ? neededRegisters(frame, running && &frame == &frames.back()) : std::vector<u32>()) {
      const std::size_t from = out_.bytes().size();
      writeSlots({&function.registers[reg], 1}, slots + base + reg);
      const auto local = std::ranges::find_if(function.locals, [&](const Local& one) {
        return one.first == reg && one.begin < frame.pc && frame.pc <= one.end;
      });
      count(&function.registers[reg], from, local != function.locals.end() ? local->name : function.name,
            function.locations[pc - 1]);
    }
  }
}

/// A message's arguments may hold anything, even what doesn't matter, so none may be on its way.
bool Encoder::canCut(const State& state) {
  constexpr std::size_t kDeepestCut = 8;
  const Work& work = state.work;
  for (std::size_t at = work.queueHead; at < work.queue.size(); ++at) {
    const QueueEntry kind = kindOfEntry(work.queue[at]);
    if (kind == QueueEntry::Message || kind == QueueEntry::Broadcast) return false;
    if (kind == QueueEntry::Event) ++at;
  }
  return work.delivery.empty() && work.announced.empty() && work.frames.size() <= kDeepestCut &&
         std::ranges::all_of(work.frames, [](const Frame& frame) { return frame.pc > 0; });
}

void Encoder::writeWork() {
  const State& state = runtime_->state;
  // canCut rules out a delivery. A result is taken before more code runs, and the rest are for hosts and messages.
  const auto& [stack, frames, activations, agenda, afterDrain, queue, queueHead, delivery, delivered, announced, result,
               resultType, returned, triggering, destination, snippets, changed, frameDue, deliveries, recent,
               outside] = state.work;
  writeFrames(frames, stack.data(), true);
  for (const auto& [kind, firstFrame, origin, detail, entity, sender] : activations) {
    out_.write(kind, firstFrame, kind == Activation::Kind::Script ? taskNumbers_[detail] : detail);
    writeHandle(entity);
    writeHandle(sender);
  }
  writeJobs(agenda);
  writeJobs(afterDrain);
  out_.write(changed, u64{queue.size() - queueHead});
  for (std::size_t at = queueHead; at < queue.size(); ++at) {
    out_.write(queue[at]);
    if (kindOfEntry(queue[at]) == QueueEntry::Event) out_.write(state.heap.text(queue[++at]));
  }
  if (std::ranges::count(agenda, Job::Kind::TestTriggers, &Job::kind) == 0) return;
  const auto& [candidates, next, firstFallback, testing, sentence, background, nouns, takers, woken, verb] = triggering;
  out_.write(next, firstFallback, testing, sentence, background, nouns, verb, takers, u64{candidates.size()});
  for (const TriggerRef candidate : candidates) out_.write(candidate.script, candidate.trigger);
  for (const TaskId task : woken) out_.write(taskNumbers_[task.index]);
}

void Encoder::writeJobs(const std::vector<Job>& jobs) {
  out_.number(jobs.size());
  for (const auto& [kind, index, handle] : jobs) {
    out_.write(kind);
    if (kind == Job::Kind::Resume || kind == Job::Kind::Started) {
      out_.write(runtime_->state.tasks.rows[TaskId(index)].generation == handle ? taskNumbers_[index] : kNone);
    } else {
      out_.write(index, handle);
    }
  }
}

}  // namespace fabula::explore
