#pragma once

#include <algorithm>
#include <cmath>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/bytecode/calculations.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/places.hpp"
#include "vm/heap/dictionary.hpp"
#include "vm/tune/run/context.hpp"

/// What each operation does. Nothing here calls a function, so that handlers need no stack frame.
namespace fabula::tune {

enum class Flow : u8 {
  Onwards,  ///< To the operation that usually follows, where the cursor now is.
  Aside,    ///< To another.
  Exit,
  Assist,
};

/// Operations without a step of their own are all out of line.
template <Kind>
[[gnu::always_inline]] inline Flow step(Cursor&, const Operation&, Slot*) {
  return Flow::Assist;
}

#define FABULA_STEP(name)                                                                               \
  template <>                                                                                           \
  [[gnu::always_inline]] inline Flow step<Kind::name>(Cursor & c, [[maybe_unused]] const Operation& op, \
                                                      [[maybe_unused]] Slot* r)
#define FABULA_PART [[gnu::always_inline]] inline

FABULA_PART Flow next(Cursor& c) {
  ++c.at;
  return Flow::Onwards;
}
FABULA_PART Flow put(Cursor& c, Slot& target, Slot value) {
  target = value;
  return next(c);
}
FABULA_PART Flow give(Cursor& c, Slot value) { return put(c, c.r[c.at->a], value); }
FABULA_PART Flow giveUnless(Cursor& c, bool overflowed, const i64& value) {
  if (overflowed) [[unlikely]]
    return Flow::Exit;
  return give(c, intSlot(value));
}
FABULA_PART Flow giveReal(Cursor& c, double value) {
  c.last = value;
  return give(c, realSlot(value));
}
FABULA_PART Flow giveQuotient(Cursor& c, double left, double right) {
  if (right == 0) [[unlikely]]
    return Flow::Exit;
  return giveReal(c, left / right);
}
FABULA_PART Flow giveAddress(Cursor& c, const Slot* address) {
  return give(c, reinterpret_cast<std::uintptr_t>(address));
}

inline const Operation* targetOf(const Operation& jump) {
  return reinterpret_cast<const Operation*>(reinterpret_cast<const char*>(&jump) + static_cast<i32>(jump.a));
}
FABULA_PART Flow jumpIf(Cursor& c, bool holds) {
  if (!holds) [[likely]]
    return next(c);
  c.at = targetOf(*c.at);
  return Flow::Aside;
}
FABULA_PART bool takeStep(Cursor& c) {
  if (--c.fuel >= 0) [[likely]]
    return true;
  ++c.fuel;
  return false;
}
FABULA_PART Flow jump(Cursor& c) {
  c.at = targetOf(*c.at);
  return Flow::Onwards;
}
FABULA_PART Flow count(Cursor& c, bool more, Slot& counter, Slot stepped) {
  if (!more) [[unlikely]] {
    ++c.at;
    return Flow::Aside;
  }
  if (!takeStep(c)) return Flow::Exit;
  counter = stepped;
  return jump(c);
}

/// Lets go of what a slot holds, unless that would destroy it.
FABULA_PART bool letGo(Context& context, Slot object) {
  if (object == 0) return true;
  u32& holders = context.header(object).count;
  if (holders == 1) return false;
  --holders;
  return true;
}
FABULA_PART Flow assign(Cursor& c, Slot& target, Slot value) {
  if (!letGo(*c.context, target)) return Flow::Assist;
  c.context->retain(value);
  return put(c, target, value);
}

FABULA_STEP(Move) { return give(c, r[op.b]); }
FABULA_STEP(Constant) { return give(c, op.k); }
FABULA_STEP(Assign) { return assign(c, r[op.a], r[op.b]); }
FABULA_STEP(AssignConstant) { return assign(c, r[op.a], op.k); }
FABULA_STEP(Drop) { return assign(c, r[op.a], 0); }
FABULA_STEP(Retain) {
  c.context->retain(r[op.a]);
  return next(c);
}

// ---- Ints

FABULA_PART Flow add(Cursor& c, Slot left, Slot right) {
  i64 sum = 0;
  return giveUnless(c, !addInts(asInt(left), asInt(right), sum), sum);
}
FABULA_PART Flow subtract(Cursor& c, Slot left, Slot right) {
  i64 difference = 0;
  return giveUnless(c, !subtractInts(asInt(left), asInt(right), difference), difference);
}
FABULA_PART Flow multiply(Cursor& c, Slot left, Slot right) {
  i64 product = 0;
  return giveUnless(c, !multiplyInts(asInt(left), asInt(right), product), product);
}
FABULA_PART Slot quotient(const Operation& op, Slot dividend) {
  if (asInt(dividend) >= 0) [[likely]]
    return highProduct(dividend, op.k) >> op.d;
  return intSlot(asInt(dividend) / i64{op.c});
}
/// 0 and -1 are the divisors that can fail.
FABULA_PART bool isSafeDivisor(Slot divisor) { return divisor + 1 > 1; }

FABULA_STEP(Add) { return add(c, r[op.b], r[op.c]); }
FABULA_STEP(Subtract) { return subtract(c, r[op.b], r[op.c]); }
FABULA_STEP(Multiply) { return multiply(c, r[op.b], r[op.c]); }
FABULA_STEP(Divide) { return isSafeDivisor(r[op.c]) ? give(c, intSlot(asInt(r[op.b]) / asInt(r[op.c]))) : Flow::Exit; }
FABULA_STEP(Remainder) {
  return isSafeDivisor(r[op.c]) ? give(c, intSlot(asInt(r[op.b]) % asInt(r[op.c]))) : Flow::Exit;
}
FABULA_STEP(AddK) { return add(c, r[op.b], op.k); }
FABULA_STEP(MultiplyK) { return multiply(c, r[op.b], op.k); }
FABULA_STEP(SubtractFromK) { return subtract(c, op.k, r[op.b]); }
FABULA_STEP(DivideK) { return give(c, quotient(op, r[op.b])); }
FABULA_STEP(RemainderK) { return give(c, r[op.b] - quotient(op, r[op.b]) * op.c); }
FABULA_STEP(Absolute) {
  const i64 size = std::max(asInt(r[op.b]), asInt(0 - r[op.b]));
  return giveUnless(c, size < 0, size);
}
FABULA_STEP(Least) { return give(c, intSlot(std::min(asInt(r[op.b]), asInt(r[op.c])))); }
FABULA_STEP(Greatest) { return give(c, intSlot(std::max(asInt(r[op.b]), asInt(r[op.c])))); }

FABULA_PART Flow giveCalculated(Cursor& c, Builtin builtin, Slot left, Slot right) {
  Slot result = 0;
  if (!calculate(builtin, left, right, result)) [[unlikely]]
    return Flow::Exit;
  return give(c, result);
}

FABULA_STEP(BitAnd) { return giveCalculated(c, Builtin::BitAnd, r[op.b], r[op.c]); }
FABULA_STEP(BitOr) { return giveCalculated(c, Builtin::BitOr, r[op.b], r[op.c]); }
FABULA_STEP(BitXor) { return giveCalculated(c, Builtin::BitXor, r[op.b], r[op.c]); }
FABULA_STEP(ShiftLeft) { return giveCalculated(c, Builtin::ShiftLeft, r[op.b], r[op.c]); }
FABULA_STEP(ShiftRight) { return giveCalculated(c, Builtin::ShiftRight, r[op.b], r[op.c]); }
FABULA_STEP(WrapAdd) { return giveCalculated(c, Builtin::WrapAdd, r[op.b], r[op.c]); }
FABULA_STEP(WrapMultiply) { return giveCalculated(c, Builtin::WrapMultiply, r[op.b], r[op.c]); }
FABULA_STEP(Floor) { return giveCalculated(c, Builtin::Floor, r[op.b], 0); }
FABULA_STEP(Round) { return giveCalculated(c, Builtin::Round, r[op.b], 0); }
FABULA_STEP(Below) { return r[op.b] < op.k ? give(c, r[op.b]) : Flow::Exit; }

// ---- Reals

FABULA_STEP(AddReal) { return giveReal(c, asReal(r[op.b]) + asReal(r[op.c])); }
FABULA_STEP(LastPlus) { return giveReal(c, c.last + asReal(r[op.c])); }
FABULA_STEP(SubtractReal) { return giveReal(c, asReal(r[op.b]) - asReal(r[op.c])); }
FABULA_STEP(LastMinus) { return giveReal(c, c.last - asReal(r[op.c])); }
FABULA_STEP(MinusLast) { return giveReal(c, asReal(r[op.b]) - c.last); }
FABULA_STEP(MultiplyReal) { return giveReal(c, asReal(r[op.b]) * asReal(r[op.c])); }
FABULA_STEP(LastTimes) { return giveReal(c, c.last * asReal(r[op.c])); }
FABULA_STEP(DivideReal) { return giveQuotient(c, asReal(r[op.b]), asReal(r[op.c])); }
FABULA_STEP(LastOver) { return giveQuotient(c, c.last, asReal(r[op.c])); }
FABULA_STEP(OverLast) { return giveQuotient(c, asReal(r[op.b]), c.last); }
FABULA_STEP(AddProduct) { return giveReal(c, asReal(r[op.b]) + asReal(r[op.c]) * asReal(r[op.k])); }
FABULA_STEP(LastPlusProduct) { return giveReal(c, c.last + asReal(r[op.c]) * asReal(r[op.k])); }
FABULA_STEP(PlusLastTimes) { return giveReal(c, asReal(r[op.b]) + c.last * asReal(r[op.k])); }
FABULA_STEP(SubtractProduct) { return giveReal(c, asReal(r[op.b]) - asReal(r[op.c]) * asReal(r[op.k])); }
FABULA_STEP(LastMinusProduct) { return giveReal(c, c.last - asReal(r[op.c]) * asReal(r[op.k])); }
FABULA_STEP(NegateReal) { return giveReal(c, -asReal(r[op.b])); }
FABULA_STEP(AbsoluteReal) { return giveReal(c, std::fabs(asReal(r[op.b]))); }
FABULA_STEP(LeastReal) { return giveReal(c, std::min(asReal(r[op.b]), asReal(r[op.c]))); }
FABULA_STEP(GreatestReal) { return giveReal(c, std::max(asReal(r[op.b]), asReal(r[op.c]))); }
FABULA_STEP(Root) { return asReal(r[op.b]) >= 0 ? giveReal(c, std::sqrt(asReal(r[op.b]))) : Flow::Exit; }
FABULA_STEP(Widen) { return giveReal(c, static_cast<double>(asInt(r[op.b]))); }
FABULA_STEP(Truncate) {
  const double number = asReal(r[op.b]);
  return std::fabs(number) < 0x1p63 ? give(c, intSlot(static_cast<i64>(number))) : Flow::Exit;
}

// ---- Comparisons and jumps

FABULA_STEP(Not) { return give(c, r[op.b] == 0); }
FABULA_STEP(Equal) { return give(c, r[op.b] == r[op.c]); }
FABULA_STEP(Less) { return give(c, asInt(r[op.b]) < asInt(r[op.c])); }
FABULA_STEP(AtMost) { return give(c, asInt(r[op.b]) <= asInt(r[op.c])); }
FABULA_STEP(EqualReal) { return give(c, asReal(r[op.b]) == asReal(r[op.c])); }
FABULA_STEP(LessReal) { return give(c, asReal(r[op.b]) < asReal(r[op.c])); }
FABULA_STEP(AtMostReal) { return give(c, asReal(r[op.b]) <= asReal(r[op.c])); }
FABULA_STEP(SameEntity) {
  return give(c, r[op.b] == r[op.c] || (c.context->find(r[op.b]) == nullptr && c.context->find(r[op.c]) == nullptr));
}
FABULA_STEP(Gone) { return give(c, c.context->find(r[op.b]) == nullptr); }
FABULA_STEP(EqualText) {
  const Context& context = *c.context;
  const Slot left = r[op.b], right = r[op.c];
  const u32 size = context.header(left).size;
  if (size != context.header(right).size) return give(c, 0);
  if (size == 0 || (left == right && size < kCopiedBytes)) return give(c, 1);
  if (size > sizeof(Slot) || std::endian::native != std::endian::little) return Flow::Assist;
  return give(c, (*context.contents(left) ^ *context.contents(right)) << (64 - 8 * size) == 0);
}

FABULA_PART bool isWord(const Context& context, Slot text, const Operation& op) {
  return context.header(text).size == op.d && (*context.contents(text) ^ op.k) << op.c == 0;
}
FABULA_STEP(EqualWord) { return give(c, isWord(*c.context, r[op.b], op)); }
FABULA_STEP(LessText) {
  const Context& context = *c.context;
  const Slot left = r[op.b], right = r[op.c];
  const u32 first = context.header(left).size, second = context.header(right).size, common = std::min(first, second);
  if (common - 1 >= kCopiedBytes - 1) return Flow::Assist;
  const u8 mine = context.firstByte(left), theirs = context.firstByte(right);
  return mine != theirs ? give(c, mine < theirs) : common == 1 ? give(c, first < second) : Flow::Assist;
}

FABULA_STEP(IfLess) { return jumpIf(c, asInt(r[op.b]) < asInt(r[op.c])); }
FABULA_STEP(IfAtMost) { return jumpIf(c, asInt(r[op.b]) <= asInt(r[op.c])); }
FABULA_STEP(IfEqual) { return jumpIf(c, r[op.b] == r[op.c]); }
FABULA_STEP(IfUnequal) { return jumpIf(c, r[op.b] != r[op.c]); }
FABULA_STEP(IfLessK) { return jumpIf(c, asInt(r[op.b]) < asInt(op.k)); }
FABULA_STEP(IfGreaterK) { return jumpIf(c, asInt(r[op.b]) > asInt(op.k)); }
FABULA_STEP(IfEqualK) { return jumpIf(c, r[op.b] == op.k); }
FABULA_STEP(IfUnequalK) { return jumpIf(c, r[op.b] != op.k); }
FABULA_STEP(IfLessReal) { return jumpIf(c, (asReal(r[op.b]) < asReal(r[op.c])) == op.d); }
FABULA_STEP(IfAtMostReal) { return jumpIf(c, (asReal(r[op.b]) <= asReal(r[op.c])) == op.d); }
FABULA_PART bool findFields(const Context& context, const Operation& op, Slot* r) {
  const Entity* entity = context.find(r[op.b]);
  if (entity != nullptr) r[op.c] = reinterpret_cast<std::uintptr_t>(context.memory + entity->fields);
  return entity != nullptr;
}
FABULA_STEP(IfGone) { return jumpIf(c, !findFields(*c.context, op, r)); }
FABULA_STEP(IfLives) { return jumpIf(c, findFields(*c.context, op, r)); }
FABULA_STEP(IfWord) { return jumpIf(c, isWord(*c.context, r[op.b], op)); }
FABULA_STEP(IfOtherWord) { return jumpIf(c, !isWord(*c.context, r[op.b], op)); }
FABULA_STEP(Jump) { return jump(c); }
FABULA_STEP(Step) { return takeStep(c) ? next(c) : Flow::Exit; }
FABULA_STEP(Toll) {
  c.fuel -= asInt(op.k);
  return next(c);
}
FABULA_STEP(Repeat) { return takeStep(c) ? jump(c) : Flow::Exit; }
FABULA_STEP(CountUp) { return count(c, asInt(r[op.b]) < asInt(r[op.c]), r[op.b], r[op.b] + 1); }
FABULA_STEP(CountDown) { return count(c, asInt(r[op.b]) > asInt(r[op.c]), r[op.b], r[op.b] - 1); }

// ---- Memory

FABULA_PART bool holds(const Cursor& c, Slot array, Slot index) {
  return FABULA_LIKELY(index < c.context->header(array).size);
}
FABULA_PART bool owns(const Cursor& c, Slot array, Slot index) {
  return holds(c, array, index) && FABULA_LIKELY(c.context->header(array).count == 1);
}
/// A reference straight to a global, or to a register of a frame that tuned code made.
FABULA_PART Flow followShort(Cursor& c, Slot reference) {
  const Context& context = *c.context;
  if (context.header(reference).size != ReferenceLayout::kSteps) return Flow::Assist;
  const Slot* parts = context.contents(reference);
  const auto root = static_cast<Place::Root>(parts[ReferenceLayout::kRoot]);
  if (root == Place::Root::Global) return giveAddress(c, context.globals + parts[ReferenceLayout::kOffset]);
  const Slot frame = parts[ReferenceLayout::kBase];
  if (root != Place::Root::Register || frame < context.framesBelow) return Flow::Assist;
  return giveAddress(c, context.referred[frame - context.framesBelow] + parts[ReferenceLayout::kOffset]);
}

FABULA_STEP(LoadGlobal) { return give(c, c.context->globals[op.k]); }
FABULA_STEP(StoreGlobal) { return put(c, c.context->globals[op.k], r[op.c]); }
FABULA_STEP(LoadSelf) { return give(c, c.self[op.k]); }
FABULA_STEP(StoreSelf) { return put(c, c.self[op.k], r[op.c]); }
FABULA_STEP(LoadAt) { return give(c, addressIn(r[op.b])[op.k]); }
FABULA_STEP(StoreAt) { return put(c, addressIn(r[op.b])[op.k], r[op.c]); }
FABULA_STEP(AssignAt) { return assign(c, addressIn(r[op.b])[op.k], r[op.c]); }
FABULA_STEP(AssignGlobal) { return assign(c, c.context->globals[op.k], r[op.c]); }
FABULA_STEP(AssignSelf) { return assign(c, c.self[op.k], r[op.c]); }
FABULA_STEP(Registers) { return giveAddress(c, r); }
FABULA_STEP(Globals) { return giveAddress(c, c.context->globals); }
FABULA_STEP(Fields) {
  const Entity* entity = c.context->find(r[op.b]);
  if (entity == nullptr) [[unlikely]]
    return Flow::Exit;
  return giveAddress(c, c.context->memory + entity->fields);
}
FABULA_STEP(LoadField) {
  const Entity* entity = c.context->find(r[op.b]);
  if (entity == nullptr) [[unlikely]]
    return Flow::Exit;
  const Slot* const fields = c.context->memory + entity->fields;
  const Slot value = fields[op.k];
  r[op.c] = reinterpret_cast<std::uintptr_t>(fields);
  return give(c, value);
}
FABULA_STEP(StoreField) {
  const Entity* entity = c.context->find(r[op.b]);
  if (entity == nullptr) [[unlikely]]
    return Flow::Exit;
  Slot* const fields = c.context->memory + entity->fields;
  fields[op.k] = r[op.c];
  return giveAddress(c, fields);
}
FABULA_STEP(Moved) { return c.context->runtime->worldCache ? Flow::Assist : next(c); }
FABULA_STEP(Length) { return give(c, c.context->header(r[op.b]).size); }
FABULA_STEP(LoadElement) {
  return holds(c, r[op.b], r[op.c]) ? give(c, c.context->contents(r[op.b])[r[op.c]]) : Flow::Exit;
}
FABULA_STEP(LoadOwnElement) {
  return owns(c, r[op.b], r[op.c]) ? give(c, c.context->contents(r[op.b])[r[op.c]]) : Flow::Exit;
}
FABULA_STEP(StoreElement) {
  return owns(c, r[op.b], r[op.c]) ? put(c, c.context->contents(r[op.b])[r[op.c]], r[op.a]) : Flow::Exit;
}
FABULA_STEP(Element) {
  return holds(c, r[op.b], r[op.c]) ? giveAddress(c, c.context->contents(r[op.b]) + r[op.c] * op.k) : Flow::Exit;
}
FABULA_STEP(OwnElement) {
  return owns(c, r[op.b], r[op.c]) ? giveAddress(c, c.context->contents(r[op.b]) + r[op.c] * op.k) : Flow::Exit;
}
FABULA_PART Flow appendSlot(Cursor& c, const Operation& op, Slot* r, bool counted) {
  const Slot array = addressIn(r[op.b])[op.a];
  Heap::Header& header = c.context->header(array);
  if (op.d != 1 || header.count != 1 || header.size + Heap::kHeaderSlots >= header.block) return Flow::Assist;
  if (counted) c.context->retain(r[op.c]);
  return put(c, c.context->contents(array)[header.size++], r[op.c]);
}
FABULA_STEP(Append) { return appendSlot(c, op, r, false); }
FABULA_STEP(AppendCounted) { return appendSlot(c, op, r, true); }
FABULA_STEP(Follow) { return followShort(c, r[op.b]); }
FABULA_STEP(FollowOwn) { return followShort(c, r[op.b]); }
FABULA_STEP(TextLength) {
  const Heap::Header& header = c.context->header(r[op.b]);
  return header.element == kAscii ? give(c, header.size) : Flow::Assist;
}

FABULA_STEP(Letter) {
  const Context& context = *c.context;
  const Heap::Header& header = context.header(r[op.b]);
  if (header.element != kAscii || r[op.c] >= header.size) [[unlikely]]
    return Flow::Assist;
  return give(c, context.letters + Slot{Arena::kSmallest} * context.bytes(r[op.b])[r[op.c]]);
}
FABULA_STEP(CodePoint) {
  if (c.context->header(r[op.b]).size == 0) return Flow::Exit;
  const u8 first = c.context->firstByte(r[op.b]);
  return first < Heap::kLetters ? give(c, first) : Flow::Assist;
}
FABULA_STEP(KeyCount) { return give(c, dictionary::length(*c.context->heap, r[op.b])); }

// ---- Entities

FABULA_STEP(Count) { return give(c, c.context->runtime->state.entities.classes[ClassId(op.k)].live); }
FABULA_STEP(Spawn) { return takeStep(c) ? Flow::Assist : Flow::Exit; }
FABULA_STEP(Narrow) {
  const Entity* entity = c.context->find(r[op.b]);
  return entity == nullptr || entity->type.index == op.k ? give(c, r[op.b]) : Flow::Assist;
}

// ---- Calls

FABULA_PART Flow enter(Cursor& c, const Routine& callee) {
  Context& context = *c.context;
  Slot* const registers = c.r + c.at->a;
  const Operation** const call = context.call + c.at->d;
  if (callee.room.load(std::memory_order_acquire) > context.stackEnd - registers || call > context.deepest ||
      !takeStep(c)) [[unlikely]] {
    return Flow::Exit;
  }
  *call = c.at;
  context.call = call;
  c.r = registers;
  c.at = callee.start;
  return Flow::Aside;
}
FABULA_PART const Operation& leave(Cursor& c) {
  const Operation& call = **c.context->call;
  c.context->call -= call.d;
  c.r -= call.a;
  c.at = &call + 1;
  return call;
}
FABULA_PART const Routine& routineIn(const Operation& op) {
  return *reinterpret_cast<const Routine*>(static_cast<std::uintptr_t>(op.k));
}

FABULA_STEP(Call) { return enter(c, routineIn(op)); }
FABULA_STEP(CallOn) {
  const Entity* entity = c.context->find(r[op.c]);
  if (entity == nullptr) [[unlikely]]
    return Flow::Exit;
  c.self = c.context->memory + entity->fields;
  return enter(c, routineIn(op));
}
FABULA_STEP(CallVirtual) {
  const Entity* entity = c.context->find(r[op.c]);
  if (entity == nullptr) [[unlikely]]
    return Flow::Exit;
  c.self = c.context->memory + entity->fields;
  return enter(c, *c.context->classes[entity->type.index].methods[op.k]);
}
FABULA_STEP(CallValue) { return r[op.c] != 0 ? enter(c, c.context->routines[r[op.c] - 1]) : Flow::Exit; }
FABULA_STEP(CallNative) { return takeStep(c) ? Flow::Assist : Flow::Exit; }
FABULA_STEP(Refocus) {
  const Entity* self = c.context->find(r[0]);
  if (self == nullptr) [[unlikely]]
    return Flow::Exit;
  c.self = c.context->memory + self->fields;
  return next(c);
}
FABULA_STEP(Return) {
  const Slot result = r[op.b];
  const u32 target = leave(c).b;
  c.r[target] = result;
  return Flow::Aside;
}
FABULA_STEP(Leave) {
  leave(c);
  return Flow::Aside;
}
FABULA_STEP(EndTurn) {
  Context& context = *c.context;
  Entities* const turns = context.call == context.calls.data() ? context.turns : nullptr;
  if (turns != nullptr && turns->turn < turns->turnEnd && turns->awake.contains(turns->turn)) {
    const u32 row = turns->order[turns->turn];
    Entity& entity = context.entities[row];
    const Routine* loop = context.classes[entity.type.index].states[entity.state + 1].loop;
    if (startsLoop(entity) && loop != nullptr && loop->counted.empty() &&
        loop->room.load(std::memory_order_acquire) <= context.stackEnd - r) [[likely]] {
      context.entities[static_cast<u32>(r[0])].running = kNone;
      entity.running = 0;
      ++turns->turn;
      r[0] = context.activation->entity = Slot{entity.generation} << 32 | row;
      context.entered = loop;
      c.self = context.memory + entity.fields;
      c.at = loop->fresh;
      return Flow::Aside;
    }
  }
  leave(c);
  return Flow::Aside;
}
FABULA_STEP(Give) {
  if (op.d != 0) c.context->retain(r[op.b]);
  return put(c, c.context->results[op.k], r[op.b]);
}
FABULA_STEP(Take) { return give(c, c.context->results[op.k]); }
FABULA_STEP(TakeCounted) { return letGo(*c.context, r[op.a]) ? give(c, c.context->results[op.k]) : Flow::Assist; }
FABULA_STEP(Exit) {
  static_cast<void>(c);
  return Flow::Exit;
}

#undef FABULA_STEP
#undef FABULA_PART

}  // namespace fabula::tune
