#pragma once

#include "vm/explore/ratchets.hpp"

namespace fabula::explore {

/// The positions from which a target can be reached, in the order in which they were found. A layer holds the layers
/// before it, and its move takes each of its other positions towards an earlier layer of some situation.
class Layers {
 public:
  using Set = Diagrams::Set;
  using Reading = Diagrams::Relation Spotlight::Readings::*;

  explicit Layers(Graph& graph)
      : graph_(graph), memory_(std::make_unique<Account>(graph.budget())), bySituation_(graph.size()) {}

  Set all(u32 situation) const {
    return situation < bySituation_.size() && !bySituation_[situation].empty() ? bySituation_[situation].back().set
                                                                               : Diagrams::kEmpty;
  }
  u32 count() const { return count_; }
  bool isFull(u32 situation) const { return all(situation) == graph_.reached(situation); }
  /// Whether that adds anything. No move stands for the target itself.
  bool widen(u32 situation, Set more, u32 move) {
    return grow(situation, graph_.sets().unite(all(situation), more), move);
  }
  /// Likewise, for a set that holds all of the situation's so far.
  bool grow(u32 situation, Set wider, u32 move);
  void takeOver(const Layers& other) {
    bySituation_ = other.bySituation_;
    count_ = other.count_;
  }
  void aimAt(const ControlTest& target);
  /// At the positions whose next step may turn one.
  void aimAt(Ratchets& ratchets);
  std::optional<Hint> hint(const Position& position) const;

  /// Adds what may lead to the layers along the arcs that pass, until nothing is left, or until the start is in.
  void addPossible(const std::function<bool(const Graph::Arc&)>& passes, bool untilStart,
                   const Layers* except = nullptr, Reading reading = &Spotlight::Readings::any);
  /// Along those that a patient player takes from this part.
  void addPatient(const std::vector<bool>& patient);
  /// Along all arcs, a patient player's first.
  void addAllPossible();
  /// Likewise for what the player can force. With `ratchets`, to turn one is as good as to reach the layers.
  void addSure(bool untilStart, Ratchets* ratchets = nullptr);
  /// The first situation in which some position isn't in them; of a part, if that is given.
  std::optional<u32> firstLeftOut(const std::vector<bool>& part = {}) const;

 private:
  struct Layer {
    Set set;
    Hint hint;
  };

  Graph& graph_;
  std::unique_ptr<Account> memory_;
  std::vector<std::vector<Layer>> bySituation_;
  u32 count_ = 0;
};

}  // namespace fabula::explore
