#include "vm/economy/operands.hpp"

#include <numeric>

#include "vm/economy/entities.hpp"
#include "vm/economy/numbering.hpp"

namespace fabula::economy {
namespace {

template <class Number>
u8 outcome(Number a, Number b) {
  const int ordered = (a < b) * kLess + (a == b) * kEqual + (a > b) * kGreater;
  return static_cast<u8>(ordered + (ordered == 0) * kUnordered);
}

void compareRows(Context& context, ReaTypeId type, const Comparison& comparison, std::span<u8> holds) {
  const Scratch::Scope scope(context.scratch);
  Holder texts(context.heap);
  const Values left(context, type, comparison.left, context.scratch, texts);
  const Values right(context, type, comparison.right, context.scratch, texts);
  const auto each = [holds, accepts = comparison.accepts](auto outcomeAt) {
    for (u32 row = 0; row < holds.size(); ++row) holds[row] = (outcomeAt(row) & accepts) != 0;
  };
  if (comparison.left.kind == TypeKind::String) {
    each([&](u32 row) { return outcome(context.heap.text(left[row]).compare(context.heap.text(right[row])), 0); });
  } else if (comparison.left.kind == TypeKind::Real || comparison.right.kind == TypeKind::Real) {
    each([left, right](u32 row) { return outcome(left.real(row), right.real(row)); });
  } else {
    each([left, right](u32 row) { return outcome(asInt(left[row]), asInt(right[row])); });
  }
}

/// Null if a real can't hold one of the ints exactly.
const Slot* exactReals(Scratch& scratch, std::span<const Slot> ints) {
  constexpr u64 kExact = u64{1} << 53;
  const std::span<Slot> reals = scratch.take<Slot>(ints.size());
  u64 widest = 0;
  for (std::size_t i = 0; i < ints.size(); ++i) {
    widest |= ints[i] + kExact;
    reals[i] = realSlot(static_cast<double>(asInt(ints[i])));
  }
  return widest < 2 * kExact ? reals.data() : nullptr;
}

/// Stands a small number in for each different value: its place in their order if that matters, else in the columns.
std::pair<const Slot*, const Slot*> numberValues(Context& context, const Comparison& comparison,
                                                 std::span<const Slot> left, std::span<const Slot> right) {
  Scratch& scratch = context.scratch;
  const Heap& heap = context.heap;
  const bool texts = comparison.left.kind == TypeKind::String, shared = left.data() == right.data();
  const std::span<Slot> keys = scratch.take<Slot>(left.size() + (shared ? 0 : right.size()));
  const Scratch::Scope scope(scratch);
  Numbering numbering(scratch, keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const Slot value = i < left.size() ? left[i] : right[i - left.size()];
    keys[i] = !texts ? numbering.number(value)
                     : numbering.number(value, std::hash<std::string_view>{}(heap.text(value)),
                                        [&](Slot a, Slot b) { return a == b || heap.text(a) == heap.text(b); });
  }
  if (comparison.accepts != kEqual && comparison.accepts != kDiffers) {
    const std::span<const Slot> values = numbering.keys();
    const std::span<u32> sorted = scratch.take<u32>(values.size()), places = scratch.take<u32>(values.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::sort(sorted.begin(), sorted.end(), [&](u32 a, u32 b) {
      return texts ? heap.text(values[a]) < heap.text(values[b]) : asInt(values[a]) < asInt(values[b]);
    });
    for (u32 place = 0; place < sorted.size(); ++place) places[sorted[place]] = place;
    for (Slot& key : keys) key = places[key];
  }
  for (Slot& key : keys) key = realSlot(static_cast<double>(asInt(key)));
  return {keys.data(), keys.data() + (shared ? 0 : left.size())};
}

}  // namespace

Values::Values(Context& context, ReaTypeId type, const Operand& operand, Scratch& scratch, Holder& texts)
    : literal_(operand.bits), isInt_(operand.kind == TypeKind::Int) {
  if (!operand.isLiteral()) {
    column_ = context.column(type, operand.slot);
  } else if (operand.kind == TypeKind::String) {
    literal_ = texts.string(scratch, operand.text);
  } else if (operand.kind == TypeKind::ReaEntity) {
    literal_ = findNamed(context, operand.text, operand.named);
  }
}

const Slot* realColumn(Context& context, ReaTypeId type, const Operand& operand, double factor) {
  if (!operand.isLiteral() && operand.kind == TypeKind::Real && factor == 1) return context.column(type, operand.slot);
  Holder none(context.heap);
  const Values values(context, type, operand, context.scratch, none);
  const std::span<Slot> reals = context.scratch.take<Slot>(context.count(type));
  for (u32 row = 0; row < reals.size(); ++row) reals[row] = realSlot(values.real(row) * factor);
  return reals.data();
}

void narrow(Context& context, ReaTypeId type, const Condition& condition, std::span<u8> flags) {
  if (condition.terms.empty()) return;
  const Scratch::Scope scope(context.scratch);
  const std::span<u8*> stack = context.scratch.filled<u8*>(condition.terms.size());
  std::size_t depth = 0;
  const auto combine = [size = flags.size()](Term::Kind kind, u8* into, const u8* other) {
    for (std::size_t i = 0; i < size; ++i) into[i] = kind == Term::Kind::And ? into[i] & other[i] : into[i] | other[i];
  };
  for (const Term& term : condition.terms) {
    if (term.kind != Term::Kind::Compare) {
      --depth;
      combine(term.kind, stack[depth - 1], stack[depth]);
      continue;
    }
    if (stack[depth] == nullptr) stack[depth] = context.scratch.take<u8>(flags.size()).data();
    compareRows(context, type, condition.comparisons[term.index], {stack[depth++], flags.size()});
  }
  combine(Term::Kind::And, flags.data(), stack[0]);
}

std::pair<const Slot*, const Slot*> makeKeys(Context& context, const Pairing& pairing, const Comparison& comparison) {
  Scratch& scratch = context.scratch;
  const auto& [left, right, accepts] = comparison;
  if (right.isLiteral()) {
    const std::span<u8> holds = scratch.take<u8>(context.count(pairing.source));
    const std::span<Slot> truths = scratch.take<Slot>(holds.size());
    compareRows(context, pairing.source, comparison, holds);
    std::ranges::transform(holds, truths.begin(), [](u8 truth) { return realSlot(truth); });
    return {truths.data(), scratch.filled(context.count(pairing.target), realSlot(1)).data()};
  }
  if (left.kind == TypeKind::Real || right.kind == TypeKind::Real) {
    return {realColumn(context, pairing.source, left), realColumn(context, pairing.target, right)};
  }
  const Column& sources = context.state.tables[pairing.source].columns[left.slot];
  const Column& targets = context.state.tables[pairing.target].columns[right.slot];
  if (left.kind == TypeKind::Int || left.kind == TypeKind::Bool) {
    const Slot* first = exactReals(scratch, sources);
    const Slot* second = &sources == &targets ? first : exactReals(scratch, targets);
    if (first != nullptr && second != nullptr) return {first, second};
  }
  return numberValues(context, comparison, sources, targets);
}

}  // namespace fabula::economy
