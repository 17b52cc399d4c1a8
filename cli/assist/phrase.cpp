#include "cli/assist/phrase.hpp"

#include "compiler/syntax/grammar.hpp"

namespace fabula::assist {

using syntax::isAnyOf;

Phrase::Phrase(Language tongue, std::string_view whole, u32 begin, u32 end) : language(tongue), text(whole) {
  const syntax::Grammar& grammar = syntax::Grammar::of(language);
  for (u32 at = begin; at < end;) {
    syntax::Token token = grammar.scan(text, at);
    const std::string_view written = text.substr(at, token.end - at);
    if (token.kind == Tok::Stray && written == "\"") {
      token = {at, static_cast<u32>(std::min(text.find('\n', at), text.size())), Tok::String};
      token.damaged = true;
    } else if (token.kind == Tok::Stray && written == "/*") {
      token = {at, static_cast<u32>(text.size()), Tok::Comment};
    }
    if (token.kind != Tok::Space && token.kind != Tok::Tag)
      (token.kind == Tok::Comment ? comments : tokens).push_back(token);
    at = token.end;
  }
}

u32 Phrase::opener(u32 closer) const {
  u32 depth = 0;
  for (u32 at = closer; at < size(); --at) {
    if (isAnyOf(kind(at), {Tok::RightParen, Tok::RightBracket})) ++depth;
    if (isAnyOf(kind(at), {Tok::LeftParen, Tok::LeftBracket}) && --depth == 0) return at;
  }
  return kNone;
}

std::optional<Phrase> Phrase::placeholderAt(u32 offset) const {
  if (kind(size() - 1) != Tok::String) return std::nullopt;
  const syntax::Token last = tokens.back();
  const bool isTemplate = text[last.begin] == '$' || spelling(size() - 2) == "$";
  // A placeholder's branches are text again, so those at an odd depth are placeholders.
  std::vector<u32> open;
  for (u32 at = last.begin; isTemplate && at < offset; ++at) {
    if (text[at] == '{') open.push_back(at + 1);
    if (text[at] == '}' && !open.empty()) open.pop_back();
    if (text[at] == '\\') ++at;
  }
  if (open.size() % 2 == 0) return std::nullopt;
  Phrase inner(language, text, open.back(), offset);
  inner.isExpression = true;
  const std::vector<Call> within = inner.calls();
  for (u32 at = 0; at < inner.size(); ++at) {
    if (inner.kind(at) == Tok::Comma && within[at].callee == kNone) return std::nullopt;  // Its format follows.
  }
  return inner;
}

std::vector<Phrase::Call> Phrase::calls() const {
  /// An open bracket, or a statement of CARL's. One that is no call stands for the call around it.
  struct Level {
    Call call;
    bool own = false, point = false;
  };
  const bool carl = language == Language::Carl;
  std::vector<Level> open(1);
  std::vector<Call> found;
  for (u32 at = 0; at < size(); ++at) {
    found.push_back(open.back().call);
    const Tok now = kind(at), before = kind(at - 1);
    const Level top = open.back();
    const bool startsStatement =
        isAnyOf(before, {Tok::Semicolon, Tok::LeftBrace, Tok::RightBrace}) || kind(at - 2) == Tok::Colon;
    bool endsOperand = !syntax::isFixed(now) || isAnyOf(now, {Tok::True, Tok::False});
    if (isAnyOf(now, {Tok::LeftBrace, Tok::RightBrace, Tok::Semicolon}) ||
        (carl && isAnyOf(now, {Tok::Equal, Tok::Colon}))) {
      open.assign(1, {});
    } else if (carl && now == Tok::Name && (before == Tok::LeftBracket || startsStatement)) {
      open.back() = {{at}, true};
      continue;
    } else if (isAnyOf(now, {Tok::LeftParen, Tok::LeftBracket}) || (carl && top.own && now == Tok::Less)) {
      const bool calls = !carl && now == Tok::LeftParen && isAnyOf(before, {Tok::Name, Tok::Wait});
      open.push_back(calls ? Level{{at - 1}, true} : Level{top.call, false, now == Tok::Less});
    } else if (isAnyOf(now, {Tok::RightParen, Tok::RightBracket}) || (top.point && now == Tok::Greater)) {
      if (open.size() > 1) open.pop_back();
      endsOperand = true;
    }
    if (open.back().own && (carl ? endsOperand : now == Tok::Comma)) ++open.back().call.argument;
  }
  found.push_back(open.back().call);
  return found;
}

}  // namespace fabula::assist
