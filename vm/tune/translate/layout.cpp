// The order of a function's operations. A jump that is taken costs a dispatch, and one that isn't costs next to
// nothing, so the likelier way is made the straight one.

#include <algorithm>
#include <limits>
#include <optional>

#include "vm/tune/translate/draft.hpp"

namespace fabula::tune {
namespace {

/// These keep the work linear.
constexpr int kMostHops = 4;
constexpr std::size_t kLargestAside = 48;

bool isLabel(const Node& node) { return node.form == Node::Form::Label; }
bool jumps(const Node& node) { return !isLabel(node) && has(node.kind, kJumps); }
bool branches(const Node& node) { return jumps(node) && !has(node.kind, kUsuallyJumps); }
bool returns(const Node& node) { return node.kind == Kind::Return || node.kind == Kind::Leave; }
Node labelNode(u32 label) { return {.a = label, .form = Node::Form::Label}; }

bool goesOn(const Node& node) {
  using enum Kind;
  return isLabel(node) || !(returns(node) || node.kind == Jump || node.kind == Repeat || node.kind == EndTurn ||
                            node.kind == Goto || node.kind == Wait || node.kind == Exit);
}

/// Jumps to the label where the branch doesn't.
std::optional<Node> opposite(Node branch, u32 label) {
  using enum Kind;
  using Limits = std::numeric_limits<i64>;
  branch.a = label;
  if (branch.kind == IfLess || branch.kind == IfAtMost) std::swap(branch.b, branch.c);
  if (branch.kind == IfLessReal || branch.kind == IfAtMostReal) branch.d ^= 1;
  if (branch.kind == IfLessK && asInt(branch.k--) == Limits::min()) return std::nullopt;
  if (branch.kind == IfGreaterK && asInt(branch.k++) == Limits::max()) return std::nullopt;
  constexpr std::pair<Kind, Kind> kOpposites[] = {{IfLess, IfAtMost},     {IfEqual, IfUnequal}, {IfLessK, IfGreaterK},
                                                  {IfEqualK, IfUnequalK}, {IfGone, IfLives},    {IfWord, IfOtherWord}};
  for (const auto& [one, other] : kOpposites) {
    branch.kind = branch.kind == one ? other : branch.kind == other ? one : branch.kind;
  }
  return branch;
}

class Arranger {
 public:
  explicit Arranger(Draft& draft) : draft_(draft), code_(draft.code) {}

  void arrange() {
    labelTests();
    shortenJumps();
    prune();
    dropShortJumps();
    setRareCodeAside();
    dropShortJumps();
    prune();
  }

 private:
  void findLabels() {
    places_.resize(draft_.labelCount);
    for (u32 at = 0; at < code_.size(); ++at) {
      if (isLabel(code_[at])) places_[code_[at].a] = at;
    }
  }

  /// Drops the gaps, and lets a jump lead to just after the last use of a bool.
  void labelTests() {
    std::vector<Node> code;
    for (const Node& node : code_) {
      if (node.form != Node::Form::Gap) code.push_back(node);
      if (node.truth == Node::Truth::Spent) code.push_back(labelNode(draft_.labelCount++));
    }
    code.emplace_back();  // Never runs, but is looked at as what follows the last.
    code_ = std::move(code);
  }

  /// The first operation from here on that is no mere jump.
  u32 destination(u32 at) const {
    for (int hop = 0;; ++hop, at = places_[code_[at].a]) {
      while (isLabel(code_[at])) ++at;
      if (code_[at].kind != Kind::Jump || hop == kMostHops) return at;
    }
  }

  /// A bool that is written only to be tested, as by an inlined `return true`, becomes a jump.
  void shortenJumps() {
    findLabels();
    for (u32 at = 0; at < code_.size(); ++at) {
      Node& node = code_[at];
      if (isLabel(node) || (node.kind != Kind::Constant && node.kind != Kind::Move)) continue;
      const u32 then = destination(at + 1);
      const Node& next = code_[then];
      if (next.b != node.a) continue;
      if (node.kind == Kind::Constant && next.truth == Node::Truth::Spent) {
        node = {Kind::Jump, (node.k == 0) == (next.kind == Kind::IfEqualK) ? next.a : code_[then + 1].a};
      } else if (node.kind == Kind::Move && next.kind == Kind::Return) {
        node = {.kind = Kind::Return, .b = node.b};
      }
    }
    for (Node& node : code_) {
      if (!jumps(node) || (!branches(node) && node.kind != Kind::Jump)) continue;
      const u32 target = destination(places_[node.a]);
      node.a = code_[target - 1].a;
      if (node.kind == Kind::Jump && returns(code_[target])) node = code_[target];
    }
  }

  /// Drops the operations that nothing reaches, and the labels that nothing names.
  void prune() {
    findLabels();
    std::vector<bool> reached(code_.size()), named(draft_.labelCount);
    std::vector<u32> waiting{0};
    const auto name = [&](u32 label) {
      named[label] = true;
      waiting.push_back(places_[label]);
    };
    for (const Draft::Entry& entry : draft_.entries) name(entry.label);
    reached.back() = true;
    while (!waiting.empty()) {
      u32 at = waiting.back();
      waiting.pop_back();
      for (; !reached[at]; ++at) {
        reached[at] = true;
        if (jumps(code_[at])) name(code_[at].a);
        if (!goesOn(code_[at])) break;
      }
    }
    std::size_t kept = 0;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (isLabel(code_[at]) ? named[code_[at].a] : reached[at]) code_[kept++] = code_[at];
    }
    code_.resize(kept);
  }

  /// Whether only labels lie between an operation and this one.
  bool precedes(u32 at, u32 label) const {
    while (isLabel(code_[++at])) {
      if (code_[at].a == label) return true;
    }
    return false;
  }

  /// Those to the next operation, and those over one jump.
  void dropShortJumps() {
    std::vector<Node> code;
    for (u32 at = 0; at < code_.size(); ++at) {
      const Node& node = code_[at];
      if (node.kind == Kind::Jump && precedes(at, node.a)) continue;
      const bool skips = branches(node) && code_[at + 1].kind == Kind::Jump && precedes(at + 1, node.a);
      const std::optional<Node> turned = skips ? opposite(node, code_[at + 1].a) : std::nullopt;
      code.push_back(turned.value_or(node));
      at += turned ? 1 : 0;
    }
    code_ = std::move(code);
  }

  /// Of the code that a branch skips: it complains, leaves at once, or runs only where two values are equal.
  bool isRare(u32 branch, u32 end) const {
    u32 operations = 0;
    bool straight = true, complains = false;
    for (u32 at = branch + 1; at < end; ++at) {
      const Node& node = code_[at];
      if (isLabel(node)) continue;
      if (jumps(node) && places_[node.a] <= branch) return false;
      complains |= straight && node.kind == Kind::Exit;
      straight &= !branches(node);
      ++operations;
    }
    const Node& test = code_[branch];
    const bool unequal = test.kind == Kind::IfUnequal || test.kind == Kind::IfOtherWord || test.kind == Kind::IfLives ||
                         (test.kind == Kind::IfUnequalK && test.truth == Node::Truth::No);
    return operations > 0 && (complains || unequal || (straight && operations <= 2 && !goesOn(code_[end - 1])));
  }

  void setRareCodeAside() {
    findLabels();
    std::vector<Node> code, aside;
    place(0, static_cast<u32>(code_.size() - 1), code, aside);
    code.insert(code.end(), aside.begin(), aside.end());
    code.emplace_back();
    code_ = std::move(code);
  }

  void place(u32 begin, u32 end, std::vector<Node>& straight, std::vector<Node>& aside) {
    for (u32 at = begin; at < end; ++at) {
      const Node& node = code_[at];
      u32 past = branches(node) ? places_[node.a] : 0;
      while (past > at && isLabel(code_[past - 1])) --past;
      const bool rare = past > at && past <= std::min<u64>(end, at + kLargestAside) && isRare(at, past);
      const std::optional<Node> turned = rare ? opposite(node, draft_.labelCount) : std::nullopt;
      straight.push_back(turned.value_or(node));
      if (!turned) continue;
      std::vector<Node> moved{labelNode(draft_.labelCount++)};
      place(at + 1, past, moved, aside);
      moved.push_back({Kind::Jump, node.a});
      aside.insert(aside.end(), moved.begin(), moved.end());
      at = past - 1;
    }
  }

  Draft& draft_;
  std::vector<Node>& code_;
  std::vector<u32> places_;  ///< Of the labels.
};

}  // namespace

void arrange(Draft& draft) { Arranger(draft).arrange(); }

}  // namespace fabula::tune
