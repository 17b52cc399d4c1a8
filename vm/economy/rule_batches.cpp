// Runs a RuleProgram over columns, a batch of entities at a time, so that its values stay in the nearest cache.
#include <algorithm>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/bytecode/calculations.hpp"
#include "vm/economy/entities.hpp"
#include "vm/economy/kernels.hpp"

namespace fabula::economy {
namespace {

using Step = RuleProgram::Step;
using Do = RuleProgram::Op;
template <Op op>
using Fixed = std::integral_constant<Op, op>;

constexpr u32 kBatch = 256;
constexpr u32 kBatchesPerTask = 16;

bool isUniform(Do op) { return op < Do::Self; }

Slot uniformValue(Context& context, const Step& step, const FrameInput& input, Holder& texts) {
  const Module& module = context.plan.module;
  const ReaTypeId type(step.extra);
  const auto slot = static_cast<u32>(step.number);
  switch (step.op) {
    case Do::Seconds: return realSlot(input.seconds);
    case Do::Global: return input.globals[slot];
    case Do::Text: return texts.string(context.scratch, module.texts[slot]);
    case Do::Count: return context.count(type);
    case Do::Sum: return sumColumn(context, type, slot).value_or(0);
    case Do::SumFails: return context.plan.layouts[type].slots[slot] == kInt && !sumColumn(context, type, slot);
    case Do::Named: return findNamed(context, module.texts[slot], type);
    default: return step.number;
  }
}

/// One thread's buffers.
class Batch {
 public:
  Batch(Context& context, const RuleProgram& program, Selection selection, std::span<const Slot> uniforms)
      : context_(&context),
        program_(&program),
        selection_(selection),
        stride_(std::min(kBatch, selection.end - selection.begin)),
        buffers_(context.scratch.take<Slot>(std::size_t{stride_} * program.steps.size())),
        values_(context.scratch.take<const Slot*>(program.steps.size())),
        failure_(selection.end) {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = &buffers_[i * stride_];
      if (isUniform(program.steps[i].op)) std::fill_n(&buffers_[i * stride_], stride_, uniforms[i]);
    }
  }

  void run(u32 begin, std::span<Slot* const> results) {
    begin_ = begin;
    size_ = std::min(kBatch, selection_.end - begin);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const Step& step = program_->steps[i];
      if (isUniform(step.op)) continue;
      const auto result = static_cast<std::size_t>(std::ranges::find(program_->results, i) - program_->results.begin());
      Slot* out = result < results.size() ? results[result] + begin : &buffers_[i * stride_];
      values_[i] = out;
      const auto operand = [&](u32 index) { return index == kNone ? nullptr : values_[index]; };
      if (step.op <= Do::Own) {
        values_[i] = column(step, out);
      } else if (step.op <= Do::Sqrt) {
        context_->kernels->compute(step.op, out, operand(step.a), operand(step.b), operand(step.c), size_);
      } else {
        oneByOne(step, out, operand(step.a), operand(step.b), operand(step.c));
      }
    }
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Slot* values = values_[program_->results[i]];
      if (values != results[i] + begin) std::copy_n(values, size_, results[i] + begin);
    }
  }

  u32 failure() const { return failure_; }

 private:
  const Slot* column(const Step& step, Slot* out) const {
    const EntityTable& table = context_->state.tables[selection_.type];
    const Slot* whole = step.op == Do::Self ? table.handles.data() : table.columns[step.number].data();
    if (selection_.rows == nullptr) return whole + begin_;
    for (u32 i = 0; i < size_; ++i) out[i] = whole[selection_.rows[begin_ + i]];
    return out;
  }

  void oneByOne(const Step& step, Slot* out, const Slot* a, const Slot* b, const Slot* guard) {
    const Heap& heap = context_->heap;
    const EconomyState& state = context_->state;
    const auto each = [&, size = size_](auto value) {
      for (u32 i = 0; i < size; ++i) out[i] = value(i);
    };
    const auto fail = [&](u32 i) {
      if (guard[i] != 0) failure_ = std::min(failure_, begin_ + i);
      return Slot{0};
    };
    const auto computed = [&](auto op) {
      each([&](u32 i) {
        i64 result = 0;
        return compute(op, a[i], op == Op::Widen ? 0 : b[i], result) ? intSlot(result) : fail(i);
      });
    };
    switch (step.op) {
      case Do::Calculate:
        // These are too dear to be worked out for those who take the other side.
        return each([&, builtin = static_cast<Builtin>(step.number)](u32 i) {
          Slot result = 0;
          return guard[i] == 0 || calculate(builtin, a[i], b[i], result) ? result : fail(i);
        });
      case Do::AddInt: return computed(Fixed<Op::AddInt>());
      case Do::SubtractInt: return computed(Fixed<Op::SubtractInt>());
      case Do::MultiplyInt: return computed(Fixed<Op::MultiplyInt>());
      case Do::DivideInt: return computed(Fixed<Op::DivideInt>());
      case Do::RemainderInt: return computed(Fixed<Op::RemainderInt>());
      case Do::Widen: return computed(Fixed<Op::Widen>());
      case Do::EqualBits: return computed(Fixed<Op::EqualBits>());
      case Do::LessInt: return computed(Fixed<Op::LessInt>());
      case Do::EqualString: return each([&](u32 i) { return heap.text(a[i]) == heap.text(b[i]); });
      case Do::LessString: return each([&](u32 i) { return heap.text(a[i]) < heap.text(b[i]); });
      case Do::Live: return each([&](u32 i) { return context_->live(a[i]); });
      case Do::Length: return each([&](u32 i) { return heap.size(a[i]); });
      case Do::Field:
        return each([&](u32 i) {
          const HandleEntry* entry = state.find(a[i]);
          return entry == nullptr ? fail(i) : state.tables[entry->type].columns[step.number][entry->row];
        });
      case Do::Element:
        return each([&](u32 i) {
          if (b[i] >= heap.size(a[i])) return fail(i);
          return heap.slots(
              a[i])[b[i] * slotCount(context_->plan.module.types, heap.header(a[i]).element) + step.number];
        });
      default: return each([&](u32 i) { return a[i] != 0 ? fail(i) : 0; });
    }
  }

  const Context* context_;
  const RuleProgram* program_;
  Selection selection_;
  u32 stride_;
  std::span<Slot> buffers_;
  std::span<const Slot*> values_;
  u32 failure_;
  u32 begin_ = 0, size_ = 0;
};

}  // namespace

u32 runProgram(Context& context, const RuleProgram& program, const FrameInput& input, Selection selection,
               std::span<Slot* const> results, std::span<const TypeId> types) {
  const Scratch::Scope scope(context.scratch);
  Holder texts(context.heap);
  const std::span<Slot> uniforms = context.scratch.take<Slot>(program.steps.size());
  for (std::size_t i = 0; i < uniforms.size(); ++i) uniforms[i] = uniformValue(context, program.steps[i], input, texts);

  const u32 count = selection.end - selection.begin;
  const u32 threads = context.workers.worth(u64{count} * program.steps.size() / 3);
  const std::span<Batch> batches = context.scratch.take<Batch>(threads);
  for (Batch& batch : batches) std::construct_at(&batch, context, program, selection, uniforms);
  constexpr u32 kTask = kBatch * kBatchesPerTask;
  context.workers.run(threads, (count + kTask - 1) / kTask, [&](u32 task, u32 worker) {
    Batch batch = batches[worker];
    const u32 first = selection.begin + task * kTask, last = std::min(first + kTask, selection.end);
    for (u32 begin = first; begin < std::min(last, batch.failure()); begin += kBatch) batch.run(begin, results);
    batches[worker] = batch;
  });

  const u32 end = std::ranges::min(batches, {}, &Batch::failure).failure();
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!context.heap.isCounted(types[i])) continue;
    for (u32 row = selection.begin; row < end; ++row) context.heap.retain(results[i][row]);
  }
  return end;
}

}  // namespace fabula::economy
