#include "vm/save/align.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

// A change costs from kChange up to kGap, by how little is left of the old text, and so always less than a deletion and
// an insertion.
constexpr u32 kGap = 20, kChange = 10, kMargin = 4;
constexpr u64 kMostCells = 4'000'000;

u64 mix(u64 hash, u64 more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}
u64 hashOf(std::string_view text) { return std::hash<std::string_view>{}(text); }

/// Which words something holds, as a Bloom filter. Its hash is fixed, so that verdicts are the same everywhere.
struct Sketch {
  std::array<u64, 8> bits{};

  void add(std::string_view word) {
    u64 hash = 0;
    for (const char letter : word) hash = mix(hash, static_cast<u8>(letter));
    bits[hash / 64 % bits.size()] |= u64{1} << (hash % 64);
  }
  void addWords(std::string_view text) {
    const std::string lower = asciiLower(text);
    for (std::size_t at = 0; at < lower.size();) {
      const std::size_t end = std::min(lower.find_first_of(" .,;:!?", at), lower.size());
      if (end > at) add(std::string_view(lower).substr(at, end - at));
      at = end + 1;
    }
  }
  void merge(const Sketch& other) {
    for (std::size_t i = 0; i < bits.size(); ++i) bits[i] |= other.bits[i];
  }
  /// From 0 for the same words to `scale` for none in common.
  u32 distance(const Sketch& other, u32 scale) const {
    u32 both = 0, either = 0;
    for (std::size_t i = 0; i < bits.size(); ++i) {
      both += std::popcount(bits[i] & other.bits[i]);
      either += std::popcount(bits[i] | other.bits[i]);
    }
    return either == 0 ? scale : scale * (either - both) / either;
  }
};

struct Node {
  u64 shape = 0;             ///< What can't change.
  u64 content = 0;           ///< All of it, its children included.
  bool distinctive = false;  ///< It has words or children, so no edit of another could match it by chance.
  Sketch sketch;
  std::vector<u32> children;
};

/// A node for each mark, and last one for the whole.
template <class Spell>
std::vector<Node> treeOf(const Outline& outline, Spell spell) {
  std::vector<Node> nodes(outline.size() + 1);
  const auto parentOf = [&](u32 at) { return outline[at].parent == kNone ? outline.size() : outline[at].parent; };
  for (u32 at = 0; at < outline.size(); ++at) nodes[parentOf(at)].children.push_back(at);
  for (auto at = static_cast<u32>(outline.size()); at-- > 0;) {
    const Mark& mark = outline[at];
    Node& node = nodes[at];
    Node& parent = nodes[parentOf(at)];
    std::string shape = mark.what;
    for (const std::string& name : mark.names) shape += '\n' + spell(mark, name);
    node.shape = mix(hashOf(shape), static_cast<u8>(mark.kind));
    node.content = mix(mix(node.content, node.shape), hashOf(mark.detail));
    node.sketch.addWords(mark.detail);
    node.distinctive = !node.children.empty() || mark.detail.find_first_not_of("0123456789.- ") != std::string::npos;
    parent.content = mix(parent.content, node.content);
    parent.sketch.merge(node.sketch);
    parent.sketch.add(shape);
  }
  return nodes;
}

/// Events tell letter case apart; for other names a change of case is only reformatting.
std::string spelling(const Mark& mark, const std::string& name) {
  return mark.what == "waitEvent" ? name : asciiLower(name);
}

class Aligner {
 public:
  using Row = std::span<const u32>;

  Aligner(std::vector<Node> before, std::vector<Node> after)
      : before_(std::move(before)), after_(std::move(after)), result_(before_.size(), kNone) {}

  std::vector<u32> run() {
    result_.back() = static_cast<u32>(after_.size() - 1);
    alignRows(before_.back().children, after_.back().children);
    // A parent comes before its children, so each is settled by the time that it is reached.
    for (u32 at = 0; at + 1 < before_.size(); ++at) {
      if (result_[at] == kInDoubt) {
        for (const u32 child : before_[at].children) result_[child] = kInDoubt;
      } else if (result_[at] != kNone) {
        alignRows(before_[at].children, after_[result_[at]].children);
      }
    }
    result_.pop_back();
    return std::move(result_);
  }

 private:
  struct Count {
    u32 before = 0, after = 0, where = 0;
    bool unique() const { return before == 1 && after == 1; }
  };

  bool identical(u32 old, u32 now) const { return before_[old].content == after_[now].content; }

  u32 cost(u32 old, u32 now) const {
    if (before_[old].shape != after_[now].shape) return 3 * kGap;
    return identical(old, now) ? 0 : kChange + before_[old].sketch.distance(after_[now].sketch, kGap - kChange);
  }

  void alignRows(Row old, Row now) {
    if (std::ranges::equal(old, now, [&](u32 a, u32 b) { return identical(a, b); })) return pairOff(old, now);
    std::unordered_map<u64, Count> counts;
    for (const u32 at : old) ++counts[before_[at].content].before;
    for (const u32 at : now) {
      ++counts[after_[at].content].after;
      counts[after_[at].content].where = at;
    }
    const auto unique = [&](u32 at) { return counts[before_[at].content].unique(); };

    // Equal ends are settled up to their last mark that can't be mistaken for another.
    std::size_t head = 0, tail = 0;
    const std::size_t shorter = std::min(old.size(), now.size());
    for (std::size_t i = 0; i < shorter && identical(old[i], now[i]); ++i) head = unique(old[i]) ? i + 1 : head;
    for (std::size_t i = 1; i <= shorter - head && identical(old[old.size() - i], now[now.size() - i]); ++i) {
      tail = unique(old[old.size() - i]) ? i : tail;
    }
    pairOff(old.first(head), now.first(head));
    pairOff(old.last(tail), now.last(tail));
    const Row oldRest = old.subspan(head, old.size() - head - tail),
              nowRest = now.subspan(head, now.size() - head - tail);

    std::vector<bool> rivalled(oldRest.size());
    if ((oldRest.size() + 1) * (nowRest.size() + 1) <= kMostCells) {
      cheapest(oldRest, nowRest, rivalled);
    } else {
      for (const u32 at : oldRest) result_[at] = kInDoubt;
    }

    std::unordered_map<u32, u32> takenBy;
    for (const u32 at : old) takenBy[result_[at]] = at;
    for (std::size_t i = 0; i < oldRest.size(); ++i) {
      const u32 at = oldRest[i], twin = counts[before_[at].content].where;
      const auto rival = takenBy.find(twin);
      const bool free = result_[at] >= kInDoubt && !rivalled[i] && rival == takenBy.end();
      if (!unique(at) || !(free || before_[at].distinctive)) continue;
      if (rival != takenBy.end() && result_[rival->second] == twin) result_[rival->second] = kInDoubt;
      result_[at] = twin;
    }
    findMovedAndChanged(oldRest, nowRest);
  }

  /// The only one of its shape in both is the same one, if its names say so or much of its text is left.
  void findMovedAndChanged(Row old, Row now) {
    std::unordered_map<u64, Count> counts;
    std::unordered_set<u32> taken;
    for (const u32 at : old) {
      taken.insert(result_[at]);
      if (result_[at] >= kInDoubt) ++counts[before_[at].shape].before;
    }
    for (const u32 at : now) {
      if (taken.contains(at)) continue;
      ++counts[after_[at].shape].after;
      counts[after_[at].shape].where = at;
    }
    for (const u32 at : old) {
      const Count& count = counts[before_[at].shape];
      if (result_[at] >= kInDoubt && count.unique() && cost(at, count.where) <= (kChange + kGap) / 2)
        result_[at] = count.where;
    }
  }

  void pairOff(Row old, Row now) {
    for (std::size_t i = 0; i < old.size(); ++i) result_[old[i]] = now[i];
  }

  /// `rivalled` is set for a mark that some nearly cheapest series changes into another.
  void cheapest(Row old, Row now, std::vector<bool>& rivalled) {
    const std::size_t rows = old.size(), columns = now.size(), width = columns + 1;
    std::vector<u32> to((rows + 1) * width), from((rows + 1) * width);
    for (std::size_t i = 0; i <= rows; ++i) {
      for (std::size_t j = 0; j <= columns; ++j) {
        const std::size_t at = i * width + j, mirrored = from.size() - 1 - at;
        if (i == 0 || j == 0) {
          to[at] = from[mirrored] = static_cast<u32>(i + j) * kGap;
          continue;
        }
        to[at] =
            std::min(std::min(to[at - 1], to[at - width]) + kGap, to[at - width - 1] + cost(old[i - 1], now[j - 1]));
        from[mirrored] = std::min(std::min(from[mirrored + 1], from[mirrored + width]) + kGap,
                                  from[mirrored + width + 1] + cost(old[rows - i], now[columns - j]));
      }
    }
    const u32 bound = to.back() + kMargin;
    for (std::size_t i = 0; i < rows; ++i) {
      u32 matches = 0, match = kNone;
      bool deletable = false;
      for (std::size_t j = 0; j <= columns; ++j) {
        const std::size_t at = i * width + j;
        deletable |= to[at] + kGap + from[at + width] < bound;
        if (j == columns || to[at] + cost(old[i], now[j]) + from[at + width + 1] >= bound) continue;
        ++matches;
        match = now[j];
        if (!identical(old[i], now[j])) rivalled[i] = true;
      }
      result_[old[i]] = matches == 0 ? kNone : matches == 1 && !deletable ? match : kInDoubt;
    }
  }

  std::vector<Node> before_, after_;
  std::vector<u32> result_;
};

}  // namespace

std::vector<u32> align(const Outline& before, const Outline& after,
                       const std::function<std::string(const std::string&)>& rename) {
  std::unordered_set<std::string> present;
  for (const Mark& mark : after) present.insert(mark.names.begin(), mark.names.end());
  const auto renamed = [&](const Mark& mark, const std::string& name) {
    const std::string other = rename(name);
    return spelling(mark, present.contains(other) ? other : name);
  };
  return Aligner(treeOf(before, renamed), treeOf(after, spelling)).run();
}

}  // namespace fabula::save
