#include "vm/events/doomed.hpp"

#include <algorithm>

#include "vm/analysis/flow.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula {
namespace {

/// Looking further would cost more than most copies.
constexpr u32 kFurthestLook = 48;

class Lookahead {
 public:
  Lookahead(Runtime& runtime, Slot object)
      : runtime_(runtime), heap_(runtime.state.heap), work_(runtime.state.work), object_(object) {}

  void run() {
    if (!enter(work_.frames.size() - 1) || !isPastFailing(function_->code[pc_ - 1])) return;
    note(function_->code[pc_ - 1]);
    for (u32 looked = 0; looked < kFurthestLook && heap_.header(object_).count > 1 + spared.size(); ++looked) {
      if (!pass(function_->code[pc_++])) return;
    }
  }

  std::vector<const Slot*> spared;

 private:
  void empty(Slot& holder) {
    if (!runtime_.stepping) return heap_.release(std::exchange(holder, 0));
    if (std::ranges::count(spared, &holder) == 0) spared.push_back(&holder);
  }

  bool enter(std::size_t index) {
    const Frame& frame = work_.frames[index];
    frame_ = index;
    function_ = &runtime_.function(frame.function);
    registers_ = runtime_.registers(frame);
    pc_ = frame.pc;
    seen_.clear();
    return frame.resume != Frame::kAbandoned && runtime_.module.functions.has(frame.function);
  }

  bool isRegister(u32 place, std::size_t steps = 0) const {
    return function_->places[place].root == Place::Root::Register &&
           function_->list(function_->places[place].steps).size() == 2 * steps;
  }

  /// Each instruction tests its own indexes before it copies.
  bool isPastFailing(const Instruction& in) const {
    return in.op == Op::Join || (hasTrait(in.op, kChangesPlace) && isRegister(in.a, in.op == Op::Store ? 1 : 0));
  }

  bool isSeen(u32 reg) const { return std::ranges::find(seen_, reg) != seen_.end(); }

  void drop(u32 reg) {
    if (!isSeen(reg) && registers_[reg] == object_ && heap_.isCounted(function_->registers[reg]))
      empty(registers_[reg]);
  }

  void note(const Instruction& in) {
    findRegisterUse(runtime_.module, *function_, in, use_);
    seen_.insert(seen_.end(), use_.reads.begin(), use_.reads.end());
    // The running instruction's own target is its business.
    if (pc_ != work_.frames[frame_].pc) std::ranges::for_each(use_.writes, [&](u32 reg) { drop(reg); });
    seen_.insert(seen_.end(), use_.writes.begin(), use_.writes.end());
    written_.insert(written_.end(), use_.writes.begin(), use_.writes.end());
  }

  /// False where the look ends.
  bool pass(const Instruction& in) {
    switch (in.op) {
      case Op::Statement: return true;
      case Op::Jump: pc_ = in.a; return true;
      case Op::Return: return leave(in);
      case Op::Store: return store(in);
      case Op::ReaStore: return storeInColumn(in);
      case Op::Append:
      case Op::Extend:
        if (!isRegister(in.a)) return false;
        break;
      case Op::Length:
        if (!isRegister(in.b)) return false;
        break;
      default:
        if (!hasTrait(in.op, kInRegisters) || hasTrait(in.op, kArithmetic) || in.op == Op::EqualDeep) return false;
    }
    note(in);
    return true;
  }

  bool leave(const Instruction& in) {
    note(in);
    for (const u32 reg : runtime_.program.functions[work_.frames[frame_].function].counted) drop(reg);
    if (frame_ == work_.activations.back().firstFrame || !enter(frame_ - 1)) return false;
    const std::span<const u32> results = function_->list(function_->code[pc_ - 1].c);
    for (const u32 reg : results) drop(reg);
    seen_.assign(results.begin(), results.end());
    written_ = seen_;
    return true;
  }

  bool isKnown(u32 reg) const { return std::ranges::find(written_, reg) == written_.end(); }

  /// Null unless it is sure to be found, and through nothing that is shared.
  Slot* slotAt(const Place& place) const {
    Slot* slot = nullptr;
    if (place.root == Place::Root::Global) slot = runtime_.state.globals.data();
    if (place.root == Place::Root::Register && !isSeen(place.offset)) slot = registers_;
    if (place.root == Place::Root::Field && isKnown(place.base)) {
      if (const Entity* entity = runtime_.find(registers_[place.base])) slot = runtime_.fieldsOf(*entity);
    }
    if (slot == nullptr) return nullptr;
    slot += place.offset;
    const std::span<const u32> steps = function_->list(place.steps);
    for (std::size_t at = 0; at < steps.size(); at += 2) {
      const Heap::Header& array = heap_.header(*slot);
      if (!isKnown(steps[at]) || registers_[steps[at]] >= array.size || array.count != 1 || stored_) return nullptr;
      slot = heap_.slots(*slot) + registers_[steps[at]] * heap_.slotsOf(array.element) + steps[at + 1];
    }
    return slot;
  }

  bool store(const Instruction& in) {
    const Place& place = function_->places[in.a];
    const Instruction& before = function_->code[pc_ - 2];
    const bool fillsEntry =
        before.op == Op::Enter && isRegister(in.a, 1) && function_->list(place.steps)[0] == before.c;
    if (!fillsEntry) {
      Slot* slot = slotAt(place);
      if (slot == nullptr) return false;
      if (*slot == object_ && heap_.isCounted(place.type)) empty(*slot);
      stored_ |= place.steps == 0 && heap_.isCounted(place.type);
    }
    note(in);
    return true;
  }

  bool storeInColumn(const Instruction& in) {
    Economy& economy = runtime_.economy;
    const Slot unit = registers_[in.a];
    if (isKnown(in.a) && !economy.inFrame() && economy.alive(unit) && heap_.isCounted(function_->registers[in.b]) &&
        economy.load(unit, in.c) == object_) {
      runtime_.stepping ? spared.push_back(nullptr) : economy.store(unit, in.c, 0);
    }
    return false;
  }

  Runtime& runtime_;
  Heap& heap_;
  const Work& work_;
  Slot object_;
  std::size_t frame_ = 0;
  const Function* function_ = nullptr;
  Slot* registers_ = nullptr;
  u32 pc_ = 0;
  std::vector<u32> seen_;     ///< This frame's registers that have been read or written on the way.
  std::vector<u32> written_;  ///< Those that won't hold what they do now.
  bool stored_ = false;       ///< A variable has got another array on the way, so paths may lead elsewhere.
  RegisterUse use_;
};

}  // namespace

std::vector<const Slot*> emptyDoomedHolders(Runtime& runtime, Slot object) {
  Lookahead look(runtime, object);
  look.run();
  return std::move(look.spared);
}

}  // namespace fabula
