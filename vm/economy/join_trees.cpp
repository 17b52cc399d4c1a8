// Each leaf of probes walks down the items' tree. From the bounds of the two boxes alone it can tell that no pair
// matches, or that all do, and then it takes the box's total; only boxes that straddle an edge are scanned.
#include <cmath>
#include <limits>

#include "vm/economy/scanner.hpp"
#include "vm/economy/tree.hpp"

namespace fabula::economy {
namespace {

constexpr u32 kNodesPerTask = 32;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// What the pairs of two boxes may turn out to be.
enum Verdict : u8 { kSomeMatch = 1, kSomeMiss = 2 };

struct Range {
  double low = kInfinity, high = -kInfinity;
  bool hasNan = false;

  void include(const Range& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    hasNan |= other.hasNan;
  }
};

Range rangeOf(const Slot* column, Run run) {
  Range range;
  for (u32 i = run.begin; i < run.end; ++i)
    range.include({asReal(column[i]), asReal(column[i]), std::isnan(asReal(column[i]))});
  return range;
}

u8 outcomes(const Range& probe, const Range& item) {
  const bool ordered = probe.low <= probe.high && item.low <= item.high;
  return (probe.low < item.high ? kLess : 0) | (probe.high > item.low ? kGreater : 0) |
         (ordered && probe.low <= item.high && item.low <= probe.high ? kEqual : 0) |
         (probe.hasNan || item.hasNan ? kUnordered : 0);
}

/// A box is the range of each key, then of x, y and the squared radius.
class Boxes {
 public:
  explicit Boxes(const Join& join) : keys_(join.keyCount()), spatial_(join.isSpatial()) {}

  std::size_t width() const { return keys_ + (spatial_ ? 3 : 0); }

  void measure(const Lineup& lineup, Run run, double limit, Range* box) const {
    for (std::size_t key = 0; key < keys_; ++key) box[key] = rangeOf(lineup.keys[key], run);
    if (!spatial_) return;
    box[keys_] = rangeOf(lineup.x, run);
    box[keys_ + 1] = rangeOf(lineup.y, run);
    box[keys_ + 2] = lineup.limits != nullptr ? rangeOf(lineup.limits, run) : Range{limit, limit};
  }

  /// Rounding keeps the order of numbers, so these bounds hold for the distances as the scan works them out.
  u8 judgeDistance(const Range* probes, const Range* items) const {
    if (!spatial_) return kSomeMatch;
    const Range *a = probes + keys_, *b = items + keys_;
    const double dx1 = a[0].low - b[0].high, dx2 = b[0].low - a[0].high;
    const double dy1 = a[1].low - b[1].high, dy2 = b[1].low - a[1].high;
    const double nearX = std::max(std::max(dx1, dx2), 0.0), nearY = std::max(std::max(dy1, dy2), 0.0);
    if (nearX * nearX + nearY * nearY > std::min(a[2].high, b[2].high)) return kSomeMiss;
    const double farX = std::min(dx1, dx2), farY = std::min(dy1, dy2);
    return farX * farX + farY * farY <= std::min(a[2].low, b[2].low) ? kSomeMatch : kSomeMatch | kSomeMiss;
  }

 private:
  std::size_t keys_;
  bool spatial_;
};

/// The items' tree, with each node's box and totals.
struct Summary {
  Summary(Scratch& scratch, const Join& join, const Scan& scan, const Tree& tree)
      : nodes(tree.nodes),
        boxes(join),
        ranges(scratch.take<Range>(nodes.size() * boxes.width())),
        totals(scratch.filled<double>(nodes.size() * scan.measures.size())) {
    const std::size_t width = boxes.width(), measures = scan.measures.size();
    for (std::size_t at = nodes.size(); at-- > 0;) {
      const auto [run, left] = nodes[at];
      if (left == 0) boxes.measure(scan.items, run, scan.limit, ranges.data() + at * width);
      for (std::size_t i = 0; left != 0 && i < width; ++i) {
        (ranges[at * width + i] = ranges[left * width + i]).include(ranges[(left + 1) * width + i]);
      }
      for (std::size_t m = 0; m < measures; ++m) {
        const Measure& measure = scan.measures[m];
        double& total = totals[at * measures + m];
        if (left != 0) total = measure.fold(totals[left * measures + m], totals[(left + 1) * measures + m]);
        for (u32 i = run.begin; left == 0 && i < run.end; ++i) total = measure.fold(total, asReal(measure.values[i]));
      }
    }
  }

  std::span<const Tree::Node> nodes;
  Boxes boxes;
  std::span<Range> ranges;
  std::span<double> totals;
};

/// One thread's walks.
class Walker {
 public:
  Walker(Scratch& scratch, const Join& join, const Scanner& scanner, const Summary& items)
      : join_(&join),
        scanner_(&scanner),
        items_(&items),
        box_(padded<Range>(scratch, items.boxes.width())),
        taken_(padded<double>(scratch, scanner.lined().measures.size())),
        verdicts_(padded<u8>(scratch, join.terms.size())),
        stack_(padded<u32>(scratch, items.nodes.size() + 1)),
        runs_(padded<Run>(scratch, items.nodes.size())) {}

  void walk(Run probes, u32 worker) const {
    const Scan& scan = scanner_->lined();
    items_->boxes.measure(scan.probes, probes, scan.limit, box_.data());
    std::ranges::fill(taken_, 0);
    std::size_t runs = 0;
    stack_[0] = 0;
    for (std::size_t waiting = 1; waiting > 0;) {
      const u32 at = stack_[--waiting];
      const Tree::Node& node = items_->nodes[at];
      const u8 verdict = judge(at);
      if (verdict == kSomeMiss) continue;
      if (verdict == kSomeMatch && !holdsOneOf(node.run, probes)) {
        takeWhole(at, probes);
      } else if (node.left != 0) {
        stack_[waiting++] = node.left + 1;
        stack_[waiting++] = node.left;
      } else if (runs > 0 && runs_[runs - 1].end == node.run.begin) {
        runs_[runs - 1].end = node.run.end;
      } else {
        runs_[runs++] = node.run;
      }
    }
    for (std::size_t m = 0; m < taken_.size(); ++m) {
      std::fill(scan.measures[m].totals + probes.begin, scan.measures[m].totals + probes.end, realSlot(taken_[m]));
    }
    if (runs > 0) scanner_->scan(probes, runs_.first(runs), worker);
  }

 private:
  /// Keeps what two threads write out of one cache line.
  template <class Item>
  static std::span<Item> padded(Scratch& scratch, std::size_t count) {
    return scratch.take<Item>(count + 128 / sizeof(Item)).first(count);
  }

  u8 judge(u32 node) const {
    const Range* items = items_->ranges.data() + node * box_.size();
    const u8 distance = items_->boxes.judgeDistance(box_.data(), items);
    if (distance == kSomeMiss || join_->terms.empty()) return distance;
    u8* top = verdicts_.data();
    for (const Term& term : join_->terms) {
      if (term.kind == Term::Kind::Compare) {
        const u8 possible = outcomes(box_[term.index], items[term.index]);
        *top++ = ((possible & term.accepts) != 0 ? kSomeMatch : 0) | ((possible & ~term.accepts) != 0 ? kSomeMiss : 0);
      } else {
        --top;
        top[-1] = combine(term.kind, top[-1], top[0]);
      }
    }
    return combine(Term::Kind::And, distance, verdicts_[0]);
  }

  static u8 combine(Term::Kind kind, u8 a, u8 b) {
    const u8 needsBoth = kind == Term::Kind::And ? kSomeMatch : kSomeMiss;
    return (a & b & needsBoth) | ((a | b) & ~needsBoth);
  }

  /// Whether one of these items is one of these probes, which must not match itself.
  bool holdsOneOf(Run items, Run probes) const {
    if (!join_->skipsSelf) return false;
    const Slot* places = scanner_->lined().probes.keys.back();
    return std::any_of(places + probes.begin, places + probes.end,
                       [&](Slot place) { return asReal(place) >= items.begin && asReal(place) < items.end; });
  }

  void takeWhole(u32 node, Run probes) const {
    const Scan& scan = scanner_->lined();
    for (std::size_t m = 0; m < taken_.size(); ++m) {
      taken_[m] = scan.measures[m].fold(taken_[m], items_->totals[node * taken_.size() + m]);
    }
    const Run run = items_->nodes[node].run;
    for (u32 probe = probes.begin; scan.listing.rows != nullptr && probe < probes.end; ++probe) {
      u32& cursor = scan.listing.cursors[scan.probes.rows[probe]];
      std::copy_n(scan.items.rows.begin() + run.begin, run.end - run.begin, scan.listing.rows + cursor);
      cursor += run.end - run.begin;
    }
  }

  const Join* join_;
  const Scanner* scanner_;
  const Summary* items_;
  std::span<Range> box_;
  std::span<double> taken_;
  std::span<u8> verdicts_;
  std::span<u32> stack_;
  std::span<Run> runs_;
};

bool sortAlike(const Side& a, const Side& b) {
  return a.rows.data() == b.rows.data() && a.limits == b.limits && std::ranges::equal(a.keys, b.keys);
}

}  // namespace

void joinOnTrees(Context& context, const Join& join, const Query& query) {
  Scratch& scratch = context.scratch;
  const Tree items = buildTree(scratch, join, join.items);
  const Tree probes = sortAlike(join.probes, join.items) ? items : buildTree(scratch, join, join.probes);
  const u32 threads = context.workers.worth(100 * probes.order.size());
  const Scanner scanner(context, join, query, probes.order, items.order, threads);
  const Summary summary(scratch, join, scanner.lined(), items);
  const std::span<Walker> walkers = scratch.take<Walker>(threads);
  for (Walker& walker : walkers) std::construct_at(&walker, scratch, join, scanner, summary);
  const auto count = static_cast<u32>(probes.nodes.size());
  context.workers.run(threads, (count + kNodesPerTask - 1) / kNodesPerTask, [&](u32 task, u32 worker) {
    const u32 first = task * kNodesPerTask;
    for (const Tree::Node& node : probes.nodes.subspan(first, std::min(kNodesPerTask, count - first))) {
      if (node.left == 0) walkers[worker].walk(node.run, worker);
    }
  });
  scanner.finish();
}

}  // namespace fabula::economy
