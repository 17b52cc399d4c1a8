#include <algorithm>
#include <charconv>
#include <cstring>

#include "vm/bytecode/calculations.hpp"
#include "vm/events/builtins.hpp"
#include "vm/events/collections.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/places.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/values.hpp"
#include "vm/support/letters.hpp"
#include "vm/tune/run/assists.hpp"
#include "vm/tune/run/context.hpp"

namespace fabula::tune {
namespace {

using Layout = ReferenceLayout;

Slot* rootOf(Context& context, const Slot* parts) {
  const Slot base = parts[Layout::kBase];
  switch (static_cast<Place::Root>(parts[Layout::kRoot])) {
    case Place::Root::Global: return context.globals;
    case Place::Root::Register: {
      if (base >= context.framesBelow) return context.referred[base - context.framesBelow];
      const Work& work = context.runtime->state.work;
      return context.runtime->registers(work.frames[work.activations.back().origin + base]);
    }
    default: {
      const Entity* entity = context.find(base);
      return entity != nullptr ? context.memory + entity->fields : nullptr;
    }
  }
}

[[gnu::noinline]] u32 positionOfHeld(const Heap& heap, Slot entries, Slot held) {
  return dictionary::find(heap, entries, {heap.types(), heap.header(held).element},
                          heap.slots(held) + dictionary::Shape::kKeySlot);
}

bool follow(Context& context, Slot reference, Access access, Slot& address) {
  const u32 size = context.header(reference).size;
  const Slot* parts = context.contents(reference);
  Slot* slot = reference != 0 ? rootOf(context, parts) : nullptr;
  if (slot == nullptr) return false;
  slot += parts[Layout::kOffset];
  for (u32 at = Layout::kSteps; at < size; at += 2) {
    const Heap::Header& array = context.header(*slot);
    const Slot index =
        (parts[at + 1] & Heap::kKeyStep) != 0 ? positionOfHeld(*context.heap, *slot, parts[at]) : parts[at];
    if (index >= array.size || (access == Access::Write && array.count != 1)) return false;
    slot = context.contents(*slot) + index * slotCount(context.runtime->module.types, array.element) +
           (parts[at + 1] & ~Heap::kKeyStep);
  }
  if (access == Access::Write && static_cast<Place::Root>(parts[Layout::kRoot]) == Place::Root::Field &&
      parts[Layout::kOffset] - kPositionSlot < 2) {
    context.runtime->moved(parts[Layout::kBase]);
  }
  address = reinterpret_cast<std::uintptr_t>(slot);
  return true;
}

/// Makes `target` a reference of so many slots that nothing else holds, which starts as `model` does.
Slot* rebuild(Heap& heap, Slot& target, Slot model, u32 size) {
  const Slot old = target;
  const bool reusable = heap.header(old).count == 1 && heap.header(old).element != kKeyed &&
                        size + Heap::kHeaderSlots <= heap.header(old).block;
  if (!reusable) target = makeSmall(heap, size, size);
  if (model != target) std::copy_n(heap.slots(model), heap.size(model), heap.slots(target));
  heap.header(target).size = size;
  if (heap.header(model).element == kKeyed) {
    heap.forEachKey(model, [&](Slot key) { heap.retain(key); });
    heap.header(target).element = kKeyed;
  }
  if (!reusable) heap.release(old);
  return heap.slots(target);
}

bool append(Context& context, const Operation& op, Slot* r) {
  Heap& heap = *context.heap;
  Slot* const address = addressIn(r[op.b]) + op.a;
  Slot array = *address;
  const u64 size = heap.size(array);
  if (heap.header(array).count == 1 && (size + 1) * op.d + Heap::kHeaderSlots <= heap.header(array).block) {
    ++heap.header(array).size;
  } else if (array == 0) {
    const SlotAt holder = lasting(context, address);
    array = makeSmall(heap, 1, op.d);
    heap.header(array).element = TypeId(op.k);
    holder.in(heap) = array;
  } else {
    if (mayCostACopy(heap, array)) return false;
    const SlotAt holder = lasting(context, address);
    array = heap.resize(array, TypeId(op.k), size + 1);
    holder.in(heap) = array;
  }
  Slot* element = heap.slots(array) + size * op.d;
  for (u32 i = 0; i < op.d; ++i) element[i] = r[op.c + i];
  return true;
}

/// What follows the left side of a join: a string, or an int's digits.
class Piece {
 public:
  Piece(const Heap& heap, Slot value, bool isInt) : string_(isInt ? 0 : value), size_(heap.size(string_)) {
    if (!isInt) return;
    digits_[0] = static_cast<char>('0' + value);
    size_ = value < 10
                ? 1
                : std::to_chars(digits_.data(), digits_.data() + digits_.size(), asInt(value)).ptr - digits_.data();
  }
  Slot string() const { return string_; }
  u64 size() const { return size_; }
  void copyTo(Heap& heap, char* out) const {
    copyBytes(out, string_ != 0 ? heap.bytes(string_) : digits_.data(), size_);
  }
  bool isAscii(const Heap& heap) const { return string_ == 0 || heap.header(string_).element == kAscii; }

 private:
  std::array<char, 24> digits_{};
  Slot string_;
  u64 size_;
};

/// Whether a string that is about to be replaced can be written over with so many bytes.
bool canHold(const Heap& heap, Slot string, u64 size) {
  const Heap::Header& header = heap.header(string);
  return header.count == 1 && size <= (header.block - Heap::kHeaderSlots) * sizeof(Slot);
}

/// `old` again if it will do, and else a new string. Its bytes are unset.
[[gnu::always_inline]] inline Slot stringFor(Heap& heap, Slot old, u64 size, bool ascii) {
  constexpr u32 kLargestReused = 64;
  const bool reusable = canHold(heap, old, size) && heap.header(old).block <= kLargestReused;
  const Slot string = reusable ? old : makeSmall(heap, size, (size + sizeof(Slot) - 1) / sizeof(Slot));
  heap.header(string).size = static_cast<u32>(size);
  heap.header(string).element = ascii ? kAscii : TypeId();
  return string;
}

/// The joined string to stand where `old` does, whose count it takes over.
[[gnu::always_inline]] inline Slot joined(Heap& heap, Slot old, Slot left, const Piece& right) {
  const u64 first = heap.size(left), size = first + right.size();
  const bool ascii = (first == 0 || heap.header(left).element == kAscii) && right.isAscii(heap);
  Slot string = old;
  if (right.size() == 0) {
    heap.retain(left);
    heap.release(old);
    return left;
  }
  if (old == left && left != right.string()) {
    if (!canHold(heap, string, size)) string = heap.lengthen(old, right.size());
    heap.header(string).size = static_cast<u32>(size);
    if (heap.header(string).element != kLandmarked) heap.header(string).element = ascii ? kAscii : TypeId();
    right.copyTo(heap, heap.bytes(string) + first);
    return string;
  }
  string = stringFor(heap, old == right.string() ? 0 : old, size, ascii);
  copyBytes(heap.bytes(string), heap.bytes(left), first);
  right.copyTo(heap, heap.bytes(string) + first);
  if (string != old) letGoOf(heap, old);
  return string;
}

/// As joinLongTexts. `spent` is the left text's register, if it has a count to give up. Where other slots hold a text
/// that might grow in place, only the plain interpreter knows whether they are needed.
[[gnu::noinline]] bool joinLong(Context& context, SlotAt target, Slot left, const Piece& right, Slot* spent) {
  Heap& heap = *context.heap;
  if (context.cursor.fuel < 0) return false;
  Slot& old = target.in(heap);
  const u32 dying = (old == left ? 1 : 0) + (spent != nullptr ? 1 : 0);
  const bool inPlace = heap.size(left) >= kLongText && left != right.string();
  if (inPlace && heap.header(left).count != dying) return false;
  if (spent != nullptr && old == left) {
    heap.release(std::exchange(*spent, 0));
  } else if (spent != nullptr && heap.header(left).count == 1 && left != right.string()) {
    std::swap(old, *spent);
  }
  spend(context, joinSteps(heap.size(left), right.size(), inPlace));
  if (heap.header(left).element == kAscii) isAscii(heap, right.string());
  const Slot string = joined(heap, old, left, right);
  target.in(heap) = string;
  return true;
}

/// If `lenient`, the part may start at the text's end.
[[gnu::always_inline]] inline bool takePart(Context& context, Slot& target, Slot source, u64 from, u64 count,
                                            bool lenient) {
  Heap& heap = *context.heap;
  const Slot old = target;
  const u64 length = codePointsOf(heap, source);
  if (from >= length + (lenient ? 1 : 0)) return false;
  const auto [begin, size] = bytesOfCodePoints(heap, source, length, from, count);
  spend(context, size / kCopiedBytes);
  if (size <= 1 || size == heap.size(source)) return replace(heap, target, partOf(heap, source, {begin, size}));
  const Slot string = stringFor(heap, old == source ? 0 : old, size, length == heap.size(source));
  // Any string has room for this much. Copying it whole takes no branch, and reading it back by the slot no stall.
  constexpr u64 kShort = (Arena::kSmallest - Heap::kHeaderSlots) * sizeof(Slot);
  const bool whole = size <= kShort && begin + kShort <= heap.size(source);
  whole ? std::memcpy(heap.bytes(string), heap.bytes(source) + begin, kShort)
        : std::memcpy(heap.bytes(string), heap.bytes(source) + begin, size);
  return string == old || replace(heap, target, string);
}

}  // namespace

FABULA_ASSIST(Zero) {
  std::fill_n(r + op.a, op.c, 0);
  return true;
}
FABULA_ASSIST(Assign) { return replace(*context.heap, r[op.a], context.heap->retain(r[op.b])); }
FABULA_ASSIST(AssignConstant) { return replace(*context.heap, r[op.a], context.heap->retain(op.k)); }
FABULA_ASSIST(AssignAt) { return replace(*context.heap, addressIn(r[op.b])[op.k], context.heap->retain(r[op.c])); }
FABULA_ASSIST(AssignGlobal) { return replace(*context.heap, context.globals[op.k], context.heap->retain(r[op.c])); }
FABULA_ASSIST(AssignSelf) {
  return replace(*context.heap, context.memory[context.find(r[0])->fields + op.k], context.heap->retain(r[op.c]));
}
FABULA_ASSIST(Drop) { return replace(*context.heap, r[op.a], 0); }
FABULA_ASSIST(TakeCounted) { return replace(*context.heap, r[op.a], context.results[op.k]); }

// ---- Arrays and references

// The code around it keeps addresses in the arena, so it can't go on if that has moved.
FABULA_ASSIST(StoreElement) {
  Heap& heap = *context.heap;
  if (r[op.c] >= heap.size(r[op.b]) || mayCostACopy(heap, r[op.b])) return false;
  r[op.b] = heap.unshare(r[op.b]);
  if (heap.arena().data() != context.memory) return false;
  heap.slots(r[op.b])[r[op.c]] = r[op.a];
  return true;
}
FABULA_ASSIST(Append) { return append(context, op, r); }
FABULA_ASSIST(AppendCounted) {
  if (!append(context, op, r)) return false;
  context.heap->retainAll(r + op.c, context.runtime->module.types[TypeId(op.k)].slots);
  return true;
}
FABULA_ASSIST(Resize) {
  if (asInt(r[op.c]) < 0) return false;
  const SlotAt holder = lasting(context, addressIn(r[op.b]) + op.a);
  const Slot old = holder.in(*context.heap);
  const u64 steps = growthSteps(*context.heap, old, TypeId(op.k), r[op.c]);
  if ((r[op.c] > 0 && mayCostACopy(*context.heap, old)) || (steps > 0 && context.cursor.fuel < 0)) return false;
  spend(context, steps);
  const Slot array = context.heap->resize(old, TypeId(op.k), r[op.c]);
  holder.in(*context.heap) = array;
  return true;
}
FABULA_ASSIST(Follow) { return follow(context, r[op.b], Access::Read, r[op.a]); }
FABULA_ASSIST(FollowOwn) { return follow(context, r[op.b], Access::Write, r[op.a]); }

FABULA_ASSIST(Refer) {
  Heap& heap = *context.heap;
  const auto root = static_cast<Place::Root>(op.d);
  if (root == Place::Root::Reference) {
    const Slot model = r[op.b];
    if (op.k == 0) return replace(heap, r[op.a], heap.retain(model));
    const u32 size = heap.size(model);
    rebuild(heap, r[op.a], model, size)[size - 1] += op.k;
    return true;
  }
  Slot base = root == Place::Root::Field ? r[op.b] : 0;
  if (root == Place::Root::Register) {
    const auto frame = static_cast<std::size_t>(context.call - context.calls.data()) + op.c;
    context.referred[frame] = r + op.b;
    base = context.framesBelow + frame;
  }
  Slot* parts = rebuild(heap, r[op.a], 0, Layout::kSteps);
  parts[Layout::kRoot] = op.d;
  parts[Layout::kBase] = base;
  parts[Layout::kOffset] = op.k;
  return true;
}
FABULA_ASSIST(ReferInto) {
  const u32 size = context.heap->size(r[op.a]);
  Slot* parts = rebuild(*context.heap, r[op.a], r[op.a], size + 2);
  parts[size] = r[op.c];
  parts[size + 1] = op.k;
  return true;
}

// ---- Texts

FABULA_ASSIST(EqualText) {
  spend(context, equalTextSteps(context.heap->size(r[op.b]), context.heap->size(r[op.c])));
  r[op.a] = context.heap->text(r[op.b]) == context.heap->text(r[op.c]);
  return true;
}
FABULA_ASSIST(LessText) {
  spend(context, lessTextSteps(context.heap->size(r[op.b]), context.heap->size(r[op.c])));
  r[op.a] = context.heap->text(r[op.b]) < context.heap->text(r[op.c]);
  return true;
}
FABULA_ASSIST(Join) {
  Heap& heap = *context.heap;
  const Slot left = r[op.b];
  const Piece right(heap, r[op.c], (op.d & 1) != 0);
  if (heap.size(left) + right.size() >= kCopiedBytes) {
    return joinLong(context, SlotAt(r + op.a), left, right, (op.d & 2) != 0 ? r + op.b : nullptr);
  }
  if ((op.d & 2) != 0 && canHold(heap, left, heap.size(left) + right.size())) std::swap(r[op.a], r[op.b]);
  r[op.a] = joined(heap, r[op.a], left, right);
  return true;
}
FABULA_ASSIST(JoinAt) {
  Heap& heap = *context.heap;
  const SlotAt holder = lasting(context, addressIn(r[op.a]) + op.k);
  const Slot left = r[op.b];
  const Piece right(heap, r[op.c], (op.d & 1) != 0);
  if (heap.size(left) + right.size() >= kCopiedBytes) {
    return joinLong(context, holder, left, right, (op.d & 2) != 0 ? r + op.b : nullptr);
  }
  if ((op.d & 2) != 0 && left == holder.in(heap)) heap.release(std::exchange(r[op.b], 0));
  const Slot string = joined(heap, holder.in(heap), left, right);
  holder.in(heap) = string;
  return true;
}
FABULA_ASSIST(ToText) {
  const Metered metered(context);
  return replace(*context.heap, r[op.a], toTextSlot(*context.runtime, TypeId(op.k), r + op.b));
}
FABULA_ASSIST(TextLength) {
  r[op.a] = codePointsOf(*context.heap, r[op.b]);
  return true;
}
FABULA_ASSIST(Substring) { return asInt(r[op.k]) >= 0 && takePart(context, r[op.a], r[op.b], r[op.c], r[op.k], true); }
FABULA_ASSIST(Letter) {
  context.lends = true;
  if (!takePart(context, context.lent[op.k], r[op.b], r[op.c], 1, op.d != 0)) return false;
  r[op.a] = context.lent[op.k];
  return true;
}
FABULA_ASSIST(CodePoint) {
  std::string_view text = context.heap->text(r[op.b]);
  r[op.a] = takeCodePoint(text);
  return true;
}

// ---- Built-ins and natives

FABULA_ASSIST(Calculate) { return calculate(static_cast<Builtin>(op.k), r[op.b], r[op.c], r[op.a]); }

FABULA_ASSIST(CallBuiltin) {
  const Metered metered(context);
  std::fill_n(context.results.data(), kMaxBuiltinResult, 0);
  callBuiltin(*context.runtime, static_cast<Builtin>(op.k), r + op.b, context.results.data());
  return true;
}
FABULA_ASSIST(CallNative) {
  const std::span<Slot> result(context.results.data(), op.k >> 32);
  result.size() <= 1 ? void(context.results[0] = 0) : void(std::ranges::fill(result, 0));
  const FunctionId native(static_cast<u32>(op.k));
  if (context.runtime->host->callNative(native, {r + op.b, op.c}, result, 0) == Host::Native::Unbound) {
    ++context.cursor.fuel;  // The plain interpreter stands in, and counts the step itself.
    return false;
  }
  if (op.d != 0) r[op.a] = result[0];
  return true;
}
}  // namespace fabula::tune
