#include "vm/save/match.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "vm/save/series.hpp"

namespace fabula::save {
namespace {

using Row = std::vector<u32>;

/// In points of Likeness::score: what counts as alike wherever it stands, and how far the likeliest must lead.
constexpr u32 kAlike = 50, kLead = 15;
/// As much as a word or two of a line.
constexpr u32 kTrace = 10;
/// Past the first, a row isn't aligned step by step. Past the second it is first cut at the steps that are certain, and
/// only nodes that share a rare feature are compared.
constexpr u64 kMostPairs = 4'000'000, kShortRow = 10'000;
/// How many nodes may share a feature that counts as rare.
constexpr std::size_t kRare = 8;

class Matcher {
 public:
  Matcher(const Tree& before, const Tree& after)
      : before_(before),
        after_(after),
        found_{Row(before.size(), kNone), Row(after.size(), kNone), std::vector<bool>(before.size())},
        contested_(before.size()) {
    for (const Node& node : before) ++copies_[node.content].before;
    for (const Node& node : after) ++copies_[node.content].after;
  }

  Matching run() {
    const auto holds = [](const Node& node) {
      return node.headed() || (!node.children.empty() && !node.is(Mark::Kind::Branch) && !node.is(Mark::Kind::Arm));
    };
    const auto isStep = [&](const Node& node) { return node.children.empty() && !holds(node); };
    const auto distinct = [&](const Node& node) { return holds(node) && (node.wordy || node.changes()); };
    pair(static_cast<u32>(before_.size() - 1), static_cast<u32>(after_.size() - 1));
    if (before_.back().content != after_.back().content) {
      pairLines();
      pairUnique(leftOver(distinct), &Node::content);
      pairHeads(leftOver(std::mem_fn(&Node::headed)));
    }
    descend();
    pairLikeliest(leftOver(holds), kAlike);
    descend();
    pairUnique(leftOver(isStep), &Node::content);
    pairLikeliest(leftOver(isStep), kAlike);
    // Which of several equal changes has moved doesn't matter: that one has does.
    pairEqual(leftOver([&](const Node& node) { return node.is(Mark::Kind::Statement) && node.changes(); }));
    return std::move(found_);
  }

 private:
  struct Rows {
    Row old, now;
  };
  struct Copies {
    u32 before = 0, after = 0;
  };

  bool isFree(u32 old) const { return found_.image[old] == kNone && !contested_[old]; }
  bool isUnclaimed(u32 now) const { return found_.source[now] == kNone; }
  bool identical(u32 old, u32 now) const { return before_[old].content == after_[now].content; }
  Likeness likeness(u32 old, u32 now) const { return {before_[old], after_[now]}; }

  void pair(u32 old, u32 now) {
    if (!isFree(old) || !isUnclaimed(now)) return;
    found_.image[old] = now;
    found_.source[now] = old;
    const Row &inOld = before_[old].children, &inNow = after_[now].children;
    if (!identical(old, now)) return open_.push_back(old);
    for (std::size_t at = 0; at < std::min(inOld.size(), inNow.size()); ++at) pair(inOld[at], inNow[at]);
  }

  template <class Wanted>
  Rows freeOf(Rows rows, Wanted wanted) const {
    std::erase_if(rows.old, [&](u32 at) { return !isFree(at) || !wanted(before_[at]); });
    std::erase_if(rows.now, [&](u32 at) { return !isUnclaimed(at) || !wanted(after_[at]); });
    return rows;
  }
  Rows freeOf(Rows rows) const {
    return freeOf(std::move(rows), [](const Node&) { return true; });
  }

  template <class Wanted>
  Rows leftOver(Wanted wanted) const {
    const auto attached = [](const Tree& tree) {
      Row row;
      for (u32 at = 0; at < tree.size(); ++at) {
        if (tree[at].parent != kNone) row.push_back(at);
      }
      return row;
    };
    return freeOf({attached(before_), attached(after_)}, wanted);
  }

  /// In the order of their first old nodes, so that what encloses comes before what it holds.
  template <class Key>
  std::vector<Rows> groups(const Rows& rows, Key key) const {
    std::vector<Rows> all;
    std::map<u64, std::size_t> index;
    for (const u32 at : rows.old) {
      const auto [entry, added] = index.try_emplace(std::invoke(key, before_[at]), all.size());
      if (added) all.emplace_back();
      all[entry->second].old.push_back(at);
    }
    for (const u32 at : rows.now) {
      if (const auto entry = index.find(std::invoke(key, after_[at])); entry != index.end())
        all[entry->second].now.push_back(at);
    }
    return all;
  }

  void pairUnique(const Rows& rows, u64 Node::*key) {
    for (const Rows& group : groups(rows, key)) {
      if (group.old.size() == 1 && group.now.size() == 1) pair(group.old[0], group.now[0]);
    }
  }

  /// A line's id settles which step it is. A Choose goes with its options, if all of them go one way.
  void pairLines() {
    std::map<std::string_view, u32> byId;
    for (u32 now = 0; now + 1 < after_.size(); ++now) {
      if (!after_[now].mark->line.empty()) byId.emplace(after_[now].mark->line, now);
    }
    std::map<u32, std::set<u32>> images, sources;
    const auto link = [&](u32 old, u32 now) {
      const u32 oldParent = before_[old].parent, newParent = after_[now].parent;
      if (oldParent == kNone || newParent == kNone) return;
      images[oldParent].insert(newParent);
      sources[newParent].insert(oldParent);
    };
    for (u32 old = 0; old + 1 < before_.size(); ++old) {
      const auto found = byId.find(before_[old].mark->line);
      if (found == byId.end() || before_[old].shape != after_[found->second].shape) continue;
      pair(old, found->second);
      if (before_[old].is(Mark::Kind::Option)) link(old, found->second);
    }
    for (const auto& [old, now] : images) {
      if (now.size() == 1 && sources[*now.begin()].size() == 1) pair(old, *now.begin());
    }
  }

  void pairEqual(const Rows& rows) {
    for (const Rows& group : groups(rows, &Node::content)) {
      for (std::size_t at = 0; at < std::min(group.old.size(), group.now.size()); ++at)
        pair(group.old[at], group.now[at]);
    }
  }

  void pairHeads(const Rows& rows) {
    for (const Rows& group : groups(rows, [](const Node& node) { return node.head.digest() ^ node.shape; })) {
      if (group.old.size() != 1 || group.now.size() != 1 || before_[group.old[0]].head.empty()) continue;
      pairUnlessContested(group.old[0], group.now[0], rows);
    }
  }

  /// A node whose head leads one way and whose body another is in doubt.
  void pairUnlessContested(u32 old, u32 now, const Rows& rivals) {
    const Node& node = before_[old];
    const u32 own = likeness(old, now).body();
    const bool tells = node.changes() || std::ranges::any_of(node.children, [&](u32 at) { return before_[at].wordy; });
    if (node.headed() && tells && own < 100 && u64{rivals.old.size()} * rivals.now.size() <= kMostPairs / 4) {
      for (const u32 rival : rivals.now) {
        const u32 theirs = after_[rival].shape == node.shape ? likeness(old, rival).body() : 0;
        if (theirs < 100 && (theirs < 75 || theirs < own + 25)) continue;
        const auto explains = [&](u32 other) { return other != old && likeness(other, rival).body() >= theirs; };
        if (std::ranges::none_of(rivals.old, explains)) contested_[old] = found_.inDoubt[old] = true;
      }
    }
    pair(old, now);
  }

  std::set<std::pair<u32, u32>> worthComparing(const Rows& rows) const {
    const bool all = u64{rows.old.size()} * rows.now.size() <= kShortRow;
    const auto features = [&](const Node& node) {
      Row hashes = all ? Row{0} : node.head.hashes();
      if (!all) hashes.insert(hashes.end(), node.body.hashes().begin(), node.body.hashes().end());
      return hashes;
    };
    std::map<u32, Row> holders;
    for (const u32 now : rows.now) {
      for (const u32 feature : features(after_[now])) holders[feature].push_back(now);
    }
    std::set<std::pair<u32, u32>> pairs;
    for (const u32 old : rows.old) {
      for (const u32 feature : features(before_[old])) {
        if (!all && holders[feature].size() > kRare) continue;
        for (const u32 now : holders[feature]) pairs.emplace(old, now);
      }
    }
    return pairs;
  }

  /// Those that are each other's likeliest by a clear lead.
  void pairLikeliest(const Rows& rows, u32 least) {
    for (const Rows& group : groups(rows, &Node::shape)) {
      struct Candidate {
        u32 score, old, now;
      };
      std::vector<Candidate> candidates;
      for (const auto& [old, now] : worthComparing(group)) {
        const Likeness like = likeness(old, now);
        if (like.score() + kLead > least && like.plausible()) candidates.push_back({like.score(), old, now});
      }
      std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
      std::multimap<u32, const Candidate*> ofOld, ofNow;
      for (const Candidate& each : candidates) ofOld.emplace(each.old, &each), ofNow.emplace(each.now, &each);
      const auto open = [&](const Candidate& each) { return isFree(each.old) && isUnclaimed(each.now); };
      const auto leads = [&](const Candidate& each, const auto& rivals, u32 key) {
        for (auto [rival, end] = rivals.equal_range(key); rival != end && rival->second->score + kLead > each.score;
             ++rival) {
          if (rival->second != &each && open(*rival->second)) return false;
        }
        return true;
      };
      // What one round settles is no rival in the next.
      for (int round = 0; round < 3; ++round) {
        for (const Candidate& each : candidates) {
          if (each.score < least || !open(each)) continue;
          found_.inDoubt[each.old] = true;
          if (leads(each, ofOld, each.old) && leads(each, ofNow, each.now))
            pairUnlessContested(each.old, each.now, group);
        }
      }
    }
  }

  void descend() {
    for (std::size_t at = 0; at < open_.size(); ++at) {
      const Node &old = before_[open_[at]], &now = after_[found_.image[open_[at]]];
      const Rows inside{old.children, now.children};
      const bool encloses = old.is(Mark::Kind::Fork) || old.is(Mark::Kind::Counter);
      if (encloses && inside.old.size() == 1 && inside.now.size() == 1) {
        pair(inside.old[0], inside.now[0]);
      } else if (old.branches()) {
        pairEqual(freeOf(inside));
        pairLikeliest(freeOf(inside), 0);
      } else {
        alignRow(inside);
      }
      pairRewritten(inside);
    }
    open_.clear();
  }

  /// Options that were written anew where they stand, while each does what it did. If most were, it is a translation.
  /// One alone may have been replaced, which matters if more than its lines differ, or if it can be used up.
  void pairRewritten(Rows rows) {
    std::erase_if(rows.old, [&](u32 at) { return !before_[at].is(Mark::Kind::Option); });
    std::erase_if(rows.now, [&](u32 at) { return !after_[at].is(Mark::Kind::Option); });
    if (rows.old.size() != rows.now.size()) return;
    Row rewritten;
    std::size_t translated = 0;
    for (u32 at = 0; at < rows.old.size(); ++at) {
      const Node &old = before_[rows.old[at]], &now = after_[rows.now[at]];
      const bool unmatched = isFree(rows.old[at]) && isUnclaimed(rows.now[at]);
      if (!unmatched && found_.image[rows.old[at]] != rows.now[at]) return;
      if (unmatched) rewritten.push_back(at);
      const bool newWords = old.head.overlap(now.head).percent() < 2 * kLead;
      translated += newWords && old.skeleton == now.skeleton ? 1 : 0;
    }
    for (const u32 at : rewritten) {
      const Node &old = before_[rows.old[at]], &now = after_[rows.now[at]];
      const bool inTranslation = translated > 1 && 2 * translated >= rows.old.size() && old.skeleton == now.skeleton &&
                                 old.deeds.overlap(now.deeds).same();
      const bool reworded = rewritten.size() == 1 && old.besidesLines == now.besidesLines &&
                            (!old.mark->counts || Likeness(old, now).body() >= kTrace);
      if (inTranslation || reworded) pair(rows.old[at], rows.now[at]);
    }
  }

  /// Two lines in a row whose words now all stand in one.
  void pairJoined(const Rows& row) {
    const Rows lines = freeOf(row, [](const Node& node) { return node.talk && node.wordy && node.children.empty(); });
    if (u64{lines.old.size()} * lines.now.size() > kShortRow) return;
    for (std::size_t at = 1; at < lines.old.size(); ++at) {
      const u32 first = lines.old[at - 1], second = lines.old[at];
      const auto holdsBoth = [&](u32 now) {
        const auto holds = [&](u32 old) {
          return before_[old].shape == after_[now].shape && before_[old].head.overlap(after_[now].head).lost == 0;
        };
        const auto alone = [&](u32 other) { return other != now && likeness(first, other).score() >= kAlike; };
        return isUnclaimed(now) && holds(first) && holds(second) && std::ranges::none_of(lines.now, alone) &&
               !before_[second].head.overlap(after_[now].head).same() &&
               !before_[first].head.overlap(after_[now].head).same();
      };
      if (first + 1 != second || !isFree(first) || std::ranges::count_if(lines.now, holdsBoth) != 1) continue;
      pair(second, *std::ranges::find_if(lines.now, holdsBoth));
      contested_[first] = true;
      found_.joined.emplace_back(first, second);
    }
  }

  void alignRow(const Rows& row) {
    const auto wordy = std::mem_fn(&Node::wordy);
    const auto isOption = [](const Node& node) { return node.is(Mark::Kind::Option); };
    pairUnique(freeOf(row, wordy), &Node::content);
    pairJoined(row);
    pairLikeliest(freeOf(row, [](const Node& node) { return node.wordy || !node.children.empty(); }), kAlike);
    pairLikeliest(freeOf(row, isOption), 0);
    std::span<const u32> old = row.old, now = row.now;
    if (u64{old.size()} * now.size() > kShortRow) {
      pairUnique(freeOf(row), &Node::content);
      const std::vector<std::pair<u32, u32>> cuts = pairsInOrder(row);
      for (auto cut = cuts.rbegin(); cut != cuts.rend(); ++cut) {
        alignStretch(old.subspan(cut->first + 1), now.subspan(cut->second + 1));
        old = old.first(cut->first);
        now = now.first(cut->second);
      }
    }
    alignStretch(old, now);
    pairUnique(freeOf(row), &Node::content);
  }

  /// The positions of the pairs within a row that no other pair crosses.
  std::vector<std::pair<u32, u32>> pairsInOrder(const Rows& row) const {
    std::vector<std::pair<u32, u32>> pairs;
    u32 furthest = 0;
    for (u32 at = 0; at < row.old.size(); ++at) {
      const auto image = std::ranges::lower_bound(row.now, found_.image[row.old[at]]);
      if (image == row.now.end() || *image != found_.image[row.old[at]]) continue;
      const auto to = static_cast<u32>(image - row.now.begin());
      while (!pairs.empty() && pairs.back().second > to) pairs.pop_back();
      if (to >= furthest) pairs.emplace_back(at, furthest = to);
    }
    return pairs;
  }

  /// How much of the old one is left, if the new one can have been made from it where it stands.
  std::optional<u32> editScore(u32 old, u32 now) const {
    if (found_.image[old] == now) return kUnchanged;
    const Node &from = before_[old], &to = after_[now];
    if (!isFree(old) || !isUnclaimed(now) || from.shape != to.shape) return std::nullopt;
    if (identical(old, now)) return kUnchanged;
    // What still stands elsewhere wasn't edited, and what stood elsewhere is no edit. Numbers may agree by chance.
    const Copies &was = copies_.at(from.content), &is = copies_.at(to.content);
    const bool survives = was.after >= was.before, existed = is.before >= is.after;
    if (from.wordy ? survives || existed : survives && existed) return std::nullopt;
    const Likeness like = likeness(old, now);
    return like.plausible() && !from.is(Mark::Kind::Option) ? std::optional(like.score()) : std::nullopt;
  }

  void alignStretch(std::span<const u32> old, std::span<const u32> now) {
    const bool tooLong = u64{old.size()} * now.size() > kMostPairs;
    const auto inPlace = [&](u32 a, u32 b) {
      return tooLong ? editScore(a, b).has_value() : editScore(a, b) == kUnchanged;
    };
    if (std::ranges::equal(old, now, inPlace)) {
      for (std::size_t at = 0; at < old.size(); ++at) pair(old[at], now[at]);
      return;
    }
    if (tooLong) {
      for (const u32 at : old) found_.inDoubt[at] = true;
      return;
    }
    const Series series(old.size(), now.size(),
                        [&](std::size_t i, std::size_t j) { return editScore(old[i], now[j]); });
    std::vector<u32> chosen(old.size(), kNone), explained(now.size());
    u32 next = 0;
    for (u32 i = 0; i < old.size(); ++i) {
      const Series::Fates& fates = series.fatesOf(i);
      if (fates.becomes.empty()) continue;
      found_.inDoubt[old[i]] = true;
      if (fates.deleted || !interchangeable(old[i], now, fates.becomes)) continue;
      for (const u32 j : fates.becomes) {
        if (j >= next && (chosen[i] == kNone || series.score(i, j) > series.score(i, chosen[i]))) chosen[i] = j;
      }
      if (chosen[i] == kNone) continue;
      explained[chosen[i]] = *series.score(i, chosen[i]);
      next = chosen[i] + 1;
    }
    for (u32 i = 0; i < old.size(); ++i) {
      // Its words may have gone elsewhere, though too few of them to be sure.
      bool rivalled = chosen[i] == kNone;
      for (u32 j = 0; j < now.size() && !rivalled && before_[old[i]].wordy; ++j)
        rivalled = series.score(i, j) > std::max(explained[chosen[i]], explained[j]) + kLead;
      if (!rivalled) pair(old[i], now[chosen[i]]);
    }
  }

  /// Whether it makes no difference to the game which of these a step is taken to have been rewritten as: they are
  /// lines with only talk between them, or the parts into which it was split.
  bool interchangeable(u32 old, std::span<const u32> now, const std::vector<u32>& candidates) const {
    const std::span<const u32> between = now.subspan(candidates.front(), candidates.back() - candidates.front() + 1);
    if (between.size() == 1) return true;
    const auto isPart = [&](u32 at) {
      return after_[at].wordy && after_[at].shape == before_[old].shape && after_[at].children.empty() &&
             likeness(old, at).isPart();
    };
    return std::ranges::none_of(between, [&](u32 at) { return identical(old, at); }) &&
           (std::ranges::all_of(between, [&](u32 at) { return after_[at].talk; }) ||
            std::ranges::all_of(between, isPart));
  }

  const Tree &before_, &after_;
  Matching found_;
  std::vector<bool> contested_;
  std::map<u64, Copies> copies_;  ///< By content.
  Row open_;                      ///< Old nodes whose children are yet to be compared with their image's.
};

}  // namespace

Matching matchTrees(const Tree& before, const Tree& after) { return Matcher(before, after).run(); }

}  // namespace fabula::save
