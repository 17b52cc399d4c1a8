#include "vm/explore/diagram.hpp"

#include <algorithm>
#include <set>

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
    : variables_(variables), budget_(budget), memory_(budget), unique_(kFirstTableSize), memos_(kFirstTableSize) {
  number({kNone, {}});
  number({kNone, {Step()}});
}

Diagrams::Relation Diagrams::number(Steps steps) {
  steps.steps.shrink_to_fit();
  const auto [known, fresh] = relationNumbers_.try_emplace(std::move(steps), static_cast<Relation>(relations_.size()));
  budget_.spend(20 + std::ssize(known->first.steps));
  if (fresh) {
    relations_.push_back(&known->first);
    memory_.take(128 + known->first.steps.size() * sizeof(Step));
  }
  return known->second;
}

Diagrams::Relation Diagrams::change(const Facts& guard, const Facts& writes) {
  struct Level {
    std::set<u32> needs;
    u32 put = kNone;
  };
  std::map<u32, Level, std::greater<>> byLevel;
  for (const Fact& fact : guard) byLevel[fact.variable].needs.insert(fact.value);
  for (const Fact& fact : writes) byLevel[fact.variable].put = fact.value;
  Relation relation = kStay;
  for (auto& [level, own] : byLevel) {
    Steps steps{level};
    if (own.needs.empty()) steps.steps.push_back({kNone, own.put, relation});
    for (const u32 need : own.needs) steps.steps.push_back({need, own.put, relation});
    relation = number(std::move(steps));
  }
  return relation;
}

Diagrams::Set Diagrams::child(Set set, u32 value) const {
  const auto all = edges(set);
  const auto found = std::partition_point(all.begin(), all.end(), [&](const Edge& edge) { return edge.value < value; });
  return found != all.end() && found->value == value ? found->child : kEmpty;
}

void Diagrams::add(u32 value, Set child) {
  if (child != kEmpty) pending_.push_back({value, child});
}

/// The node with the edges that were added since `firstPending`. It is often one of the operands, which are at hand.
Diagrams::Set Diagrams::finish(std::size_t firstPending, Set one, Set other) {
  const std::span<const Edge> wanted(pending_.data() + firstPending, pending_.size() - firstPending);
  budget_.spend(4 + static_cast<i64>(wanted.size()));
  if (wanted.empty()) return kEmpty;
  for (const Set operand : {one, other}) {
    if (!std::ranges::equal(edges(operand), wanted)) continue;
    pending_.resize(firstPending);
    return operand;
  }
  if (nodes_ * 2 > unique_.size()) growTables();
  const auto hash = static_cast<u32>(hashOf(wanted));
  std::size_t at = hash & (unique_.size() - 1);
  while (unique_[at].set != kEmpty && (unique_[at].hash != hash || !std::ranges::equal(edges(unique_[at].set), wanted)))
    at = (at + 1) & (unique_.size() - 1);
  if (unique_[at].set == kEmpty) {
    if (edges_.size() + wanted.size() + 1 >= kNone)
      throw Stop{Stop::Cause::Exhausted, "the sets of positions grow too large"};
    memory_.reserve(edges_, wanted.size() + 1);
    unique_[at] = {static_cast<Set>(edges_.size()), hash};
    edges_.push_back({static_cast<u32>(wanted.size()), kEmpty});
    edges_.insert(edges_.end(), wanted.begin(), wanted.end());
    ++nodes_;
  }
  pending_.resize(firstPending);
  return unique_[at].set;
}

void Diagrams::growTables() {
  constexpr std::size_t kMostMemos = 1 << 21;
  const bool moreMemos = memos_.size() < kMostMemos;
  const u64 unique = unique_.size() * sizeof(Unique), memos = moreMemos ? memos_.size() * sizeof(Memo) : 0;
  memory_.take(unique + memos, std::max(unique, memos));
  for (const Unique& entry : std::exchange(unique_, std::vector<Unique>(unique_.size() * 2))) {
    if (entry.set == kEmpty) continue;
    std::size_t at = entry.hash & (unique_.size() - 1);
    while (unique_[at].set != kEmpty) at = (at + 1) & (unique_.size() - 1);
    unique_[at] = entry;
  }
  if (!moreMemos) return;
  const std::vector<Memo> old = std::exchange(memos_, std::vector<Memo>(memos_.size() * 2));
  for (const Memo& entry : old) memo(entry.question) = entry;
}

Diagrams::Memo& Diagrams::memo(const Question& question) {
  const u64 hash =
      mixHash(mixHash(0, u64{question.known} << 32 | question.operation), u64{question.left} << 32 | question.right);
  return memos_[hash & (memos_.size() - 1)];
}

template <class Compute>
Diagrams::Set Diagrams::remembered(const Question& question, const Compute& compute) {
  budget_.spend(4);
  if (const Memo& known = memo(question); known.question == question) return known.result;
  const Set result = compute();
  memo(question) = {question, result};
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
  return remembered({kUnpack, set}, [&] {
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
  return remembered({operation, left, right}, [&] {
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
  u32 a = left + 1, b = right + 1;
  const u32 aEnd = endOf(left), bEnd = endOf(right);
  Memo last;
  while (a < aEnd || b < bEnd) {
    const u32 value = std::min(a < aEnd ? edges_[a].value : kNone, b < bEnd ? edges_[b].value : kNone);
    const Set one = a < aEnd && edges_[a].value == value ? edges_[a++].child : kEmpty;
    const Set other = b < bEnd && edges_[b].value == value ? edges_[b++].child : kEmpty;
    if (const Question next{operation, one, other}; next != last.question)
      last = {next, combine(operation, one, other, level + 1)};
    add(value, last.result);
  }
  return finish(first, left, right);
}

Diagrams::Relation Diagrams::either(Relation one, Relation other) {
  if (one == other || one == kNever || other == kNever) return std::max(one, other);
  return remembered({kEither, std::min(one, other), std::max(one, other)}, [&] {
    Steps both{std::min(relations_[one]->level, relations_[other]->level)};
    const auto stepsOf = [&](Relation relation) {
      return relations_[relation]->level == both.level ? relations_[relation]->steps
                                                       : std::vector<Step>{{.next = relation}};
    };
    std::vector<Step> all;
    std::ranges::merge(stepsOf(one), stepsOf(other), std::back_inserter(all));
    for (const Step& step : all) {
      if (both.steps.empty() || both.steps.back().need != step.need || both.steps.back().put != step.put) {
        both.steps.push_back(step);
      } else {
        both.steps.back().next = either(both.steps.back().next, step.next);
      }
    }
    return number(std::move(both));
  });
}

Diagrams::Relation Diagrams::anyOf(std::span<const Relation> all) {
  if (all.size() <= 1) return all.empty() ? kNever : all.front();
  const Relation first = anyOf(all.first(all.size() / 2));
  return either(first, anyOf(all.subspan(all.size() / 2)));
}

/// Visits each edge with each step that it can take: the value after it, and the rest of the relation.
template <class Visit>
void Diagrams::forEachStep(Set set, Relation relation, u32 level, const Visit& visit) {
  const Steps& node = *relations_[relation];
  const auto anyValue = std::ranges::lower_bound(node.steps, kNone, {}, &Step::need);
  auto step = node.steps.begin();
  for (u32 at = set + 1; at < endOf(set); ++at) {
    const Edge edge = edges_[at];
    const auto take = [&](const Step& one) { visit(edge, one.put == kNone ? edge.value : one.put, one.next); };
    if (node.level != level) {
      visit(edge, edge.value, relation);
      continue;
    }
    for (; step != anyValue && step->need <= edge.value; ++step) {
      if (step->need == edge.value) take(*step);
    }
    std::for_each(anyValue, node.steps.end(), take);
  }
}

/// The child for a value, where the values are asked for in rising order. `at` starts at the set's first edge.
Diagrams::Set Diagrams::seek(u32& at, Set set, u32 value) const {
  const u32 end = endOf(set);
  while (at < end && edges_[at].value < value) ++at;
  return at < end && edges_[at].value == value ? edges_[at].child : kEmpty;
}

Diagrams::Set Diagrams::image(Set set, Relation relation, Set known, u32 level) {
  if (set == kEmpty || relation == kNever) return known;
  if (relation == kStay) return combine(kUnite, known, set, level);
  return remembered({kFirstRelation + relation, set, kEmpty, known}, [&] {
    const Edge edge = edges(set).front(), other = known != kEmpty ? edges(known).front() : Edge{edge.value, kEmpty};
    if (edge.value >= kBlock && edge.value == other.value && passesBlock(relation, level))
      return link(edge.value, image(edge.child, relation, other.child, level + kBlockLevels));
    const Set plain = unpacked(set);
    return packed(imageOfEdges(plain, relation, unpacked(known), level), level);
  });
}

Diagrams::Set Diagrams::imageOfEdges(Set set, Relation relation, Set known, u32 level) {
  const std::size_t first = pending_.size();
  for (const Edge& edge : edges(known)) pending_.push_back(edge);
  std::size_t at = first;
  Memo last;
  forEachStep(set, relation, level, [&](Edge edge, u32 value, Relation next) {
    while (at > first && pending_[at - 1].value >= value) --at;
    while (at < pending_.size() && pending_[at].value < value) ++at;
    const bool there = at < pending_.size() && pending_[at].value == value;
    if (const Question question{next, edge.child, kEmpty, there ? pending_[at].child : kEmpty};
        question != last.question)
      last = {question, image(edge.child, next, question.known, level + 1)};
    if (there) pending_[at].child = last.result;
    if (!there && last.result != kEmpty)
      pending_.insert(pending_.begin() + static_cast<std::ptrdiff_t>(at), {value, last.result});
  });
  return finish(first, known, set);
}

Diagrams::Set Diagrams::preimage(Set within, Set target, Relation relation, Set known, u32 level) {
  if (within == known || target == kEmpty || relation == kNever) return known;
  if (relation == kStay && (target == within || target == known)) return target;
  if (relation == kStay && known == kEmpty) return combine(kIntersect, within, target, level);
  return remembered({kFirstRelation + relation, within, target, known}, [&] {
    const Edge one = edges(within).front(), other = edges(target).front();
    if (one.value >= kBlock && one.value == other.value && passesBlock(relation, level)) {
      const Set below = known != kEmpty ? edges(known).front().child : kEmpty;
      return link(one.value, preimage(one.child, other.child, relation, below, level + kBlockLevels));
    }
    const std::array plain{unpacked(within), unpacked(target), unpacked(known)};
    return packed(preimageOfEdges(plain[0], plain[1], relation, plain[2], level), level);
  });
}

Diagrams::Set Diagrams::preimageOfEdges(Set within, Set target, Relation relation, Set known, u32 level) {
  const std::size_t first = pending_.size();
  u32 inKnown = known + 1, inTarget = target + 1;
  const auto keepKnownBelow = [&](u32 value) {
    for (; inKnown < endOf(known) && edges_[inKnown].value <= value; ++inKnown) pending_.push_back(edges_[inKnown]);
  };
  Memo last;
  forEachStep(within, relation, level, [&](Edge edge, u32 value, Relation next) {
    keepKnownBelow(edge.value);
    const bool there = pending_.size() > first && pending_.back().value == edge.value;
    const Set goal = value == edge.value ? seek(inTarget, target, value) : child(target, value);
    if (const Question question{next, edge.child, goal, there ? pending_.back().child : kEmpty};
        question != last.question)
      last = {question, preimage(edge.child, goal, next, question.known, level + 1)};
    if (there) pending_.back().child = last.result;
    if (!there) add(edge.value, last.result);
  });
  keepKnownBelow(kNone);
  return finish(first, known, within);
}

bool Diagrams::meets(Set set, Relation relation, u32 level) {
  if (set == kEmpty || relation <= kStay) return set != kEmpty && relation == kStay;
  return kEmpty != remembered({kMeets, set, relation}, [&] {
           budget_.spend(5);
           bool met = false;
           if (isBlock(set) && passesBlock(relation, level)) {
             met = meets(edges(set).front().child, relation, level + kBlockLevels);
           } else {
             forEachStep(unpacked(set), relation, level,
                         [&](Edge edge, u32, Relation next) { met = met || meets(edge.child, next, level + 1); });
           }
           return met ? kWhole : kEmpty;
         });
}

bool Diagrams::contains(Set set, std::span<const u32> values, const Facts& others) const {
  std::set<Set> tried;
  for (std::vector<std::pair<Set, u32>> open{{set, 0}}; !open.empty();) {
    auto [node, level] = open.back();
    open.pop_back();
    auto other = others.begin();
    while (node > kWhole) {
      if (isBlock(node)) {
        const Edge edge = edges(node).front();
        node = edge.child;
        for (const u32 value : blocks_[edge.value - kBlock]) {
          if (value != values[level] && !std::binary_search(others.begin(), others.end(), Fact{level, value}))
            node = kEmpty;
          ++level;
        }
        continue;
      }
      const Set own = child(node, values[level]);
      for (; other != others.end() && other->variable <= level; ++other) {
        const Set below = other->variable == level ? child(node, other->value) : kEmpty;
        if (below != kEmpty && below != own && tried.insert(below).second) open.emplace_back(below, level + 1);
      }
      node = own;
      ++level;
    }
    if (node == kWhole) return true;
  }
  return false;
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

std::vector<std::pair<u32, Diagrams::Set>> Diagrams::branchesOf(Set set) {
  std::vector<std::pair<u32, Set>> branches;
  for (const Edge& edge : edges(unpacked(set))) branches.emplace_back(edge.value, edge.child);
  return branches;
}

double Diagrams::count(Set set) {
  if (set <= kWhole) return set;
  if (const auto known = counts_.find(set); known != counts_.end()) return known->second;
  double total = 0;
  for (const Edge& edge : edges(set)) total += count(edge.child);
  memory_.take(48);
  return counts_[set] = total;
}

/// A node with an edge for each of the variable's values.
Diagrams::Set Diagrams::project(Set set, u32 variable, u32 level) {
  return remembered({kProject, set, variable}, [&] {
    if (const Edge edge = edges(set).front(); edge.value >= kBlock) {
      return variable >= level + kBlockLevels ? project(edge.child, variable, level + kBlockLevels)
                                              : link(blocks_[edge.value - kBlock][variable - level], kWhole);
    }
    const std::size_t first = pending_.size();
    Set all = kEmpty;
    for (u32 at = set + 1; at < endOf(set); ++at) {
      const Edge edge = edges_[at];
      if (level != variable && at > set + 1 && edges_[at - 1].child == edge.child) continue;
      if (level == variable) add(edge.value, kWhole);
      if (level != variable) all = combine(kUnite, all, project(edge.child, variable, level + 1), variables_ - 1);
    }
    return level == variable ? finish(first) : all;
  });
}

std::vector<u32> Diagrams::valuesOf(Set set, u32 variable) {
  std::vector<u32> values;
  for (const Edge& edge : edges(project(set, variable, 0))) values.push_back(edge.value);
  return values;
}

}  // namespace fabula::explore
