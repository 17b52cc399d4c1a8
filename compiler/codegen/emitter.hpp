#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "compiler/ir/ir.hpp"

namespace fabula::codegen {

/// A register for each slot of a value.
using Registers = std::vector<u32>;

/// A place in the code that lies ahead: the instructions that will be pointed at it.
struct Label {
  std::vector<u32> uses;
};

/// Appends instructions to a function, and hands out its registers.
class Emitter {
 public:
  /// A snippet has no `source`.
  Emitter(const Module& module, Function& function, const SourceFile* source, u32 file);

  /// What follows comes from this byte of the file.
  void at(u32 offset);
  Location location() const { return location_; }
  u32 pc() const { return static_cast<u32>(function_.code.size()); }
  /// Whether control can arrive at the next instruction.
  bool isOpen() const { return open_; }

  void emit(Op op, u32 a = 0, u32 b = 0, u32 c = 0);
  /// An instruction whose first operand is a label.
  void emit(Op op, Label& label, u32 b = 0);
  void jump(Label& label);
  void jumpWhen(bool truth, u32 flag, Label& label) { emit(truth ? Op::JumpIf : Op::JumpUnless, label, flag); }
  void bind(Label& label);
  /// Control arrives here from a Fork.
  void open() { open_ = true; }
  /// Never call it twice among one call's arguments: their order, and so the module, would differ by processor.
  u32 list(std::span<const u32> items);

  void constant(u32 target, u64 bits);
  /// A temporary that holds the bits.
  u32 constant(TypeId type, u64 bits);
  void clear(const Registers& targets);
  /// As if all at once.
  void move(const Registers& targets, const Registers& sources);

  const std::vector<TypeId>& slotsOf(TypeId type) const;
  TypeId typeOf(u32 reg) const { return function_.registers[reg]; }
  /// Registers that nothing has used, side by side. Gives the first.
  u32 fresh(TypeId type);
  /// These last until the innermost Temporaries ends.
  u32 temporary(TypeId scalar);
  Registers temporaries(TypeId type);

  /// Frees, as it ends, the temporaries that were taken since it began.
  class Temporaries {
   public:
    explicit Temporaries(Emitter& emitter) : emitter_(emitter), mark_(emitter.taken_.size()) {}
    Temporaries(const Temporaries&) = delete;
    Temporaries& operator=(const Temporaries&) = delete;
    ~Temporaries() { emitter_.release(mark_); }

   private:
    Emitter& emitter_;
    std::size_t mark_;
  };

 private:
  void release(std::size_t mark);

  const Module& module_;
  Function& function_;
  const SourceFile* source_;
  u32 file_;
  u32 offset_ = kNone;
  Location location_;
  bool open_ = true;
  std::vector<u32> taken_;
  std::unordered_map<u32, std::vector<u32>> free_;  ///< By type.
};

}  // namespace fabula::codegen
