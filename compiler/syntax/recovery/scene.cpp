#include "compiler/syntax/recovery/scene.hpp"

#include <algorithm>

#include "compiler/source/utf8.hpp"

namespace fabula::syntax {

Scene::Scene(Input& input, Entry entry)
    : input_(input),
      entry_(entry),
      recognizer_(input.language),
      unread_(std::move(input.tokens)),
      marks_{{recognizer_.start(entry), kNone}} {
  std::reverse(unread_.begin(), unread_.end());
}

bool Scene::advance() {
  while (!unread_.empty() && !recognizer_.exhausted()) {
    const u32 index = stop();
    Mark mark{recognizer_.step(situation(index), kind(index)), opener(index)};
    if (!Recognizer::alive(mark.situation)) break;
    if (closerOf(index) != Tok::Eof) {
      mark.opener = index;
    } else if (closes(index) && mark.opener != kNone && closerOf(mark.opener) == kind(index)) {
      mark.opener = opener(mark.opener);
    }
    marks_.push_back(mark);
    read_.push_back(unread_.back());
    unread_.pop_back();
  }
  return !unread_.empty();
}

void Scene::apply(const Edit& edit, const std::vector<Token>& inserted) {
  unread_.insert(unread_.end(), read_.rbegin(), read_.rend() - edit.at);
  read_.resize(edit.at);
  marks_.resize(edit.at + 1);
  unread_.resize(unread_.size() - edit.removed);
  unread_.insert(unread_.end(), inserted.rbegin(), inserted.rend());
}

Situation Scene::situationAfter(const Edit& edit) {
  Situation result = situation(edit.at);
  for (Tok inserted : edit.inserted) result = recognizer_.step(result, inserted);
  return result;
}

std::string_view Scene::text(u32 index) const {
  const Token& token = (*this)[index];
  return token.invented && isFixed(token.kind) ? spelling(token.kind) : input_.text(token);
}

Tok Scene::closerOf(u32 index) const {
  switch (kind(index)) {
    case Tok::LeftParen: return Tok::RightParen;
    case Tok::LeftBracket: return Tok::RightBracket;
    case Tok::LeftBrace: return Tok::RightBrace;
    case Tok::Begin:
    case Tok::Case: return kind(index - 1) != Tok::Dot ? Tok::End : Tok::Eof;
    case Tok::Record:
      return kind(index - 1) == Tok::Equal && (isWord(kind(index + 1)) || kind(index + 1) == Tok::Eof) ? Tok::End
                                                                                                       : Tok::Eof;
    case Tok::Repeat: return language() == Language::Scriptarin && kind(index - 1) != Tok::Dot ? Tok::Until : Tok::Eof;
    default: return Tok::Eof;
  }
}

bool Scene::closes(u32 index) const {
  if (kind(index) == Tok::End) return kind(index - 1) != Tok::Dot;
  if (kind(index) == Tok::Until) return kind(index - 1) != Tok::Wait;
  return isAnyOf(kind(index), {Tok::RightParen, Tok::RightBracket, Tok::RightBrace});
}

u32 Scene::indentation(u32 index) const {
  constexpr u32 kTab = 4;
  constexpr std::size_t kDeepest = 400;
  std::string_view text = input_.source.line(line(index)).substr(0, kDeepest);
  u32 width = 0;
  for (std::size_t at = 0; at < text.size() && index != last();) {
    auto [codePoint, length] = utf8::decode(text, at);
    if (codePoint != '\t' && !utf8::isSpace(codePoint)) break;
    width += codePoint == '\t' ? kTab - width % kTab : 1;
    at += length;
  }
  return width;
}

}  // namespace fabula::syntax
