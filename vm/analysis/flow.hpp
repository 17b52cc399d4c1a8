#pragma once

#include <vector>

#include "vm/bytecode/module.hpp"
#include "vm/bytecode/traits.hpp"

/// How control and values move through one verified function.
namespace fabula {

/// The instructions that can run after the one at `at`. A Fork leads to each of its branches and to its `next`, a Break
/// to that `next`, and an Offer to its option as well as onwards, so that a Choose only leads onwards.
std::vector<u32> successors(const Function& function, u32 at);

/// Whether the function can be suspended at this instruction: a wait, a latent call, a Fork, a Run or a Choose.
bool isWaitPoint(const Module& module, const Instruction& instruction);

struct RegisterUse {
  std::vector<u32> reads;
  /// Each gets a whole new value, after all reads. Changing an array in a register reads and writes the register.
  std::vector<u32> writes;
  /// A Refer hands these out, so any later call may read or write them. They are among the reads too.
  std::vector<u32> referred;
};

/// Fills `use` anew, which saves allocating in a loop.
void findRegisterUse(const Module& module, const Function& function, const Instruction& instruction, RegisterUse& use);
RegisterUse registerUse(const Module& module, const Function& function, u32 at);

struct Block {
  u32 begin = 0, end = 0;
  std::vector<u32> successors, predecessors;  ///< Blocks.
};

struct FlowGraph {
  /// Given the module, it also ends a block at each wait.
  explicit FlowGraph(const Function& function, const Module* module = nullptr);

  std::vector<Block> blocks;  ///< In the code's order.
  std::vector<u32> blockOf;   ///< For each instruction.
};

struct LivenessOptions {
  bool localsAreRead = false;  ///< Where their scopes begin, as a debugger may.
  u64 mostWork = ~u64{0};  ///< Past this, `isLive...` gives up on the remaining registers between blocks, and says yes.
  bool askedAtWaits = false;  ///< Keeps `across` quick, however many waits stand in a row.
};

/// Which registers hold a value that may yet be read. One that a Refer has handed out is live wherever its reference
/// is. Takes time and memory in proportion to the code and to how many blocks each register is live in.
class Liveness {
 public:
  Liveness(const Module& module, const Function& function, LivenessOptions options = {});

  /// These two take logarithmic time, and don't follow references.
  bool isLiveAfter(u32 reg, u32 at) const { return isLiveFrom(reg, graph_.blockOf[at], at + 1); }
  bool isLiveAtStart(u32 reg) const { return isLiveFrom(reg, 0, 0); }

  /// In rising order. Each takes time in proportion to the instruction's block.
  std::vector<u32> before(u32 at) const;
  std::vector<u32> after(u32 at) const;
  /// What a frame that is suspended at `at` must keep: live after it, and not written by it. The references that a
  /// suspended call was given keep what they refer to.
  std::vector<u32> across(u32 at) const;

 private:
  /// An instruction reads the register, or else only writes it.
  struct Mention {
    u32 at;
    bool reads;
  };

  void findMentions(bool localsAreRead);
  u64 spread(u32 reg);
  bool isLiveFrom(u32 reg, u32 block, u32 position) const;
  std::vector<u32> liveAt(u32 block, u32 position) const;
  std::vector<u32> withReferents(std::vector<u32> live, std::vector<u32> references) const;

  const Module& module_;
  const Function& function_;
  FlowGraph graph_;
  std::vector<std::vector<Mention>> mentions_;
  std::vector<std::vector<u32>> liveOut_;
  u32 analysed_ = 0;
  std::vector<std::vector<u32>> referents_;  ///< For a reference register: the registers that it may have come from.
  std::vector<u32> writtenMark_, inMark_;    ///< For each block, the last register that `spread` found so.
};

}  // namespace fabula
