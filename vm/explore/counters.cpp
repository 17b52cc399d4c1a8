#include "vm/explore/counters.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "vm/bytecode/traits.hpp"
#include "vm/explore/dictionaries.hpp"
#include "vm/explore/variables.hpp"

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

bool isNumeric(TypeId type) { return type == kInt || type == kReal; }

/// Whether it is a Load or a Store of a number, which may be part of something larger.
bool accessesNumber(const Summary& summary, NodeId id, Op op) {
  const Instruction& in = *summary.flow().instruction(id);
  const Function& function = summary.module().functions[summary.flow()[id].function];
  return in.op == op && isNumeric(function.registers[op == Op::Load ? in.a : in.b]);
}

/// What the code does with one number, or with all those of a record or an array, as far as its constants tell.
class CounterUses {
 public:
  CounterUses(const Slice& slice, CellId cell) : slice_(slice), summary_(slice.summary()), flow_(summary_.flow()) {
    const auto passes = [&](NodeId id) {
      const Op op = flow_.instruction(id)->op;
      return copies(op) || adds(op) || subtracts(op) || multiplies(op) || divides(op) || summary_.limits(id) ||
             summary_.rounds(id);
    };
    std::vector<NodeId> loads, users;
    const bool keyed = isKeyed(slice, cell);
    for (const NodeId id : keyed ? accessesOf(summary_, cell) : summary_[cell].loads) {
      const Op op = flow_.instruction(id)->op;
      if (accessesNumber(summary_, id, Op::Load)) loads.push_back(id);
      if (op != Op::Load || !slice.needs(id)) continue;
      const TypeId type = summary_.module().functions[flow_[id].function].registers[flow_.instruction(id)->a];
      simple &= !summary_.module().types[type].isCollection();
    }
    derived = summary_.spread(loads, passes);
    for (const NodeId id : flow_.nodes().ids()) {
      if (!derived[id.index]) continue;
      if (std::ranges::count(loads, id) != 0) {
        simple &= std::ranges::none_of(flow_[id].inputs, [&](NodeId index) { return derived[index.index]; });
        continue;
      }
      users.push_back(id);
      if (flow_.instruction(id) != nullptr && !passes(id)) ends_.push_back(id);
    }
    for (const NodeId id : ends_) derived[id.index] = false;
    for (const NodeId id : users) {
      if (slice_.needs(id) || slice_.matters(id) || slice_.pauses(id)) simple &= admit(id, cell);
    }
    simple = simple && !mayBeStale(cell);
    const std::vector<bool> multiplied = summary_.spread(products_, passes), fed = summary_.spread(sums_, passes);
    const std::vector<bool> fractional =
        summary_.spread(quotients_, [&](NodeId id) { return passes(id) && !summary_.rounds(id); });
    const std::vector<bool> wrapped = summary_.spread(remainders_, passes),
                            divided = summary_.spread(divisions_, passes);
    for (const NodeId store : summary_[cell].stores) {
      if (!accessesNumber(summary_, store, Op::Store)) continue;
      const NodeId value = flow_[store].inputs.back();
      if (!derived[value.index]) note(flow_.range(value));
      // One that is wrapped or divided has few values as it is.
      simple &= remainders_.empty() || !(wrapped[value.index] || divided[value.index]);
      // That would overflow within a few dozen moves, as would two numbers that feed each other.
      simple &=
          !multiplied[value.index] && !(feeds_ && (derived[value.index] ? fed[value.index] : !flow_.range(value)));
    }
    for (const NodeId store : stores_) {
      const NodeId value = flow_[store].inputs.back();
      simple &= !fractional[value.index] || summary_.rounds(value);
    }
    noteFirst(summary_[cell].variable->initial);
    if (calculated) grain = 1;
    // A remainder takes the sign of its number, and the numbers that it feeds would have no period. Nor has a quotient
    // that is divided again and again.
    for (const NodeId id : remainders_.empty() ? remainders_ : divisions_)
      simple &= !summary_.spread({id}, passes)[flow_[id].inputs[0].index];
    simple &= remainders_.empty() || (losses == 0 && !feeds_ && period_ * divisors_ < kMostCounterValues);
    if (!remainders_.empty()) period = period_ * divisors_;
  }

  std::vector<bool> derived;
  bool simple = true, rises = false, falls = false;
  bool calculated = false;     ///< It is scaled, or goes into another variable.
  double least = 0, most = 0;  ///< Of its thresholds.
  double steps = 0;            ///< The sum of them, and of the values that it is given.
  double losses = 0;           ///< Likewise, of those that lead downwards.
  double period = 0;
  i64 grain = 0;

 private:
  void noteFirst(const Value& value) {
    for (const Value& item : value.items) noteFirst(item);
    if (value.kind != Value::Kind::Int && value.kind != Value::Kind::Real) return;
    if (firsts_.insert(value.number()).second) note(ValueFlow::Range{value.number(), value.number()});
    simple &= std::fabs(value.number()) < kLargestStep;
  }

  void note(const std::optional<ValueFlow::Range>& range, bool negated = false) {
    const double size = range ? std::max(std::fabs(range->least), std::fabs(range->most)) : 1;
    const bool whole = range && range->isExact() && size == std::floor(size) && size < kLargestStep;
    grain = std::gcd(grain, whole ? static_cast<i64>(size) : 1);
    steps += size;
    if (!range || (negated ? range->most > 0 : range->least < 0)) losses += size;
  }

  bool renews(NodeId id, CellId cell) const {
    if (flow_.instruction(id)->op == Op::Enter) return false;
    return summary_[id].loads == std::vector{cell} || summary_[id].stores == std::vector{cell} ||
           dictionaryAt(summary_, id) == cell || (derived[id.index] && summary_.limits(id));
  }

  /// Only the counter's latest load says whether a value stands for many, so nothing may come between that and its use.
  bool mayBeStale(CellId cell) const {
    std::map<FunctionId, bool> known;
    const auto renewsWithin = [&](FunctionId callee) {
      const auto [result, fresh] = known.try_emplace(callee);
      for (const FunctionId inner : fresh ? withCallees(summary_, callee) : std::vector<FunctionId>()) {
        result->second |=
            std::ranges::any_of(instructionsOf(summary_, inner), [&](NodeId one) { return renews(one, cell); });
      }
      return result->second;
    };
    const auto disturbs = [&](NodeId id) {
      const Instruction& in = *flow_.instruction(id);
      return renews(id, cell) || isWaitPoint(summary_.module(), in) ||
             (in.op == Op::Statement && summary_.module().functions[flow_[id].function].locals.empty()) ||
             std::ranges::any_of(summary_[id].callees, renewsWithin);
    };
    return isKeptAcross(
        summary_, [&](NodeId id) { return derived[id.index] && slice_.needs(id); }, disturbs);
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
    calculated = true;
    if ((!first && isDivision) || !factor || !factor->isExact() || factor->least < 1 ||
        factor->least > kLargestFactor || factor->least != std::floor(factor->least))
      return false;
    const Op op = flow_.instruction(id)->op;
    if (op == Op::RemainderInt) {
      remainders_.push_back(id);
      if (period_ < kMostCounterValues)
        period_ = static_cast<double>(std::lcm(static_cast<i64>(period_), static_cast<i64>(factor->least)));
      return true;
    }
    (isDivision ? divisions_ : products_).push_back(id);
    if (op == Op::DivideReal) quotients_.push_back(id);
    if (isDivision) divisors_ *= factor->least;
    falls |= isDivision;
    return true;
  }

  bool admit(NodeId id, CellId cell) {
    const Instruction* in = flow_.instruction(id);
    const std::vector<NodeId>& inputs = flow_[id].inputs;
    if (flow_[id].aliased) return false;
    if (in == nullptr || copies(in->op)) return true;
    if (in->op == Op::Store) return admitStore(id, cell);
    // A half goes to the even side.
    if (summary_.isCallOf(id, Builtin::Round)) divisors_ *= 2;
    if (summary_.rounds(id)) return calculated = true;
    if (multiplies(in->op) || divides(in->op) || in->op == Op::RemainderInt)
      return admitScaling(id, !multiplies(in->op));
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
  std::vector<NodeId> ends_, stores_, products_, quotients_, divisions_, remainders_;
  std::set<double> firsts_;
  double period_ = 1, divisors_ = 1;  ///< The least multiple of what remainders are taken by, and their product.
  std::vector<NodeId> sums_;          ///< With another number.
  bool feeds_ = false;                ///< It goes into another variable.
};

}  // namespace

bool Counter::isWorthwhile() const {
  const auto size = [](double limit) { return std::isinf(limit) ? 0 : std::fabs(limit); };
  return grain >= kFinestGrain && (size(least) + size(most) + period) / grain < kMostCounterValues;
}

Counters::Counters(const Slice& slice, double room, Refinements& refinements)
    : slice_(slice), refinements_(refinements), sources_(slice.summary().flow().nodes().size()) {
  const Summary& summary = slice.summary();
  for (const CellId id : summary.cells().ids()) {
    const Summary::Cell& cell = summary[id];
    if (room == 0 || !slice.varies(id) || cell.variable == nullptr || cell.referred || !mayCount(cell.variable->kind) ||
        (!isNumeric(cell.variable->type) && !isVariable(slice, id)))
      continue;
    const auto isComputed = [&](NodeId store) {
      return accessesNumber(summary, store, Op::Store) && !summary.flow().range(summary.flow()[store].inputs.back());
    };
    if (std::ranges::any_of(cell.stores, isComputed)) consider(id, room);
  }
}

void Counters::consider(CellId cell, double room) {
  const CounterUses uses(slice_, cell);
  if (!uses.simple || (!uses.rises && !uses.falls)) return;
  std::optional<Counter> counter =
      Counter{.grain = static_cast<double>(std::max<i64>(uses.grain, 1)), .period = uses.period};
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
    if (counter && counter->period != 0 && counter->period != planned.period) counter.reset();
    if (counter) {
      *counter = {std::min(counter->least, planned.least), std::max(counter->most, planned.most), counter->grain,
                  planned.period};
    }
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
  // Only a save can bring that in.
  if (finer.period != 0 && value < 0) dismiss(cell);
  if (std::fmod(value, finer.grain) == 0 && std::fabs(value) < kLargestStep) return;
  finer.grain = finer.grain > 1 ? 1 : finer.grain / 4;
  revise(cell, finer);
}

}  // namespace fabula::explore
