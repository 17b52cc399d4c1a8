#include "vm/explore/counters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vm/bytecode/traits.hpp"

namespace fabula::explore {
namespace {

constexpr double kFinestGrain = 0.25, kMostCounterValues = 100'000, kLargestStep = 1e12;

bool mayCount(Variable::Kind kind) {
  return kind == Variable::Kind::Plain || kind == Variable::Kind::Visits || kind == Variable::Kind::Local;
}

bool copies(Op op) { return op == Op::Move || op == Op::Widen || op == Op::Return || op == Op::Call; }
bool adds(Op op) { return op == Op::AddInt || op == Op::AddReal; }
bool subtracts(Op op) { return op == Op::SubtractInt || op == Op::SubtractReal; }
bool multiplies(Op op) { return op == Op::MultiplyInt || op == Op::MultiplyReal; }
bool divides(Op op) { return op == Op::DivideInt || op == Op::DivideReal; }

/// What the code does with one number, as far as its constants tell.
class CounterUses {
 public:
  CounterUses(const Slice& slice, CellId cell) : slice_(slice), summary_(slice.summary()), flow_(summary_.flow()) {
    const auto passes = [&](NodeId id) {
      const Op op = flow_.instruction(id)->op;
      return copies(op) || adds(op) || subtracts(op) || multiplies(op) || divides(op) || summary_.limits(id) ||
             summary_.rounds(id);
    };
    derived = summary_.spread(summary_[cell].loads, passes);
    std::vector<NodeId> users;
    for (const NodeId id : flow_.nodes().ids()) {
      if (!derived[id.index] || std::ranges::count(summary_[cell].loads, id) != 0) continue;
      users.push_back(id);
      if (flow_.instruction(id) != nullptr && !passes(id)) ends_.push_back(id);
    }
    for (const NodeId id : ends_) derived[id.index] = false;
    for (const NodeId id : users) {
      if (slice_.needs(id) || slice_.matters(id) || slice_.pauses(id)) simple &= admit(id, cell);
    }
    const std::vector<bool> multiplied = summary_.spread(products_, passes), fed = summary_.spread(sums_, passes);
    const std::vector<bool> fractional =
        summary_.spread(quotients_, [&](NodeId id) { return passes(id) && !summary_.rounds(id); });
    for (const NodeId store : summary_[cell].stores) {
      const NodeId value = flow_[store].inputs.back();
      if (!derived[value.index]) note(flow_.range(value));
      // That would overflow within a few dozen moves, as would two numbers that feed each other.
      simple &=
          !multiplied[value.index] && !(feeds_ && (derived[value.index] ? fed[value.index] : !flow_.range(value)));
    }
    for (const NodeId store : stores_) {
      const NodeId value = flow_[store].inputs.back();
      simple &= !fractional[value.index] || summary_.rounds(value);
    }
    const double first = summary_[cell].variable->initial.number();
    note(ValueFlow::Range{first, first});
    simple &= std::fabs(first) < kLargestStep;
    if (calculated) grain = 1;
  }

  std::vector<bool> derived;
  bool simple = true, rises = false, falls = false;
  bool calculated = false;     ///< It is scaled, or goes into another variable.
  double least = 0, most = 0;  ///< Of its thresholds.
  double steps = 0;            ///< The sum of them, and of the values that it is given.
  double losses = 0;           ///< Likewise, of those that lead downwards.
  i64 grain = 0;

 private:
  void note(const std::optional<ValueFlow::Range>& range, bool negated = false) {
    const double size = range ? std::max(std::fabs(range->least), std::fabs(range->most)) : 1;
    const bool whole = range && range->isExact() && size == std::floor(size) && size < kLargestStep;
    grain = std::gcd(grain, whole ? static_cast<i64>(size) : 1);
    steps += size;
    if (!range || (negated ? range->most > 0 : range->least < 0)) losses += size;
  }

  bool renews(NodeId id, CellId cell) const {
    return summary_[id].loads == std::vector{cell} || summary_[id].stores == std::vector{cell} ||
           (derived[id.index] && summary_.limits(id));
  }

  /// Only the counter's latest load says whether a value stands for many, so nothing may come between that and its use.
  bool mayBeStale(NodeId id, CellId cell) const {
    const auto disturbs = [&](u32 begin, u32 end) {
      for (u32 pc = begin; pc < end; ++pc) {
        const NodeId at = flow_.at(flow_[id].function, pc);
        if (renews(at, cell) || isWaitPoint(summary_.module(), *flow_.instruction(at))) return true;
        for (const FunctionId callee : summary_[at].callees) {
          for (const FunctionId inner : withCallees(summary_, callee)) {
            if (std::ranges::any_of(instructionsOf(summary_, inner), [&](NodeId one) { return renews(one, cell); }))
              return true;
          }
        }
      }
      return false;
    };
    const ValueFlow::Node& node = flow_[id];
    if (node.kind == ValueFlow::Node::Kind::Result) return false;
    if (node.kind != ValueFlow::Node::Kind::Instruction)
      return disturbs(0, static_cast<u32>(summary_.module().functions[node.function].code.size()));
    return std::ranges::any_of(node.inputs, [&](NodeId input) {
      return derived[input.index] && flow_.instruction(input) != nullptr &&
             disturbs(flow_[input].index + 1, node.index);
    });
  }

  bool admitStore(NodeId id, CellId cell) {
    const std::vector<NodeId>& inputs = flow_[id].inputs;
    if (summary_[id].stores.size() != 1 || summary_[summary_[id].stores[0]].referred ||
        std::any_of(inputs.begin(), inputs.end() - 1, [&](NodeId input) { return derived[input.index]; }))
      return false;
    stores_.push_back(id);
    if (summary_[id].stores[0] != cell) calculated = feeds_ = true;
    return true;
  }

  bool admitScaling(NodeId id, bool isDivision) {
    constexpr double kLargestFactor = 10'000;
    const std::vector<NodeId>& inputs = flow_[id].inputs;
    const bool first = derived[inputs[0].index];
    const std::optional<ValueFlow::Range> factor = flow_.range(inputs[first ? 1 : 0]);
    if (!isDivision) products_.push_back(id);
    if (flow_.instruction(id)->op == Op::DivideReal) quotients_.push_back(id);
    falls |= isDivision;
    calculated = true;
    return (first || !isDivision) && factor && factor->isExact() && factor->least >= 1 &&
           factor->least <= kLargestFactor && factor->least == std::floor(factor->least);
  }

  bool admit(NodeId id, CellId cell) {
    const Instruction* in = flow_.instruction(id);
    const std::vector<NodeId>& inputs = flow_[id].inputs;
    if (mayBeStale(id, cell) || flow_[id].aliased) return false;
    if (in == nullptr || copies(in->op)) return true;
    if (in->op == Op::Store) return admitStore(id, cell);
    if (summary_.rounds(id)) return calculated = true;
    if (multiplies(in->op) || divides(in->op)) return admitScaling(id, divides(in->op));
    const bool compares = hasTrait(in->op, kCompares) || summary_.limits(id);
    if (!adds(in->op) && !subtracts(in->op) && !compares) return false;
    const bool first = derived[inputs[0].index];
    if (first == derived[inputs[1].index] || (subtracts(in->op) && !first)) return false;
    const std::optional<ValueFlow::Range> other = flow_.range(inputs[first ? 1 : 0]);
    if (summary_.limits(id)) note(other);
    if (compares) {
      least = std::min(least, other.value_or(ValueFlow::Range()).least);
      most = std::max(most, other.value_or(ValueFlow::Range()).most);
      return true;
    }
    note(other, subtracts(in->op));
    if (!other) sums_.push_back(id);
    (adds(in->op) ? rises : falls) |= !other || other->most > 0;
    (adds(in->op) ? falls : rises) |= !other || other->least < 0;
    return true;
  }

  const Slice& slice_;
  const Summary& summary_;
  const ValueFlow& flow_;
  std::vector<NodeId> ends_, stores_, products_, quotients_;
  std::vector<NodeId> sums_;  ///< With another number.
  bool feeds_ = false;        ///< It goes into another variable.
};

}  // namespace

bool Counter::isWorthwhile() const {
  const auto size = [](double limit) { return std::isinf(limit) ? 0 : std::fabs(limit); };
  return grain >= kFinestGrain && (size(least) + size(most)) / grain < kMostCounterValues;
}

Counters::Counters(const Slice& slice, double room, Refinements& refinements)
    : slice_(slice), refinements_(refinements), sources_(slice.summary().flow().nodes().size()) {
  const Summary& summary = slice.summary();
  for (const CellId id : summary.cells().ids()) {
    const Summary::Cell& cell = summary[id];
    if (room == 0 || !slice.varies(id) || cell.variable == nullptr || cell.referred || !mayCount(cell.variable->kind) ||
        (cell.variable->type != kInt && cell.variable->type != kReal))
      continue;
    const auto isComputed = [&](NodeId store) { return !summary.flow().range(summary.flow()[store].inputs.back()); };
    if (std::ranges::any_of(cell.stores, isComputed)) consider(id, room);
  }
}

void Counters::consider(CellId cell, double room) {
  const CounterUses uses(slice_, cell);
  if (!uses.simple || (!uses.rises && !uses.falls)) return;
  std::optional<Counter> counter = Counter{.grain = static_cast<double>(std::max<i64>(uses.grain, 1))};
  // Room to spare keeps a purse exact that is bounded after all.
  if (!uses.calculated && (!uses.rises || !uses.falls)) room = 0;
  // No threshold says how far it has to be exact for the sake of what is calculated from it.
  constexpr double kRoomToCalculate = 40;
  const double more = uses.calculated ? kRoomToCalculate : 0;
  const double spare = room * (uses.steps + uses.most - uses.least + more),
               debts = room * (uses.losses - uses.least + more);
  if (uses.rises) counter->most = std::ceil(std::max(uses.most, spare) / counter->grain) * counter->grain;
  if (uses.falls) counter->least = std::floor(std::min(uses.least, -debts) / counter->grain) * counter->grain;
  if (const auto revised = refinements_.counters.find(cell); revised != refinements_.counters.end()) {
    const Counter planned = *std::exchange(counter, revised->second);
    if (counter)
      *counter = {std::min(counter->least, planned.least), std::max(counter->most, planned.most), counter->grain};
  }
  if (!counter || !counter->isWorthwhile()) return;
  counters_[cell] = *counter;
  for (const NodeId id : slice_.summary().flow().nodes().ids()) {
    if (uses.derived[id.index] && slice_.needs(id)) sources_[id].push_back(cell);
  }
}

const Counter* Counters::of(CellId cell) const {
  const auto found = counters_.find(cell);
  return found != counters_.end() ? &found->second : nullptr;
}

void Counters::revise(CellId cell, std::optional<Counter> counter) const {
  refinements_.counters[cell] = counter && counter->isWorthwhile() ? counter : std::nullopt;
  throw Restart();
}

void Counters::checkComparison(CellId cell, bool above, double value, double other) const {
  if (above ? value > other : value < other) return;
  if (!std::isfinite(other - value)) revise(cell, std::nullopt);
  Counter wider = *of(cell);
  double& limit = above ? wider.most : wider.least;
  const double more = std::ceil((std::fabs(other - value) + std::fabs(limit)) / wider.grain + 1) * wider.grain;
  limit += above ? more : -more;
  revise(cell, wider);
}

void Counters::checkValue(CellId cell, double value) const {
  Counter finer = *of(cell);
  if (std::fmod(value, finer.grain) == 0 && std::fabs(value) < kLargestStep) return;
  finer.grain = finer.grain > 1 ? 1 : finer.grain / 4;
  revise(cell, finer);
}

}  // namespace fabula::explore
