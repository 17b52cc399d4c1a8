#include "cli/assist/completion.hpp"

#include <algorithm>

#include "cli/assist/manifest.hpp"
#include "cli/assist/plays.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

using syntax::isAnyOf;
using syntax::Recognizer;
using syntax::Situation;

/// Takes the word or the string that the cursor is in off the phrase. Gives where its letters start.
u32 takeTyped(Phrase& phrase, u32 offset, bool& inString) {
  if (phrase.size() == 0) return offset;
  const syntax::Token last = phrase.tokens.back();
  inString = last.kind == Tok::String && (offset < last.end || (last.damaged && offset == last.end));
  if (!inString && (!syntax::isWord(last.kind) || last.end < offset)) return offset;
  phrase.tokens.pop_back();
  return last.begin + (inString ? 1 : 0);
}

bool isInComment(const Phrase& phrase, u32 offset) {
  if (phrase.comments.empty()) return false;
  const syntax::Token last = phrase.comments.back();
  return offset < last.end ||
         (offset == last.end && !phrase.text.substr(last.begin, last.end - last.begin).ends_with("*/"));
}

void offerEvents(Offers& offers, const Snapshot& game, std::string_view typed) {
  for (const SymbolId id : game.index.ids()) {
    const Symbol& symbol = game.index[id];
    // The text that is being typed is an event too.
    const bool itself = !symbol.span && symbol.name == typed && game.index.usesOf(id).size() < 2;
    if ((symbol.kind == Kind::Event || symbol.kind == Kind::Action) && !itself) offers.add(id);
  }
}

/// What may follow a phrase within an expression, in a script or a play.
class Values {
 public:
  Values(const Scope& scope, const Phrase& phrase, Offers& offers)
      : scope_(scope), index_(scope.game.index), phrase_(phrase), offers_(offers), call_(phrase.calls().back()) {}

  void offerInString(std::string_view typed) {
    const u32 last = phrase_.size() - 1;
    if (equalIgnoringCase(phrase_.spelling(last - 1), "state") && phrase_.kind(last - 2) == Tok::Dot)
      offerMembers(scope_.meaningOf(phrase_, last - 3).owner, {Kind::State});
    for (const BuiltinInfo* builtin : scope_.builtinsAt(phrase_, call_.callee)) {
      if (builtin->id == Builtin::FireEvent || builtin->id == Builtin::WaitEvent)
        offerEvents(offers_, scope_.game, typed);
      if (call_.argument < builtin->names.size()) offerResources(builtin->names[call_.argument]);
      if (builtin->home != BuiltinHome::World || call_.argument > 0) continue;
      for (const GridMap& map : scope_.game.module().maps) offers_.add(map.name, Kind::Text);
    }
  }

  void offerMembers(SymbolId owner, std::initializer_list<Kind> kinds) {
    for (const SymbolId id : membersOf(index_, owner)) {
      if (std::ranges::count(kinds, index_[id].kind) > 0) offers_.add(id);
    }
  }

  void offerAfterDot(bool sends) {
    Meaning meaning = scope_.meaningOf(phrase_, phrase_.size() - 2);
    for (const u32 local : unreadLocals()) {
      if (!equalIgnoringCase(phrase_.spelling(local), phrase_.spelling(phrase_.size() - 2))) continue;
      for (const Kind kind : {Kind::Record, Kind::Class}) {
        if (const SymbolId type = index_.find(kind, phrase_.spelling(local + 2))) meaning = {.owner = type};
      }
    }
    const bool entity = meaning.type == kEntity || (meaning.owner && index_[meaning.owner].kind == Kind::Class);
    if (sends) return meaning.owner ? offerMembers(meaning.owner, {Kind::Event}) : offers_.addAll({Kind::Event});
    offerMembers(meaning.owner, {Kind::Field, Kind::Constant, Kind::Method, Kind::EnumMember, Kind::Thing});
    const bool pascal = scope_.language == Language::Scriptarin;
    const auto offer = [&](bool fits, std::initializer_list<const char*> names) {
      for (const char* name : fits ? names : std::initializer_list<const char*>()) offers_.add(name, Kind::Field);
    };
    offer(entity, {"Name", "Position", "Speed", "state"});
    offer(meaning.type == kPoint, {pascal ? "X" : "x", pascal ? "Y" : "y"});
    offer(meaning.type == kThing, {"position"});
  }

  void offerNames(bool statement) {
    if (scope_.wantsScript(phrase_, call_)) return offers_.addAll({Kind::Script});
    const std::vector<TypeId> wanted = wantedTypes();
    const auto fits = [&](TypeId type) { return std::ranges::count(wanted, type) > 0; };
    if (fits(kDirection)) {
      for (const std::string_view direction : kDirections) offers_.add(std::string(direction), Kind::EnumMember);
    }
    if (fits(kBool) && !statement) {
      for (const char* truth : {"true", "false"}) offers_.add(truth, Kind::Keyword);
    }
    const bool scenery = wantsScenery();
    for (const bool likely : {true, false}) {
      const auto offer = [&](SymbolId id) {
        const Symbol& symbol = index_[id];
        if (likely ? fits(symbol.type) : !scenery && (!statement || canLead(symbol))) offers_.add(id);
      };
      std::ranges::for_each(scope_.nearby(), offer);
      for (const u32 local : likely ? std::vector<u32>() : unreadLocals())
        offers_.add(std::string(phrase_.spelling(local)), Kind::Local);
      for (const SymbolId id : index_.ids()) {
        if (index_[id].kind == Kind::Variable && !scope_.game.isLibrary(index_[id].span.file)) offer(id);
      }
      if (!likely) offerBuiltins(statement, wanted);
      for (const SymbolId id : index_.ids()) {
        if (scope_.sees(index_[id])) offer(id);
      }
    }
  }

  /// Only a thing, a room or a direction will do.
  bool wantsScenery() const {
    const std::vector<TypeId> wanted = wantedTypes();
    const auto isScenery = [](TypeId type) { return type == kThing || type == kRoom || type == kDirection; };
    return std::ranges::any_of(wanted, isScenery) &&
           std::ranges::all_of(wanted, [&](TypeId type) { return isScenery(type) || type == kString; });
  }

 private:
  /// The tokens that seem to declare a variable, in a routine too unfinished to have a tree.
  std::vector<u32> unreadLocals() const {
    std::vector<u32> found;
    for (u32 at = phrase_.size() - 1; at < phrase_.size() && !scope_.isInBody(); --at) {
      if (isAnyOf(phrase_.kind(at), {Tok::Procedure, Tok::Function, Tok::Event, Tok::Action, Tok::Script}))
        return found;
      if (phrase_.kind(at) == Tok::Name && (phrase_.kind(at + 1) == Tok::Colon || phrase_.kind(at - 1) == Tok::Var))
        found.push_back(at);
    }
    return {};
  }

  std::vector<TypeId> wantedTypes() const {
    const u32 last = phrase_.size() - 1;
    if (!isAnyOf(phrase_.kind(last), {Tok::Equal, Tok::EqualEqual, Tok::LessGreater, Tok::BangEqual, Tok::Becomes}))
      return scope_.wantedBy(phrase_, call_);
    const TypeId type = phrase_.spelling(last - 1) == "room" ? kRoom : scope_.meaningOf(phrase_, last - 1).type;
    return type ? std::vector{type} : std::vector<TypeId>();
  }

  /// A character may start a statement, by speaking.
  bool canLead(const Symbol& symbol) const {
    if (symbol.kind == Kind::Thing) return scope_.language == Language::Adventure;
    return symbol.kind != Kind::Room && symbol.kind != Kind::EnumMember && symbol.kind != Kind::Constant &&
           symbol.kind != Kind::Enum;
  }

  static bool isOfType(const Word& word, TypeId scenery) {
    if (scenery != kThing) return scenery == kRoom && word.name() == "room";
    return word.name() == "player" || word.name().starts_with("noun");
  }

  void offerBuiltins(bool statement, const std::vector<TypeId>& wanted) {
    const bool scenery = wantsScenery();
    for (const Word* word : wordsOf(scope_.language)) {
      const bool fits = scenery ? isOfType(*word, wanted[0]) : word->place == Word::Place::Value || statement;
      if (word->place != Word::Place::Type && fits) offers_.add(*word);
    }
    for (const BuiltinInfo* builtin : builtinsOf(scope_.language)) {
      const bool gives = !builtin->result.empty();
      if (scenery ? gives && signatureType(builtin->result[0]) == wanted[0] : gives != statement)
        offers_.add(*builtin, scope_.language);
    }
  }

  void offerResources(Resource kind) {
    if (kind == Resource::SpriteOrThing) offers_.addAll({Kind::Thing});
    if (!scope_.game.module().production) return;
    const Production& production = *scope_.game.module().production;
    const auto offer = [&](const std::string& name) {
      if (kind != Resource::None && declares(production, kind, name)) offers_.add(name, Kind::Text);
    };
    std::ranges::for_each(production.images, offer);
    std::ranges::for_each(production.sounds, offer);
    for (const Overlay& overlay : production.overlays) {
      offer(overlay.name);
      for (const Binding& text : overlay.texts) offer(text.name);
    }
    for (const Scene& scene : production.scenes) {
      offer(scene.name);
      for (const Sprite& sprite : scene.sprites) offer(sprite.name);
    }
  }

  const Scope& scope_;
  const Index& index_;
  const Phrase& phrase_;
  Offers& offers_;
  Phrase::Call call_;
};

/// What may follow a phrase in a script. The grammar says which keywords, and whether a name; the tokens before, which
/// kind of name.
class Continuation {
 public:
  Continuation(const Scope& scope, const Phrase& phrase, Offers& offers, Recognizer& recognizer)
      : scope_(scope),
        phrase_(phrase),
        offers_(offers),
        values_(scope, phrase, offers),
        recognizer_(recognizer),
        last_(phrase.size() - 1) {
    situation_ = recognizer.start(phrase.isExpression ? syntax::Entry::Expression : syntax::Entry::File);
    for (const syntax::Token& token : phrase.tokens) {
      // A mistake shouldn't silence all that follows it: a missing sign is supplied, and anything else passed over.
      for (const Tok missing : {Tok::Semicolon, Tok::RightParen, Tok::RightBrace}) {
        const Situation mended =
            allows(situation_, token.kind) ? Recognizer::kRejected : recognizer.step(situation_, missing);
        if (allows(mended, token.kind)) situation_ = mended;
      }
      const Situation next = recognizer.step(situation_, token.kind);
      if (!Recognizer::alive(next)) continue;
      roles_.resize(&token - phrase.tokens.data(), Tok::Stray);
      roles_.push_back(isName(token.kind) ? Tok::Name : token.kind);
      situation_ = next;
    }
  }

  void offerInString(std::string_view typed) {
    u32 at = last_;
    while (role(at) == Tok::String) --at;
    if (role(at) == Tok::Event || role(last_) == Tok::UpperFire) return offerEvents(offers_, scope_.game, typed);
    values_.offerInString(typed);
  }

  void offer() {
    if (role(last_) == Tok::Dot) return values_.offerAfterDot(role(chainStart() - 1) == Tok::Send);
    const bool names = allows(situation_, Tok::Name);
    if (names && allows(situation_, Tok::Int) && values_.wantsScenery()) return values_.offerNames(false);
    // Between declarations the next is likely to be another, and between options another option.
    if (allows(situation_, Tok::Eof)) offerKeywords();
    if (isKeywordHere(Tok::Option) && isAmongOptions()) offers_.add("option", Kind::Keyword);
    if (names && !offerAfterKeyword() && !offerInTrigger() && !offerInEconomy()) offerByGrammar();
    offerKeywords();
  }

 private:
  void offerKeywords() {
    for (std::size_t at = 0; at < syntax::kTokenKinds; ++at) {
      const auto kind = static_cast<Tok>(at);
      if (isKeywordHere(kind)) offers_.add(std::string(syntax::spelling(kind)), Kind::Keyword);
    }
  }

  bool isAmongOptions() const {
    u32 depth = 0;
    for (u32 at = last_; at < phrase_.size(); --at) {
      if (role(at) == Tok::RightBrace) ++depth;
      if (role(at) == Tok::LeftBrace && depth-- == 0) return phrase_.spelling(at - 1) == "Choose";
    }
    return false;
  }

  Tok role(u32 token) const { return token < roles_.size() ? roles_[token] : Tok::Eof; }
  bool allows(Situation situation, Tok kind) const { return recognizer_.expected(situation).has(kind); }

  /// A word that may be a name is a keyword only where that leads elsewhere.
  bool isName(Tok kind) const {
    return recognizer_.canName(kind) && recognizer_.step(situation_, kind) == recognizer_.step(situation_, Tok::Name);
  }

  bool isKeywordHere(Tok kind) const { return syntax::isKeyword(kind) && allows(situation_, kind) && !isName(kind); }

  u32 chainStart() const {
    u32 at = last_;
    while (role(at) == Tok::Dot) {
      at = role(at - 1) == Tok::RightBracket ? phrase_.opener(at - 1) - 1 : at - 1;
      if (role(at - 1) != Tok::Dot) break;
      --at;
    }
    return at;
  }

  /// The token before a run of names and commas.
  Tok listHead() const {
    u32 at = last_;
    while (role(at) == Tok::Comma && role(at - 1) == Tok::Name) at -= 2;
    return role(at);
  }

  void offerTypes() {
    for (const Word* word : wordsOf(scope_.language)) {
      if (word->place == Word::Place::Type) offers_.add(*word);
    }
    if (scope_.language == Language::Scriptarin)
      offers_.addAll({Kind::Class, Kind::Enum, Kind::Record, Kind::Alias, Kind::ReaType});
    if (scope_.language == Language::Rea) offers_.addAll({Kind::ReaAction});
  }

  /// These three are false if the place isn't theirs.
  bool offerAfterKeyword() {
    const bool story = scope_.language == Language::Adventure, code = scope_.language == Language::Scriptarin;
    switch (listHead()) {
      case Tok::Enter:
      case Tok::Leave:
      case Tok::Start:
      case Tok::To:
        if (!story || role(last_) == Tok::Comma) return false;
        if (role(last_) != Tok::Start || !isAnyOf(role(last_ - 1), {Tok::On, Tok::Comma})) offers_.addAll({Kind::Room});
        return true;
      case Tok::Carries: offers_.addAll({Kind::Thing}); return true;
      case Tok::Exits: offers_.addAll({Kind::Verb}); return true;
      case Tok::Expands: offers_.addAll({Kind::Class}); return true;
      case Tok::Spawn:
      case Tok::Is: offers_.addAll({Kind::Class, Kind::ReaType}); return true;
      case Tok::Goto: values_.offerMembers(scope_.enclosing(Kind::Class), {Kind::State}); return true;
      case Tok::Inherited: values_.offerMembers(scope_.enclosing(Kind::Class), {Kind::Method}); return true;
      case Tok::Event:
      case Tok::Gateway:
        for (const SymbolId id : scope_.game.index.ids()) {
          if (code && scope_.game.index[id].kind == Kind::Event) offers_.add(id, "On");
        }
        return true;
      case Tok::TitleRef:
      case Tok::UpperTarget:
      case Tok::UpperFrom:
      case Tok::UpperRule:
      case Tok::UpperRemove:
      case Tok::UpperSpawn:
        offers_.addAll({Kind::ReaType});
        if (listHead() == Tok::UpperTarget) offers_.add("Self", Kind::Keyword);
        return true;
      case Tok::Returns:
      case Tok::TitleVar:
      case Tok::TitleRule:
      case Tok::TitleList: offerTypes(); return true;
      default: return false;
    }
  }

  bool offerInTrigger() {
    if (scope_.language != Language::Adventure || allows(situation_, Tok::Int)) return false;
    u32 at = last_;
    while (at < phrase_.size() && !isAnyOf(role(at), {Tok::On, Tok::LeftBrace, Tok::RightBrace})) --at;
    if (role(at) != Tok::On) return false;
    offers_.addAll({at == last_ || role(last_) == Tok::Comma ? Kind::Verb : Kind::Thing});
    return true;
  }

  bool offerInEconomy() {
    if (scope_.language != Language::Rea) return false;
    const Index& index = scope_.game.index;
    u32 depth = 0;
    for (u32 at = last_; at < phrase_.size(); --at) {
      if (role(at) == Tok::RightBrace) ++depth;
      if (role(at) == Tok::LeftBrace && depth-- == 0) {
        if (role(at - 1) == Tok::UpperWorld) offers_.addAll({Kind::ReaType});
        if (role(at - 1) != Tok::Name || (at != last_ && role(last_) != Tok::Semicolon))
          return role(at - 1) == Tok::UpperWorld;
        values_.offerMembers(index.find(Kind::ReaType, phrase_.spelling(at - 1)), {Kind::Field});
        return true;
      }
      if (isAnyOf(role(at), {Tok::UpperRule, Tok::UpperSpawn, Tok::UpperRemove, Tok::UpperFire})) return false;
      if (role(at) != Tok::UpperTarget) continue;
      if (syntax::isFixed(role(last_)) && role(last_) != Tok::Semicolon) offerActionFields(at);
      return true;
    }
    return false;
  }

  /// Its targets' first, and then any, since its sources may be written later.
  void offerActionFields(u32 target) {
    const Index& index = scope_.game.index;
    for (u32 at = target + 1; isAnyOf(role(at), {Tok::Name, Tok::Comma}); ++at)
      values_.offerMembers(index.find(Kind::ReaType, phrase_.spelling(at)), {Kind::Field});
    for (const SymbolId id : index.ids()) {
      const Symbol& field = index[id];
      if (field.kind == Kind::Field && field.type && index[field.parent].kind == Kind::ReaType) offers_.add(id);
    }
  }

  void offerByGrammar() {
    const Situation afterName = recognizer_.step(situation_, Tok::Name);
    const bool carl = scope_.language == Language::Carl;
    if (allows(situation_, Tok::Int) || role(last_) == Tok::LeftBracket) return values_.offerNames(false);
    // What may follow a name tells the start of a statement from a declaration.
    const bool leads = carl ? allows(afterName, Tok::Int) : allows(afterName, Tok::Dot);
    if (leads) return values_.offerNames(!isAnyOf(role(last_), {Tok::Send, Tok::Destroy}));
    if (isAnyOf(role(last_), {Tok::Colon, Tok::Of, Tok::To})) offerTypes();
  }

  const Scope& scope_;
  const Phrase& phrase_;
  Offers& offers_;
  Values values_;
  Recognizer& recognizer_;
  u32 last_;
  Situation situation_ = Recognizer::kRejected;
  std::vector<Tok> roles_;  ///< What the grammar took each token for.
};

Completions completeManifest(const Spot& spot) {
  for (const JsonString& string : stringsIn(spot.text)) {
    if (spot.offset < string.begin || spot.offset > string.end) continue;
    Offers offers(spot, string.begin);
    for (const Choice& choice : choicesFor(string))
      offers.add(std::string(choice.text), string.isKey ? Kind::Field : Kind::Text, choice.description);
    if (const std::optional<Kind> kind = kindNamedBy(string)) offers.addAll({*kind});
    return offers.finish();
  }
  return {};
}

Completions completePlay(const Spot& spot) {
  Phrase phrase = spot.lead();
  bool inString = false;
  const u32 begin = takeTyped(phrase, spot.offset, inString);
  const u32 start = phrase.size() > 0 ? phrase.tokens[0].begin : begin;
  const std::string_view before = spot.text.substr(start, begin - start - (inString && begin > start ? 1 : 0));
  Offers offers(spot, begin);
  if (before.starts_with('#') || before.find(" #") != std::string_view::npos) return {};
  cli::PlayLine line;
  try {
    line = cli::splitLine(before);
  } catch (const cli::PlayError&) {
    return {};
  }
  if (line.words.empty()) {
    offers.addAll({Kind::Verb});
    for (const cli::KeywordInfo& command : cli::keywords())
      offers.add(std::string(command.name), Kind::Keyword, command.help);
    return offers.finish();
  }
  const Index& index = spot.game.index;
  PlayShape shape = shapeOf(index, line);
  if (line.words.size() == 1 && index.find(Kind::Verb, line.words[0].text)) shape = {nullptr, 1, {Kind::Thing}};
  const Scope scope(spot.game, spot.file, 0);
  Values values(scope, phrase, offers);
  const std::string_view typed = spot.text.substr(begin, spot.offset - begin);
  if (phrase.kind(phrase.size() - 1) == Tok::Dot) {
    values.offerAfterDot(shape.snippet == SnippetKind::Send && line.words.size() == 2);
  } else if (const std::size_t word = line.words.size() - shape.first; word < shape.names.size()) {
    shape.names[word] == Kind::Event ? offerEvents(offers, spot.game, typed) : offers.addAll({shape.names[word]});
  } else if (shape.snippet && inString) {
    values.offerInString(typed);
  } else if (shape.snippet == SnippetKind::Call && line.words.size() == 1) {
    offers.addAll({Kind::Action, Kind::Function});
  } else if (shape.snippet == SnippetKind::Send && line.words.size() == 1) {
    offers.addAll({Kind::Class});
  } else if (shape.snippet) {
    if (shape.snippet == SnippetKind::Condition && line.words.size() == 1) {
      offers.add("output", Kind::Keyword);
      offers.add("ending", Kind::Keyword);
    }
    values.offerNames(false);
  }
  return offers.finish();
}

}  // namespace

Completions Completer::complete(const Spot& spot) {
  switch (roleOf(spot.game.sources()[spot.file].path())) {
    case Role::Manifest: return completeManifest(spot);
    case Role::Play: return completePlay(spot);
    case Role::Data: return {};
    case Role::Script: break;
  }
  Phrase phrase = spot.lead();
  if (isInComment(phrase, spot.offset)) return {};
  bool inString = false;
  const u32 begin = takeTyped(phrase, spot.offset, inString);
  if (!inString && begin == spot.offset && phrase.size() > 0 && phrase.tokens.back().end >= spot.offset &&
      !syntax::isFixed(phrase.tokens.back().kind)) {
    return {};  // In a number, or right after a string.
  }
  std::unique_ptr<Recognizer>& recognizer = recognizers_[static_cast<u8>(phrase.language)];
  if (!recognizer || recognizer->exhausted()) recognizer = std::make_unique<Recognizer>(phrase.language);
  const Scope scope(spot.game, spot.file, spot.oldOffset());
  Offers offers(spot, begin);
  Continuation continuation(scope, phrase, offers, *recognizer);
  inString ? continuation.offerInString(spot.text.substr(begin, spot.offset - begin)) : continuation.offer();
  return offers.finish();
}

}  // namespace fabula::assist
