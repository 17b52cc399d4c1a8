#pragma once

#include <map>

#include "vm/debug/moment.hpp"
#include "vm/machine/machine.hpp"

namespace fabula::debug {

/// Finds the REA rule or action behind a change. All the rules of a frame take effect at once, and then all of its
/// actions, so the last to have run needn't be the writer. They are run again on a copy with more and more left out,
/// from the last to land backwards, until the value comes out otherwise.
class EconomyBlame {
 public:
  struct Writer {
    u64 tick = 0;
    Moment moment;
  };

  /// To be told of every moment while there is something to watch.
  void see(const Machine& machine, const Moment& moment, u64 tick);
  /// What has been seen lies before the stretch that begins, or no longer leads here.
  void forget() { before_.reset(); }
  void forgetUnlessInFrame(const Machine& machine);
  /// If rules or actions have landed since the last moment, the one that made the difference to this expression.
  std::optional<Writer> writerOf(const Machine& machine, const std::shared_ptr<const Snippet>& watched);

 private:
  /// The economy with the last so many of its actions' clause lists left out.
  struct Variant {
    Variant(const Module& whole, std::size_t omitted);
    Module module;
    std::optional<EconomyPlan> plan;
  };

  bool isUnderWay(const State& state) const;
  void runRules(Machine& copy, u32 firstOmitted) const;
  void runActions(Machine& copy, std::size_t omitted);

  std::optional<State> before_;  ///< At the first moment of the rules, or of the actions.
  std::map<u32, Writer> seen_;   ///< The latest moment of each rule, or of each action.
  std::shared_ptr<const Game> game_;
  std::map<std::size_t, Variant> variants_;
};

}  // namespace fabula::debug
