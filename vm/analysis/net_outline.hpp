#pragma once

#include <vector>

#include "vm/analysis/net.hpp"

namespace fabula {

/// How a function's controllers nest, and which of them need more in a net than a fork and a join.
struct NetOutline {
  /// A controller, or the function's body, which is the first.
  struct Scope {
    Fork::Kind kind = Fork::Kind::Cutscene;
    u32 pc = 0;
    u32 next = kNone;
    u32 parent = kNone;  ///< A branch.
    std::vector<u32> branches;
    u32 branchesEnd = 0;  ///< All the branches within it, at any depth, lie between its first and this.

    bool left = false;        ///< By `break` or `return`.
    bool concurrent = false;  ///< It holds an All, Any or Race.
    bool droppable = false;   ///< It can end without completing.
    bool sweeps = false;      ///< Leaving it cancels other branches.
    bool swept = false;       ///< It, or a scope around it, sweeps.
    bool inLoop = false;
    bool repeated = false;  ///< It can start again while it lingers, so it may hold any number of tokens.

    bool isParallel() const { return kind == Fork::Kind::All || kind == Fork::Kind::Any || kind == Fork::Kind::Race; }
  };

  /// Each is followed by those within it.
  struct Branch {
    u32 scope = 0;
    u32 start = 0;
    u32 branchesEnd = 0;
    /// The branch whose token moves through this one: itself, but for a plain Loop's or a Cutscene's.
    u32 strand = 0;
    bool droppable = false;
    bool lingers = false;
  };

  NetOutline(const Function& function, const Table<FunctionId, Nets::Traits>& traits);

  std::vector<Scope> scopes;
  std::vector<Branch> branches;
  std::vector<u32> branchAt;     ///< By instruction.
  std::vector<u32> scopeOfFork;  ///< By index in Function::forks.

 private:
  void read(const Function& function, const Table<FunctionId, Nets::Traits>& traits);
  void openBranch(u32 scope, u32 start);
  void passUp();
  void passDown();
};

}  // namespace fabula
