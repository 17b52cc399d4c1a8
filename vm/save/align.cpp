#include "vm/save/align.hpp"

#include <algorithm>

#include "vm/save/match.hpp"

/// Judges a matching: a place that was found again must still stand in what it did, between the same changes.
namespace fabula::save {
namespace {

using Fate = Placing::Fate;

/// Below this score, only its neighbours say that a step is the same one.
constexpr u32 kOwnEvidence = 25;

/// The nearest fork, choice or part of one around a node that the other tree has too.
struct Enclosure {
  u32 node = kNone;
  bool wrapped = false;   ///< An `if` or the like that the other tree lacks lies between.
  bool replaced = false;  ///< So does something that can't come or go around a waiting place.
};

class Judge {
 public:
  Judge(const Tree& before, const Tree& after, bool optionsEnclose)
      : before_(before),
        after_(after),
        optionsEnclose_(optionsEnclose),
        found_(matchTrees(before, after)),
        placings_(before.size()) {}

  std::vector<Placing> run() {
    for (u32 at = 0; at < before_.size(); ++at) {
      const u32 parent = before_[at].parent;
      const bool doubt = found_.inDoubt[at] || (parent != kNone && placings_[parent].fate == Fate::InDoubt);
      placings_[at] = {found_.image[at] != kNone ? Fate::Kept : doubt ? Fate::InDoubt : Fate::Gone, found_.image[at]};
    }
    judgeEnclosures();
    judgeCrossings();
    for (const Node& node : before_) judgeRewrites(node.children);
    judgeCounters();
    for (const auto& [line, neighbour] : found_.joined) placings_[line] = placings_[neighbour];
    placings_.pop_back();
    return std::move(placings_);
  }

 private:
  void demote(u32 at, Fate fate, u32 other = kNone) {
    if (placings_[at].fate != Fate::Kept && fate != Fate::InDoubt) return;
    placings_[at] = {fate, fate == Fate::InDoubt ? kNone : placings_[at].mark, other};
  }

  std::vector<Enclosure> enclosures(const Tree& tree, const std::vector<u32>& partners) const {
    std::vector<bool> ownChanges(tree.size());
    for (std::size_t at = tree.size() - 1; at-- > 0;) {
      const bool own = ownChanges[at] || (tree[at].mark->changes && partners[at] == kNone);
      if (own && tree[at].parent != kNone) ownChanges[tree[at].parent] = true;
    }
    std::vector<Enclosure> around(tree.size());
    for (u32 at = 0; at < tree.size(); ++at) {
      const u32 parent = tree[at].parent;
      if (parent == kNone) continue;
      const Node& holder = tree[parent];
      around[at] = around[parent];
      if (holder.is(Mark::Kind::Test) || holder.is(Mark::Kind::Counter)) continue;
      if (holder.is(Mark::Kind::Option) && !optionsEnclose_) continue;
      const Node& fork = holder.is(Mark::Kind::Branch) ? tree[holder.parent] : holder;
      const bool newCutscene = &tree == &after_ && fork.is(Mark::Kind::Fork) && fork.mark->what == "Cutscene";
      const bool replaced = around[at].replaced || !(holder.is(Mark::Kind::Arm) || newCutscene) || ownChanges[parent];
      around[at] = partners[parent] != kNone ? Enclosure{parent} : Enclosure{around[at].node, true, replaced};
    }
    return around;
  }

  void judgeEnclosures() {
    const std::vector<Enclosure> old = enclosures(before_, found_.image), now = enclosures(after_, found_.source);
    for (u32 at = 0; at < before_.size(); ++at) {
      if (found_.image[at] == kNone || old[at].node == kNone) continue;
      const Enclosure &was = old[at], &is = now[found_.image[at]];
      if (found_.image[was.node] != is.node || was.replaced || is.replaced || (was.wrapped && is.wrapped) ||
          placings_[was.node].fate != Fate::Kept) {
        demote(at, Fate::Moved);
      }
    }
  }

  /// The new marks of some changes: the first, and the one after the last.
  struct Reach {
    u32 first = kNone, end = 0;
    void take(const Reach& other) { *this = {std::min(first, other.first), std::max(end, other.end)}; }
  };

  void judgeCrossings() {
    std::vector<Reach> inside(before_.size()), past(before_.size()), future(before_.size());
    for (std::size_t at = before_.size() - 1; at-- > 0;) {
      if (before_[at].mark->changes && found_.image[at] != kNone)
        inside[at].take({found_.image[at], found_.image[at] + 1});
      if (before_[at].parent != kNone) inside[before_[at].parent].take(inside[at]);
    }
    const auto handDown = [&](std::size_t at) {
      const Node& node = before_[at];
      const auto along = [&](auto child, auto end, std::vector<Reach>& side) {
        for (Reach reach = side[at]; child != end; ++child) {
          side[*child] = reach;
          const bool alternative = node.branches() || node.is(Mark::Kind::Counter) || before_[*child].headed();
          if (!alternative) reach.take(inside[*child]);
        }
      };
      along(node.children.begin(), node.children.end(), past);
      along(node.children.rbegin(), node.children.rend(), future);
    };
    handDown(before_.size() - 1);
    for (u32 at = 0; at + 1 < before_.size(); ++at) {
      handDown(at);
      const u32 image = found_.image[at];
      if (image == kNone || !before_[at].mark->suspends()) continue;
      // An open choice has its options before it; the branches of a fork may be done or not.
      if (before_[at].is(Mark::Kind::Choose)) future[at].take(inside[at]);
      const bool fork = before_[at].is(Mark::Kind::Fork);
      if (past[at].end > image) demote(at, Fate::Crossed, past[at].end - 1);
      if (future[at].first < (fork ? after_[image].end : image)) demote(at, Fate::Crossed, future[at].first);
      for (const u32 branch : fork ? before_[at].children : std::vector<u32>()) {
        const u32 home = found_.image[branch] != kNone ? found_.image[branch] : image;
        if (inside[branch].first < home) demote(at, Fate::Crossed, inside[branch].first);
        if (inside[branch].end > after_[home].end) demote(at, Fate::Crossed, inside[branch].end - 1);
      }
    }
  }

  /// A step with no words left is taken for a rewording only if the changes that it went on to make are there too.
  void judgeRewrites(const std::vector<u32>& row) {
    bool lostAfter = false;
    for (auto at = row.rbegin(); at != row.rend(); ++at) {
      const Node& node = before_[*at];
      const u32 image = found_.image[*at];
      if (image != kNone && lostAfter && node.children.empty() && Likeness(node, after_[image]).score() < kOwnEvidence)
        demote(*at, Fate::InDoubt);
      lostAfter = image == kNone ? lostAfter || node.changes() : lostAfter && node.talk;
    }
  }

  static u32 counterAround(const Tree& tree, u32 at) {
    for (at = tree[at].parent; at != kNone && tree[at].mark != nullptr; at = tree[at].parent) {
      if (tree[at].mark->counts && !tree[at].mark->isCycle()) return at;
    }
    return kNone;
  }

  void judgeCounters() {
    for (u32 at = 0; at + 1 < before_.size(); ++at) {
      if (found_.image[at] == kNone) continue;
      if (before_[at].mark->isCycle()) placings_[at].steps = stepsOf(before_[at], after_[found_.image[at]]);
      if (!before_[at].mark->changes) continue;
      // A change that was to be made once, and has gone to another `Once` than its own, would be made again.
      const u32 was = counterAround(before_, at), is = counterAround(after_, found_.image[at]);
      const u32 own = was == kNone ? kNone : found_.image[was];
      if (own != kNone && is != kNone && (found_.image[at] < own || found_.image[at] >= after_[own].end))
        demote(was, Fate::InDoubt);
    }
  }

  /// In place of a statement that isn't found comes the one after its predecessor.
  std::vector<u32> stepsOf(const Node& old, const Node& now) const {
    std::vector<u32> steps;
    u32 next = 0;
    const auto count = static_cast<u32>(std::max<std::size_t>(now.children.size(), 1));
    const auto within = [&](u32 step) {
      return old.mark->what == "Stopping" ? std::min(step, count - 1) : step % count;
    };
    for (const u32 step : old.children) {
      const auto image = std::ranges::lower_bound(now.children, found_.image[step]);
      const bool found = image != now.children.end() && *image == found_.image[step];
      if (found) next = static_cast<u32>(image - now.children.begin());
      steps.push_back(!found && found_.inDoubt[step] && (old.changes() || now.changes()) ? kNone : within(next));
      if (found || (next < now.children.size() && found_.source[now.children[next]] == kNone)) ++next;
    }
    return steps;
  }

  const Tree &before_, &after_;
  const bool optionsEnclose_;
  const Matching found_;
  std::vector<Placing> placings_;
};

}  // namespace

std::vector<Placing> align(const Outline& before, const Outline& after, const Rename& rename, bool optionsEnclose) {
  return Judge(treeOf(before, after, rename), treeOf(after), optionsEnclose).run();
}

}  // namespace fabula::save
