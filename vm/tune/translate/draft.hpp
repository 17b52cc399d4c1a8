#pragma once

#include "vm/tune/code.hpp"

namespace fabula::tune {

/// An operation before it is linked: a jump's `a` is a label. Or else a label's place, or a gap.
struct Node {
  enum class Form : u8 {
    Operation,
    Optional,  ///< Sets up or lets go of the register `a`, and goes if nothing else touches that.
    Label,     ///< The label `a` is here.
    Gap,
  };
  Kind kind = Kind::Exit;
  u32 a = 0, b = 0, c = 0;
  u64 k = 0;
  u16 d = 0;
  Form form = Form::Operation;
  u32 exit = kNone;
  /// Whether it tests a bool, and whether that is needed afterwards.
  enum class Truth : u8 { No, Kept, Spent } truth = Truth::No;

  bool reads(u32 reg) const { return (has(kind, kReadsB) && b == reg) || (has(kind, kReadsC) && c == reg); }
  bool givesTheSame(const Node& other) const {
    return kind == other.kind && b == other.b && c == other.c && k == other.k;
  }
};

/// A translated function.
struct Draft {
  struct Exit {
    const Site* site;
    u32 pc;
    u32 repairs;  ///< Where they start, or kNone.
  };
  struct Entry {
    u32 pc, label;
  };
  std::vector<Node> code, repairs;
  std::vector<Exit> exits;
  std::deque<Site> sites;
  std::vector<Entry> entries;  ///< A later one for the same pc holds.
  u32 plainSize = 0;
  u32 labelCount = 0;
  u32 freshLabel = 0;
};

/// Shortens jumps, drops gaps and what can't be reached, and moves what seldom runs to the end.
void arrange(Draft& draft);

/// Gives the routine its body: fuses operations, resolves labels, keeps reals in a machine register, and chooses
/// handlers.
void link(Draft draft, bool counting, Routine& routine);

}  // namespace fabula::tune
