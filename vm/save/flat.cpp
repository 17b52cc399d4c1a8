#include "vm/save/flat.hpp"

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

constexpr std::size_t kLentDetail = 200;
constexpr std::array<std::string_view, 5> kOnlyShown = {"log", "print", "playSound", "setDirection", "setState"};

/// One `Once` was told from another by what it starts with.
void lendDetailsToCounters(Outline& flat) {
  for (std::size_t at = flat.size(); at-- > 1;) {
    if (flat[at - 1].kind != Mark::Kind::Counter) continue;
    flat[at - 1].detail = flat[at].detail.substr(0, kLentDetail);
    while (!isValidUtf8(flat[at - 1].detail)) flat[at - 1].detail.pop_back();
  }
}

/// Tells for the arms, options and counters of a new outline whether each was made from one piece of the old.
class Pieces {
 public:
  Pieces(const Outline& before, const std::vector<Placing>& placings, const Outline& after)
      : old_(treeOf(before)),
        tree_(treeOf(after)),
        source_(after.size(), kNone),
        foundBefore_{0},
        whole_(after.size()) {
    for (u32 at = 0; at < placings.size(); ++at) {
      if (placings[at].mark != kNone) source_[placings[at].mark] = at;
      foundBefore_.push_back(foundBefore_.back() + (placings[at].mark != kNone ? 1 : 0));
    }
  }

  /// For the mark itself if it is a counter, or else for what it stands in.
  bool hold(u32 mark) {
    for (u32 at = mark; at != kNone; at = tree_[at].mark->parent) {
      if (tree_[at].is(Mark::Kind::Option) && !isOwnPiece(at)) return false;
    }
    const Node& node = tree_[mark];
    const u32 holder = node.mark->counts ? mark : node.mark->parent;
    return node.is(Mark::Kind::Option) || holder == kNone || isOwnPiece(holder);
  }

  /// The old statements of a Cycle are those of the new one that have a source, in the order of those. Nothing if one
  /// of them is gone.
  std::optional<std::vector<u32>> stepsOf(u32 cycle) const {
    std::map<u32, u32> bySource;
    u32 last = source_[cycle];
    for (const u32 step : tree_[cycle].children) {
      u32 first = kNone;
      for (u32 at = step; at < tree_[step].end; ++at) {
        first = std::min(first, source_[at]);
        if (source_[at] != kNone) last = std::max(last, source_[at]);
      }
      // An empty statement has no mark to be known by.
      if (first == kNone && tree_[step].children.empty()) return std::vector<u32>();
      if (first != kNone) bySource[first] = tree_[step].mark->ordinal;
    }
    if (foundBefore_[last] - foundBefore_[source_[cycle]] != last - source_[cycle]) return std::nullopt;
    std::vector<u32> steps;
    for (const auto& [source, step] : bySource) steps.push_back(step);
    return steps;
  }

 private:
  bool isOwnPiece(u32 holder) {
    if (!whole_[holder]) whole_[holder] = tree_[holder].is(Mark::Kind::Option) ? isSameOption(holder) : isWhole(holder);
    return *whole_[holder];
  }

  /// The last option seemed to hold all that follows its Choose, which is no evidence.
  bool isSameOption(u32 option) const {
    if (source_[option] == kNone || !isWhole(option)) return false;
    const Sketch::Overlap text = old_[source_[option]].head.overlap(tree_[option].head);
    bool allFound = true;
    for (u32 at = option; at < tree_[option].end; ++at)
      allFound &=
          source_[at] != kNone || tree_[at].talk || !tree_[at].children.empty() || tree_[at].is(Mark::Kind::Arm);
    return allFound || text.lost == 0 || text.gained == 0;
  }

  bool isWhole(u32 holder) const {
    u32 first = kNone, last = 0, count = 0;
    for (u32 at = holder; at < tree_[holder].end; ++at) {
      if (source_[at] == kNone) continue;
      first = std::min(first, source_[at]);
      last = std::max(last, source_[at]);
      ++count;
    }
    return count == 0 || foundBefore_[last + 1] - foundBefore_[first] == count;
  }

  const Tree old_, tree_;
  std::vector<u32> source_, foundBefore_;
  std::vector<std::optional<bool>> whole_;
};

}  // namespace

void recoverStructure(Outline& flat) {
  std::map<u32, u32> lastOption;  // By branch.
  for (u32 at = 0; at < flat.size(); ++at) {
    Mark& mark = flat[at];
    const bool acts = mark.kind == Mark::Kind::Statement && mark.what.empty() && !mark.names.empty();
    mark.changes = acts ? std::ranges::count(kOnlyShown, mark.names.back()) == 0
                        : mark.kind == Mark::Kind::Call || mark.kind == Mark::Kind::Run;
    if (mark.kind == Mark::Kind::Option) {
      lastOption[mark.parent] = at;
    } else if (const auto option = lastOption.find(mark.parent); option != lastOption.end()) {
      mark.parent = option->second;
    }
  }
}

Flattened flattened(const Outline& outline) {
  Flattened flat;
  std::vector<u32> inside(outline.size());  // The flat mark that each one's children get as their parent.
  std::vector<u32> parts(outline.size()), made(outline.size());
  for (const Mark& mark : outline) {
    if (mark.parent != kNone) ++parts[mark.parent];
  }
  for (u32 at = 0; at < outline.size(); ++at) {
    const Mark& mark = outline[at];
    const u32 parent = mark.parent == kNone ? kNone : inside[mark.parent];
    const bool forks = mark.kind == Mark::Kind::Fork || mark.kind == Mark::Kind::Branch;
    made[at] = static_cast<u32>(flat.outline.size());
    inside[at] = forks ? made[at] : parent;
    if (mark.kind == Mark::Kind::Arm && outline[mark.parent].isCycle()) {
      // The number of a Cycle's next statement counted as a detail of the one before.
      Mark& last = flat.outline.back();
      if (last.kind == Mark::Kind::Statement && last.parent == parent)
        last.detail += (last.detail.empty() ? "" : " ") + std::to_string((mark.ordinal + 1) % parts[mark.parent]);
    }
    if (mark.kind == Mark::Kind::Arm || (mark.kind == Mark::Kind::Test && mark.what.empty())) continue;
    const bool option = mark.kind == Mark::Kind::Option;
    Mark& copy = flat.outline.emplace_back(mark);
    if (mark.kind == Mark::Kind::Test) copy.kind = Mark::Kind::Statement;
    if (option) copy.detail = mark.text.value_or("");
    copy.parent = parent;
    copy.terms.clear();
    for (Kept& local : copy.locals) local.live = true;
    flat.marks.push_back(at);
    if (option) flat.outline[made[mark.parent]].detail += mark.text.value_or("") + ' ';
  }
  lendDetailsToCounters(flat.outline);
  recoverStructure(flat.outline);
  return flat;
}

std::vector<Placing> alignFlat(const Outline& before, const Outline& after, const Rename& rename) {
  const Flattened flat = flattened(after);
  std::vector<Placing> placings = align(before, flat.outline, rename, false);
  for (Placing& placing : placings) {
    for (u32* mark : {&placing.mark, &placing.other}) *mark = *mark == kNone ? kNone : flat.marks[*mark];
  }
  Pieces pieces(before, placings, after);
  for (Placing& placing : placings) {
    if (placing.mark == kNone) continue;
    const auto steps = after[placing.mark].isCycle() ? pieces.stepsOf(placing.mark) : std::vector<u32>();
    placing.steps = steps.value_or(std::vector<u32>());
    if (!steps || !pieces.hold(placing.mark)) placing = {Placing::Fate::InDoubt};
  }
  return placings;
}

}  // namespace fabula::save
