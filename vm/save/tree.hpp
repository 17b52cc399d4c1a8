#pragma once

#include <functional>
#include <string>
#include <vector>

#include "vm/save/outline.hpp"

namespace fabula::save {

/// A set of features, of which only the lowest hashes are kept: exact for a few, and an estimate for many. The hash is
/// fixed, so that verdicts are the same everywhere.
class Sketch {
 public:
  struct Overlap {
    u32 both = 0, lost = 0, gained = 0;
    u32 percent() const { return both == 0 ? 0 : 100 * both / (both + lost + gained); }
    bool same() const { return lost == 0 && gained == 0; }
  };

  void add(u64 feature, u32 weight = 1);
  void merge(const Sketch& other);
  bool empty() const { return hashes_.empty(); }
  const std::vector<u32>& hashes() const { return hashes_; }
  u64 digest() const;
  Overlap overlap(const Sketch& later) const;

 private:
  std::vector<u32> hashes_;
};

/// What a mark is known by.
struct Node {
  const Mark* mark = nullptr;  ///< None for the root.
  u32 parent = kNone;
  std::vector<u32> children;
  u32 end = 0;  ///< The marks inside it come before this one.

  u64 shape = 0;         ///< What can't change.
  u64 skeleton = 0;      ///< All of it and of its children, but for texts and numbers.
  u64 content = 0;       ///< With those.
  Sketch head;           ///< A step's words, an option's text, an arm's condition, or else how its first step begins.
  Sketch body;           ///< What it goes on to do.
  Sketch effects;        ///< Of that, the changes to the game, without their numbers.
  Sketch deeds;          ///< With them.
  u64 besidesLines = 0;  ///< All of its steps but what is said.
  bool wordy = false;    ///< It holds words, so it is unlikely to equal another by chance.
  bool talk = false;     ///< It only says and shows things.

  bool is(Mark::Kind kind) const { return mark != nullptr && mark->kind == kind; }
  /// An option, or an arm of a test.
  bool headed() const { return is(Mark::Kind::Option) || (is(Mark::Kind::Arm) && !mark->terms.empty()); }
  /// Its children are alternatives, whose order says nothing about them.
  bool branches() const { return is(Mark::Kind::Fork) || is(Mark::Kind::Choose) || is(Mark::Kind::Test); }
  bool changes() const { return !effects.empty(); }
};

/// Gives an old name's possible new spelling.
using Rename = std::function<std::string(const std::string&)>;

/// A node for each mark, and last the root. The arms of a chain of `else if` are all children of its first test; the
/// marks between them have no parent, nor has a call that is spliced.
using Tree = std::vector<Node>;
Tree treeOf(const Outline& outline);
/// With each name that `after` has under a new spelling changed to that.
Tree treeOf(const Outline& before, const Outline& after, const Rename& rename);

/// How far one node looks like an edit of another.
class Likeness {
 public:
  Likeness(const Node& old, const Node& now);

  /// In percent.
  u32 score() const { return leaf_ ? head_.percent() : (head_.percent() + body_) / 2; }
  u32 body() const { return body_; }
  /// The new one holds no word that the old one didn't.
  bool isPart() const { return head_.both > 0 && head_.gained == 0; }
  /// Whether it is the same one, provided that its place among its neighbours agrees and that no other is about as
  /// likely. Otherwise it may as well have been replaced.
  bool plausible() const;
  /// Whether they have anything in common that chance wouldn't give.
  bool related() const;

 private:
  const Node &old_, &now_;
  bool leaf_;
  Sketch::Overlap head_, effects_;
  u32 body_;
};

}  // namespace fabula::save
