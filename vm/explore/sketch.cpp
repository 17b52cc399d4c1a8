#include "vm/explore/sketch.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

/// An item can only lie in a room while each variable has a value that it had when the item could be put there, or
/// that some rules make of such a one. So a door's flag says that nothing lies behind it yet.
class Sketcher {
 public:
  explicit Sketcher(Graph& graph)
      : graph_(graph), model_(graph.model()), variables_(model_.stepper().variables()), sets_(graph.sets()) {
    for (u32 variable = variables_.ambient(); variable < variables_.size(); ++variable) {
      if (!variables_.isPortable(variable) && variables_.valueCount(variable) < kMostValues)
        next_[variable].resize(variables_.valueCount(variable));
    }
  }

  std::vector<Diagrams::Set> sketch() {
    for (const Rule& rule : model_.rules()) {
      graph_.budget().spend(20);
      for (const Outcome& outcome : rule.outcomes) note(rule, outcome);
    }
    Diagrams::Relation spots = Diagrams::kNever;
    for (auto& [place, values] : whenPut_)
      spots = sets_.either(spots, graph_.spotlight().spotting(place, guardFor(values)));
    std::vector<Diagrams::Set> all{graph_.reached(0)};
    std::map<Diagrams::Set, Diagrams::Set> known{{Diagrams::kEmpty, Diagrams::kEmpty}};
    for (u32 situation = 1; situation < graph_.size(); ++situation) {
      const auto [sketched, fresh] = known.try_emplace(graph_.reached(situation));
      if (fresh) {
        const Diagrams::Set set = atAnyPace(sketched->first);
        sketched->second = sets_.image(set, spots, set);
      }
      all.push_back(sketched->second);
    }
    return all;
  }

 private:
  static constexpr u32 kMostValues = 64;
  /// For each variable, a bit for each of its values.
  using Values = std::vector<u64>;

  static u64 bit(u32 value) { return value < kMostValues ? u64{1} << value : 0; }

  const Values& valuesAt(u32 control) {
    const auto [known, fresh] = byControl_.try_emplace(control, variables_.size());
    for (const u32 situation : fresh ? model_.situationsAt(control) : std::span<const u32>()) {
      const Values& own = valuesIn(graph_.reached(situation), 0);
      for (u32 variable = 0; variable < own.size(); ++variable) known->second[variable] |= own[variable];
    }
    return known->second;
  }

  /// Of the variables from this one on.
  const Values& valuesIn(Diagrams::Set set, u32 first) {
    const auto [known, fresh] = bySet_.try_emplace(set);
    Values& values = known->second;
    if (!fresh || set == Diagrams::kEmpty || first == variables_.size()) return values;
    memory_.take(64 + (variables_.size() - first) * sizeof(u64));
    values.resize(variables_.size() - first);
    for (const auto& [value, below] : sets_.branchesOf(set)) {
      const Values& rest = valuesIn(below, first + 1);
      graph_.budget().spend(5);
      values[0] |= bit(value);
      for (std::size_t at = 0; at < rest.size(); ++at) values[at + 1] |= rest[at];
    }
    return values;
  }

  void note(const Rule& rule, const Outcome& outcome) {
    for (const Fact& write : outcome.writes) {
      if (graph_.spotlight().isPlace(write) && (rule.from != 0 || write.value != 0)) notePutting(write, rule, outcome);
      const auto next = next_.find(write.variable);
      if (next == next_.end() || rule.from == 0) continue;
      const auto read = std::ranges::find(rule.guard, write.variable, &Fact::variable);
      for (u32 value = 0; value < next->second.size(); ++value) {
        if (read == rule.guard.end() || read->value == value) next->second[value] |= bit(write.value);
      }
    }
  }

  void notePutting(Fact place, const Rule& rule, const Outcome& outcome) {
    Values values = valuesAt(rule.from);
    for (const Fact& fact : rule.guard) {
      if (next_.contains(fact.variable) && (values[fact.variable] &= bit(fact.value)) == 0) return;
    }
    for (const Fact& fact : outcome.writes) values[fact.variable] = bit(fact.value);
    Values& all = whenPut_.try_emplace(place, values.size()).first->second;
    for (u32 variable = 0; variable < values.size(); ++variable) all[variable] |= values[variable];
  }

  /// Adds the values that can follow.
  Facts guardFor(Values& values) const {
    Facts guard;
    for (const auto& [variable, next] : next_) {
      u64& own = values[variable];
      for (u64 before = 0; std::exchange(before, own) != own;) {
        for (u32 value = 0; value < next.size(); ++value) own |= (own & bit(value)) != 0 ? next[value] : 0;
      }
      for (u32 value = 0; value < next.size() && own != bit(static_cast<u32>(next.size())) - 1; ++value) {
        if ((own & bit(value)) != 0) guard.push_back({variable, value});
      }
    }
    return guard;
  }

  /// What counts turns goes with any story, however far it is from room to room.
  Diagrams::Set atAnyPace(Diagrams::Set set) {
    for (const u32 variable : variables_.paced()) {
      Diagrams::Relation any = Diagrams::kNever;
      for (const u32 value : sets_.valuesOf(set, variable))
        any = sets_.either(any, sets_.change({}, {{variable, value}}));
      set = sets_.image(set, any);
    }
    return set;
  }

  Graph& graph_;
  const Model& model_;
  const Variables& variables_;
  Diagrams& sets_;
  Account memory_{graph_.budget()};
  std::map<u32, std::vector<u64>> next_;  ///< For the variables that are followed, what each value can become.
  std::map<u32, Values> byControl_;
  std::unordered_map<Diagrams::Set, Values> bySet_;
  std::map<Fact, Values> whenPut_;  ///< By the item and the room.
};

}  // namespace

std::vector<Diagrams::Set> sketchViews(Graph& graph) { return Sketcher(graph).sketch(); }

}  // namespace fabula::explore
