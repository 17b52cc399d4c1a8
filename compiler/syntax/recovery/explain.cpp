#include "compiler/syntax/recovery/explain.hpp"

#include <fmt/core.h>

#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "compiler/syntax/recovery/idioms.hpp"

namespace fabula::syntax {
namespace {

using Reason = Edit::Reason;

std::string listOf(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "" : &item == &items.back() ? " or " : ", ") + item;
  return list;
}

bool isOperator(Tok kind) {
  return (kind >= Tok::EqualEqual && kind <= Tok::OrOr) ||
         isAnyOf(kind, {Tok::And, Tok::Or, Tok::Div, Tok::Mod, Tok::In, Tok::Is});
}

class Explainer {
 public:
  Explainer(const Scene& scene, const Edit& edit) : scene_(scene), edit_(edit), input_(scene.input()) {}

  void explain() {
    switch (edit_.reason) {
      case Reason::Missing: return missing();
      case Reason::Unclosed: return unclosed();
      case Reason::Extra: return extra();
      case Reason::Doubled:
        report(marked(), fmt::format("{} is written twice", found(edit_.at)))
            .suggest("remove one")
            .replace(marked(), "");
        return;
      case Reason::Swapped:
        report(marked(), fmt::format("{} belongs before {}", found(edit_.at + 1), found(edit_.at)));
        return;
      case Reason::Wrong: return wrong();
      case Reason::Misspelt: return misspelt();
      case Reason::Reserved:
        report(marked(),
               fmt::format("{} is a reserved word, so it can't be {}", found(edit_.at), describe(Tok::Name, edit_.at)))
            .suggest("choose another name");
        return;
      case Reason::Idiom: return idiom();
      case Reason::Unreadable: return unreadable();
      case Reason::TooDeep:
        input_.diagnostics
            .report(Code::Limit, span(scene_.stop()), fmt::format("this is nested more than {} deep", kMaxNesting))
            .suggest("move some of it into a routine or a variable of its own");
    }
  }

 private:
  Diagnostic& report(Span where, std::string message) {
    return input_.diagnostics.report(Code::Syntax, where, std::move(message));
  }

  /// The end of the text is shown just after its last word.
  Span span(u32 index) const {
    return index == scene_.last() && index > 0 ? input_.span(scene_[index - 1]).after() : input_.span(scene_[index]);
  }
  Span marked() const { return edit_.removed == 0 ? insertionPoint() : span(edit_.at).to(span(edit_.end() - 1)); }
  Span insertionPoint() const {
    return input_.source.span(insertionOffset(scene_, edit_), insertionOffset(scene_, edit_));
  }

  std::string found(u32 index) const {
    if (index == scene_.last()) return scene_.entry() == Entry::File ? "the end of the file" : "the end of the line";
    std::string_view text = scene_.text(index);
    if (scene_.kind(index) == Tok::String) return "a string";
    if (scene_.kind(index) != Tok::Stray || isAscii(text)) return quoted(text);
    return fmt::format("{} (U+{:04X})", quoted(text), u32{utf8::decode(text, 0).codePoint});
  }

  std::string describe(Tok kind, u32 at) const {
    TokenSet expected = scene_.expected(at);
    if (isOperator(kind) && expected.has(Tok::Plus) && expected.has(Tok::Less)) return "an operator";
    if (isFixed(kind)) return quoted(spelling(kind));
    if (expected.has(Tok::Int) && expected.has(Tok::String) && expected.has(Tok::Name)) return "a value";
    if (kind == Tok::String) return "a string";
    if (kind != Tok::Name) return "a number";
    bool typeFollows = isAnyOf(scene_.kind(at - 1), {Tok::Colon, Tok::Of, Tok::Returns, Tok::TitleRef, Tok::TitleList});
    return typeFollows && !Scene::startsPhrase(expected) ? "a type" : "a name";
  }

  /// What may stand before token `at`, in a few words.
  std::string expectation(u32 at) const {
    const TokenSet expected = scene_.expected(at);
    std::vector<std::string> items;
    if (expected.has(Tok::Eof) && scene_.entry() == Entry::File &&
        (scene_.startsLine(at) || !expected.has(Tok::Plus))) {
      return std::string(kDeclarations[static_cast<u8>(scene_.language())]);
    }
    const bool statement = Scene::startsPhrase(expected) && !expected.has(Tok::Plus);
    const bool value = expected.has(Tok::Int) && expected.has(Tok::Name);
    if (statement) return "a statement";
    if (value) items.emplace_back("a value");
    if (!value && expected.has(Tok::Plus)) items.emplace_back("an operator");
    for (std::size_t index = 1; index < kTokenKinds && items.size() < kMostListed; ++index) {
      auto kind = static_cast<Tok>(index);
      bool asName = kind != Tok::Name && expected.has(Tok::Name) && scene_.recognizer().canName(kind);
      bool inExpression = (value || expected.has(Tok::Plus)) &&
                          !isAnyOf(kind, {Tok::Semicolon, Tok::Comma, Tok::Colon, Tok::RightParen, Tok::RightBracket,
                                          Tok::LeftBrace, Tok::Then, Tok::Do, Tok::Of, Tok::To});
      if (expected.has(kind) && !asName && !inExpression && kind != Tok::Real) items.push_back(describe(kind, at));
    }
    return items.empty() ? "the end of the line" : listOf(items);
  }

  /// The edit's insertions as text, if they can be spelt.
  std::optional<std::string> insertedText() const {
    std::string text;
    for (Tok kind : edit_.inserted) {
      if (!isFixed(kind) || isOperator(kind)) return std::nullopt;
      text += (isKeyword(kind) && !text.empty() ? " " : "") + std::string(spelling(kind));
    }
    return text;
  }

  void offerInsertion(Diagnostic& error) const {
    std::optional<std::string> text = insertedText();
    if (!text) return;
    error.suggest(fmt::format("add {}", quoted(*text)));
    const Tok first = edit_.inserted.front();
    const bool leads = edit_.at < scene_.last() && insertionPoint().begin == scene_[edit_.at].begin;
    if (isKeyword(first) || isAnyOf(first, {Tok::LeftBrace, Tok::RightBrace, Tok::Becomes, Tok::Equal})) {
      *text = leads ? *text + " " : " " + *text;
      if (leads && !scene_.startsLine(edit_.at)) *text = " " + *text;
    }
    error.replace(insertionPoint(), *text);
  }

  void missing() {
    const u32 at = edit_.at;
    const Tok kind = edit_.inserted.front();
    std::string wanted = describe(kind, at);
    if (at == 0 || (at < scene_.last() && scene_.startsLine(at) && insertionPoint().begin == scene_[at].begin)) {
      offerInsertion(report(span(at), fmt::format("expected {} before {}", wanted, found(at))));
    } else if (isFixed(kind)) {
      offerInsertion(report(insertionPoint(), fmt::format("expected {} after {}", wanted, found(at - 1))));
    } else {
      report(scene_.startsLine(at) ? insertionPoint() : span(at),
             fmt::format("expected {} after {}, but found {}", wanted, found(at - 1), found(at)));
    }
  }

  /// A `case` that has taken its block's `end` is to blame, unless the indentation says that the `end` is its own.
  u32 culprit() const {
    const u32 closer = edit_.at - (scene_.kind(edit_.at - 1) == Tok::Semicolon ? 2 : 1);
    if (scene_.kind(edit_.opener) != Tok::Begin || scene_.kind(closer) != Tok::End) return edit_.opener;
    const u32 inner = scene_.opener(closer);
    if (inner == kNone || scene_.kind(inner) != Tok::Case) return edit_.opener;
    bool ownEnd = scene_.indentation(closer) == scene_.indentation(inner) &&
                  scene_.indentation(inner) > scene_.indentation(edit_.opener);
    return ownEnd ? edit_.opener : inner;
  }

  void unclosed() {
    const u32 opener = culprit();
    const std::string closer = quoted(spelling(scene_.closerOf(opener)));
    std::string message = fmt::format("this {} is never closed", found(opener));
    if (isKeyword(scene_.kind(opener))) message += fmt::format(": its {} is missing", closer);
    Diagnostic& error = report(span(opener), std::move(message));
    offerInsertion(error);
    if (scene_.line(edit_.at - 1) != scene_.line(opener))
      error.note(insertionPoint(), fmt::format("its {} probably belongs here", closer));
  }

  void extra() {
    const u32 at = edit_.at;
    Diagnostic& error = report(
        marked(),
        fmt::format(fmt::runtime(scene_.closes(at) ? "this {} closes nothing" : "{} doesn't belong here"), found(at)));
    if (scene_.closes(at) || at < scene_.stop() || scene_.kind(at) == Tok::Semicolon) {
      error.suggest("remove it").replace(marked(), "");
    } else {
      error.suggest("expected " + expectation(at));
    }
  }

  void wrong() {
    std::optional<std::string> text = insertedText();
    const bool alike = text && edit_.cost < Edit::kFarFetched;
    Diagnostic& error = report(marked(), fmt::format("expected {}, but found {}",
                                                     alike ? quoted(*text) : expectation(edit_.at), found(edit_.at)));
    if (alike || (text && isKeyword(edit_.inserted.front()))) error.didYouMean(*text);
  }

  void misspelt() {
    const std::string_view keyword = spelling(edit_.inserted.front());
    std::string message = fmt::format("expected {}, but found {}", quoted(keyword), found(edit_.at));
    if (equalIgnoringCase(keyword, scene_.text(edit_.at))) {
      bool upper = keyword.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ") == std::string_view::npos;
      if (upper) message = fmt::format("{} must be in upper case, like every clause keyword in REA", found(edit_.at));
      if (keyword == foldCase(keyword)) message = fmt::format("the keyword {} must be in lower case", found(edit_.at));
    }
    report(marked(), std::move(message)).didYouMean(keyword);
  }

  void idiom() {
    const Idiom& idiom = *edit_.idiom;
    std::string message(idiom.message);
    if (std::size_t hole = message.find("{}"); hole != std::string::npos) message.replace(hole, 2, found(edit_.at));
    Diagnostic& error = report(marked(), std::move(message));
    if (idiom.rewrite.empty()) {
      error.suggest(std::string(idiom.suggestion));
    } else if (edit_.removed == 0) {
      offerInsertion(error);
    } else if (idiom.rewrite == kRemove) {
      error.suggest("remove it").replace(marked(), " ");
    } else {
      // A word that replaces a sign mustn't run into its neighbours.
      std::string_view text = input_.source.text();
      bool isWordy = isKeyword(edit_.inserted.front());
      bool spaceBefore = isWordy && marked().begin > 0 && text.substr(marked().begin - 1).find_first_of(" \t\n(") != 0;
      bool spaceAfter = isWordy && !text.substr(marked().end).starts_with(' ');
      error.didYouMean(idiom.rewrite)
          .replace(marked(), fmt::format("{}{}{}", spaceBefore ? " " : "", idiom.rewrite, spaceAfter ? " " : ""));
    }
  }

  void unreadable() {
    u32 at = scene_.stop();
    // A word that begins a line was only taken for the start of something.
    if (at > 0 && at < scene_.last() && scene_.startsLine(at - 1) && scene_.kind(at - 1) == Tok::Name &&
        scene_.expected(at - 1).has(Tok::Eof))
      --at;
    if (at == scene_.last() && scene_.opener(at) != kNone) {
      report(span(scene_.opener(at)), fmt::format("this {} is never closed", found(scene_.opener(at))));
      return;
    }
    report(span(at), fmt::format("expected {}, but found {}", expectation(at), found(at)));
  }

  static constexpr std::size_t kMostListed = 5;
  /// By language.
  static constexpr std::string_view kDeclarations[] = {
      "a declaration, such as 'room' or 'script', or a statement", "'action', 'function' or a variable's declaration",
      "a declaration, such as 'class', 'var', 'procedure' or 'state'", "a type, an action, a rule or 'WORLD'"};

  const Scene& scene_;
  const Edit& edit_;
  Input& input_;
};

}  // namespace

void explain(const Scene& scene, const Edit& edit) { Explainer(scene, edit).explain(); }

u32 insertionOffset(const Scene& scene, const Edit& edit) {
  const u32 at = edit.at;
  if (at == 0) return scene[0].begin;
  const Tok kind = edit.inserted.front();
  bool leads = kind == Tok::Name
                   ? scene.startsPhrase(at) || scene.kind(at - 1) == Tok::Semicolon
                   : isKeyword(kind) && !isAnyOf(kind, {Tok::Then, Tok::Do, Tok::Of, Tok::Begin, Tok::End, Tok::Until});
  return leads && at < scene.last() ? scene[at].begin : scene[at - 1].end;
}

}  // namespace fabula::syntax
