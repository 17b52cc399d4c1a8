#include "cli/assist/plays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console/quantities.hpp"
#include "cli/play/cues.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

using cli::Keyword;
using cli::Piece;

/// `hall.door` is two names.
SymbolId thingNamed(const Index& index, std::string_view word) {
  const std::size_t dot = word.find('.');
  if (dot == std::string_view::npos) return index.find(Kind::Thing, word);
  const SymbolId room = index.find(Kind::Room, word.substr(0, dot));
  return room ? memberNamed(index, room, word.substr(dot + 1)) : SymbolId();
}

class PlayReading {
 public:
  PlayReading(Snapshot& game, SourceId file, std::optional<SnippetCompiler>& snippets)
      : game_(game), index_(game.index), file_(game.sources()[file]), scope_(game, file, 0), snippets_(snippets) {}

  void run() {
    // Names may be missing only because a script can't be read.
    checks_ = game_.open.contains(game_.pathOf(file_.id())) && !game_.project.scripts.empty() &&
              !game_.project.manifest.damaged && std::ranges::none_of(game_.analysis.trees, &ast::File::damaged);
    for (u32 number = 1; number <= file_.lineCount(); ++number) {
      start_ = file_.lineStart(number);
      try {
        const cli::PlayLine line = cli::splitLine(file_.line(number));
        if (!line.words.empty()) read(line);
      } catch (const cli::PlayError& error) {
        const cli::PlayMistake& mistake = error.mistake;
        const auto length = static_cast<u32>(file_.line(number).size());
        report(mistake.code.value_or(Code::Syntax), std::min(mistake.begin, length), std::min(mistake.end, length),
               mistake.message)
            .suggest(mistake.suggestion);
      }
    }
  }

 private:
  Span spanOf(Piece piece) const { return file_.span(start_ + piece.at, start_ + piece.end()); }

  Diagnostic& report(Code code, u32 begin, u32 end, std::string message) {
    const bool heard = checks_ || (code == Code::Syntax && game_.open.contains(game_.pathOf(file_.id())));
    return (heard ? game_.diagnostics : unheard_)
        .report(code, file_.span(start_ + begin, start_ + end), std::move(message));
  }

  void reportUnknown(Piece word, Kind kind, std::string message, bool mayBeCommand) {
    if (!checks_ || game_.diagnostics.flooded()) return;
    NearestName nearest(word.text);
    for (const SymbolId id : index_.ids()) {
      if (index_[id].kind == kind) nearest.consider(index_[id].name);
    }
    for (const cli::KeywordInfo& keyword : mayBeCommand ? cli::keywords() : std::span<const cli::KeywordInfo>())
      nearest.consider(keyword.name);
    report(Code::UnknownName, word.at, word.end(), std::move(message)).didYouMean(nearest.best());
  }

  void read(const cli::PlayLine& line) {
    if (cli::isStart(line) || (line.words.size() == 1 && cli::parseInteger(line.all.text))) return;
    const PlayShape shape = shapeOf(index_, line);
    const Piece first = line.words[0];
    if (shape.keyword == nullptr && !index_.find(Kind::Verb, first.text)) {
      return reportUnknown(first, Kind::Verb,
                           fmt::format("{} is neither a command nor a verb of the game", quoted(first.text)), true);
    }
    // A cue's names may be those of a frame.
    const bool cued = std::ranges::count(line.words, "@", &Piece::text) > 0;
    if (cued && checks_) cli::cueIn(line, game_.module());
    if (shape.keyword != nullptr && !cued) cli::checkOperands(*shape.keyword, line);
    for (u32 at = 0; at < shape.names.size() && shape.first + at < line.words.size(); ++at)
      readName(line.words[shape.first + at], shape.names[at],
               shape.keyword != nullptr && shape.keyword->keyword == Keyword::Click);
    if (shape.snippet) readSnippet(*shape.snippet, line.from(1), cued);
  }

  void readName(Piece word, Kind kind, bool clicks) {
    const bool inText = word.text.size() > 2 && word.text.starts_with('"') && word.text.ends_with('"');
    if (inText) word = word.part(1, word.text.size() - 2);
    SymbolId id = kind == Kind::Event   ? eventNamed(index_, word.text)
                  : kind == Kind::Thing ? thingNamed(index_, word.text)
                                        : index_.find(kind, word.text);
    if (!id && clicks) id = index_.find(Kind::Verb, word.text);
    if (const std::size_t dot = word.text.find('.'); id && kind == Kind::Thing && dot != std::string_view::npos) {
      index_.addUse({spanOf(word.part(0, dot)), index_[id].parent});
      word = word.part(dot + 1);
    }
    if (id) return index_.addUse({.span = spanOf(word), .symbol = id, .inText = inText});
    if (clicks) return;  // It may be a sprite or a hotspot.
    const char* noun = kind == Kind::Verb ? "verb" : kind == Kind::Thing ? "thing" : "ending";
    reportUnknown(word, kind, fmt::format("the game has no {} {}", noun, quoted(word.text)), false);
  }

  void readSnippet(SnippetKind kind, Piece text, bool cued) {
    const Span span = spanOf(text);
    const Phrase phrase(kind == SnippetKind::Call ? Language::Carl : Language::Adventure,
                        file_.text().substr(0, span.end), span.begin, span.end);
    const std::vector<Phrase::Call> calls = phrase.calls();
    for (u32 at = 0; at < phrase.size() && phrase.spelling(at) != "@"; ++at) readToken(kind, phrase, at, calls[at]);
    if (!checks_ || cued || !game_.analysis.sound) return;
    if (!snippets_) snippets_.emplace(game_.module());
    const SnippetResult result = snippets_->compile(kind, text.text);
    if (result.snippet) return;
    const Diagnostic& error = result.error;
    // A world file, or a rule, may bring entities that no script names.
    if (error.code == Code::UnknownName && !game_.module().reaTypes.empty() &&
        text.text.substr(error.span.end).starts_with('.') && error.suggestion.empty()) {
      return;
    }
    Diagnostic& mistake = report(error.code, text.at + error.span.begin, text.at + error.span.end, error.message);
    mistake.suggest(error.suggestion);
  }

  void readToken(SnippetKind kind, const Phrase& phrase, u32 at, Phrase::Call call) {
    std::string_view name = phrase.spelling(at);
    Span span = file_.span(phrase.tokens[at].begin, phrase.tokens[at].end);
    if (phrase.kind(at) == Tok::String) {
      const SymbolId state = name.size() > 2 && equalIgnoringCase(phrase.spelling(at - 2), "state")
                                 ? stateNamed(index_, name.substr(1, name.size() - 2))
                                 : SymbolId();
      if (state) index_.addUse({.span = file_.span(span.begin + 1, span.end - 1), .symbol = state, .inText = true});
      return;
    }
    if (!syntax::isWord(phrase.kind(at)) && phrase.kind(at) != Tok::SpawnedName) return;
    name = name.substr(0, name.find('#'));
    span.end = span.begin + static_cast<u32>(name.size());
    const std::vector<TypeId> wanted = scope_.wantedBy(phrase, call);
    const bool message = kind == SnippetKind::Send && call.callee == kNone && phrase.kind(at - 1) == Tok::Dot &&
                         syntax::isAnyOf(phrase.kind(at + 1), {Tok::LeftParen, Tok::Eof});
    const TypeId type = phrase.spelling(at - 2) == "room" ? kRoom : wanted.empty() ? TypeId() : wanted[0];
    const SymbolId id = message                            ? index_.find(Kind::Event, name)
                        : scope_.wantsScript(phrase, call) ? index_.find(Kind::Script, name)
                                                           : scope_.meaningOf(phrase, at, type).symbol;
    if (id) index_.addUse({span, id});
  }

  Snapshot& game_;
  Index& index_;
  const SourceFile& file_;
  const Scope scope_;
  std::optional<SnippetCompiler>& snippets_;
  Diagnostics unheard_;
  bool checks_ = false;
  u32 start_ = 0;
};

}  // namespace

PlayShape shapeOf(const Index& index, const cli::PlayLine& line) {
  const std::vector<Kind> sentence{Kind::Verb, Kind::Thing, Kind::Thing};
  const cli::KeywordInfo* keyword = cli::findKeyword(line.words[0].text);
  const auto isThing = [&](Piece word) { return static_cast<bool>(thingNamed(index, word.text)); };
  // A game may have a verb that is spelt like a command.
  if (keyword == nullptr ||
      (index.find(Kind::Verb, line.words[0].text) && line.words.size() > 1 &&
       (keyword->operands.empty() || std::all_of(line.words.begin() + 1, line.words.end(), isThing)))) {
    return {nullptr, 0, sentence};
  }
  const std::string second = line.words.size() > 1 ? foldCase(line.words[1].text) : "";
  switch (keyword->keyword) {
    case Keyword::Do: return {keyword, 1, sentence};
    case Keyword::Click: return {keyword, 1, {Kind::Thing}};
    case Keyword::Fire: return {keyword, 1, {Kind::Event}};
    case Keyword::Call: return {keyword, 1, {}, SnippetKind::Call};
    case Keyword::Send: return {keyword, 1, {}, SnippetKind::Send};
    case Keyword::Set: return {keyword, 1, {}, SnippetKind::Assignment};
    case Keyword::Print: return {keyword, 1, {}, SnippetKind::Expression};
    case Keyword::Expect:
      if (second == "ending" && line.words.size() <= 3) return {keyword, 2, {Kind::Ending}};
      if (second == "output" && line.from(2).text.starts_with('"')) return {keyword, 2};
      return {keyword, 1, {}, SnippetKind::Condition};
    default: return {keyword, 1};
  }
}

void indexPlays(Snapshot& game) {
  std::optional<SnippetCompiler> snippets;
  for (const SourceId file : game.plays) PlayReading(game, file, snippets).run();
}

}  // namespace fabula::assist
