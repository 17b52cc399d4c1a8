#pragma once

#include <functional>

#include "vm/explore/model.hpp"

namespace fabula::explore {

/// What could still be done if nothing were ever used up or undone. What it rules out is truly impossible.
class Relaxation {
 public:
  /// A fact, or being at a control.
  using Goal = u32;

  struct Outlook {
    std::vector<u32> order;   ///< For each rule, how many came before it; none if it never applies.
    std::vector<u32> source;  ///< For each goal, the first rule that brings it about; kGiven, or none.
    bool applies(u32 rule) const { return rule < order.size() && order[rule] != kNone; }
    bool reaches(Goal goal) const { return source[goal] != kNone; }
  };
  static constexpr u32 kGiven = kNone - 1;

  /// Of the rules that the model has by now.
  explicit Relaxation(const Model& model);

  static Goal goalOf(u32 control) { return control; }
  Goal goalOf(Fact fact) const { return firstValue_[fact.variable] + fact.value; }

  u32 controls() const { return controls_; }

  /// If it `recalls`, a forgotten value brings all that it may stand for.
  Outlook from(const Position& position, const std::function<bool(u32 rule)>& forbidden = nullptr,
               bool recalls = false) const;
  /// Whether the rules lead neither to an ending nor to the unknown. Only after `learnAllRules`.
  bool isHopeless(const Position& position) const;
  /// The rules that lead to the furthest ending, in order. The nearest is mostly a way to lose.
  std::vector<u32> wayToAnEnding(const Outlook& outlook) const;

 private:
  const Model& model_;
  u32 controls_;
  std::vector<Goal> firstValue_;
  std::vector<std::vector<u32>> awaiting_;  ///< For each goal, the rules that need it.
};

}  // namespace fabula::explore
