#pragma once

#include <span>

#include "vm/economy/context.hpp"

/// A join finds, for each probe, the items that it matches, and totals them or lists them. Each probe gathers its own
/// total, in an order that follows from the values in the columns alone, so neither threads nor the width of vector
/// instructions can change a bit of it.
///
/// All columns here hold reals, and are indexed by an entity's row.
namespace fabula::economy {

struct Side {
  std::span<const u32> rows;  ///< Those that take part, in rising order. Their positions are finite.
  u32 tableSize = 0;
  const Slot *x = nullptr, *y = nullptr;  ///< Null without a radius.
  const Slot* limits = nullptr;           ///< Each one's squared radius, if that is a field of this side.
  std::span<const Slot*> keys;            ///< This side of each comparison.
};

struct Join {
  Side probes, items;
  double limit = 0;                  ///< The squared radius, or the greatest of them.
  std::span<const Term> terms;       ///< Each compares a probe's key with an item's.
  u32 equalities = 0, required = 0;  ///< As a Pairing's.
  bool skipsSelf = false;            ///< The two sides are of one table, and no row matches itself.

  bool isSpatial() const { return probes.x != nullptr; }
  std::size_t keyCount() const { return probes.keys.size(); }
  /// Every key must be equal, but for the last few, which must differ.
  bool onlyEqualsAndDiffers() const;
};

struct Measure {
  const Slot* values = nullptr;  ///< An item's; null counts the items.
  bool greatest = false;         ///< Instead of the sum. Then no value is below zero.
  Slot* totals = nullptr;        ///< A probe's; zero where nothing matches.

  double fold(double total, double value) const { return greatest ? std::max(total, value) : total + value; }
};

/// Where the rows of each probe's items go, in no useful order.
struct Listing {
  u32* cursors = nullptr;  ///< For each probe, its next place in `rows`.
  u32* rows = nullptr;
};

struct Query {
  std::span<const Measure> measures;
  Listing listing;
};

/// Picks one of the plans below, or a plain scan where one side is tiny.
void runJoin(Context& context, const Join& join, const Query& query);

/// For a radius. Returns false, having done nothing, if the world is too crowded or uneven for a grid.
bool joinOnGrid(Context& context, const Join& join, const Query& query);

/// For totals without a radius, over equalities and at most one thing that must differ. Linear.
void joinByGroups(Context& context, const Join& join, const Query& query);

/// For anything: takes whole boxes of items at once where all of them match, and skips those where none can.
void joinOnTrees(Context& context, const Join& join, const Query& query);

}  // namespace fabula::economy
