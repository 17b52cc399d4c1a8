#include "cli/assist/scope.hpp"

#include <algorithm>

#include "compiler/check/dialect.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

TypeId elementOf(const Types& types, TypeId collection) {
  if (!collection || !types[collection].isCollection()) return {};
  return types[collection].kind == TypeKind::Array ? TypeId(types[collection].of)
                                                   : valueOfDictionary(types, collection);
}

bool holds(Span span, u32 offset) { return span.begin <= offset && offset <= span.end; }

}  // namespace

std::vector<SymbolId> membersOf(const Index& index, SymbolId owner) {
  std::vector<SymbolId> members;
  for (; owner; owner = index[owner].base) {
    for (const SymbolId child : index[owner].children) {
      members.push_back(child);
      for (const SymbolId inner : index[child].children) {
        if (index[child].kind == Kind::State && index[inner].kind != Kind::Local) members.push_back(inner);
      }
    }
  }
  return members;
}

SymbolId memberNamed(const Index& index, SymbolId owner, std::string_view name, std::optional<Kind> kind) {
  const std::span<const SymbolId> namesakes = index.named(name);
  for (; owner; owner = index[owner].base) {
    // A declaration's members are entered right after it.
    for (auto id = std::ranges::upper_bound(namesakes, owner); id != namesakes.end(); ++id) {
      const Symbol& symbol = index[*id];
      if (!symbol.parent || (symbol.parent != owner && index[symbol.parent].parent != owner)) break;
      if (kind ? symbol.kind == *kind : symbol.kind != Kind::State && symbol.kind != Kind::Event) return *id;
    }
  }
  return {};
}

Scope::Scope(const Snapshot& snapshot, SourceId file, u32 offset)
    : game(snapshot), language(game.languageOf(file)), plays(game.treeOf(file) == nullptr) {
  if (plays) return;
  // A body that lacks its end stops at its last word.
  const std::string_view before = game.sources()[file].text().substr(0, offset);
  const auto lastWord = static_cast<u32>(before.find_last_not_of(" \t\n") + 1);
  if (!before.substr(0, lastWord).ends_with('}')) offset = lastWord;
  inner_ = game.index.around(file, offset);
  self_ = enclosing(Kind::Class);
  addLocals(file, offset);
  if (language == Language::Rea) addRuleFields(file, offset);
  const SymbolId state = enclosing(Kind::State);
  for (const SymbolId id : membersOf(game.index, self_)) {
    const Symbol& member = game.index[id];
    const bool ofOtherState = game.index[member.parent].kind == Kind::State && member.parent != state;
    if (member.kind != Kind::State && member.kind != Kind::Event && !ofOtherState) nearby_.push_back(id);
  }
}

void Scope::addLocals(SourceId file, u32 offset) {
  if (!inner_) return;
  const ast::File& tree = *game.treeOf(file);
  const Span whole = game.index[inner_].whole;
  std::vector<Span> ended;
  for (const ast::Stmt& statement : tree.stmts) {
    const Span span = statement.span;
    if (statement.kind != ast::StmtKind::Declare && span.begin >= whole.begin && span.end < offset)
      ended.push_back(span);
  }
  for (const SymbolId id : game.index[inner_].children) {
    const Symbol& local = game.index[id];
    const auto hides = [&](Span span) { return holds(span, local.span.begin); };
    if ((local.kind == Kind::Local || local.kind == Kind::Parameter) && local.span.end <= offset &&
        std::ranges::none_of(ended, hides)) {
      nearby_.insert(nearby_.begin(), id);
    }
  }
}

// A rule that is being typed may have no tree yet, so its type is read from the text.
void Scope::addRuleFields(SourceId file, u32 offset) {
  const std::string_view text = game.sources()[file].text();
  for (const std::string_view word : {"RULE", "REMOVE", "FROM"}) {
    const std::size_t at = text.rfind(word, offset);
    if (at == std::string_view::npos || inner_ || text.substr(at, offset - at).find(';') != std::string_view::npos)
      continue;
    const Phrase phrase(language, text, static_cast<u32>(at), offset);
    if (const SymbolId type = game.index.find(Kind::ReaType, phrase.spelling(1))) self_ = type;
  }
  for (const ast::Rule& rule : game.treeOf(file)->rules) {
    if (holds(rule.span, offset)) self_ = game.index.find(Kind::ReaType, (*game.treeOf(file))[rule.type]);
  }
}

SymbolId Scope::enclosing(Kind kind) const {
  SymbolId id = inner_;
  while (id && game.index[id].kind != kind) id = game.index[id].parent;
  return id;
}

bool Scope::sees(const Symbol& symbol) const {
  switch (symbol.kind) {
    case Kind::Variable:
    case Kind::Function:
    case Kind::Action:
    case Kind::EnumMember: return true;
    case Kind::Constant: return !symbol.parent;
    case Kind::Class:
    case Kind::Thing:
    case Kind::Room:
    case Kind::ReaEntity:
    case Kind::ReaType:
    case Kind::Enum: return check::dialectOf(language).namesWorld;
    default: return false;
  }
}

Meaning Scope::ofType(TypeId type) const {
  if (!type) return {};
  const Type& row = game.module().types[type];
  if (row.kind == TypeKind::Reference) return ofType(TypeId(row.of));
  // A field of an array of REA entities stands for all of theirs.
  const bool column = row.kind == TypeKind::Array && game.module().types[TypeId(row.of)].kind == TypeKind::ReaEntity;
  const auto owner = game.index.ownersOfTypes.find(column ? row.of : type.index);
  const bool owns = owner != game.index.ownersOfTypes.end() && row.kind != TypeKind::Enum;
  return {.type = type, .owner = owns ? owner->second : SymbolId()};
}

Meaning Scope::ofSymbol(SymbolId id) const {
  if (!id) return {};
  const Symbol& symbol = game.index[id];
  Meaning meaning = ofType(symbol.type);
  meaning.symbol = id;
  if (symbol.kind == Kind::ReaEntity) meaning.owner = symbol.base;
  if (symbol.kind == Kind::Class || symbol.kind == Kind::ReaType || symbol.kind == Kind::Enum ||
      symbol.kind == Kind::Room)
    meaning.owner = id;
  return meaning;
}

Meaning Scope::ofName(std::string_view name, TypeId wanted, bool called) const {
  const Index& index = game.index;
  const auto isRoutine = [&](SymbolId id) {
    return index[id].kind == Kind::Function || index[id].kind == Kind::Method || index[id].kind == Kind::Action;
  };
  for (const SymbolId id : nearby_) {
    if ((!called || isRoutine(id)) && equalIgnoringCase(index[id].name, name)) return ofSymbol(id);
  }
  if (equalIgnoringCase(name, "self") || name == "this") return {.owner = self_};
  if (equalIgnoringCase(name, "result") && inner_) return ofType(index[inner_].type);
  if (equalIgnoringCase(name, "sender")) return ofType(kEntity);
  if (self_ && equalIgnoringCase(name, "position")) return ofType(kPoint);
  if (name == "noun1" || name == "noun2") return ofType(kThing);

  const std::string exact = normalize(name);
  const auto rank = [&](SymbolId id) {
    const Symbol& symbol = index[id];
    return std::tuple(!wanted || symbol.type != wanted, symbol.name != exact, symbol.kind,
                      game.isLibrary(symbol.span.file));
  };
  SymbolId best;
  for (const SymbolId id : index.named(name)) {
    if (sees(index[id]) && (!called || isRoutine(id)) && (!best || rank(id) < rank(best))) best = id;
  }
  return ofSymbol(best);
}

Meaning Scope::meaningOf(const Phrase& phrase, u32 last, TypeId wanted) const {
  // Back to the first name, and then forwards again.
  std::vector<u32> steps;
  for (u32 at = last; at < phrase.size() && steps.size() < kMaxNesting;) {
    steps.push_back(at);
    if (phrase.kind(at) == Tok::RightParen || phrase.kind(at) == Tok::RightBracket) {
      const u32 opener = phrase.opener(at);
      at = opener == kNone ? kNone : opener - 1;
    } else {
      at = phrase.kind(at - 1) == Tok::Dot ? at - 2 : kNone;
    }
  }
  Meaning meaning;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    std::string_view name = phrase.spelling(*step);
    if (phrase.kind(*step) == Tok::RightBracket) {
      meaning = ofType(elementOf(game.module().types, meaning.type));
    } else if (phrase.kind(*step) == Tok::RightParen) {
      meaning.symbol = {};
    } else if (step == steps.rbegin()) {
      const bool called = phrase.language != Language::Carl && phrase.kind(*step + 1) == Tok::LeftParen;
      meaning = ofName(name.substr(0, name.find('#')), steps.size() == 1 ? wanted : TypeId(), called);
      const std::vector<const BuiltinInfo*> overloads = builtinsNamed(name, language);
      if (!meaning.symbol && !meaning.owner && !overloads.empty() && !overloads[0]->result.empty())
        meaning = ofType(signatureType(overloads[0]->result[0]));
    } else if (const SymbolId member = meaning.owner ? memberNamed(game.index, meaning.owner, name) : SymbolId()) {
      meaning = ofSymbol(member);
    } else {
      meaning = equalIgnoringCase(name, "position") ? ofType(kPoint) : Meaning();
    }
  }
  return meaning;
}

std::vector<const BuiltinInfo*> Scope::builtinsAt(const Phrase& phrase, u32 callee) const {
  if (callee == kNone || phrase.kind(callee - 1) == Tok::Dot || ofName(phrase.spelling(callee), {}, true).symbol)
    return {};
  return builtinsNamed(phrase.spelling(callee), plays ? Language::Scriptarin : language);
}

std::vector<TypeId> Scope::wantedBy(const Phrase& phrase, Phrase::Call call) const {
  std::vector<TypeId> wanted;
  if (call.callee == kNone) return wanted;
  for (const BuiltinInfo* builtin : builtinsAt(phrase, call.callee)) {
    if (call.argument < builtin->parameters.size()) wanted.push_back(signatureType(builtin->parameters[call.argument]));
  }
  const SymbolId routine = meaningOf(phrase, call.callee).symbol;
  if (routine && call.argument < game.index[routine].children.size()) {
    const Symbol& parameter = game.index[game.index[routine].children[call.argument]];
    if (parameter.kind == Kind::Parameter && parameter.type) wanted.push_back(parameter.type);
  }
  return wanted;
}

bool Scope::wantsScript(const Phrase& phrase, Phrase::Call call) const {
  const Word* word =
      call.callee != kNone && call.argument == 0 ? wordNamed(phrase.spelling(call.callee), language) : nullptr;
  return word != nullptr && word->usage.find("(script") != std::string_view::npos;
}

}  // namespace fabula::assist
