#include "cli/assist/outline.hpp"

#include <algorithm>

#include "cli/assist/scope.hpp"
#include "cli/play/line.hpp"

namespace fabula::assist {
namespace {

/// A play's comments are CARL's.
Phrase phraseOf(const Snapshot& game, SourceId file) {
  const std::string_view text = game.sources()[file].text();
  return {game.treeOf(file) != nullptr ? game.languageOf(file) : Language::Carl, text, 0,
          static_cast<u32>(text.size())};
}

Colour::Of colourOf(const Phrase& phrase, u32 token, bool commands) {
  using enum Colour::Of;
  const Tok kind = phrase.kind(token);
  const std::string_view word = phrase.spelling(token);
  if (kind == Tok::Int || kind == Tok::Real || kind == Tok::BadNumber) return Number;
  if (word.ends_with('"') || kind == Tok::String) return String;
  if (!syntax::isWord(kind) || phrase.kind(token - 1) == Tok::Dot) return Name;
  if (syntax::isKeyword(kind) || (commands && cli::findKeyword(word) != nullptr)) return Keyword;
  if (!builtinsNamed(word, phrase.language).empty()) return Builtin;
  const Word* known = wordNamed(word, phrase.language);
  return known == nullptr ? Name : known->usage.ends_with(')') ? Builtin : Keyword;
}

/// A template is cut into pieces around the names in its placeholders.
std::vector<Colour> withoutOverlaps(const std::vector<Colour>& colours) {
  std::vector<Colour> flat;
  for (const Colour& colour : colours) {
    if (flat.empty() || flat.back().span.end <= colour.span.begin) {
      flat.push_back(colour);
    } else if (const Colour outer = flat.back();
               outer.span.begin < colour.span.begin && colour.span.end < outer.span.end) {
      flat.back().span.end = colour.span.begin;
      flat.push_back(colour);
      flat.emplace_back(outer).span.begin = colour.span.end;
    }
  }
  return flat;
}

}  // namespace

std::vector<Fold> foldsOf(const Snapshot& game, SourceId id) {
  using syntax::isAnyOf;
  const SourceFile& file = game.sources()[id];
  std::map<u32, Fold> folds;
  const auto add = [&](Fold fold) {
    if (fold.last > fold.first) folds.try_emplace(fold.first, fold);
  };
  const Phrase phrase = phraseOf(game, id);
  std::vector<u32> open;
  for (u32 at = 0; at < phrase.size(); ++at) {
    const Tok kind = phrase.kind(at - 1) == Tok::Dot ? Tok::Name : phrase.kind(at);
    const u32 line = file.lineOf(phrase.tokens[at].begin);
    const bool pascal = phrase.language == Language::Scriptarin;
    const bool repeats = kind == Tok::Repeat || (kind == Tok::Record && phrase.kind(at - 1) == Tok::Equal);
    if (isAnyOf(kind, {Tok::LeftBrace, Tok::LeftBracket, Tok::LeftParen, Tok::Begin, Tok::Case}) || (pascal && repeats))
      open.push_back(line);
    const bool closes = isAnyOf(kind, {Tok::RightBrace, Tok::RightBracket, Tok::RightParen, Tok::End}) ||
                        (kind == Tok::Until && phrase.kind(at - 1) != Tok::Wait);
    if (!closes || open.empty()) continue;
    add({open.back(), line - 1});
    open.pop_back();
  }
  for (const SymbolId each : game.index.ids()) {
    const Symbol& symbol = game.index[each];
    if (symbol.whole.file != id || symbol.span.begin == symbol.span.end) continue;
    const bool closed = symbol.kind != Kind::Class && symbol.kind != Kind::ReaAction;
    add({file.lineOf(symbol.whole.begin), file.lineOf(symbol.whole.end) - (closed ? 1 : 0)});
  }
  Fold run{0, 0, true};
  for (const syntax::Token& comment : phrase.comments) {
    const u32 line = file.lineOf(comment.begin);
    if (file.line(line).find_first_not_of(" \t") != comment.begin - file.lineStart(line)) continue;
    if (run.first == 0 || line != run.last + 1) add(std::exchange(run, {line, line, true}));
    run.last = file.lineOf(comment.end);
  }
  add(run);
  std::vector<Fold> ordered;
  for (const auto& [first, fold] : folds) ordered.push_back(fold);
  return ordered;
}

std::vector<Colour> coloursOf(const Snapshot& game, SourceId id) {
  const SourceFile& file = game.sources()[id];
  const Role role = roleOf(file.path());
  std::vector<Colour> colours;
  for (const Use& use : game.index.usesIn(id)) {
    if (!use.inText) colours.push_back({use.span, Colour::Of::Name, &use});
  }
  if (role != Role::Script && role != Role::Play) return colours;
  const Phrase phrase = phraseOf(game, id);
  for (u32 at = 0; at < phrase.size(); ++at) {
    const syntax::Token& token = phrase.tokens[at];
    const Use* use = game.index.useAt(id, token.begin);
    if (use != nullptr && !use->inText && token.begin < use->span.end) continue;
    const bool commands =
        role == Role::Play && (at == 0 || file.lineOf(phrase.tokens[at - 1].begin) != file.lineOf(token.begin));
    const Colour::Of of = colourOf(phrase, at, commands);
    if (of != Colour::Of::Name) colours.push_back({file.span(token.begin, token.end), of});
  }
  for (const syntax::Token& comment : phrase.comments) {
    // As in `Ant#2`.
    if (role == Role::Play && comment.begin > 0 && file.text()[comment.begin - 1] > ' ') continue;
    for (u32 at = comment.begin; at < comment.end;) {
      const auto end = static_cast<u32>(std::min<std::size_t>(file.text().find('\n', at), comment.end));
      if (at < end) colours.push_back({file.span(at, end), Colour::Of::Comment});
      at = end + 1;
    }
  }
  std::ranges::stable_sort(colours, {}, [](const Colour& colour) { return colour.span.begin; });
  return withoutOverlaps(colours);
}

}  // namespace fabula::assist
