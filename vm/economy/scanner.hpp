#pragma once

#include "vm/economy/kernels.hpp"

namespace fabula::economy {

/// Lines up a join's columns in the orders that a plan has chosen, and tests blocks of probes against runs of items.
/// Where rows must not match themselves, the lineups have one more key, which must differ: a place among the items.
class Scanner {
 public:
  Scanner(Context& context, const Join& join, const Query& query, std::span<const u32> probeOrder,
          std::span<const u32> itemOrder, u32 threads);

  const Scan& lined() const { return scan_; }

  void scan(Run probes, std::span<const Run> runs, u32 worker) const {
    for (u32 first = probes.begin; first < probes.end; first += kLanes) {
      context_.kernels->scan(scan_, {first, std::min(first + kLanes, probes.end)}, runs, verdicts_ + worker * stride_);
    }
  }

  /// Hands the totals to the query, by row.
  void finish() const;

 private:
  struct Copy {
    const Slot* from;
    Slot* to;
    std::span<const u32> order;
  };

  const Slot* lineUp(const Slot* column, std::span<const u32> order);
  Lineup lineUp(const Side& side, std::span<const u32> order, bool skipsSelf);
  void addSelfKey(const Join& join);

  Context& context_;
  const Query& query_;
  Scan scan_;
  std::span<Copy> copies_;
  std::size_t copyCount_ = 0;
  Slot* verdicts_ = nullptr;
  std::size_t stride_ = 0;
};

}  // namespace fabula::economy
