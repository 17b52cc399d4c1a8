// Text that couldn't be read may have declared some of its words. Only the words' surroundings can tell which: a word
// that is plainly used there casts doubt on its own line alone, and a local's name on the rest of its routine.

#include "compiler/syntax/unparsed_names.hpp"

#include <algorithm>

namespace fabula::syntax {
namespace {

/// What stands before a name that is known outside the routine.
bool declaresWidely(Tok kind) {
  return isAnyOf(kind, {Tok::Action, Tok::Function, Tok::Procedure, Tok::Class, Tok::State, Tok::Event, Tok::Gateway,
                        Tok::Message, Tok::Type, Tok::Script, Tok::Room, Tok::Item, Tok::Object, Tok::Character,
                        Tok::Player, Tok::Verbs, Tok::Ending, Tok::Never});
}

/// What stands before names that are declared, however far they reach.
bool declaresNames(Tok kind) { return declaresWidely(kind) || isAnyOf(kind, {Tok::Var, Tok::Const, Tok::For}); }

/// What stands before an expression, or before a list of names that are used.
bool opensUses(Tok kind) {
  return isAnyOf(kind, {Tok::Becomes,      Tok::PlusBecomes,
                        Tok::MinusBecomes, Tok::LeftBracket,
                        Tok::If,           Tok::Elseif,
                        Tok::While,        Tok::Until,
                        Tok::Case,         Tok::Return,
                        Tok::Goto,         Tok::Send,
                        Tok::Destroy,      Tok::On,
                        Tok::When,         Tok::Option,
                        Tok::UpperRule,    Tok::UpperSpawn,
                        Tok::UpperRemove,  Tok::UpperFire,
                        Tok::UpperTarget,  Tok::UpperRestriction,
                        Tok::UpperRadius,  Tok::UpperTransfer,
                        Tok::UpperInsert,  Tok::UpperThreshold,
                        Tok::UpperOutput});
}

class UnparsedScopes {
 public:
  UnparsedScopes(const ast::File& file, const SourceFile& source, std::span<const Token> tokens)
      : source_(source), language_(file.language), tokens_(tokens) {
    addRoutines(file.routines);
    for (const ast::Script& script : file.scripts) code_.push_back(script.span);
    for (const ast::Class& each : file.classes) {
      addRoutines(each.routines);
      for (const ast::State& state : each.states) {
        addRoutines(state.routines);
        for (const ast::StmtId section : {state.init, state.loop, state.exit}) {
          if (section) sections_.push_back(file[section].span);
        }
      }
    }
    std::sort(code_.begin(), code_.end());
    std::sort(sections_.begin(), sections_.end());
  }

  /// Nowhere stands for the whole game.
  Span scopeOf(Span word) const {
    const auto found = std::ranges::lower_bound(tokens_, word.begin, {}, &Token::begin);
    if (found == tokens_.end() || found->kind == Tok::Eof) return {};
    const auto at = static_cast<std::size_t>(found - tokens_.begin());
    const u32 line = source_.lineOf(word.begin);
    const Span routine = around(code_, word, line);
    if (isUse(at, line, routine || around(sections_, word, line))) {
      return source_.span(source_.lineStart(line),
                          source_.lineStart(line) + static_cast<u32>(source_.line(line).size()));
    }
    // The adventure language has no locals, and a state's variables can be named from outside it.
    const bool isLocal =
        routine && language_ != Language::Adventure && !(at > 0 && declaresWidely(tokens_[at - 1].kind));
    return isLocal ? routine : Span{};
  }

 private:
  static constexpr std::size_t kLongestPhrase = 100;

  void addRoutines(const std::vector<ast::Routine>& routines) {
    // Recovery may have taken the wrong word for the name, unless the head is sound.
    for (const ast::Routine& routine : routines) {
      if (!routine.broken) code_.push_back(routine.name.span.after().to(routine.span));
    }
  }

  std::size_t indentationOf(u32 line) const { return source_.line(line).substr(0, 200).find_first_not_of(" \t"); }

  /// A line that isn't indented may be a declaration that recovery has taken for a part of the one before.
  Span around(const std::vector<Span>& spans, Span word, u32 line) const {
    const auto next = std::ranges::upper_bound(spans, word.begin, {}, &Span::begin);
    if (next == spans.begin() || next[-1].end < word.end) return {};
    const u32 first = source_.lineOf(next[-1].begin);
    return line == first || indentationOf(line) > indentationOf(first) ? next[-1] : Span{};
  }

  bool isUse(std::size_t at, u32 line, bool inCode) const {
    const Tok next = tokens_[at + 1].kind;
    if (next == Tok::Colon || (at > 0 && declaresNames(tokens_[at - 1].kind))) return false;
    // Outside code, Scriptarin lists an enum's members after `=` and `(`, and parameters after `(`.
    const bool valuesOnly = inCode || language_ == Language::Adventure || language_ == Language::Rea;
    std::size_t first = at;
    for (; first > 0 && at - first < kLongestPhrase && tokens_[first - 1].begin >= source_.lineStart(line); --first) {
      const Tok before = tokens_[first - 1].kind;
      if (isAnyOf(before, {Tok::Semicolon, Tok::LeftBrace, Tok::RightBrace, Tok::Begin, Tok::Then, Tok::Do, Tok::Else}))
        break;
      if (declaresNames(before)) return false;
      if (before == Tok::LeftParen && first > 1 && tokens_[first - 2].kind == Tok::For) return false;
      if (opensUses(before) || (valuesOnly && isAnyOf(before, {Tok::Equal, Tok::LeftParen}))) return true;
    }
    if (!inCode) return false;
    // `int x = 1` and `x int` declare, as other languages do, and CARL's `x := 1` may be meant to.
    if (language_ == Language::Carl && next == Tok::Becomes) return false;
    if (first < at) return !isWord(tokens_[at - 1].kind) && tokens_[at - 1].kind != Tok::Comma;
    return !isWord(next) && !isAnyOf(next, {Tok::Comma, Tok::Semicolon});
  }

  const SourceFile& source_;
  Language language_;
  std::span<const Token> tokens_;
  std::vector<Span> code_, sections_;
};

}  // namespace

void scopeUnparsedNames(ast::File& file, const SourceFile& source, std::span<const Token> written) {
  if (file.unparsed.empty()) return;
  const UnparsedScopes scopes(file, source, written);
  for (ast::UnparsedName& skipped : file.unparsed) skipped.scope = scopes.scopeOf(skipped.scope);
}

}  // namespace fabula::syntax
