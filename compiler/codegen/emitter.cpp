#include "compiler/codegen/emitter.hpp"

#include <algorithm>

#include "vm/bytecode/traits.hpp"

namespace fabula::codegen {

Emitter::Emitter(const Module& module, Function& function, const SourceFile* source, u32 file)
    : module_(module), function_(function), source_(source), file_(file), location_(function.location) {}

void Emitter::at(u32 offset) {
  if (source_ == nullptr || std::exchange(offset_, offset) == offset) return;
  const LineColumn place = source_->locate(offset);
  location_ = {file_, place.line, place.column};
}

void Emitter::emit(Op op, u32 a, u32 b, u32 c) {
  function_.code.push_back({op, a, b, c});
  function_.locations.push_back(location_);
  open_ = fallsThrough(op);
}

void Emitter::emit(Op op, Label& label, u32 b) {
  label.uses.push_back(pc());
  emit(op, 0, b);
}

void Emitter::jump(Label& label) {
  if (open_) emit(Op::Jump, label);
}

void Emitter::bind(Label& label) {
  for (const u32 use : label.uses) function_.code[use].a = pc();
  open_ |= !label.uses.empty();
  label.uses.clear();
}

u32 Emitter::list(std::span<const u32> items) {
  if (items.empty()) return 0;
  const auto start = static_cast<u32>(function_.lists.size());
  function_.lists.push_back(static_cast<u32>(items.size()));
  function_.lists.insert(function_.lists.end(), items.begin(), items.end());
  return start;
}

void Emitter::constant(u32 target, u64 bits) {
  emit(Op::Constant, target, static_cast<u32>(bits), static_cast<u32>(bits >> 32));
}

u32 Emitter::constant(TypeId type, u64 bits) {
  const u32 target = temporary(type);
  constant(target, bits);
  return target;
}

void Emitter::clear(const Registers& targets) {
  for (const u32 target : targets) emit(Op::Clear, target);
}

void Emitter::move(const Registers& targets, const Registers& sources) {
  const Temporaries scope(*this);
  Registers from = sources;
  if (targets.size() > 1) {
    const auto [least, most] = std::ranges::minmax(targets);
    for (std::size_t slot = 0; slot < from.size(); ++slot) {
      if (from[slot] == targets[slot] || from[slot] < least || from[slot] > most) continue;
      from[slot] = temporary(typeOf(sources[slot]));
      emit(Op::Move, from[slot], sources[slot]);
    }
  }
  for (std::size_t slot = 0; slot < from.size(); ++slot) {
    if (from[slot] != targets[slot]) emit(Op::Move, targets[slot], from[slot]);
  }
}

const std::vector<TypeId>& Emitter::slotsOf(TypeId type) const {
  return module_.types[type == kNothing ? kEntity : type].slots;
}

u32 Emitter::fresh(TypeId type) {
  const auto first = static_cast<u32>(function_.registers.size());
  function_.registers.insert(function_.registers.end(), slotsOf(type).begin(), slotsOf(type).end());
  return first;
}

u32 Emitter::temporary(TypeId scalar) {
  std::vector<u32>& spare = free_[scalar.index];
  if (spare.empty()) spare.push_back(fresh(scalar));
  taken_.push_back(spare.back());
  spare.pop_back();
  return taken_.back();
}

Registers Emitter::temporaries(TypeId type) {
  Registers registers;
  for (const TypeId slot : slotsOf(type)) registers.push_back(temporary(slot));
  return registers;
}

void Emitter::release(std::size_t mark) {
  for (; taken_.size() > mark; taken_.pop_back()) {
    const TypeId type = typeOf(taken_.back());
    // A forgotten second owner would make the next write to the array copy all of it.
    if (open_ && module_.types[type].isCollection()) emit(Op::Clear, taken_.back());
    free_[type.index].push_back(taken_.back());
  }
}

}  // namespace fabula::codegen
