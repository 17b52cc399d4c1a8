#include "vm/explore/dice.hpp"

#include <algorithm>
#include <cmath>

#include "vm/bytecode/arithmetic.hpp"
#include "vm/bytecode/traits.hpp"

namespace fabula::explore {
namespace {

constexpr i64 kSmallDie = 64;
constexpr std::size_t kMostCalculations = 8, kMostUses = 2000;

/// Follows one draw through copies, and through calculations with constants that keep or reverse the order of rolls.
class RollUses {
 public:
  RollUses(const Slice& slice, const Slice::Seeds& seeds, NodeId draw, i64 range)
      : slice_(slice), seeds_(seeds), summary_(slice.summary()), flow_(summary_.flow()), range_(range), open_{{draw}} {}

  std::optional<std::vector<i64>> tellingRolls() {
    while (!open_.empty()) {
      const Value value = std::move(open_.back());
      open_.pop_back();
      if (!seen_.insert(value).second) continue;
      if (seen_.size() > kMostUses || value.calculations.size() > kMostCalculations || !follow(value))
        return std::nullopt;
    }
    return std::vector(rolls_.begin(), rolls_.end());
  }

 private:
  /// An instruction, and which of its operands has come of the roll.
  using Calculation = std::pair<NodeId, std::size_t>;
  struct Value {
    NodeId node;
    std::vector<Calculation> calculations;
    friend auto operator<=>(const Value&, const Value&) = default;
  };

  bool follow(const Value& value) {
    if (flow_[value.node].aliased || std::ranges::count(seeds_.values, value.node) != 0) return false;
    for (const CellId cell : summary_[value.node].stores) {
      // A walk reads an entity's own fields without a Load.
      const bool builtIn = summary_[cell].kind == CellKind::Field && summary_[cell].variable == nullptr;
      if (summary_[cell].referred || builtIn || std::ranges::count(seeds_.cells, cell) != 0) return false;
      for (const NodeId load : summary_[cell].loads) {
        if (counts(load) && (flow_.instruction(load)->op != Op::Load || !isPlain(load))) return false;
        open_.push_back({load, value.calculations});
      }
    }
    return std::ranges::all_of(summary_.usersOf(value.node),
                               [&](NodeId user) { return !counts(user) || admit(user, value); });
  }

  bool counts(NodeId id) const { return slice_.needs(id) || slice_.matters(id) || slice_.pauses(id); }
  /// It has no index, and can't fail.
  bool isPlain(NodeId id) const { return summary_[id].nature == Summary::Nature::Inert; }

  bool admit(NodeId user, Value value) {
    const Instruction* in = flow_.instruction(user);
    const std::vector<NodeId>& inputs = flow_[user].inputs;
    const auto side = static_cast<std::size_t>(std::ranges::find(inputs, value.node) - inputs.begin());
    value.node = user;
    if (in == nullptr || in->op == Op::Move || in->op == Op::Return || callsRoutine(in->op) ||
        (in->op == Op::Store && isPlain(user))) {
      open_.push_back(std::move(value));
      return true;
    }
    const bool binary = inputs.size() == 2;
    const bool keepsOrder =
        (hasTrait(in->op, kArithmetic) && in->op != Op::RemainderInt && (side == 0 || !hasTrait(in->op, kDivides))) ||
        summary_.isCallOf(user, Builtin::Floor);
    if ((!keepsOrder && !hasTrait(in->op, kCompares)) || (binary && !constantOf(inputs[1 - side]))) return false;
    value.calculations.emplace_back(user, side);
    if (!resultOf(value.calculations, 0) || !resultOf(value.calculations, range_ - 1)) return false;
    keepsOrder ? open_.push_back(std::move(value)) : split(value.calculations, 0, range_ - 1);
    return true;
  }

  std::optional<u64> constantOf(NodeId value) const {
    const NodeId source = flow_.origin(value);
    const Instruction* in = flow_.instruction(source);
    if (in == nullptr || in->op != Op::Widen) return flow_.constant(value);
    const std::optional<u64> whole = flow_.constant(flow_[source].inputs[0]);
    return whole ? std::optional(realSlot(static_cast<double>(asInt(*whole)))) : std::nullopt;
  }

  /// A comparison gives 0, 1 or 2 for less, equal and more. Nothing if a step fails or is infinite.
  std::optional<u64> resultOf(const std::vector<Calculation>& calculations, i64 roll) const {
    for (const auto& [id, side] : calculations) {
      const Instruction& in = *flow_.instruction(id);
      const std::vector<NodeId>& inputs = flow_[id].inputs;
      const Slot own = intSlot(roll), other = inputs.size() == 2 ? constantOf(inputs[1 - side]).value_or(0) : 0;
      const std::vector<TypeId>& types = summary_.module().functions[flow_[id].function].registers;
      if (hasTrait(in.op, kCompares)) {
        return types[in.b] == kReal ? (asReal(own) > asReal(other)) + (asReal(own) >= asReal(other))
                                    : (roll > asInt(other)) + (roll >= asInt(other));
      }
      if (in.op == Op::Builtin) {
        if (!fitsInt(asReal(own))) return std::nullopt;
        roll = static_cast<i64>(std::floor(asReal(own)));
      } else if (!compute(in.op, side == 0 ? own : other, side == 0 ? other : own, roll)) {
        return std::nullopt;
      }
      if (in.op != Op::Builtin && types[in.a] == kReal && !std::isfinite(asReal(intSlot(roll)))) return std::nullopt;
    }
    return intSlot(roll);
  }

  /// Notes each roll above `low` at which the comparison changes.
  void split(const std::vector<Calculation>& comparison, i64 low, i64 high) {
    if (resultOf(comparison, low) == resultOf(comparison, high)) return;
    if (low + 1 == high) return void(rolls_.insert(high));
    const i64 middle = low + (high - low) / 2;
    split(comparison, low, middle);
    split(comparison, middle, high);
  }

  const Slice& slice_;
  const Slice::Seeds& seeds_;
  const Summary& summary_;
  const ValueFlow& flow_;
  i64 range_;
  std::vector<Value> open_;
  std::set<Value> seen_;
  std::set<i64> rolls_{0};
};

}  // namespace

TellingRolls::TellingRolls(const Slice& slice, const Slice::Seeds& seeds) {
  const ValueFlow& flow = slice.summary().flow();
  for (const NodeId draw : slice.summary().sitesOf(Builtin::Random)) {
    const i64 range = asInt(flow.constant(flow[draw].inputs[0]).value_or(0));
    if (range <= kSmallDie || !slice.needs(draw)) continue;
    if (std::optional<std::vector<i64>> rolls = RollUses(slice, seeds, draw, range).tellingRolls())
      byDraw_[draw] = std::move(*rolls);
  }
}

const std::vector<i64>* TellingRolls::of(NodeId draw) const {
  const auto found = byDraw_.find(draw);
  return found != byDraw_.end() ? &found->second : nullptr;
}

}  // namespace fabula::explore
