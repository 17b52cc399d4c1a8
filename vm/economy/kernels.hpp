#pragma once

#include <span>

#include "vm/economy/join.hpp"

namespace fabula::economy {

/// How many probes are tested against an item at once.
inline constexpr u32 kLanes = 8;
/// How many items' verdicts are held at once, where a formula is worked out term by term.
inline constexpr u32 kItemsAtOnce = 64;

/// Neighbours in a lineup.
struct Run {
  u32 begin = 0, end = 0;
};

/// One side's columns in the order that a plan has chosen. A block of lanes may be read from any place in them.
struct Lineup {
  std::span<const u32> rows;
  const Slot *x = nullptr, *y = nullptr, *limits = nullptr;
  std::span<const Slot*> keys;
};

/// A join after its sides have been lined up. Values and totals are in those orders too.
struct Scan {
  Lineup probes, items;
  double limit = 0;
  std::span<const Term> terms;
  std::span<const Measure> measures;
  Listing listing;
  /// The commonest joins have loops of their own: sums within a radius, over few keys that must be equal or differ.
  bool fused = false;
  u32 equalities = 0;
};

/// The inner loops, for one instruction set.
struct Kernels {
  /// Folds the items of `runs` that match into the totals of at most kLanes probes. `verdicts` has room for
  /// kLanes * kItemsAtOnce slots for each level of the formula, and one more.
  void (*scan)(const Scan& scan, Run probes, std::span<const Run> runs, Slot* verdicts);
  void (*compute)(RuleProgram::Op op, Slot* out, const Slot* a, const Slot* b, const Slot* c, u32 count);
};

const Kernels& portableKernels();
/// Null if this CPU lacks the instructions.
const Kernels* avx2Kernels();

}  // namespace fabula::economy
