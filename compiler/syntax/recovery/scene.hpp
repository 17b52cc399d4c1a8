#pragma once

#include <string>
#include <vector>

#include "compiler/syntax/lexer.hpp"
#include "compiler/syntax/recovery/recognizer.hpp"

namespace fabula::syntax {

struct Idiom;

/// A way to mend the tokens: `removed` of them, from `at` on, give way to `inserted`.
struct Edit {
  enum class Reason : u8 {
    Missing,
    Unclosed,  // the bracket `opener`
    Extra,
    Doubled,
    Swapped,
    Wrong,
    Misspelt,
    Reserved,  // a keyword stands for a name
    Idiom,
    Unreadable,  // no small edit would do
    TooDeep,
  };

  /// From this cost on, an edit makes the text parse rather than explains it.
  static constexpr u32 kFarFetched = 60;

  Reason reason = Reason::Unreadable;
  u32 at = 0;
  u32 removed = 0;
  std::vector<Tok> inserted;
  /// How unlikely it is that the author meant this.
  u32 cost = 0;
  /// The mended phrase is what the author meant, and can be checked like any other.
  bool certain = false;
  u32 opener = kNone;
  const Idiom* idiom = nullptr;

  u32 end() const { return at + removed; }
};

/// The tokens of a text under repair. Those before `stop()` have been accepted, and the next one hasn't.
class Scene {
 public:
  Scene(Input& input, Entry entry);

  /// Reads on. False once all has been accepted.
  bool advance();
  /// How the tokens of the edit are marked is up to the caller, which gives them as `inserted`.
  void apply(const Edit& edit, const std::vector<Token>& inserted);
  std::vector<Token> release() { return std::move(read_); }

  /// The situation after the edit's insertions.
  Situation situationAfter(const Edit& edit);

  u32 stop() const { return static_cast<u32>(read_.size()); }
  /// The index of Eof.
  u32 last() const { return static_cast<u32>(read_.size() + unread_.size() - 1); }
  Token& operator[](u32 index) { return index < stop() ? read_[index] : unread_[last() - std::min(index, last())]; }
  const Token& operator[](u32 index) const { return const_cast<Scene&>(*this)[index]; }
  /// Eof beyond either end.
  Tok kind(u32 index) const { return (*this)[index].kind; }
  std::string_view text(u32 index) const;

  /// These three are for an index up to `stop()`, and tell how things stand before that token.
  Situation situation(u32 index) const { return marks_[index].situation; }
  TokenSet expected(u32 index) const { return recognizer_.expected(situation(index)); }
  /// The innermost bracket that is open, or kNone. `begin`, `case`, `record` and `repeat` are brackets too.
  u32 opener(u32 index) const { return marks_[index].opener; }

  /// Whether a statement or a top-level declaration may start at the token, which is not after `stop()`.
  bool startsPhrase(u32 index) const { return startsPhrase(expected(index)); }
  static bool startsPhrase(const TokenSet& next) {
    return next.has(Tok::Eof) || (next.has(Tok::If) && next.has(Tok::Name) && !next.has(Tok::Int));
  }

  /// What closes the token, or Eof if it opens nothing.
  Tok closerOf(u32 index) const;
  bool closes(u32 index) const;

  u32 line(u32 index) const { return input_.source.lineOf((*this)[index].begin); }
  bool startsLine(u32 index) const { return index == 0 || index == last() || line(index) != line(index - 1); }
  /// Of the token's line.
  u32 indentation(u32 index) const;

  Input& input() const { return input_; }
  Language language() const { return input_.language; }
  Entry entry() const { return entry_; }
  Recognizer& recognizer() { return recognizer_; }
  const Recognizer& recognizer() const { return recognizer_; }

 private:
  struct Mark {
    Situation situation;
    u32 opener;
  };

  Input& input_;
  Entry entry_;
  Recognizer recognizer_;
  std::vector<Token> read_;
  /// Last first, so that an edit near the stop moves few tokens.
  std::vector<Token> unread_;
  std::vector<Mark> marks_;
};

}  // namespace fabula::syntax
