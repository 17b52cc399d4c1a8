// The requests about a whole file or game.

#include <algorithm>

#include "cli/assist/outline.hpp"
#include "cli/lsp/question.hpp"
#include "compiler/source/names.hpp"

namespace fabula::lsp {
namespace {

using assist::Colour;
using assist::Kind;
using assist::Symbol;
using assist::SymbolId;

enum TokenType : u32 {
  Variable,
  Parameter,
  Property,
  Function,
  Method,
  Event,
  Class,
  Enum,
  EnumMember,
  Struct,
  Namespace,
  Macro,
  Keyword,
  String,
  Number,
  Comment
};
constexpr std::array kTokenTypes{"variable", "parameter", "property",   "function", "method",    "event",
                                 "class",    "enum",      "enumMember", "struct",   "namespace", "macro",
                                 "keyword",  "string",    "number",     "comment"};
enum TokenModifier : u32 { kDeclaration = 1, kReadonly = 2, kDefaultLibrary = 4 };

struct Look {
  int symbolKind;  ///< The protocol's.
  TokenType token;
};

Look lookOf(Kind kind) {
  switch (kind) {
    case Kind::Room: return {3, Namespace};
    case Kind::Class: return {5, Class};
    case Kind::Method: return {6, Method};
    case Kind::Field: return {8, Property};
    case Kind::Enum: return {10, Enum};
    case Kind::Function:
    case Kind::Action:
    case Kind::Script:
    case Kind::ReaAction: return {12, Function};
    case Kind::Parameter: return {13, Parameter};
    case Kind::Constant: return {14, Variable};
    case Kind::Ending: return {17, EnumMember};
    case Kind::Thing:
    case Kind::ReaEntity: return {19, EnumMember};
    case Kind::EnumMember:
    case Kind::State: return {22, EnumMember};
    case Kind::Alias:
    case Kind::Record:
    case Kind::ReaType: return {23, Struct};
    case Kind::Event: return {24, Event};
    case Kind::Verb: return {25, Macro};
    default: return {13, Variable};
  }
}

bool isInOutline(const Symbol& symbol) { return symbol.whole && symbol.kind != Kind::Parameter; }

std::string labelOf(const assist::Snapshot& game, const Symbol& symbol) {
  return symbol.kind == Kind::Event ? std::string(game.sources().text(symbol.span)) : symbol.name;
}

Json treeOf(Question& question, std::vector<SymbolId> ids) {
  const assist::Index& index = question.game.index;
  std::erase_if(ids, [&](SymbolId id) { return !isInOutline(index[id]); });
  std::ranges::stable_sort(ids, {}, [&](SymbolId id) { return index[id].span.begin; });
  Json nodes = Json::array();
  for (const SymbolId id : ids) {
    const Symbol& symbol = index[id];
    Json& node = nodes.emplace_back();
    node["name"] = labelOf(question.game, symbol);
    node["kind"] = lookOf(symbol.kind).symbolKind;
    node["selectionRange"] = question.ruler.rangeOf(symbol.span);
    node["range"] = question.ruler.rangeOf({symbol.span.file, std::min(symbol.span.begin, symbol.whole.begin),
                                            std::max(symbol.span.end, symbol.whole.end)});
    node["children"] = treeOf(question, symbol.children);
  }
  return nodes;
}

Json listOf(Question& question, const std::vector<SymbolId>& ids) {
  const assist::Index& index = question.game.index;
  Json list = Json::array();
  for (const SymbolId id : ids) {
    const Symbol& symbol = index[id];
    Json location = question.locationOf(symbol.span);
    if (location.is_null()) continue;
    list.push_back({{"name", labelOf(question.game, symbol)},
                    {"kind", lookOf(symbol.kind).symbolKind},
                    {"location", std::move(location)}});
    if (symbol.parent) list.back()["containerName"] = index[symbol.parent].name;
  }
  return list;
}

}  // namespace

Json documentSymbol(Question& question) {
  const bool nests = question.client.can("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport");
  std::vector<SymbolId> ids;
  for (const SymbolId id : question.game.index.ids()) {
    const Symbol& symbol = question.game.index[id];
    if (symbol.span.file == question.file && isInOutline(symbol) && !(nests && symbol.parent)) ids.push_back(id);
  }
  return nests ? treeOf(question, std::move(ids)) : listOf(question, ids);
}

Json workspaceSymbols(Question& question) {
  constexpr std::size_t kMostSymbols = 1000;
  const std::string query = foldCase(cli::textIn(question.parameters, "query"));
  std::vector<SymbolId> ids;
  for (const SymbolId id : question.game.index.ids()) {
    const Symbol& symbol = question.game.index[id];
    if (isInOutline(symbol) && ids.size() < kMostSymbols && assist::hasLetters(labelOf(question.game, symbol), query))
      ids.push_back(id);
  }
  return listOf(question, ids);
}

Json foldingRange(Question& question) {
  Json ranges = Json::array();
  for (const assist::Fold& fold : assist::foldsOf(question.game, question.file)) {
    ranges.push_back({{"startLine", fold.first - 1}, {"endLine", fold.last - 1}});
    if (fold.comment) ranges.back()["kind"] = "comment";
  }
  return ranges;
}

Json semanticLegend() {
  return {{"tokenTypes", kTokenTypes}, {"tokenModifiers", {"declaration", "readonly", "defaultLibrary"}}};
}

Json semanticTokens(Question& question) {
  const bool onlyNames = question.client.said("/initializationOptions/hasGrammars") == true;
  const Span wanted = question.range();
  std::vector<u32> data;
  LineColumn last;
  for (const Colour& colour : assist::coloursOf(question.game, question.file)) {
    if (colour.span.end <= wanted.begin || colour.span.begin >= wanted.end ||
        (onlyNames && colour.of > Colour::Of::Builtin))
      continue;
    constexpr std::array kTypes{Variable, Function, Keyword, String, Number, Comment};
    u32 type = kTypes[static_cast<u8>(colour.of)],
        modifiers = colour.of == Colour::Of::Builtin ? u32{kDefaultLibrary} : 0;
    if (colour.use != nullptr) {
      const Kind kind = question.game.index[colour.use->symbol].kind;
      type = lookOf(kind).token;
      modifiers = (colour.use->declares ? u32{kDeclaration} : 0) | (kind == Kind::Constant ? u32{kReadonly} : 0);
    }
    const LineColumn place = question.ruler.locate(question.file, colour.span.begin);
    const u32 length = cli::countUnits(question.game.sources().text(colour.span), question.client.unit());
    data.insert(data.end(), {place.line - last.line, place.column - (place.line == last.line ? last.column : 0), length,
                             type, modifiers});
    last = place;
  }
  return {{"data", data}};
}

}  // namespace fabula::lsp
