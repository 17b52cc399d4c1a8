#include "vm/explore/diagram.hpp"

#include <algorithm>

namespace fabula::explore {
namespace {

constexpr std::size_t kFirstTableSize = 1 << 12;

template <class Edges>
u64 hashOf(const Edges& edges) {
  u64 hash = 0;
  for (const auto& edge : edges) hash = mixHash(hash, u64{edge.value} << 32 | edge.child);
  return hash;
}

}  // namespace

Diagrams::Diagrams(u32 variables, Budget& budget)
    : variables_(variables), budget_(budget), memory_(budget), unique_(kFirstTableSize), memos_(kFirstTableSize) {}

Diagrams::Change Diagrams::change(const Facts& guard, const Facts& writes) {
  std::map<u32, Step> byLevel;
  for (const Fact& fact : guard)
    byLevel.try_emplace(fact.variable, Step{fact.variable}).first->second.need = fact.value;
  for (const Fact& fact : writes)
    byLevel.try_emplace(fact.variable, Step{fact.variable}).first->second.put = fact.value;
  std::vector<Step> steps;
  for (const auto& [level, step] : byLevel) steps.push_back(step);
  const auto [known, fresh] = changeIds_.try_emplace(steps, Change(changes_.size()));
  if (fresh) {
    memory_.take(128 + 2 * steps.size() * sizeof(Step));
    changes_.add(std::move(steps));
  }
  return known->second;
}

Diagrams::Set Diagrams::child(Set set, u32 value) const {
  const auto all = edges(set);
  const auto found = std::partition_point(all.begin(), all.end(), [&](const Edge& edge) { return edge.value < value; });
  return found != all.end() && found->value == value ? found->child : kEmpty;
}

void Diagrams::add(u32 value, Set child) {
  if (child != kEmpty) pending_.push_back({value, child});
}

/// The node with the edges that were added since `firstPending`.
Diagrams::Set Diagrams::finish(std::size_t firstPending) {
  const std::span<const Edge> wanted(pending_.data() + firstPending, pending_.size() - firstPending);
  budget_.spend(4 + static_cast<i64>(wanted.size()));
  if (wanted.empty()) return kEmpty;
  if (starts_.size() * 2 > unique_.size()) growTables();
  std::size_t at = hashOf(wanted) & (unique_.size() - 1);
  while (unique_[at] != kEmpty && !std::ranges::equal(edges(unique_[at]), wanted)) at = (at + 1) & (unique_.size() - 1);
  if (unique_[at] == kEmpty) {
    if (edges_.size() + wanted.size() >= kNone)
      throw Stop{Stop::Cause::Exhausted, "the sets of positions grow too large"};
    memory_.reserve(edges_, wanted.size());
    memory_.reserve(starts_, 1);
    edges_.insert(edges_.end(), wanted.begin(), wanted.end());
    unique_[at] = static_cast<Set>(starts_.size() - 1);
    starts_.push_back(static_cast<u32>(edges_.size()));
  }
  pending_.resize(firstPending);
  return unique_[at];
}

void Diagrams::growTables() {
  constexpr std::size_t kMostMemos = 1 << 21;
  const bool moreMemos = memos_.size() < kMostMemos;
  memory_.take(unique_.size() * sizeof(Set) * 2 + (moreMemos ? memos_.size() * sizeof(Memo) : 0));
  unique_.assign(unique_.size() * 2, kEmpty);
  for (Set set = kWhole + 1; set + 1 < starts_.size(); ++set) {
    std::size_t at = hashOf(edges(set)) & (unique_.size() - 1);
    while (unique_[at] != kEmpty) at = (at + 1) & (unique_.size() - 1);
    unique_[at] = set;
  }
  if (!moreMemos) return;
  const std::vector<Memo> old = std::exchange(memos_, std::vector<Memo>(memos_.size() * 2));
  for (const Memo& entry : old) memo(entry.operation, entry.left, entry.right) = entry;
}

Diagrams::Memo& Diagrams::memo(u32 operation, Set left, Set right) {
  return memos_[mixHash(mixHash(0, operation), u64{left} << 32 | right) & (memos_.size() - 1)];
}

template <class Compute>
Diagrams::Set Diagrams::remembered(u32 operation, Set left, Set right, const Compute& compute) {
  if (const Memo& known = memo(operation, left, right);
      known.operation == operation && known.left == left && known.right == right) {
    return known.result;
  }
  const Set result = compute();
  memo(operation, left, right) = {operation, left, right, result};
  return result;
}

Diagrams::Set Diagrams::link(u32 value, Set child) {
  const std::size_t first = pending_.size();
  add(value, child);
  return finish(first);
}

/// The set as it is kept at this level: a block, if one starts here and it has a single path through that.
Diagrams::Set Diagrams::packed(Set set, u32 level) {
  if (level % kBlockLevels != 0 || level + kBlockLevels > variables_) return set;
  Block values;
  Set below = set;
  for (u32& value : values) {
    if (edges(below).size() != 1) return set;
    value = edges(below).front().value;
    below = edges(below).front().child;
  }
  const auto [known, fresh] = blockNumbers_.try_emplace(values, static_cast<u32>(blocks_.size()));
  if (fresh) {
    blocks_.push_back(values);
    memory_.take(3 * sizeof(Block));
  }
  return link(kBlock + known->second, below);
}

/// With a node for each level, if it is a block.
Diagrams::Set Diagrams::unpacked(Set set) {
  if (!isBlock(set)) return set;
  return remembered(kUnpack, set, kEmpty, [&] {
    const Edge edge = edges(set).front();
    Set chain = edge.child;
    for (u32 at = kBlockLevels; at-- > 0;) chain = link(blocks_[edge.value - kBlock][at], chain);
    return chain;
  });
}

Diagrams::Set Diagrams::single(std::span<const u32> values) {
  Set set = kWhole;
  for (u32 level = variables_; level-- > 0;) set = packed(link(values[level], set), level);
  return set;
}

Diagrams::Set Diagrams::combine(Operation operation, Set left, Set right, u32 level) {
  if (left == right) return operation == kSubtract ? kEmpty : left;
  if (left == kEmpty) return operation == kUnite ? right : kEmpty;
  if (right == kEmpty) return operation == kIntersect ? kEmpty : left;
  if (operation != kSubtract && right < left) std::swap(left, right);
  return remembered(operation, left, right, [&] {
    const Edge one = edges(left).front(), other = edges(right).front();
    if (one.value >= kBlock && one.value == other.value) {
      return link(one.value, combine(operation, one.child, other.child, level + kBlockLevels));
    }
    const Set plain = unpacked(left);
    return packed(combineEdges(operation, plain, unpacked(right), level), level);
  });
}

Diagrams::Set Diagrams::combineEdges(Operation operation, Set left, Set right, u32 level) {
  const std::size_t first = pending_.size();
  u32 a = starts_[left], b = starts_[right];
  const u32 aEnd = starts_[left + 1], bEnd = starts_[right + 1];
  while (a < aEnd || b < bEnd) {
    const u32 value = std::min(a < aEnd ? edges_[a].value : kNone, b < bEnd ? edges_[b].value : kNone);
    const Set one = a < aEnd && edges_[a].value == value ? edges_[a++].child : kEmpty;
    const Set other = b < bEnd && edges_[b].value == value ? edges_[b++].child : kEmpty;
    add(value, combine(operation, one, other, level + 1));
  }
  return finish(first);
}

Diagrams::Set Diagrams::image(Set set, Change change, u32 level, u32 step) {
  if (set == kEmpty || step == changes_[change].size()) return set;
  return remembered(kFirstChange + change.index, set, kEmpty, [&] {
    if (const Edge edge = edges(set).front(); edge.value >= kBlock && passesBlock(change, level, step)) {
      return link(edge.value, image(edge.child, change, level + kBlockLevels, step));
    }
    return packed(imageOfEdges(unpacked(set), change, level, step), level);
  });
}

Diagrams::Set Diagrams::imageOfEdges(Set set, Change change, u32 level, u32 step) {
  const bool here = changes_[change][step].level == level;
  const Step what = here ? changes_[change][step] : Step{level};
  const std::size_t first = pending_.size();
  Set merged = kEmpty;
  for (u32 at = starts_[set]; at < starts_[set + 1]; ++at) {
    const Edge edge = edges_[at];
    if (what.need != kNone && edge.value != what.need) continue;
    const Set below = image(edge.child, change, level + 1, step + (here ? 1 : 0));
    if (what.put == kNone) {
      add(edge.value, below);
    } else {
      merged = combine(kUnite, merged, below, level + 1);
    }
  }
  add(what.put, merged);
  return finish(first);
}

Diagrams::Set Diagrams::preimage(Set within, Set target, Change change, u32 level, u32 step) {
  if (within == kEmpty || target == kEmpty) return kEmpty;
  if (step == changes_[change].size()) return combine(kIntersect, within, target, level);
  return remembered(kFirstChange + change.index, within, target, [&] {
    const Edge one = edges(within).front(), other = edges(target).front();
    if (one.value >= kBlock && one.value == other.value && passesBlock(change, level, step)) {
      return link(one.value, preimage(one.child, other.child, change, level + kBlockLevels, step));
    }
    const Set plain = unpacked(within);
    return packed(preimageOfEdges(plain, unpacked(target), change, level, step), level);
  });
}

Diagrams::Set Diagrams::preimageOfEdges(Set within, Set target, Change change, u32 level, u32 step) {
  const bool here = changes_[change][step].level == level;
  const Step what = here ? changes_[change][step] : Step{level};
  const std::size_t first = pending_.size();
  for (u32 at = starts_[within]; at < starts_[within + 1]; ++at) {
    const Edge edge = edges_[at];
    if (what.need != kNone && edge.value != what.need) continue;
    const Set goal = child(target, what.put == kNone ? edge.value : what.put);
    add(edge.value, preimage(edge.child, goal, change, level + 1, step + (here ? 1 : 0)));
  }
  return finish(first);
}

bool Diagrams::contains(Set set, std::span<const u32> values) const {
  for (u32 level = 0; set > kWhole;) {
    if (!isBlock(set)) {
      set = child(set, values[level++]);
      continue;
    }
    const Edge edge = edges(set).front();
    if (!std::ranges::equal(blocks_[edge.value - kBlock], values.subspan(level, kBlockLevels))) return false;
    level += kBlockLevels;
    set = edge.child;
  }
  return set == kWhole;
}

std::vector<u32> Diagrams::anyMember(Set set) const {
  std::vector<u32> values;
  for (; set != kWhole; set = edges(set).front().child) {
    const u32 value = edges(set).front().value;
    if (value < kBlock) values.push_back(value);
    if (value >= kBlock) values.insert(values.end(), blocks_[value - kBlock].begin(), blocks_[value - kBlock].end());
  }
  return values;
}

double Diagrams::count(Set set) {
  if (set <= kWhole) return set;
  if (counts_.size() < starts_.size()) counts_.resize(starts_.size());
  if (counts_[set] == 0) {
    for (const Edge& edge : edges(set)) counts_[set] += count(edge.child);
  }
  return counts_[set];
}

std::vector<u64> Diagrams::valueMasks(Set set) {
  visited_.resize(starts_.size());
  ++visit_;
  std::vector<u64> masks(variables_);
  const auto note = [&](u32 level, u32 value) { masks[level] |= u64{1} << value % 64; };
  for (std::vector<std::pair<Set, u32>> open{{set, 0}}; !open.empty();) {
    const auto [node, level] = open.back();
    open.pop_back();
    budget_.spend(1);
    for (const Edge& edge : edges(node)) {
      const bool block = edge.value >= kBlock;
      if (!block) note(level, edge.value);
      for (u32 at = 0; block && at < kBlockLevels; ++at) note(level + at, blocks_[edge.value - kBlock][at]);
      if (std::exchange(visited_[edge.child], visit_) != visit_)
        open.emplace_back(edge.child, level + (block ? kBlockLevels : 1));
    }
  }
  return masks;
}

}  // namespace fabula::explore
