// The requests about the name at the cursor.

#include <fmt/core.h>

#include "cli/lsp/question.hpp"

namespace fabula::lsp {
namespace {

using assist::Description;
using assist::Kind;
using assist::Use;

/// The protocol's CompletionItemKind.
int completionKindOf(Kind kind) {
  switch (kind) {
    case Kind::Text: return 12;
    case Kind::Method: return 2;
    case Kind::Function:
    case Kind::Action:
    case Kind::Script:
    case Kind::ReaAction: return 3;
    case Kind::Field: return 5;
    case Kind::Class:
    case Kind::Alias:
    case Kind::Type: return 7;
    case Kind::Room: return 9;
    case Kind::Enum: return 13;
    case Kind::Keyword: return 14;
    case Kind::EnumMember:
    case Kind::State: return 20;
    case Kind::Constant:
    case Kind::Thing:
    case Kind::ReaEntity:
    case Kind::Ending: return 21;
    case Kind::Record:
    case Kind::ReaType: return 22;
    case Kind::Event: return 23;
    case Kind::Verb: return 24;
    default: return 6;
  }
}

Json markup(const Client& client, const std::string& formats, const std::string& text) {
  return {{"kind", client.lists("textDocument/" + formats, "markdown") ? "markdown" : "plaintext"}, {"value", text}};
}

assist::Spot spotOf(const Question& question) {
  const std::string_view text = question.typed[SourceId(0)].text();
  return {question.game, question.file, text,
          question.client.offsetOf(text, cli::memberOf(question.parameters, "position"))};
}

std::vector<Use> usesAtCursor(const Question& question) {
  const Use* use = question.game.index.useAt(question.file, question.offset());
  return use != nullptr ? question.game.index.usesOf(use->symbol) : std::vector<Use>();
}

Json locationsOf(Question& question, const std::vector<Use>& uses) {
  Json locations = Json::array();
  for (const Use& use : uses) {
    if (Json location = question.locationOf(use.span); !location.is_null()) locations.push_back(std::move(location));
  }
  return locations;
}

}  // namespace

Span Question::range() const {
  const Json& range = cli::memberOf(parameters, "range");
  const std::string_view text = source().text();
  if (range.is_null()) return source().span(0, static_cast<u32>(text.size()));
  return source().span(client.offsetOf(text, cli::memberOf(range, "start")),
                       client.offsetOf(text, cli::memberOf(range, "end")));
}

Json Question::locationOf(Span span) {
  if (span.file != std::exchange(lastFile, span.file)) lastUri = client.uriOf(game.pathOf(span.file));
  return lastUri.empty() ? Json() : Json{{"uri", lastUri}, {"range", ruler.rangeOf(span)}};
}

Json completion(Question& question) {
  const assist::Spot spot = spotOf(question);
  const assist::Completions found = question.completer.complete(spot);
  const Json range = Ruler(question.typed, question.client.unit()).rangeOf({SourceId(0), found.begin, spot.offset});
  Json items = Json::array();
  for (const assist::Completion& each : found.items) {
    Json& item = items.emplace_back();
    item["label"] = each.label;
    item["kind"] = completionKindOf(each.kind);
    item["sortText"] = fmt::format("{:03}", items.size());
    item["textEdit"]["range"] = range;
    item["textEdit"]["newText"] = each.label;
    if (!each.description.code.empty()) item["detail"] = each.description.code;
    if (each.description.text.empty()) continue;
    item["documentation"] =
        markup(question.client, "completion/completionItem/documentationFormat", each.description.text);
  }
  return {{"isIncomplete", found.incomplete}, {"items", std::move(items)}};
}

Json hover(Question& question) {
  constexpr std::array kLanguages{"adventure", "carl", "scriptarin", "rea"};
  const assist::Hover found = assist::hoverAt(question.game, question.file, question.offset());
  if (found.descriptions.empty()) return nullptr;
  const bool fenced = question.client.lists("textDocument/hover/contentFormat", "markdown");
  const char* language = kLanguages[static_cast<u8>(found.language)];
  std::string text;
  for (const Description& each : found.descriptions) {
    if (!each.code.empty())
      text += fenced ? fmt::format("```fabula-{}\n{}\n```\n", language, each.code) : each.code + '\n';
    if (!each.text.empty()) text += each.text + "\n\n";
  }
  text.erase(text.find_last_not_of('\n') + 1);
  return {{"contents", markup(question.client, "hover/contentFormat", text)},
          {"range", question.ruler.rangeOf(found.span)}};
}

Json signatureHelp(Question& question) {
  const assist::Signatures found = assist::signaturesAt(spotOf(question));
  if (found.overloads.empty()) return nullptr;
  const Client& client = question.client;
  const bool offsets =
      client.can("textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport");
  Json signatures = Json::array();
  for (const Description& each : found.overloads) {
    const auto units = [&](u32 bytes) { return cli::countUnits(each.code.substr(0, bytes), client.unit()); };
    Json parameters = Json::array();
    for (const auto& [begin, end] : each.parameters)
      parameters.emplace_back()["label"] =
          offsets ? Json{units(begin), units(end)} : Json(each.code.substr(begin, end - begin));
    signatures.push_back(
        {{"label", each.code},
         {"documentation", markup(client, "signatureHelp/signatureInformation/documentationFormat", each.text)},
         {"parameters", std::move(parameters)}});
  }
  return {
      {"signatures", std::move(signatures)}, {"activeSignature", found.active}, {"activeParameter", found.argument}};
}

// An event is defined by all that listen for it, and anything else by the one declaration that the checker chose.
Json definition(Question& question) {
  const assist::Index& index = question.game.index;
  const Use* use = index.useAt(question.file, question.offset());
  if (use == nullptr) return nullptr;
  const assist::Symbol& symbol = index[use->symbol];
  if (symbol.kind != Kind::Event && symbol.kind != Kind::Action) return locationsOf(question, {{symbol.span}});
  std::vector<Use> listeners = index.usesOf(use->symbol);
  std::erase_if(listeners, [](const Use& each) { return !each.declares; });
  return locationsOf(question, listeners);
}

Json references(Question& question) {
  std::vector<Use> uses = usesAtCursor(question);
  if (cli::memberOf(cli::memberOf(question.parameters, "context"), "includeDeclaration") == false)
    std::erase_if(uses, [](const Use& use) { return use.declares; });
  return locationsOf(question, uses);
}

Json documentHighlight(Question& question) {
  Json highlights = Json::array();
  for (const Use& use : usesAtCursor(question)) {
    if (use.span.file == question.file) highlights.emplace_back()["range"] = question.ruler.rangeOf(use.span);
  }
  return highlights;
}

}  // namespace fabula::lsp
