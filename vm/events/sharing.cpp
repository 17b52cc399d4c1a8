#include "vm/events/sharing.hpp"

#include <algorithm>
#include <cstring>

#include "vm/analysis/function_facts.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/doomed.hpp"
#include "vm/events/places.hpp"
#include "vm/heap/ascii.hpp"

namespace fabula {
namespace {

/// Looking further would make a copy in a deep recursion slow.
constexpr std::size_t kFramesSearched = 16;
/// Copying fewer elements takes less time than looking for a way round it.
constexpr u32 kWorthALook = 64;

const FunctionFacts& factsOf(Runtime& runtime, FunctionId id) {
  if (runtime.facts.empty()) runtime.facts.resize(runtime.module.functions.size());
  std::shared_ptr<const FunctionFacts>& facts = runtime.facts[id.index];
  if (!facts) facts = std::make_shared<FunctionFacts>(runtime.module, runtime.module.functions[id]);
  return *facts;
}

/// For a frame whose instruction is under way. A call has handed its arguments on; any other has yet to read them.
bool isSpent(Runtime& runtime, const Frame& frame, u32 reg, bool calls) {
  const FunctionFacts& facts = factsOf(runtime, frame.function);
  if (facts.pinned[reg] || facts.isNamedAt(reg, frame.pc - 1)) return false;
  const RegisterUse use = registerUse(runtime.module, runtime.module.functions[frame.function], frame.pc - 1);
  if (!calls && std::ranges::count(use.reads, reg) != 0) return false;
  return !facts.isNeededAfter(reg, frame.pc - 1) || (calls && std::ranges::count(use.writes, reg) != 0);
}

/// Gives the doomed holders that are left for a debugger to see.
std::vector<const Slot*> emptySpentRegisters(Runtime& runtime, Slot object) {
  const Work& work = runtime.state.work;
  Heap& heap = runtime.state.heap;
  const std::size_t end = work.frames.size();
  const std::size_t first = end - std::min(end - work.activations.back().firstFrame, kFramesSearched);
  for (std::size_t at = end; at-- > first && heap.header(object).count > 1;) {
    const Frame& frame = work.frames[at];
    if (!runtime.module.functions.has(frame.function)) continue;
    for (const u32 reg : runtime.program.functions[frame.function].counted) {
      Slot& slot = runtime.registers(frame)[reg];
      if (slot == object && isSpent(runtime, frame, reg, at + 1 < end)) heap.release(std::exchange(slot, 0));
    }
  }
  if (heap.header(object).count <= 1 || heap.size(object) <= kWorthALook) return {};
  return emptyDoomedHolders(runtime, object);
}

/// Where the next instruction stores this register, if it does. A failure to get there is that instruction's.
std::optional<SlotAt> nextStoreOf(Runtime& runtime, u32 reg) {
  Frame& frame = runtime.state.work.frames.back();
  const Function& function = runtime.function(frame.function);
  const Instruction& next = function.code[frame.pc];
  if (next.op != Op::Store || next.b != reg) return std::nullopt;
  ++frame.pc;
  const SlotAt slot = locate(runtime, function.places[next.a], Access::Write);
  --frame.pc;
  return slot;
}

struct LastHolders {
  std::vector<SlotAt> slots;
  bool free = false;  ///< Nothing else holds the text, or only for a debugger's sake.
};

/// The slots that hold the text and that the join or its store replaces or spends; none if anything else holds it.
LastHolders lastHolders(Runtime& runtime, u32 target, u32 left) {
  Heap& heap = runtime.state.heap;
  const Frame& frame = runtime.state.work.frames.back();
  Slot* const registers = runtime.registers(frame);
  const Slot text = registers[left];
  std::vector<SlotAt> holders;
  const auto add = [&](SlotAt slot) {
    const auto same = [&](SlotAt other) { return &other.in(heap) == &slot.in(heap); };
    if (slot.in(heap) == text && std::ranges::none_of(holders, same)) holders.push_back(slot);
  };
  const auto areAll = [&] { return holders.size() == heap.header(text).count; };
  add(SlotAt(registers + target));
  std::vector<const Slot*> spared = areAll() ? std::vector<const Slot*>() : emptySpentRegisters(runtime, text);
  holders.clear();
  add(SlotAt(registers + target));
  if (left != target && runtime.module.functions.has(frame.function) &&
      !factsOf(runtime, frame.function).isNeededAfter(left, frame.pc - 1)) {
    add(SlotAt(registers + left));
  }
  if (const std::optional<SlotAt> stored = areAll() ? std::nullopt : nextStoreOf(runtime, target)) add(*stored);
  for (const SlotAt holder : holders) std::erase(spared, &holder.in(heap));
  const bool free = holders.size() + spared.size() == heap.header(text).count;
  if (!areAll()) holders.clear();
  return {std::move(holders), free};
}

}  // namespace

bool payForCopy(Runtime& runtime, Slot array) {
  const Heap& heap = runtime.state.heap;
  const std::size_t spared = heap.header(array).count > 1 ? emptySpentRegisters(runtime, array).size() : 0;
  if (heap.header(array).count <= 1 + spared) return false;
  runtime.spend(copySteps(heap, array));
  return true;
}

void joinLongTexts(Runtime& runtime, u32 target, u32 left, u32 right) {
  Heap& heap = runtime.state.heap;
  Slot* const registers = runtime.registers(runtime.state.work.frames.back());
  const Slot first = registers[left], second = registers[right];
  const u64 kept = heap.size(first), added = heap.size(second);
  if (added == 0) return heap.assign(registers[target], first, kString);
  runtime.checkSteps();
  const bool ascii = (kept == 0 || heap.header(first).element == kAscii) && isAscii(heap, second);
  const bool mayGrow = kept >= kLongText && first != second;
  const auto [holders, free] = mayGrow ? lastHolders(runtime, target, left) : LastHolders();
  runtime.spend(joinSteps(kept, added, free));

  const Slot joined = holders.empty() ? heap.makeRaw(kept + added, (kept + added + sizeof(Slot) - 1) / sizeof(Slot))
                                      : heap.extend(first, added);
  if (holders.empty()) std::memcpy(heap.bytes(joined), heap.bytes(first), kept);
  std::memcpy(heap.bytes(joined) + kept, heap.bytes(second), added);
  if (ascii) heap.header(joined).element = kAscii;
  for (const SlotAt holder : holders) holder.in(heap) = joined;
  heap.assign(registers[target], joined, kString);
  if (holders.empty()) heap.release(joined);
}

}  // namespace fabula
