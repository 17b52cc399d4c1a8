#include "compiler/syntax/recovery/candidates.hpp"

#include <algorithm>

#include "compiler/source/names.hpp"

namespace fabula::syntax {
namespace {

using Reason = Edit::Reason;

constexpr u32 kWindow = 40;
constexpr u32 kLookBack = 4000;
constexpr std::size_t kMostLayoutEdits = 200;
constexpr std::size_t kLongestCompletion = 24;

// Costs, from the likeliest mistake to the least. Each token between an edit and the error adds 1.
constexpr u32 kWrongCase = 2;
constexpr u32 kMisspelt = 6;
constexpr u32 kDoubled = 12;
constexpr u32 kTerminator = 16;
constexpr u32 kByLayout = 20;
constexpr u32 kCloser = 30;
constexpr u32 kMissing = 40;
constexpr u32 kExtra = 46;
constexpr u32 kReserved = 44;
constexpr u32 kSwapped = Edit::kFarFetched;
constexpr u32 kWrong = 70;

bool isCloser(Tok kind) {
  return isAnyOf(kind, {Tok::RightParen, Tok::RightBracket, Tok::RightBrace, Tok::End, Tok::Until});
}

u32 insertionCost(Tok kind) {
  if (isAnyOf(kind, {Tok::Comma, Tok::Then, Tok::Do, Tok::Of, Tok::Colon, Tok::LeftParen, Tok::LeftBrace, Tok::Begin}))
    return kMissing - 4;
  if (isAnyOf(kind, {Tok::Becomes, Tok::Equal, Tok::Name, Tok::Plus, Tok::Var, Tok::If, Tok::Object})) return kMissing;
  return kMissing + 3;
}

bool isDoubled(const Scene& scene, u32 at) { return !scene.startsLine(at) && scene.text(at) == scene.text(at - 1); }

bool resembles(std::string_view written, Tok keyword) {
  NearestName nearest(written);
  nearest.consider(spelling(keyword));
  return !nearest.best().empty();
}

/// Offers to close the brackets that are open before `at`: the innermost, then the next too, up to `most` of them.
void addClosings(Scene& scene, u32 at, u32 cost, u32 most, std::vector<Edit>& edits) {
  Edit edit{.reason = Reason::Unclosed, .at = at, .cost = cost, .certain = true, .opener = scene.opener(at)};
  Situation situation = scene.situation(at);
  u32 open = edit.opener;
  u32 closed = 0;
  while (edit.opener != kNone && edit.inserted.size() < kLongestCompletion) {
    TokenSet expected = scene.recognizer().expected(situation);
    Tok previous = edit.inserted.empty() ? scene.kind(at - 1) : edit.inserted.back();
    Tok next = Tok::Name;
    if (open != kNone && closed < most && expected.has(scene.closerOf(open)) && previous != Tok::End &&
        previous != Tok::Dot) {
      next = scene.closerOf(open);
      edit.cost += closed++ > 0 ? kCloser : 0;
      open = scene.opener(open);
    } else if (expected.has(Tok::Semicolon) && previous != Tok::Semicolon) {
      next = Tok::Semicolon;
    } else if (Scene::startsPhrase(expected) || !expected.has(Tok::Int)) {
      return;
    } else {
      edit.cost += previous == Tok::Until ? 0 : kMissing;
    }
    situation = scene.recognizer().step(situation, next);
    edit.inserted.push_back(next);
    edit.certain = edit.certain && isAnyOf(next, {Tok::RightBrace, Tok::End, Tok::Semicolon});
    if (closed > 0) edits.push_back(edit);
    ++edit.cost;
  }
}

class Nearby {
 public:
  Nearby(Scene& scene, std::vector<Edit>& edits) : scene_(scene), edits_(edits) {}

  void addAt(u32 at) {
    at_ = at;
    distance_ = scene_.stop() - at;
    const bool lineStart = scene_.startsLine(at);
    addClosings(scene_, at, kCloser + (lineStart ? distance_ / 4 : 2 + distance_),
                lineStart || distance_ == 0 ? kLongestCompletion : 1, edits_);
    const TokenSet expected = scene_.expected(at);
    std::vector<Situation> outcomes;
    for (std::size_t index = 1; index < kTokenKinds; ++index) {
      auto kind = static_cast<Tok>(index);
      if (!expected.has(kind)) continue;
      addSpelling(kind);
      // Of the tokens that lead to the same situation, such as all operators, one stands for the rest.
      Situation outcome = scene_.recognizer().step(scene_.situation(at), kind);
      if (kind != Tok::Plus && std::find(outcomes.begin(), outcomes.end(), outcome) != outcomes.end()) continue;
      outcomes.push_back(outcome);
      if (!isCloser(kind)) addInsertion(kind, lineStart);
      addReplacement(kind);
    }
    addRemovals();
  }

 private:
  void add(Reason reason, u32 removed, std::vector<Tok> inserted, u32 cost, bool certain = false) {
    if (at_ + removed <= scene_.last())
      edits_.push_back({reason, at_, removed, std::move(inserted), cost + distance_, certain});
  }

  void addSpelling(Tok kind) {
    const std::string_view written = scene_.text(at_);
    if (!isKeyword(kind) || !isWord(scene_.kind(at_)) || scene_.kind(at_) == kind || !resembles(written, kind)) return;
    // One keyword is seldom a misspelling of another, nor a short name of a short keyword.
    if (equalIgnoringCase(written, spelling(kind))) {
      edits_.push_back({Reason::Misspelt, at_, 1, {kind}, kWrongCase + distance_ / 8, true});
    } else if (scene_.kind(at_) == Tok::Name) {
      bool likely = written.size() + spelling(kind).size() > 4;
      edits_.push_back({Reason::Misspelt, at_, 1, {kind}, (likely ? kMisspelt : kCloser) + distance_ / 8, likely});
    }
  }

  void addInsertion(Tok kind, bool lineStart) {
    if (kind == Tok::Semicolon && at_ > 0 && (lineStart || scene_.kind(at_) == Tok::RightBrace)) {
      edits_.push_back({Reason::Missing, at_, 0, {kind}, kTerminator + distance_ / 4, !continuesLine()});
      return;
    }
    if (kind == Tok::LeftBrace && at_ > 0 && lineStart && !continuesLine()) {
      // A block's contents would be indented.
      add(Reason::Missing, 0, {kind}, kExtra);
      return;
    }
    bool structural = distance_ == 0 && isAnyOf(kind, {Tok::Then, Tok::Of});
    add(Reason::Missing, 0, {kind},
        insertionCost(kind) - (lineStart && isKeyword(kind) ? std::min(distance_, kMissing / 2) : 0), structural);
  }

  /// Whether the line at the edit is indented as the rest of the one before it.
  bool continuesLine() const {
    return scene_.kind(at_) != Tok::Begin && scene_.indentation(at_) > scene_.indentation(at_ - 1);
  }

  void addReplacement(Tok kind) {
    const Tok found = scene_.kind(at_);
    if (kind == Tok::Name && isKeyword(found) && !scene_.recognizer().canName(found)) {
      if (distance_ <= 1) add(Reason::Reserved, 1, {kind}, kReserved);
      return;
    }
    auto separates = [](Tok sign) {
      return isAnyOf(sign, {Tok::Comma, Tok::Semicolon, Tok::Colon, Tok::Dot, Tok::Equal});
    };
    if ((isCloser(kind) && isCloser(found)) || (separates(kind) && separates(found))) {
      add(Reason::Wrong, 1, {kind}, insertionCost(kind));
    } else if (isKeyword(kind) ? isWord(found) && (distance_ == 0 || (found == Tok::Name && scene_.startsLine(at_)))
                               : distance_ == 0 && !isWord(found) && kind != Tok::LeftBrace) {
      add(Reason::Wrong, 1, {kind}, kWrong + insertionCost(kind) - kMissing);
    }
  }

  void addRemovals() {
    if (isDoubled(scene_, at_)) {
      // `((` and `{ {` are ordinary, so there a missing closer is likelier.
      bool opens = scene_.closerOf(at_) != Tok::Eof && distance_ > 0;
      // Within brackets, what stands between the two may be missing instead.
      const u32 opener = scene_.opener(at_);
      bool listed = opener != kNone && isAnyOf(scene_.kind(opener), {Tok::LeftParen, Tok::LeftBracket});
      add(Reason::Doubled, 1, {}, opens ? kMissing : kDoubled,
          isWord(scene_.kind(at_)) && !listed && scene_.kind(at_) != Tok::Begin);
    } else {
      add(Reason::Extra, 1, {}, scene_.kind(at_) == Tok::Stray || scene_.closes(at_) ? kMissing - 2 : kExtra);
    }
    if (isFixed(scene_.kind(at_)) || isFixed(scene_.kind(at_ + 1))) {
      add(Reason::Swapped, 2, {scene_.kind(at_ + 1), scene_.kind(at_)}, kSwapped);
    }
  }

  Scene& scene_;
  std::vector<Edit>& edits_;
  u32 at_ = 0;
  u32 distance_ = 0;
};

class Layout {
 public:
  Layout(Scene& scene, std::vector<Edit>& edits)
      : scene_(scene), edits_(edits), most_(edits.size() + kMostLayoutEdits) {}

  void addAll() {
    const u32 first = lookBack();
    for (u32 at = first; at <= scene_.stop() && edits_.size() < most_; ++at) {
      if (isBlockCloser(at) && scene_.opener(at) != kNone) compareWithOpener(at, first);
      if (scene_.kind(at) == Tok::Name && scene_.expected(at).has(Tok::End) && resembles(scene_.text(at), Tok::End)) {
        edits_.push_back({Reason::Misspelt, at, 1, {Tok::End}, kMisspelt, true});
      }
    }
    if (scene_.opener(scene_.stop()) != kNone)
      closeAtDedent(scene_.opener(scene_.stop()), scene_.stop(), kByLayout + 4);
    for (u32 at = scene_.stop(); at > first && edits_.size() < most_; --at) {
      if (scene_.startsLine(at) && scene_.indentation(at) > scene_.indentation(at - 1)) open(at, kCloser + 4);
    }
  }

 private:
  bool isBlockCloser(u32 at) const {
    return scene_.closes(at) && !isAnyOf(scene_.kind(at), {Tok::RightParen, Tok::RightBracket});
  }

  /// The start of the top-level declaration before the one with the error.
  u32 lookBack() const {
    u32 at = scene_.stop();
    for (int starts = 0; at > 0 && scene_.stop() - at < kLookBack && starts < 2;) {
      --at;
      if (scene_.expected(at).has(Tok::Eof) && scene_.startsLine(at) && scene_.indentation(at) == 0) ++starts;
    }
    return at;
  }

  void compareWithOpener(u32 closer, u32 first) {
    const u32 opener = scene_.opener(closer);
    const u32 indentation = scene_.indentation(closer);
    if (indentation < scene_.indentation(opener) && scene_.startsLine(closer)) {
      closeAtDedent(opener, closer, kByLayout);
    } else if (indentation > scene_.indentation(opener)) {
      edits_.push_back(
          {isDoubled(scene_, closer) ? Reason::Doubled : Reason::Extra, closer, 1, {}, kByLayout + 5, true});
      if (!scene_.startsLine(closer)) return;
      u32 at = closer;
      while (at > first && scene_.indentation(at - 1) > indentation) --at;
      if (at < closer) open(at, kByLayout);
    }
  }

  /// Closes `opener` before the first line that isn't indented under it, or else before `limit`.
  void closeAtDedent(u32 opener, u32 limit, u32 cost) {
    const u32 indentation = scene_.indentation(opener);
    for (u32 at = std::max(opener + 1, limit - std::min(limit, kLookBack)); at < limit; ++at) {
      if (scene_.opener(at) == opener && scene_.startsLine(at) && scene_.indentation(at) <= indentation) {
        addClosings(scene_, at, cost, 1, edits_);
        break;
      }
    }
    addClosings(scene_, limit, cost + 2, 1, edits_);
  }

  void open(u32 at, u32 cost) {
    if (scene_.closerOf(at - 1) != Tok::Eof) return;
    for (Tok kind : {Tok::LeftBrace, Tok::Begin}) {
      if (scene_.expected(at).has(kind)) edits_.push_back({Reason::Missing, at, 0, {kind}, cost, true});
    }
  }

  Scene& scene_;
  std::vector<Edit>& edits_;
  std::size_t most_;
};

}  // namespace

u32 windowStart(const Scene& scene, u32 floor) {
  u32 at = scene.stop();
  for (int lines = 0; at > floor && scene.stop() - at < kWindow && lines < 2;) lines += scene.startsLine(--at) ? 1 : 0;
  return at;
}

void addNearbyEdits(Scene& scene, u32 first, std::vector<Edit>& edits) {
  Nearby nearby(scene, edits);
  for (u32 at = scene.stop() + 1; at-- > first;) nearby.addAt(at);
}

void addLayoutEdits(Scene& scene, std::vector<Edit>& edits) { Layout(scene, edits).addAll(); }

}  // namespace fabula::syntax
