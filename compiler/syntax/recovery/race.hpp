#pragma once

#include <optional>
#include <vector>

#include "compiler/syntax/recovery/scene.hpp"

namespace fabula::syntax {

/// Runs edits against each other, to see after which of them the most text parses.
class Race {
 public:
  /// An edit is followed this many tokens past the error, to see whether it leaves a bracket unmatched.
  static constexpr u32 kHorizon = 3000;
  /// An edit counts if this many tokens parse after it.
  static constexpr u32 kProof = 3;
  /// Up to this cost, a certain edit undoes a known slip, such as `==` for `=`.
  static constexpr u32 kSlip = 19;

  explicit Race(Scene& scene);

  /// An edit leads only by doing better than all before it, so the likeliest are to be entered first.
  void enter(const Edit& edit);
  std::optional<Edit> winner() const;
  /// Whether the best edit leaves no other error nearby.
  bool leadsFar() const;

 private:
  struct Result {
    std::optional<Edit> edit;
    /// The token at which parsing stops again.
    u32 reach = 0;
    /// The next line starts a new statement or declaration, as its indentation suggests it should.
    bool settles = false;

    u32 score() const;
  };

  /// Gives nothing if what it inserts doesn't fit, or if it would end where the leader does.
  std::optional<Result> follow(const Edit& edit);
  bool proves(const Edit& edit, const Result& result) const;

  Scene& scene_;
  u32 horizon_;
  /// The first token from the error on that starts a line which isn't indented further, or kNone.
  u32 nextLine_ = kNone;
  Result leader_;
  Result slip_;
  /// The situation before each token from the error on.
  std::vector<Situation> leaderPath_;
  std::vector<Situation> path_;
};

}  // namespace fabula::syntax
