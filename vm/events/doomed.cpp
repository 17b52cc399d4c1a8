#include "vm/events/doomed.hpp"

#include <algorithm>
#include <optional>

#include "vm/analysis/flow.hpp"
#include "vm/bytecode/traits.hpp"
#include "vm/events/places.hpp"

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
    running_ = &function_->code[pc_ - 1];
    note(*running_);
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
    written_.clear();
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
    for (const u32 reg : use_.writes) written_.push_back({reg});
  }

  /// Notes an instruction that gives the register a value, which may be known.
  bool give(const Instruction& in, u32 reg, std::optional<Slot> value) {
    note(in);
    written_.push_back({reg, value});
    return true;
  }

  /// False where the look ends.
  bool pass(const Instruction& in) {
    switch (in.op) {
      case Op::Statement: return true;
      case Op::Jump: pc_ = in.a; return true;
      case Op::Return: return leave(in);
      case Op::Constant: return give(in, in.a, in.constantBits());
      case Op::Text: return give(in, in.a, runtime_.program.texts[in.b]);
      case Op::Move: return give(in, in.a, valueOf(in.b));
      case Op::Load: return load(in);
      case Op::Enter: return enterKey(in);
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
    for (const u32 reg : results) written_.push_back({reg});
    return true;
  }

  /// What the register will hold by now, if that is known.
  std::optional<Slot> valueOf(u32 reg) const {
    const auto last =
        std::find_if(written_.rbegin(), written_.rend(), [&](const Written& it) { return it.reg == reg; });
    return last != written_.rend() ? last->value : registers_[reg];
  }

  bool isReplaced(const Slot* slot) const { return std::ranges::count(replaced_, slot) != 0; }

  // Each of these gives null unless the slot is sure to be found, and through nothing that is shared.

  Slot* fieldsOf(std::optional<Slot> handle) const {
    const Entity* entity = handle ? runtime_.find(*handle) : nullptr;
    return entity != nullptr ? runtime_.fieldsOf(*entity) : nullptr;
  }

  Slot* within(const Slot* holder, std::optional<Slot> index, u64 offset) const {
    if (holder == nullptr || !index || isReplaced(holder)) return nullptr;
    const Heap::Header& array = heap_.header(*holder);
    if (*index >= array.size || array.count != 1) return nullptr;
    return heap_.slots(*holder) + *index * heap_.slotsOf(array.element) + offset;
  }

  Slot* referredBy(Slot reference) const {
    using Layout = ReferenceLayout;
    if (reference == 0) return nullptr;
    const Slot* parts = heap_.slots(reference);
    const auto root = static_cast<Place::Root>(parts[Layout::kRoot]);
    const Slot base = parts[Layout::kBase];
    Slot* slot = root == Place::Root::Global ? runtime_.state.globals.data()
                 : root == Place::Root::Field
                     ? fieldsOf(base)
                     : runtime_.registers(work_.frames[work_.activations.back().origin + base]);
    if (slot != nullptr) slot += parts[Layout::kOffset];
    for (u32 at = Layout::kSteps; at < heap_.size(reference) && slot != nullptr; at += 2) {
      Slot index = parts[at];
      if ((parts[at + 1] & Heap::kKeyStep) != 0) {
        index = dictionary::find(heap_, *slot, {heap_.types(), heap_.header(index).element},
                                 heap_.slots(index) + dictionary::Shape::kKeySlot);
      }
      slot = within(slot, index, parts[at + 1] & ~Heap::kKeyStep);
    }
    return slot;
  }

  Slot* slotAt(const Place& place) const {
    Slot* slot = nullptr;
    if (place.root == Place::Root::Global) slot = runtime_.state.globals.data();
    if (place.root == Place::Root::Register && !isSeen(place.offset)) slot = registers_;
    if (place.root == Place::Root::Field) slot = fieldsOf(valueOf(place.base));
    if (place.root == Place::Root::Reference) slot = referredBy(valueOf(place.base).value_or(0));
    if (slot != nullptr) slot += place.offset;
    const std::span<const u32> steps = function_->list(place.steps);
    for (std::size_t at = 0; at < steps.size(); at += 2) slot = within(slot, valueOf(steps[at]), steps[at + 1]);
    return slot;
  }

  /// Of a variable that may be an index, a key or an entity on the way to a holder.
  bool load(const Instruction& in) {
    const Place& place = function_->places[in.b];
    const bool plain = place.root == Place::Root::Global || place.root == Place::Root::Field;
    const Slot* slot = plain && place.steps == 0 && !stored_ ? slotAt(place) : nullptr;
    if (slot == nullptr || (heap_.isCounted(place.type) && (place.type != kString || *slot == object_))) return false;
    return give(in, in.a, *slot);
  }

  /// Entering a key that is there only finds it.
  bool enterKey(const Instruction& in) {
    const Place& place = function_->places[in.a];
    const Slot* slot = slotAt(place);
    if (slot == nullptr || isReplaced(slot) || heap_.header(*slot).count != 1) return false;
    std::vector<Slot> key;
    for (const u32 reg : function_->list(in.b)) {
      const std::optional<Slot> value = valueOf(reg);
      if (!value) return false;
      key.push_back(*value);
      seen_.push_back(reg);
    }
    const u32 position = dictionary::find(heap_, *slot, *runtime_.program.dictionaries[place.type], key.data());
    written_.push_back({in.c, position});
    return position != kNone;
  }

  bool store(const Instruction& in) {
    const Place& place = function_->places[in.a];
    const bool fillsEntry = &in == running_ + 1 && running_->op == Op::Enter && isRegister(in.a, 1) &&
                            function_->list(place.steps)[0] == running_->c;
    if (!fillsEntry) {
      Slot* slot = slotAt(place);
      if (slot == nullptr) return false;
      const bool counted = heap_.isCounted(place.type);
      if (*slot == object_ && counted) empty(*slot);
      stored_ = true;
      if (counted && place.type != kString) replaced_.push_back(slot);
    }
    note(in);
    return true;
  }

  bool storeInColumn(const Instruction& in) {
    Economy& economy = runtime_.economy;
    const Slot unit = valueOf(in.a).value_or(0);
    if (!economy.inFrame() && economy.alive(unit) && heap_.isCounted(function_->registers[in.b]) &&
        economy.load(unit, in.c) == object_) {
      runtime_.stepping ? spared.push_back(nullptr) : economy.store(unit, in.c, 0);
    }
    return false;
  }

  struct Written {
    u32 reg;
    std::optional<Slot> value;
  };

  Runtime& runtime_;
  Heap& heap_;
  const Work& work_;
  Slot object_;
  std::size_t frame_ = 0;
  const Function* function_ = nullptr;
  Slot* registers_ = nullptr;
  u32 pc_ = 0;
  const Instruction* running_ = nullptr;
  std::vector<u32> seen_;              ///< This frame's registers that have been read or written on the way.
  std::vector<Written> written_;       ///< Those that won't hold what they do now, the latest last.
  bool stored_ = false;                ///< A variable has got another value on the way.
  std::vector<const Slot*> replaced_;  ///< Those that have got another array, so that paths lead elsewhere.
  RegisterUse use_;
};

}  // namespace

std::vector<const Slot*> emptyDoomedHolders(Runtime& runtime, Slot object) {
  Lookahead look(runtime, object);
  look.run();
  return std::move(look.spared);
}

}  // namespace fabula
