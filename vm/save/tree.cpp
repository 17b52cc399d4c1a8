#include "vm/save/tree.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

constexpr std::size_t kSketchSize = 64;

u64 mix(u64 hash, u64 more) {
  hash = (hash * 0xD1B54A32D192ED03 + more + 1) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

u64 mix(u64 hash, std::string_view text) {
  for (const char letter : text) hash = mix(hash, static_cast<u8>(letter));
  return mix(hash, text.size());
}

/// Long words count double. Where scripts use no spaces, from U+3000 up, each character is a word. Tells whether any
/// has a letter.
bool addWords(Sketch& sketch, std::string_view text) {
  const std::string lower = asciiLower(text);
  bool letters = false;
  for (std::size_t at = 0; at < lower.size();) {
    std::size_t end = at;
    const auto byte = [&] { return end < lower.size() ? static_cast<u8>(lower[end]) : u8{0}; };
    const auto inWord = [&] {
      return (byte() >= 'a' && byte() <= 'z') || (byte() >= '0' && byte() <= '9') ||
             (byte() >= 0x80 && byte() < 0xE2) || (byte() == '-' && end == at);
    };
    const bool punctuation = byte() == 0xE2;  // Curly quotes, dashes and the ellipsis.
    if (byte() >= 0xE2) {
      for (++end; (byte() & 0xC0) == 0x80;) ++end;
    } else {
      while (inWord()) ++end;
    }
    const std::string_view word = std::string_view(lower).substr(at, end - at);
    at = std::max(end, at + 1);
    if (word.empty() || word == "-" || punctuation) continue;
    const bool number = word.find_first_not_of("-0123456789") == std::string_view::npos;
    sketch.add(mix(0, word), word.size() > 3 && !number ? 2 : 1);
    letters |= !number;
  }
  return letters;
}

/// A wait's detail ends in the names of its statement, and those that its shape holds say nothing more.
std::string_view ownDetail(const Mark& mark) {
  std::string_view detail = mark.detail;
  while (mark.suspends() && !detail.empty()) {
    const std::size_t space = detail.rfind(' ');
    if (std::ranges::count(mark.names, detail.substr(space + 1)) == 0) break;
    detail = detail.substr(0, space == std::string_view::npos ? 0 : space);
  }
  return detail;
}

class TreeBuilder {
 public:
  TreeBuilder(const Outline& outline, const Rename& rename) : outline_(outline), rename_(rename) {}

  Tree build() {
    link();
    for (auto at = static_cast<u32>(outline_.size()); at-- > 0;) {
      describe(tree_[at]);
      gather(tree_[at]);
    }
    gather(tree_.back());
    return std::move(tree_);
  }

 private:
  void link() {
    const auto root = static_cast<u32>(outline_.size());
    tree_.resize(root + 1);
    std::vector<u32> childCount(root + 1), lastChild(root + 1);
    for (u32 at = 0; at < root; ++at) {
      tree_[at] = {&outline_[at], outline_[at].parent == kNone ? root : outline_[at].parent, {}, at + 1};
      ++childCount[tree_[at].parent];
      lastChild[tree_[at].parent] = at;
    }
    tree_[root].end = root;
    for (u32 at = root; at-- > 0;) tree_[tree_[at].parent].end = std::max(tree_[tree_[at].parent].end, tree_[at].end);

    std::vector<u32> firstTest(root + 1, kNone);  // For each later test of a chain.
    for (u32 at = 0; at < root; ++at) {
      const u32 parent = tree_[at].parent;
      if (firstTest[at] != kNone || outline_[at].spliced) {
        tree_[at].parent = kNone;
        continue;
      }
      const u32 holder = firstTest[parent] != kNone ? firstTest[parent] : parent;
      const bool chains = tree_[parent].is(Mark::Kind::Test) && childCount[parent] > 1 && lastChild[parent] == at &&
                          childCount[at] == 1 && tree_[lastChild[at]].is(Mark::Kind::Test);
      if (chains) firstTest[lastChild[at]] = holder;
      tree_[at].parent = chains ? kNone : holder;
      if (!chains) tree_[holder].children.push_back(at);
    }
  }

  /// Events tell letter case apart; for other names a change of case is only reformatting.
  std::string spelled(const Mark& mark, const std::string& name) const {
    return mark.what == "waitEvent" ? rename_(name) : asciiLower(rename_(name));
  }

  void describe(Node& node) const {
    const Mark& mark = *node.mark;
    const bool test = mark.kind == Mark::Kind::Test;
    u64 names = mix(static_cast<u8>(mark.kind), test ? "" : mark.what);
    node.shape = names;
    for (const std::string& name : mark.names) names = mix(names, spelled(mark, name));
    if (!test) node.shape = names;
    if (mark.kind == Mark::Kind::Arm && !node.headed()) node.shape = mix(node.shape, "step");

    node.skeleton = node.content = node.shape;
    u64 loose = 0, exact = 0;  // The comparison so far, without and with its literals.
    for (const std::string& term : test ? Terms() : mark.terms) {
      const bool literal = term.starts_with('#');
      const u64 hash = mix(0, literal ? term : asciiLower(rename_(term)));
      loose = literal ? loose : mix(loose, hash);
      exact = mix(exact, hash);
      node.skeleton = literal ? node.skeleton : mix(node.skeleton, hash);
      node.content = mix(node.content, hash);
      if (mark.kind != Mark::Kind::Arm && mark.kind != Mark::Kind::Option) {
        node.head.add(hash);
      } else if (term == kHolds || term == kFails) {
        for (const u64 feature : {std::exchange(loose, 0), mix(std::exchange(exact, 0), 1)})
          (mark.kind == Mark::Kind::Arm ? node.head : node.body).add(feature);
      }
    }
    if (mark.changes) node.effects.add(mix(names, node.skeleton));
    if (test) return;
    node.content = mix(node.content, ownDetail(mark));
    if (mark.changes) node.deeds.add(node.content);
    if (mark.what != "sayLine" && mark.kind != Mark::Kind::Option) node.besidesLines = node.content;
    node.wordy = addWords(node.head, ownDetail(mark));
    if (mark.kind == Mark::Kind::Statement && mark.changes) node.head.add(node.shape, 2);
    const bool line = mark.what == "sayLine" || (mark.kind == Mark::Kind::Call && node.wordy);
    const bool part = mark.kind == Mark::Kind::Arm && !node.headed();
    node.talk = !mark.changes && (line || part || (mark.kind == Mark::Kind::Statement && mark.terms.empty()));
  }

  void gather(Node& node) const {
    u64 skeletons = 0;
    for (const u32 at : node.children) {
      const Node& child = tree_[at];
      node.content = mix(node.content, child.content);
      skeletons = mix(skeletons, child.skeleton);
      node.wordy |= child.wordy;
      node.talk &= child.talk;
      node.effects.merge(child.effects);
      node.deeds.merge(child.deeds);
      if (child.besidesLines != 0) node.besidesLines = mix(node.besidesLines, child.besidesLines);
      node.body.merge(child.body);
      if (child.headed() || child.children.empty()) node.body.merge(child.head);
      if (!child.children.empty()) continue;
      node.body.add(child.content, 2);
      // Who speaks is no evidence, but what is waited for or changed is.
      if (!child.talk) node.body.add(mix(child.skeleton, 1), 2);
    }
    if (node.children.empty()) return;
    node.skeleton = mix(node.skeleton, skeletons);
    if (node.headed()) return;
    const Node& first = tree_[node.children[0]];
    node.head = node.branches() ? node.body : first.head;
    if (!node.branches() && first.children.empty()) node.head.add(first.shape);
  }

  const Outline& outline_;
  const Rename& rename_;
  Tree tree_;
};

}  // namespace

void Sketch::add(u64 feature, u32 weight) {
  for (u32 copy = 0; copy < weight; ++copy) {
    const auto hash = static_cast<u32>(mix(feature, copy) >> 16);
    const auto place = std::ranges::lower_bound(hashes_, hash);
    if (place == hashes_.end() || *place != hash) hashes_.insert(place, hash);
    if (hashes_.size() > kSketchSize) hashes_.pop_back();
  }
}

void Sketch::merge(const Sketch& other) {
  std::vector<u32> all;
  std::ranges::set_union(hashes_, other.hashes_, std::back_inserter(all));
  all.resize(std::min(all.size(), kSketchSize));
  hashes_ = std::move(all);
}

u64 Sketch::digest() const {
  u64 digest = 0;
  for (const u32 hash : hashes_) digest = mix(digest, hash);
  return digest;
}

Sketch::Overlap Sketch::overlap(const Sketch& later) const {
  Overlap found;
  const u32 *mine = hashes_.data(), *myEnd = mine + hashes_.size();
  const u32 *theirs = later.hashes_.data(), *theirEnd = theirs + later.hashes_.size();
  for (std::size_t seen = 0; seen < kSketchSize && (mine != myEnd || theirs != theirEnd); ++seen) {
    const bool inMine = theirs == theirEnd || (mine != myEnd && *mine <= *theirs);
    const bool inTheirs = mine == myEnd || (theirs != theirEnd && *theirs <= *mine);
    ++(inMine && inTheirs ? found.both : inMine ? found.lost : found.gained);
    mine += inMine ? 1 : 0;
    theirs += inTheirs ? 1 : 0;
  }
  return found;
}

Tree treeOf(const Outline& outline) { return TreeBuilder(outline, std::identity()).build(); }

Tree treeOf(const Outline& before, const Outline& after, const Rename& rename) {
  std::set<std::string_view> present;
  for (const Mark& mark : after) {
    present.insert(mark.names.begin(), mark.names.end());
    present.insert(mark.terms.begin(), mark.terms.end());
  }
  const auto renamed = [&](const std::string& name) {
    const std::string other = rename(name);
    return present.contains(other) ? other : name;
  };
  return TreeBuilder(before, renamed).build();
}

Likeness::Likeness(const Node& old, const Node& now)
    : old_(old),
      now_(now),
      leaf_(old.children.empty() && now.children.empty() && !old.headed()),
      head_(old.head.overlap(now.head)),
      effects_(old.effects.overlap(now.effects)),
      body_(old.body.empty() && now.body.empty() ? 100 : old.body.overlap(now.body).percent()) {
  if (old.content == now.content) head_ = {1};
}

bool Likeness::plausible() const {
  if (leaf_ || old_.branches() || (head_.both > 0 && head_.same())) return true;
  if (effects_.lost > 0 && effects_.gained > 0) return false;
  if (!old_.headed()) return body_ >= 20 || (effects_.lost == 0 && (head_.both > 0 || effects_.both > 0));
  if (head_.percent() >= 50 && (head_.lost == 0 || head_.gained == 0)) return true;
  // With another head, other numbers may make it another thing: a loan of 5 is no sale for 300.
  const Sketch::Overlap deeds = old_.deeds.overlap(now_.deeds);
  if (deeds.lost > 0) return effects_.lost == 0 && head_.percent() >= 40 && body_ >= 40;
  return (deeds.same() && deeds.both > 0) || body_ >= (head_.percent() >= 20 ? 20 : 50);
}

bool Likeness::related() const { return effects_.both > 0 || head_.percent() >= 40 || (!leaf_ && body_ >= 30); }

}  // namespace fabula::save
