#include <fmt/core.h>

#include <algorithm>

#include "vm/events/builtins.hpp"
#include "vm/events/choices.hpp"
#include "vm/events/collections.hpp"
#include "vm/events/costs.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/frames.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/natives.hpp"
#include "vm/events/places.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/scripts.hpp"
#include "vm/events/sharing.hpp"
#include "vm/events/values.hpp"

namespace fabula {
namespace {

constexpr u32 kSummedRows = 40;

/// The values of a list of registers, side by side and not counted.
class Gathered {
 public:
  Gathered(const Slot* registers, std::span<const u32> list) : size_(list.size()) {
    if (size_ > few_.size()) many_.resize(size_);
    Slot* out = many_.empty() ? few_.data() : many_.data();
    for (const u32 index : list) *out++ = registers[index];
  }
  const Slot* data() const { return many_.empty() ? few_.data() : many_.data(); }
  std::span<const Slot> span() const { return {data(), size_}; }

 private:
  std::array<Slot, kMaxBuiltinArguments> few_{};
  std::vector<Slot> many_;
  std::size_t size_;
};

class Performer {
 public:
  Performer(Runtime& runtime, const Instruction& instruction)
      : runtime_(runtime),
        heap_(runtime.state.heap),
        function_(runtime.function(runtime.state.work.frames.back().function)),
        registers_(runtime.registers(runtime.state.work.frames.back())),
        op_(instruction.op),
        a_(instruction.a),
        b_(instruction.b),
        c_(instruction.c) {}

  void perform() {
    switch (op_) {
      case Op::Text: return give(text(b_));
      case Op::EqualString: return give(equalTexts(runtime_, registers_[b_], registers_[c_]));
      case Op::LessString:
        runtime_.spend(lessTextSteps(heap_.size(registers_[b_]), heap_.size(registers_[c_])));
        return give(heap_.text(registers_[b_]) < heap_.text(registers_[c_]));
      case Op::EqualDeep: return give(equalDeep(runtime_, function_.registers[b_], registers_[b_], registers_[c_]));
      case Op::Join: return join();
      case Op::ToText: return give(toTextSlot(runtime_, TypeId(b_), gather(c_).data()));
      case Op::Line: return give(makeLine(runtime_, LineId(b_), function_, registers_, function_.list(c_)));

      case Op::Load: return copy(slotAt(b_, Access::Read).in(heap_));
      case Op::Store: return store();
      case Op::Length: return length();
      case Op::Resize: return resize();
      case Op::Append: return append();
      case Op::Refer: return give(refer(runtime_, function_.places[b_]));

      case Op::Call: return callNative(runtime_, FunctionId(a_), gather(b_).span());
      case Op::CallMethod: return callNative(runtime_, nativeMethod(), gather(b_).span());
      case Op::CallValue: return callNativeValue();
      case Op::Builtin: return builtin();

      case Op::Create:
      case Op::Spawn: return spawn(runtime_, ClassId(b_), a_, op_ == Op::Create);
      case Op::Begin: return begin(runtime_, registers_[a_]);
      case Op::Destroy: return destroy(runtime_, registers_[a_]);
      case Op::Goto: return switchState(runtime_, a_);
      case Op::GoBack: return goBack(runtime_);
      case Op::Send: return sendToRegister();
      case Op::SendToClass: return send(entitiesOf(runtime_, ClassId(b_)));
      case Op::FirstOfClass: return give(firstOf(runtime_, ClassId(b_)));
      case Op::AllOfClass: return give(listEntities(runtime_, ClassId(b_), TypeId(typeOf(a_).of), kNone));
      case Op::FirstsOfClass:
        return give(listEntities(runtime_, ClassId(b_), TypeId(typeOf(a_).of), listedAfter(registers_[c_])));
      case Op::CountOfClass: return give(runtime_.state.entities.classes[ClassId(b_)].live);
      case Op::IsOfClass: return give(isOfClass(registers_[b_], ClassId(c_)));
      case Op::Narrow: return narrow();
      case Op::FetchNative: return syncNative(runtime_, function_.places[a_], true);
      case Op::FlushNative: return syncNative(runtime_, function_.places[a_], false);

      case Op::Fork: return fork(runtime_, function_.forks[a_]);
      case Op::Run: return runSubscript(runtime_, FunctionId(a_));
      case Op::GotoScript: return gotoScript(runtime_, FunctionId(a_));
      case Op::EndBranch: return endBranch(runtime_);
      case Op::Break: return breakOut(runtime_, &function_.forks[a_]);
      case Op::LeaveScript: return breakOut(runtime_, nullptr);
      case Op::Offer: return offer(runtime_, heap_.text(registers_[b_]), a_);
      case Op::Choose: return choose(runtime_);

      case Op::ReaLoad: return copy(runtime_.economy.load(registers_[b_], c_));
      case Op::ReaStore: return commanded().store(registers_[a_], c_, registers_[b_]);
      case Op::ReaCount: return give(runtime_.economy.count(ReaTypeId(b_)));
      case Op::ReaSum: return reaSum();
      case Op::ReaNamed: return reaNamed();
      case Op::ReaFirsts: return reaFirsts();
      case Op::ReaSpawn: return give(commanded().spawn(ReaTypeId(b_)));
      case Op::ReaDestroy: return commanded().destroy(registers_[a_]);
      case Op::Find:
      case Op::Lookup: return find();
      case Op::Enter:
        registers_[c_] = enterKey(runtime_, slotAt(a_, Access::Write), shapeAt(a_), gather(b_).data());
        return;
      case Op::Remove: return removeKey(runtime_, slotAt(a_, Access::Write), shapeAt(a_), gather(b_).data());
      case Op::KeyAt: return keyAt();
      case Op::Insert: return insert();
      case Op::Delete:
        return deleteElements(runtime_, slotAt(a_, Access::Write), asInt(registers_[b_]), asInt(registers_[c_]));
      case Op::Extend: return extend();
      case Op::Slice:
        return give(sliceOf(runtime_, registers_[b_], TypeId(typeOf(b_).of), asInt(gather(c_).data()[0]),
                            asInt(gather(c_).data()[1])));
      case Op::Convert: return convert();
      default: throw ScriptError(fmt::format("the instruction {} is an engine's to run", infoOf(op_).name));
    }
  }

 private:
  Gathered gather(u32 list) const { return {registers_, function_.list(list)}; }
  SlotAt slotAt(u32 place, Access access) const { return locate(runtime_, function_.places[place], access); }
  const Type& typeOf(u32 index) const { return runtime_.module.types[function_.registers[index]]; }
  TypeId elementAt(u32 place) const { return TypeId(runtime_.module.types[function_.places[place].type].of); }

  /// The result, whose count register `a` takes over.
  void give(Slot value) {
    if (typeOf(a_).isCounted()) heap_.release(registers_[a_]);
    registers_[a_] = value;
  }
  void copy(Slot value) { heap_.assign(registers_[a_], value, function_.registers[a_]); }

  Slot text(u32 index) {
    const std::vector<Slot>& shared = runtime_.program.texts;
    if (index < shared.size()) return heap_.retain(shared[index]);
    const Work& work = runtime_.state.work;
    const Snippet& snippet = *work.snippets[work.frames.back().function.index - runtime_.module.functions.size()];
    return heap_.makeString(snippet.texts[index - shared.size()]);
  }

  void join() {
    const Slot left = registers_[b_], right = registers_[c_];
    if (u64{heap_.size(left)} + heap_.size(right) >= kCopiedBytes) return joinLongTexts(runtime_, a_, b_, c_);
    if (a_ != b_ || left == right) return give(heap_.join(left, right));
    const u32 before = heap_.size(left), more = heap_.size(right);
    registers_[a_] = heap_.lengthen(left, more);
    std::copy_n(heap_.bytes(right), more, heap_.bytes(registers_[a_]) + before);
  }

  /// Runs a change with a count of these values in hand, which stays with it if `kept`.
  void holding(const Slot* values, std::span<const TypeId> layout, bool kept, const auto& change) {
    heap_.retainAll(values, layout);
    try {
      change();
    } catch (const ScriptError&) {
      heap_.releaseAll(values, layout);
      throw;
    }
    if (!kept) heap_.releaseAll(values, layout);
  }

  // What is stored is counted first: if it is an array on the way to the slot, it is then copied, not put inside
  // itself.
  void store() {
    const Slot value = registers_[b_];
    if (!typeOf(b_).isCounted()) {
      slotAt(a_, Access::Write).in(heap_) = value;
      return;
    }
    holding(&value, {&function_.registers[b_], 1}, true,
            [&] { heap_.release(std::exchange(slotAt(a_, Access::Write).in(heap_), value)); });
  }

  void resize() {
    const i64 size = asInt(registers_[b_]);
    if (size < 0) throw ScriptError(fmt::format("an array can't have the length {}", size));
    const SlotAt holder = slotAt(a_, Access::Write);
    if (size > 0) payForCopy(runtime_, holder.in(heap_));
    if (const u64 steps = growthSteps(heap_, holder.in(heap_), elementAt(a_), static_cast<u64>(size))) {
      runtime_.checkSteps();
      runtime_.spend(steps);
    }
    const Slot array = heap_.resize(holder.in(heap_), elementAt(a_), static_cast<u64>(size));
    holder.in(heap_) = array;
  }

  void append() {
    const Gathered element = gather(b_);
    const std::vector<TypeId>& layout = runtime_.module.types[elementAt(a_)].slots;
    holding(element.data(), layout, true, [&] {
      const SlotAt holder = slotAt(a_, Access::Write);
      const u64 size = heap_.size(holder.in(heap_));
      if (heap_.header(holder.in(heap_)).count > 1) payForCopy(runtime_, holder.in(heap_));
      const Slot array = heap_.resize(holder.in(heap_), elementAt(a_), size + 1);
      holder.in(heap_) = array;
      std::copy_n(element.data(), layout.size(), heap_.slots(array) + size * layout.size());
    });
  }

  void length() {
    const Slot collection = slotAt(b_, Access::Read).in(heap_);
    give(runtime_.program.dictionaries[function_.places[b_].type] ? dictionary::length(heap_, collection)
                                                                  : heap_.size(collection));
  }

  void insert() {
    const Gathered element = gather(c_);
    holding(element.data(), runtime_.module.types[elementAt(a_)].slots, true, [&] {
      insertElement(runtime_, slotAt(a_, Access::Write), elementAt(a_), asInt(registers_[b_]), element.data());
    });
  }

  void extend() {
    const Slot more = registers_[b_];
    holding(&more, {&function_.registers[b_], 1}, false,
            [&] { extendArray(runtime_, slotAt(a_, Access::Write), elementAt(a_), more); });
  }

  const dictionary::Shape& shapeAt(u32 place) const {
    return *runtime_.program.dictionaries[function_.places[place].type];
  }

  void find() {
    const Gathered key = gather(c_);
    const u32 position = findKey(runtime_, slotAt(b_, Access::Read).in(heap_), shapeAt(b_), key.data());
    if (position == kNone && op_ == Op::Lookup) failNoKey(runtime_, shapeAt(b_), key.data());
    give(position == kNone ? intSlot(-1) : position);
  }

  void keyAt() {
    const dictionary::Shape& shape = *runtime_.program.dictionaries[function_.registers[a_]];
    const Slot entries = registers_[a_], rank = registers_[b_];
    if (rank >= dictionary::length(heap_, entries)) failIndex(asInt(rank), dictionary::length(heap_, entries));
    const Slot* key = dictionary::entryAt(heap_, entries, shape,
                                          dictionary::positionAt(heap_, entries, shape, static_cast<u32>(rank))) +
                      dictionary::Shape::kKeySlot;
    heap_.retainAll(key, shape.key);
    deliverResult(runtime_, key);
  }

  void convert() {
    const Type& type = typeOf(a_);
    if (type.kind == TypeKind::Enum && registers_[b_] >= type.members.size()) {
      throw ScriptError(fmt::format("{} has no member {}: its members go from 0 to {}", type.name,
                                    asInt(registers_[b_]), type.members.size() - 1));
    }
    give(registers_[b_]);
  }

  void callNativeValue() {
    const Gathered passed = gather(b_);
    callNative(runtime_, asId<FunctionId>(passed.span().back()), passed.span().first(passed.span().size() - 1));
  }

  FunctionId nativeMethod() const {
    const Slot receiver = registers_[function_.list(b_)[0]];
    const Entity* entity = runtime_.find(receiver);
    if (entity == nullptr) failNoEntity(receiver);
    return runtime_.module.classes[entity->type].methods[runtime_.module.functions[FunctionId(a_)].method];
  }

  void builtin() {
    const auto id = static_cast<Builtin>(a_);
    std::array<Slot, kMaxBuiltinResult> result{};
    if (infoOf(id).is(kShows)) return callShowing(runtime_, id, gather(b_).span());
    callBuiltin(runtime_, id, gather(b_).data(), result.data());
    if (c_ != 0 && !infoOf(id).is(kWaits)) deliverResult(runtime_, result.data());
  }

  void send(std::span<const Slot> targets) {
    const Gathered arguments = gather(c_);
    const Slot sender = currentSelf(runtime_);
    if (targets.size() > 1) runtime_.spend(targets.size() * (8 + arguments.span().size()) / 32);
    for (const Slot target : targets) {
      if (runtime_.find(target) != nullptr) queueMessage(runtime_, MessageId(a_), target, sender, arguments.data());
    }
  }

  void sendToRegister() {
    const Slot target = registers_[b_];
    send(typeOf(b_).kind == TypeKind::Array ? std::span<const Slot>(heap_.slots(target), heap_.size(target))
                                            : std::span<const Slot>(&target, 1));
  }

  bool isOfClass(Slot handle, ClassId type) const {
    const Entity* entity = runtime_.find(handle);
    return entity != nullptr && (!type || expands(runtime_.module, entity->type, type));
  }

  void narrow() {
    const Entity* entity = runtime_.find(registers_[b_]);
    if (entity != nullptr && !isOfClass(registers_[b_], ClassId(typeOf(a_).of))) {
      throw ScriptError(fmt::format("{} is no {}", nameOf(runtime_.state, *entity),
                                    typeName(runtime_.module, function_.registers[a_])));
    }
    give(registers_[b_]);
  }

  // What rules do counts alike whether they are called or have become kernels.
  void reaSum() {
    Economy& economy = runtime_.economy;
    if (!economy.inFrame() && !economy.knowsSum(ReaTypeId(b_), c_))
      runtime_.spend(economy.count(ReaTypeId(b_)) / kSummedRows);
    give(economy.sum(ReaTypeId(b_), c_));
  }

  /// A debugger may set a field while a frame's rules are under way, but nothing else changes the world then.
  Economy& commanded() const {
    const bool debugs = op_ == Op::ReaStore && runtime_.state.work.activations.back().kind == Activation::Kind::Snippet;
    if (runtime_.economy.inFrame() && !debugs)
      throw ScriptError(
          "a routine that a rule calls can't change REA's entities: every rule reads the world as the frame found it");
    return runtime_.economy;
  }

  void reaFirsts() {
    const std::vector<Slot> found = runtime_.economy.firstEntities(ReaTypeId(b_), listedAfter(registers_[c_]));
    runtime_.spend(found.size() / 16);
    const Slot array = heap_.resize(0, TypeId(typeOf(a_).of), found.size());
    std::ranges::copy(found, heap_.slots(array));
    give(array);
  }

  void reaNamed() {
    const Slot name = text(b_);
    give(runtime_.economy.named(heap_.text(name), ReaTypeId(typeOf(a_).of)));
    heap_.release(name);
  }

  Runtime& runtime_;
  Heap& heap_;
  const Function& function_;
  Slot* registers_;
  Op op_;
  u32 a_, b_, c_;
};

}  // namespace

void perform(Runtime& runtime, const Instruction& instruction) { Performer(runtime, instruction).perform(); }

}  // namespace fabula
