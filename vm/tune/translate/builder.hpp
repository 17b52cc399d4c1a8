#pragma once

#include <map>
#include <optional>

#include "vm/analysis/function_facts.hpp"
#include "vm/tune/translate/draft.hpp"

namespace fabula::tune {

/// A Place whose registers are the outermost frame's.
struct Path {
  struct Step {
    u32 index, slot, stride;
  };
  Place::Root root = Place::Root::Global;
  u32 base = 0;  ///< For a register, where its frame starts.
  u32 offset = 0;
  u32 depth = 0;  ///< For a register, its site's.
  std::vector<Step> steps;
  bool keyed = false;  ///< A step leads into a dictionary.
};

/// What a register is known to hold: what another does, a constant, or a reference that hasn't been made.
struct Known {
  enum class Form : u8 { Register, Constant, Reference };
  Form form = Form::Register;
  u64 bits = 0;
  std::shared_ptr<const Path> path;

  static Known in(u32 reg) { return {Form::Register, reg}; }
  static Known constant(u64 bits) { return {Form::Constant, bits}; }
  bool isConstant() const { return form == Form::Constant; }
  bool isIn(u32 reg) const { return form == Form::Register && bits == reg; }
  bool dependsOn(u32 reg) const;
};

enum class Holding : u8 { Bits, Text, Array, Reference };

/// The parts of memory that a value was read from, or that an operation changes.
using Memory = u64;
inline constexpr Memory kArena = 1;     ///< Where the arena lies, and which entities live.
inline constexpr Memory kShape = 2;     ///< Which arrays are where, how long they are, and whether they are shared.
inline constexpr Memory kPinned = 4;    ///< Registers that references lead to.
inline constexpr Memory kElements = 8;  ///< The rest of what arrays hold.
inline constexpr Memory kAnyScalar = ~(kArena | kShape);
inline Memory globalMemory(u64 slot) { return Memory{1} << (4 + slot % 30); }
inline Memory fieldMemory(u64 slot) { return Memory{1} << (34 + slot % 30); }

/// Emits operations, and keeps what is known between them. This is where the optimising happens, in one pass:
///
/// - A move or a constant is only noted. Its readers use its source, and it is written if and when it has to be. Each
///   exit lists what is unwritten there.
/// - A value that a register still holds, on every way that leads here, isn't worked out again.
/// - In the innermost two loops of a nest, a value that a loop can't change is worked out before it.
///
/// Registers are numbered from the outermost frame's first.
class Builder {
 protected:
  /// A site while it is being translated.
  struct Scope {
    const Function* function = nullptr;
    const FunctionFacts* facts = nullptr;
    Site* site = nullptr;
    u32 base = 0, end = 0;
    u32 pc = 0;
    u32 firstLabel = 0;
    std::size_t firstNode = 0;
    std::vector<bool> touched;
    std::vector<u32> results;  ///< The caller's registers for them.
    /// While it returns: of its registers, only these are needed.
    std::optional<std::vector<u32>> returning;
    std::size_t outerCount = 0;  ///< How much of `fixed_` is its callers'.
  };

  struct Note {
    u32 reg;
    Known value;
    Holding holding;
    bool unwritten = true;
  };

  explicit Builder(const Module& module) : module_(module) {}

  Scope& scope() { return scopes_.back(); }
  const Scope& scope() const { return scopes_.back(); }
  u32 hoistedStart() const { return scopes_.front().end + kInlineSlots; }
  u32 scratchStart() const { return hoistedStart() + kHoistedSlots; }
  Holding holdingOf(TypeId scalar) const;
  Holding holdingOf(u32 reg) const;
  bool isPinned(u32 reg) const;
  bool isNeeded(u32 reg) const;
  void touch(u32 reg);

  void emit(Node node);
  u32 newLabels(std::size_t count);
  void bind(u32 label);
  /// The plain interpreter can go on from here with the instruction at `pc`. Nothing may be known.
  void addEntry(u32 pc);

  Known known(u32 reg);
  /// A register that holds the value: for a counted one, without a count of its own.
  u32 inRegister(const Known& value);
  u32 operand(u32 reg) { return inRegister(known(reg)); }
  /// Makes the register itself hold its value.
  void settle(u32 reg);

  /// The register gets a value, which is written later if at all.
  void assign(u32 reg, Known value);
  /// The register gets what this operation gives, which depends on its operands and on `read` alone.
  void produce(u32 reg, Node node, Memory read = 0);
  /// Likewise, in a spare register.
  u32 derive(Node node, Memory read = 0);
  u32 takeScratch();
  /// The register `node.a` holds what the operation would give.
  void remember(const Node& node, Memory read);
  /// Emits an operation that writes the register `a`.
  void overwrite(Node node);
  /// Before and after whatever writes a register. The first may allocate, so it comes before any address is taken.
  void beforeWrite(u32 reg);
  void afterWrite(u32 reg);
  void changed(Memory memory);

  /// The last operation, if all that it does is to give this register a value that nothing else has been told of.
  /// The value must be needed no more, which `spent` vouches for.
  Node* soleWriter(u32 reg, bool spent);
  /// Has the last operation write `to` instead, if it can.
  bool retarget(u32 from, u32 to, bool spent);

  template <class Test>
  void flushIf(Test test) {
    for (std::size_t at = 0; at < loose_.size(); ++at) {
      if (loose_[at].unwritten && test(loose_[at])) flush(loose_[at]);
    }
    dropSpentNotes();
  }
  void flushNeeded();
  /// A text that was read from memory without being counted.
  bool isBorrowed(const Note& note) const;
  void flushBorrowed();
  /// Whatever lies in the registers that a callee's frame will take.
  void flushAbove();
  void forgetUnneeded();
  void forgetAll();
  /// Control may go from here to a label ahead, with the values that are held now.
  void carryValuesTo(u32 label);
  /// At that label, only those are held that came on every way.
  void takeValuesAt(u32 label);

  /// A loop is translated once to see what it changes, and again if anything can be hoisted out of it.
  void beginLoop(u32 last);
  /// True if the loop is to be translated again: all is then as it was after `beginLoop`.
  bool endLoop();
  bool endsLoop() const;
  /// Control may skip from here to the instruction at `target`, or come here from the one at `source`.
  void mayJump(u32 target);
  void mayArrive(u32 source);
  /// Other code runs here, so no loop around this has its registers to itself.
  void disturb();
  /// Ends the code with the ways into inner loops, which first work out what was hoisted out of the outer ones.
  void addPorches();

  const Module& module_;
  Draft draft_;
  std::deque<Scope> scopes_;
  std::vector<Note> loose_;  ///< Oldest first. A register with an unwritten note is the source of no other.
  std::vector<Note> fixed_;  ///< What holds throughout the inlined sites: callers' notes, and parameters.
  u64 inlined_ = 0;          ///< Instructions so far.

 private:
  struct Held {
    Node node;
    Memory read;
  };
  struct Loop {
    enum class Pass : u8 { Survey, Hoist, Plain };
    const Site* site = nullptr;
    u32 first = 0, last = 0;
    u32 end = 0;  ///< Of its site's registers.
    u32 number = 0;
    Pass pass = Pass::Survey;
    bool calm = true;
    bool outer = false;
    bool certain = true;  ///< Each turn that doesn't leave the loop gets here.
    Memory changes = 0, surveyed = 0;
    std::size_t nodes = 0, repairs = 0, exits = 0, sites = 0, entries = 0, porches = 0;
    u64 inlined = 0;
    u32 exit = kNone;
    std::vector<Node> hoisted;
    struct Door {
      Draft::Entry entry;
      u32 exit;
    };
    std::vector<Door> doors;  ///< Where the plain interpreter can enter the loops in it.
  };

  const Scope* scopeOf(u32 reg) const;
  u32 exitHere();
  static void spell(const Note& note, std::vector<Node>& nodes);
  void flush(Note& note);
  void dropSpentNotes();
  void forgetValuesOf(u32 reg);
  Memory memoryOf(const Node& node, Memory read) const;
  u32 find(const Node& node, Memory read);
  void noteWritten(u32 reg);
  void finishLoop();
  u32 hoist(const Node& node, Memory read);
  u32 hoistFrom(Loop& loop, Node node, Memory read);
  bool isInvariant(const Loop& loop, u32 reg) const;
  void use(u32 reg);

  std::vector<Held> values_;
  std::map<u32, std::vector<Held>> carried_;  ///< By label.
  std::vector<Loop> loops_;                   ///< Outermost first.
  std::vector<Node> porches_;
  std::vector<u32> writtenIn_;  ///< For each register, how many loops had begun when it was last written.
  u32 loopNumber_ = 0;
  std::array<u64, kScratchSlots> scratchUse_{};
  u64 clock_ = 0;
  std::vector<Node> spelled_;
};

}  // namespace fabula::tune
