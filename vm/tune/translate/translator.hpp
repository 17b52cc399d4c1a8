#pragma once

#include <map>

#include "vm/bytecode/builtins.hpp"
#include "vm/tune/translate/builder.hpp"
#include "vm/tune/tuned_program.hpp"

namespace fabula::tune {

/// Chooses the operations for one function's instructions, and for those of the calls that it inlines.
class Translator : private Builder {
 public:
  Translator(const TunedProgram& program, FunctionId function);

  Draft translate();

 private:
  /// Where a slot is, as operations reach it.
  struct Spot {
    enum class Form : u8 { Register, Global, Self, Address, Element };
    Form form;
    u32 base = 0, index = 0;
    u32 offset = 0;
    Memory memory = 0;  ///< What a scalar there is part of.
  };

  u32 reg(u32 plain) const { return scope().base + plain; }
  const Function& function() const { return *scope().function; }
  std::vector<u32> registers(u32 list) const;
  bool isSelf(const Known& entity) const { return scopes_.front().function->owner && entity.isIn(0); }
  /// The instruction so far ahead, if it is of this kind and nothing jumps to it.
  const Instruction* ahead(u32 distance, Op op) const;
  bool isNeededAfter(u32 plain, u32 distance) const {
    return scope().facts->isNeededAfter(plain, scope().pc + distance);
  }

  // translator.cpp
  void openScope(FunctionId id);
  void clearRegisters();
  void translateBody();
  void closeScope();
  u32 labelOf(u32 pc) const { return scope().firstLabel + 2 * pc; }
  u32 loopLabelOf(u32 pc) const { return labelOf(pc) + 1; }
  void arrive();
  void meetAt(u32 label);
  void instruction(const Instruction& in);
  void leaveToPlain();
  void jump(Node node, u32 target);
  void branch(const Instruction& in);

  // arithmetic.cpp
  bool fold(const Instruction& in);
  void integer(const Instruction& in);
  void integerByConstant(const Instruction& in, u32 left, i64 right);
  void real(const Instruction& in);
  bool addProduct(const Instruction& in, u32 left, u32 right);
  void unary(Kind kind, u32 target, u32 source);
  void binary(Kind kind, u32 target, u32 left, u32 right);
  void compare(const Instruction& in);
  void equalTexts(const Instruction& in);
  void compareAndBranch(const Instruction& in, bool when, u32 target);
  bool countingLoop(const Instruction& in);
  /// The jump that follows and is all that needs the result, if there is one.
  const Instruction* soleBranchOn(const Instruction& in) const;

  // places.cpp
  std::optional<Path> pathOf(const Place& place);
  Spot locate(const Path& path, bool toWrite);
  Spot rootOf(const Path& path, bool toWrite);
  static Node loadFrom(const Spot& spot, bool toWrite);
  Spot addressOf(const Spot& spot);
  u32 arrayAt(const Spot& spot, bool toWrite);
  bool canPutInto(const Path& path, std::span<const u32> values);
  void access(const Instruction& in);
  void load(u32 target, const Spot& spot);
  void store(const Path& path, u32 source);
  void changeArray(const Instruction& in, const Path& path);
  void refer(u32 target, const Place& place);
  void clear(u32 target);
  void toText(const Instruction& in);
  bool mayTake(u32 plain);
  void join(const Instruction& in, u32 right, bool isInt, u32 distance);

  // calls.cpp
  static bool runsDirectly(Builtin builtin);
  bool isVirtual(const Instruction& in) const;
  bool isDirectNative(const Instruction& in) const;
  bool leavesToPlain(const Instruction& in) const;
  bool hasRoomFor(std::size_t slots) const { return scope().end + slots <= hoistedStart(); }
  u32 placeAbove(std::span<const u32> sources, std::span<const u32> results = {});
  u32 sideBySide(std::span<const u32> sources);
  void takeResults(std::span<const u32> targets);
  void call(const Instruction& in);
  bool shouldInline(FunctionId callee) const;
  void inlineCall(const Instruction& in);
  void passInlined(std::span<const Known> arguments);
  void realCall(const Instruction& in);
  void nativeCall(const Instruction& in);
  void leave(const Instruction& in);
  void leaveInlined(const Instruction& in);
  void dropRegisters();
  void builtin(const Instruction& in);
  void letter(u32 target, u32 text, u32 index, bool lenient);
  void send(const Instruction& in);

  // collections.cpp
  void collection(const Instruction& in);
  void findKey(const Instruction& in);
  void changeCollection(const Instruction& in);
  u64 shapeOf(TypeId dictionary) const { return reinterpret_cast<std::uintptr_t>(&*program_.dictionaries[dictionary]); }

  // entities.cpp
  void entity(const Instruction& in);
  void sameEntity(const Instruction& in);

  const TunedProgram& tuned_;
  const Program& program_;
  FunctionId root_;
  std::map<FunctionId, FunctionFacts> facts_;
  std::vector<bool> jumpedTo_;  ///< By label.
  bool reachable_ = true;
};

}  // namespace fabula::tune
