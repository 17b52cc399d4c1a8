#include "cli/assist/describe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/assist/manifest.hpp"
#include "cli/console/output.hpp"
#include "cli/play/line.hpp"

namespace fabula::assist {
namespace {

std::string_view trimmed(std::string_view text, std::string_view signs = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(signs), text.size()));
  return text.substr(0, text.find_last_not_of(signs) + 1);
}

/// The comment that ends a declaration's line, or else those right above it.
std::string commentOn(const Snapshot& game, const Symbol& symbol) {
  constexpr u32 kMostLines = 40, kLongestLine = 2000;
  constexpr std::string_view kMarks = " \t/*#";
  if (!symbol.span || game.treeOf(symbol.span.file) == nullptr || symbol.kind == Kind::Parameter) return {};
  const SourceFile& file = game.sources()[symbol.span.file];
  const Language language = game.languageOf(file.id());
  const u32 line = file.lineOf(symbol.span.begin),
            lineEnd = file.lineStart(line) + static_cast<u32>(file.line(line).size());
  // On its parent's line, they are the parent's.
  if (symbol.parent && file.lineOf(game.index[symbol.parent].span.begin) == line &&
      game.index[symbol.parent].span.end > 0)
    return {};
  std::string text;
  bool inBlock = false;
  for (u32 above = line - 1; above > 0 && line - above < kMostLines; --above) {
    const std::string_view written = trimmed(file.line(above));
    const bool remark = written.starts_with(language == Language::Carl ? "#" : "//");
    inBlock |= !remark && written.ends_with("*/") && (written.starts_with("/*") || written.find("/*") == written.npos);
    if (!remark && !inBlock) break;
    inBlock &= !written.starts_with("/*");
    if (!trimmed(written, kMarks).starts_with("fabula:")) text = std::string(trimmed(written, kMarks)) + '\n' + text;
  }
  const Phrase rest(language, file.text(), symbol.span.end, std::min(lineEnd, symbol.span.end + kLongestLine));
  if (!rest.comments.empty()) {
    const std::string_view own =
        trimmed(file.text().substr(rest.comments[0].begin, rest.comments[0].end - rest.comments[0].begin), kMarks);
    if (!own.starts_with("fabula:")) text += own;
  }
  return std::string(trimmed(text, "\n"));
}

/// A declaration as it is written, on one line and without its body.
Description headOf(const Snapshot& game, const Symbol& symbol, bool endIsUnknown = false) {
  constexpr u32 kLongestHead = 1000;
  Span whole = symbol.whole;
  if (endIsUnknown) whole.end = static_cast<u32>(game.sources()[whole.file].text().size());
  const Phrase phrase(game.languageOf(whole.file), game.sources()[whole.file].text(), whole.begin,
                      std::min(whole.end, whole.begin + kLongestHead));
  Description head;
  int depth = 0;
  auto parameter = symbol.children.begin();
  for (u32 at = 0; at < phrase.size(); ++at) {
    const Tok kind = phrase.kind(at);
    if (kind == Tok::LeftBrace || (kind == Tok::Semicolon && depth == 0 && phrase.language != Language::Carl)) break;
    depth += (kind == Tok::LeftParen ? 1 : 0) - (kind == Tok::RightParen ? 1 : 0);
    if (at > 0 && phrase.tokens[at - 1].end != phrase.tokens[at].begin) head.code += ' ';
    const auto begin = static_cast<u32>(head.code.size());
    head.code += phrase.spelling(at);
    if (parameter == symbol.children.end() || game.index[*parameter].span.begin != phrase.tokens[at].begin) continue;
    if (game.index[*parameter++].kind == Kind::Parameter) head.parameters.emplace_back(begin, head.code.size());
  }
  return head;
}

/// `name(int, string): bool`, or as CARL calls it.
Description callOf(std::string name, const std::vector<std::string>& parameters, const std::string& result,
                   Language language) {
  const bool carl = language == Language::Carl;
  Description call{std::move(name) + (carl ? "" : "(")};
  for (const std::string& parameter : parameters) {
    call.code += carl ? " " : call.parameters.empty() ? "" : ", ";
    call.parameters.emplace_back(call.code.size(), call.code.size() + parameter.size());
    call.code += parameter;
  }
  call.code += (carl ? "" : ")") + (result.empty() ? "" : (carl ? " returns " : ": ") + result);
  return call;
}

std::string variableOf(const Snapshot& game, const Symbol& symbol) {
  const Symbol* owner = symbol.parent ? &game.index[symbol.parent] : nullptr;
  std::string code = symbol.kind == Kind::Constant ? "const " : symbol.kind == Kind::Parameter ? "" : "var ";
  if (symbol.kind == Kind::Field && owner != nullptr) code = owner->name + '.';
  code += symbol.name;
  if (symbol.type && symbol.type != kError) {
    const Type& type = game.module().types[symbol.type];
    if (type.kind == TypeKind::Reference) code.insert(0, "var ");
    code += ": " + typeName(game.module(), type.kind == TypeKind::Reference ? TypeId(type.of) : symbol.type,
                            game.languageOf(symbol.span.file));
  }
  if (symbol.value) {
    const std::string_view value = game.sources().text(symbol.value);
    code += " = " + cli::clipped(value, "…", std::min<std::size_t>(value.find('\n'), 80));
  }
  return code;
}

Description codeOf(const Snapshot& game, const Symbol& symbol) {
  const std::string description = symbol.value ? ' ' + cli::clipped(game.sources().text(symbol.value)) : "";
  switch (symbol.kind) {
    case Kind::Variable:
    case Kind::Constant:
    case Kind::Local:
    case Kind::Parameter:
    case Kind::Field: return {variableOf(game, symbol)};
    case Kind::Verb: return {"verbs " + symbol.name};
    case Kind::Alias:
    case Kind::Enum: return {"type " + headOf(game, symbol, true).code};
    case Kind::Record: return {"type " + symbol.name + " = record"};

    case Kind::ReaType: return {symbol.name + " = { }"};
    case Kind::EnumMember: return {game.index[symbol.parent].name + '.' + symbol.name};
    default: break;
  }
  if (symbol.kind == Kind::Thing && !symbol.parent) return {"item " + symbol.name + description};
  if (symbol.kind == Kind::Event && !symbol.span) return {"event \"" + symbol.name + '"'};
  if (symbol.span.begin == symbol.span.end) return {"class " + symbol.name};
  if (game.treeOf(symbol.span.file) != nullptr || !symbol.function) return headOf(game, symbol);
  const Function& native = game.module().functions[symbol.function];
  std::vector<std::string> parameters;
  for (const TypeId type : native.parameters) parameters.push_back(typeName(game.module(), type));
  return callOf(symbol.name, parameters, native.result == kVoid ? "" : typeName(game.module(), native.result),
                Language::Adventure);
}

std::vector<Description> builtinsCalled(const Snapshot& game, std::string_view name, Language language, bool plays) {
  std::vector<Description> found;
  for (const BuiltinInfo* builtin : builtinsNamed(name, plays ? Language::Scriptarin : language))
    found.push_back(describe(game.module(), *builtin, language));
  if (const Word* word = wordNamed(name, language)) found.push_back(describe(*word));
  return found;
}

Hover hoverInManifest(const SourceFile& file, u32 offset) {
  for (const JsonString& string : stringsIn(file.text())) {
    if (offset < string.begin || offset > string.end) continue;
    for (const Choice& choice : choicesFor(string)) {
      if (choice.text == file.text().substr(string.begin, string.end - string.begin) && !choice.description.empty())
        return {file.span(string.begin, string.end), {{.text = std::string(choice.description)}}};
    }
  }
  return {};
}

}  // namespace

Description describe(const Snapshot& game, SymbolId id) {
  const Symbol& symbol = game.index[id];
  Description description = codeOf(game, symbol);
  description.text = commentOn(game, symbol);
  if (description.text.empty() && symbol.family != id) description.text = commentOn(game, game.index[symbol.family]);
  return description;
}

Description describe(const Module& module, const BuiltinInfo& builtin, Language language) {
  const auto nameOf = [&](char letter) {
    if (letter == 'a' || letter == 'D') return std::string(letter == 'a' ? "array" : "dictionary");
    const TypeId type = signatureType(letter);
    return letter == 'x' || type == kError ? "value" : typeName(module, type, language);
  };
  std::vector<std::string> parameters;
  for (const char letter : builtin.parameters) parameters.push_back(nameOf(letter));
  Description call = callOf(spellingOf(builtin, language), parameters,
                            builtin.result.empty() ? "" : nameOf(builtin.result[0]), language);
  call.text = builtin.description;
  return call;
}

Description describe(const Word& word) {
  Description description{std::string(word.usage), std::string(word.description)};
  for (std::size_t at = word.usage.find('('); at < word.usage.size() - 1;) {
    const std::size_t begin = word.usage.find_first_not_of("(, ", at);
    at = word.usage.find_first_of(",)", begin);
    description.parameters.emplace_back(begin, at);
  }
  return description;
}

Hover hoverAt(const Snapshot& game, SourceId id, u32 offset) {
  if (const Use* use = game.index.useAt(id, offset)) {
    const SourceId home = game.index[use->symbol].span.file;
    return {use->span, {describe(game, use->symbol)}, game.languageOf(home ? home : id)};
  }
  const SourceFile& file = game.sources()[id];
  const Role role = roleOf(file.path());
  if (role == Role::Manifest) return hoverInManifest(file, offset);
  if (role == Role::Data) return {};
  const Phrase phrase = Spot{game, id, file.text(), std::min(offset + 1, static_cast<u32>(file.text().size()))}.lead();
  u32 last = phrase.size() - 1;
  if (!syntax::isWord(phrase.kind(last))) --last;
  if (!syntax::isWord(phrase.kind(last)) || phrase.tokens[last].end < offset || phrase.kind(last - 1) == Tok::Dot)
    return {};
  const Span span = file.span(phrase.tokens[last].begin, phrase.tokens[last].end);
  if (const cli::KeywordInfo* command =
          role == Role::Play && last == 0 ? cli::findKeyword(phrase.spelling(0)) : nullptr)
    return {span, {{fmt::format("{} {}", command->name, command->operands), std::string(command->help) + '.'}}};
  return {span, builtinsCalled(game, phrase.spelling(last), phrase.language, role == Role::Play), phrase.language};
}

Signatures signaturesAt(const Spot& spot) {
  const Snapshot& game = spot.game;
  const Role role = roleOf(game.sources()[spot.file].path());
  if (role != Role::Script && role != Role::Play) return {};
  Phrase phrase = spot.lead();
  // In CARL an argument ends with a space, so one that touches the cursor is still being typed.
  if (phrase.language == Language::Carl && phrase.size() > 0 && phrase.tokens.back().end >= spot.offset &&
      !syntax::isFixed(phrase.tokens.back().kind)) {
    phrase.tokens.pop_back();
  }
  Phrase::Call call = phrase.calls().back();
  if (call.callee == kNone) return {};
  const Scope scope(game, spot.file, spot.oldOffset());
  const std::string_view name = phrase.spelling(call.callee);
  SymbolId routine = scope.meaningOf(phrase, call.callee).symbol;
  if (!routine && phrase.kind(call.callee - 1) == Tok::Dot) routine = game.index.find(Kind::Event, name);
  if (!routine && call.argument > 0 && scope.wantsScript(phrase, {call.callee})) {
    routine = game.index.find(Kind::Script, phrase.spelling(call.callee + 2));
    call.argument -= routine ? 1 : 0;
  }
  Signatures found{
      routine ? std::vector{describe(game, routine)} : builtinsCalled(game, name, phrase.language, scope.plays), 0,
      call.argument};
  const auto fits = std::ranges::find_if(
      found.overloads, [&](const Description& each) { return each.parameters.size() > call.argument; });
  if (fits != found.overloads.end()) found.active = static_cast<u32>(fits - found.overloads.begin());
  return found;
}

}  // namespace fabula::assist
