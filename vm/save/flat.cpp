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
  Pieces(const std::vector<Placing>& placings, const Outline& after)
      : tree_(treeOf(after)), source_(after.size(), kNone), foundBefore_{0}, whole_(after.size()) {
    for (u32 at = 0; at < placings.size(); ++at) {
      if (placings[at].mark != kNone) source_[placings[at].mark] = at;
      foundBefore_.push_back(foundBefore_.back() + (placings[at].mark != kNone ? 1 : 0));
    }
  }

  /// For the mark itself if it holds others, or else for what it stands in.
  bool hold(u32 mark) {
    for (u32 at = mark; at != kNone; at = tree_[at].mark->parent) {
      if (tree_[at].is(Mark::Kind::Option) && source_[at] == kNone) return false;
    }
    const Node& node = tree_[mark];
    if (node.is(Mark::Kind::Option)) return true;
    if (node.mark->isCycle() && node.changes() && !isUnchanged(mark)) return false;
    const u32 holder = node.mark->counts ? mark : node.mark->parent;
    if (holder != kNone && !whole_[holder]) whole_[holder] = isWhole(holder);
    return holder == kNone || *whole_[holder];
  }

 private:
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

  bool isUnchanged(u32 holder) const {
    u32 next = source_[holder];
    for (u32 at = holder; at < tree_[holder].end; ++at) {
      if (!tree_[at].is(Mark::Kind::Arm) && source_[at] != next++) return false;
    }
    return true;
  }

  const Tree tree_;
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
    flat.outline.push_back({mark.kind == Mark::Kind::Test ? Mark::Kind::Statement : mark.kind, mark.what, mark.names,
                            option ? mark.text.value_or("") : mark.detail, parent, mark.counts});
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
  Pieces pieces(placings, after);
  for (Placing& placing : placings) {
    if (placing.mark != kNone && !pieces.hold(placing.mark)) placing = {Placing::Fate::InDoubt};
  }
  return placings;
}

}  // namespace fabula::save
