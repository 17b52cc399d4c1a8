// Recovery works on tokens, not within the parser. At each error it tries every likely edit, and takes the one after
// which the most text parses. That edit says what the mistake was, and the parser then gets a text without errors.

#include "compiler/syntax/recovery/recovery.hpp"

#include <algorithm>
#include <set>

#include "compiler/source/names.hpp"
#include "compiler/syntax/recovery/candidates.hpp"
#include "compiler/syntax/recovery/explain.hpp"
#include "compiler/syntax/recovery/idioms.hpp"
#include "compiler/syntax/recovery/race.hpp"

namespace fabula::syntax {
namespace {

using Reason = Edit::Reason;

/// After this many errors in a file, the search stops and each further one costs its whole declaration.
constexpr u32 kMostSearches = 1000;
constexpr int kMostResumptions = 24;

class Recovery {
 public:
  Recovery(Input& input, Entry entry) : input_(input), scene_(input, entry) {}

  void run() {
    while (scene_.advance()) {
      if (scene_.recognizer().exhausted()) return giveUp();
      mendOne();
      if (scene_.entry() == Entry::Expression) break;
    }
    input_.tokens = scene_.release();
    if (scene_.entry() == Entry::Expression) input_.tokens = {Token()};
  }

 private:
  void mendOne() {
    const u32 stop = scene_.stop();
    if (scene_.recognizer().step(scene_.situation(stop), scene_.kind(stop)) == Recognizer::kTooDeep) {
      Edit edit = dropDeclaration();
      edit.reason = Reason::TooDeep;
      explain(scene_, edit);
      return apply(edit);
    }
    std::optional<Edit> edit;
    std::optional<Edit> habit;
    if (++searches_ <= kMostSearches) {
      edit = smallEdit(habit);
      if (!edit) edit = skip();
    }
    if (!edit) edit = dropDeclaration();
    if (!followsOn(habit ? *habit : *edit)) explain(scene_, habit ? *habit : *edit);
    if (habit) garbleLine(habit->at);
    // What the idiom's pattern took for context may itself be the mistake.
    if (habit && habit->at > 0 && scene_.kind(habit->at - 1) == Tok::Name) scene_[habit->at - 1].damaged = true;
    apply(*edit);
  }

  /// Sets `habit` to the first idiom that fits but has no rewrite.
  std::optional<Edit> smallEdit(std::optional<Edit>& habit) {
    std::vector<Edit> edits;
    for (Edit& edit : matchIdioms(scene_)) {
      if (edit.at < floor_) continue;
      if (!edit.idiom->rewrite.empty()) {
        edit.cost = kIdiomCost + (scene_.stop() - edit.at);
        edits.push_back(std::move(edit));
      } else if (!habit) {
        habit = std::move(edit);
      }
    }
    addNearbyEdits(scene_, windowStart(scene_, floor_), edits);
    addLayoutEdits(scene_, edits);
    std::stable_sort(edits.begin(), edits.end(), [](const Edit& a, const Edit& b) { return a.cost < b.cost; });
    Race race(scene_);
    for (const Edit& edit : edits) race.enter(edit);
    std::optional<Edit> best = race.winner();
    if (!habit || !best) return best;
    // The idiom explains the error, unless something plainer does.
    bool plainer = best->reason == Reason::Doubled ||
                   (best->certain && (race.leadsFar() || (best->cost <= Race::kSlip && best->at <= habit->at)));
    if (plainer) habit.reset();
    return plainer || (race.leadsFar() && best->reason != Reason::Reserved &&
                       scene_.line(best->at) == scene_.line(habit->at))
               ? best
               : std::nullopt;
  }

  int blockDepthChange(u32 index) const {
    if (isAnyOf(scene_.kind(index), {Tok::LeftParen, Tok::RightParen, Tok::LeftBracket, Tok::RightBracket})) return 0;
    return scene_.closerOf(index) != Tok::Eof ? 1 : scene_.closes(index) ? -1 : 0;
  }

  bool canResumeAt(u32 index) const {
    return scene_.startsLine(index) || scene_.kind(index - 1) == Tok::Semicolon || scene_.closes(index) ||
           scene_.closes(index - 1) ||
           isAnyOf(scene_.kind(index), {Tok::Semicolon, Tok::LeftBrace, Tok::Begin, Tok::Then, Tok::Do});
  }

  /// Leaves out a stretch around the error, with whole blocks only, and puts a filler in its place if need be.
  std::optional<Edit> skip() {
    const u32 stop = scene_.stop();
    const u32 first = windowStart(scene_, floor_);
    Race race(scene_);
    int depth = 0;
    int resumptions = 0;
    for (u32 end = stop; end <= std::min(scene_.last(), stop + Race::kHorizon) && resumptions < kMostResumptions;
         depth += blockDepthChange(end++)) {
      if (depth > 0 || !canResumeAt(end)) continue;
      ++resumptions;
      int total = depth;
      for (u32 at = stop; at + 1 > first; total += blockDepthChange(--at)) {
        if (total == 0) enterSkips(race, at, end);
      }
      // Beyond the error's line, more skipping could hide a second mistake.
      if (race.winner() && end > stop && scene_.startsLine(end)) break;
    }
    return race.winner();
  }

  static bool endsPhrase(Tok kind) { return isAnyOf(kind, {Tok::Semicolon, Tok::LeftBrace, Tok::RightBrace}); }

  void enterSkips(Race& race, u32 at, u32 end) {
    using Filler = std::initializer_list<Tok>;
    for (Filler filler : {Filler{}, Filler{Tok::Semicolon}, Filler{Tok::Name}, Filler{Tok::Name, Tok::Semicolon},
                          Filler{Tok::LeftParen, Tok::Name, Tok::RightParen}, Filler{Tok::If, Tok::Name}}) {
      Edit edit{Reason::Unreadable, at, end - at, filler};
      // The start of one phrase mustn't be joined to the next.
      bool joins = end > at && endsPhrase(scene_.kind(end - 1)) && !scene_.closes(end) &&
                   !endsPhrase(edit.inserted.empty() ? scene_.kind(at - 1) : edit.inserted.back()) &&
                   !Scene::startsPhrase(scene_.recognizer().expected(scene_.situationAfter(edit)));
      if (!joins) race.enter(edit);
    }
  }

  bool parsesOn(u32 at, u32 from) {
    Situation situation = scene_.situation(at);
    for (u32 index = from; index <= std::min(from + Race::kProof, scene_.last()); ++index) {
      situation = scene_.recognizer().step(situation, scene_.kind(index));
    }
    return Recognizer::alive(situation);
  }

  /// The last resort: leaves out the top-level declaration, up to the next line that starts one.
  Edit dropDeclaration() {
    u32 at = scene_.stop();
    while (at > 0 && !scene_.expected(at).has(Tok::Eof)) --at;
    const u32 indentation = scene_.indentation(at);
    u32 end = std::min(std::max(scene_.stop(), at + 1), scene_.last());
    while (end < scene_.last() &&
           !(scene_.startsLine(end) && scene_.indentation(end) <= indentation && parsesOn(at, end)))
      ++end;
    return {Reason::Unreadable, at, end - at};
  }

  /// Whether the error is only the wake of one that has been reported.
  bool followsOn(const Edit& edit) {
    const u32 stop = scene_.stop();
    if (edit.reason == Reason::Reserved && !reservedWords_.insert(foldCase(scene_.text(edit.at))).second) return true;
    if (scene_[stop].garbled || scene_[edit.at].garbled) return true;
    if (edit.at > 0 && scene_[edit.at - 1].garbled && (edit.removed == 0 || edit.at == stop) && !edit.idiom)
      return true;
    const u32 opener = scene_.opener(edit.at);
    bool closesGuess = opener != kNone && (scene_[opener].garbled || scene_[opener].invented) &&
                       (edit.reason == Reason::Unclosed ||
                        (!edit.inserted.empty() && edit.inserted.front() == scene_.closerOf(opener)));
    if (closesGuess) return true;
    return guessed_ && stop < floor_ + Race::kProof && floor_ > 0 && scene_.line(stop) == scene_.line(floor_ - 1);
  }

  bool inParentheses(u32 first, u32 at) const {
    int depth = 0;
    for (u32 index = first; index < at; ++index) {
      depth += scene_.kind(index) == Tok::LeftParen ? 1 : scene_.kind(index) == Tok::RightParen ? -1 : 0;
    }
    return depth > 0;
  }

  /// Marks the rest of a statement that is written in a foreign way.
  void garbleLine(u32 index) {
    const u32 line = scene_.line(index);
    constexpr u32 kLongestPhrase = 100;
    for (u32 at = index; at < std::min(scene_.last(), index + kLongestPhrase) && scene_.line(at) == line; ++at) {
      if (at > scene_.stop() && scene_.kind(at - 1) == Tok::Semicolon && !inParentheses(index, at)) break;
      scene_[at].garbled = scene_[at].damaged = scene_[at].mended = true;
      if (isWord(scene_.kind(at))) input_.dropped.push_back(scene_[at]);
    }
  }

  std::vector<Token> tokensOf(const Edit& edit) const {
    std::vector<Token> tokens;
    for (Tok kind : edit.inserted) {
      Token token = scene_[edit.at];
      if (edit.reason == Reason::Swapped) {
        token = scene_[edit.at + 1 - static_cast<u32>(tokens.size())];
      } else if (edit.reason != Reason::Reserved) {
        u32 offset = insertionOffset(scene_, edit);
        token = edit.removed > 0 ? Token{token.begin, scene_[edit.end() - 1].end} : Token{offset, offset};
        token.invented = true;
      }
      token.kind = kind;
      token.mended = true;
      token.damaged = !edit.certain;
      tokens.push_back(token);
    }
    return tokens;
  }

  /// A guess casts doubt on the phrases beside it on its line.
  void markNeighbours(const Edit& edit) {
    Token& after = scene_[edit.end()];
    const bool guess = !edit.certain;
    if (edit.inserted.empty() && edit.end() < scene_.last()) after.mended = true;
    if (guess && !scene_.startsLine(edit.end()) &&
        (edit.removed == 0 || scene_.kind(edit.end() - 1) != Tok::Semicolon)) {
      after.damaged = after.mended = true;
    }
    if (guess && edit.inserted == std::vector{Tok::Semicolon} && edit.removed == 0) after.damaged = true;
    if (edit.at == 0) return;
    Token& before = scene_[edit.at - 1];
    before.mended = true;
    bool attached = edit.removed == 0 ? insertionOffset(scene_, edit) == before.end : !scene_.startsLine(edit.at);
    if (guess && attached && before.kind != Tok::Semicolon) before.damaged = true;
  }

  void apply(const Edit& edit) {
    markNeighbours(edit);
    for (u32 index = edit.at; index < edit.end() && !edit.certain; ++index) {
      if (isWord(scene_.kind(index))) input_.dropped.push_back(scene_[index]);
    }
    guessed_ = !edit.certain;
    floor_ = edit.at + static_cast<u32>(edit.inserted.size());
    scene_.apply(edit, tokensOf(edit));
  }

  void giveUp() {
    input_.diagnostics.report(Code::Limit, input_.span(scene_[scene_.stop()]),
                              "this file is too tangled to look for further mistakes from here on");
    input_.incomplete = true;
    input_.tokens = scene_.release();
    input_.tokens.push_back({input_.tokens.back().end, input_.tokens.back().end});
  }

  static constexpr u32 kIdiomCost = 3;

  Input& input_;
  Scene scene_;
  /// The first token after the last edit. Small edits don't reach back past it.
  u32 floor_ = 0;
  bool guessed_ = false;
  u32 searches_ = 0;
  std::set<std::string> reservedWords_;
};

}  // namespace

void repair(Input& input, Entry entry) { Recovery(input, entry).run(); }

}  // namespace fabula::syntax
