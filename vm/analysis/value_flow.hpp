#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>

#include "vm/analysis/flow.hpp"

namespace fabula {

/// Where the value in each register of a verified module comes from, across calls, and which branch decides whether
/// an instruction runs. Memory isn't followed: a Load is where a value starts.
class ValueFlow {
 public:
  using NodeId = Id<struct ValueTag>;

  struct Node {
    enum class Kind : u8 {
      Instruction,  ///< `index` is its place in the code. Its inputs are the registers that it reads, in order.
      Merge,        ///< A register at a block's start.
      Parameter,    ///< Its inputs are the arguments of all calls; the scheduler's aren't among them.
      Result,       ///< Its inputs are the function's Returns.
      Zero,         ///< What a register starts as.
    };
    Kind kind = Kind::Zero;
    bool aliased = false;  ///< Its register is handed out by a Refer, so a call may change it.
    FunctionId function;
    u32 index = 0;
    NodeId branch;  ///< The nearest conditional jump that decides whether this instruction runs.
    std::vector<NodeId> inputs;
  };

  struct Range {
    double least = 0, most = 0;
    bool isExact() const { return least == most; }
  };

  /// With `otherPlayers`, a save may have handed control to somebody else.
  ValueFlow(const Module& module, bool otherPlayers);

  const Table<NodeId, Node>& nodes() const { return nodes_; }
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId at(FunctionId function, u32 pc) const { return NodeId(first_[function].index + pc); }
  NodeId resultOf(FunctionId function) const { return NodeId(function.index); }
  /// Null unless the node is one.
  const Instruction* instruction(NodeId id) const;
  Location location(NodeId id) const { return module_.functions[nodes_[id].function].locations[nodes_[id].index]; }

  /// The value in a register before an instruction, or none if nothing reads it from there on.
  NodeId valueIn(FunctionId function, u32 pc, u32 reg) const;
  /// The functions that a Call, CallMethod or Run may enter.
  std::vector<FunctionId> targets(const Instruction& call) const;

  /// The one instruction that makes this value, seen through copies; none if there are several.
  NodeId origin(NodeId value) const;
  std::optional<u64> constant(NodeId value) const;
  std::optional<std::string_view> text(NodeId value) const;
  /// Of a number that is made of constants and random draws alone, and is nowhere near overflowing.
  std::optional<Range> range(NodeId value, int depth = 0) const;

 private:
  static constexpr int kDeepestRange = 8;
  static u64 key(u32 block, u32 reg) { return u64{block} << 32 | reg; }

  struct Blocks {
    std::vector<u32> blockOf;
    std::unordered_map<u64, NodeId> merges;
  };

  void linkRegisters(FunctionId id);
  void linkCalls(FunctionId id);
  void findBranches(FunctionId id);

  const Module& module_;
  bool switchesPlayer_;
  Table<NodeId, Node> nodes_;
  Table<FunctionId, NodeId> first_, firstParameter_;
  Table<FunctionId, Blocks> blocks_;
  NodeId zero_;
};

}  // namespace fabula
