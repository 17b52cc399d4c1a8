// What a bare name stands for.

#include <fmt/core.h>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"
#include "compiler/check/passes.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;
using Kind = Meaning::Kind;

struct BuiltinField {
  std::string_view name;
  TypeId type;
  u32 slot;
};
constexpr BuiltinField kBuiltinFields[] = {
    {"Name", kString, kNameSlot}, {"Position", kPoint, kPositionSlot}, {"Speed", kReal, kSpeedSlot}};

/// A longer constant is read from its global, so that a use costs no more than its name.
constexpr std::size_t kMaxInlinedBytes = 1024;

bool isRoutine(NameTable::Match match) {
  return match->kind == Symbol::Kind::Function || match->kind == Symbol::Kind::Method;
}

bool hasMembers(const Context& context, TypeId type) {
  const TypeKind kind = context.kindOf(type);
  return kind == TypeKind::Entity || kind == TypeKind::ReaEntity || kind == TypeKind::Record ||
         kind == TypeKind::Point || kind == TypeKind::Thing;
}

/// The class's variable as its declaring class has it, since types reach the inherited copies only later.
const Variable& declaredField(const Module& module, ClassId id, u32 index) {
  const Variable& variable = module.classes[id].variables[index];
  return variable.type ? variable : module.classes[variable.owner].variables[index];
}

/// Chooses among the game-wide names: the game's before a library's, then the exact spelling, then the first shown.
class Contest {
 public:
  Contest(BodyChecker& checker, ast::Name name) : checker_(checker), name_(name), written_(checker.file()[name]) {}

  void show(NameTable::Match match, Kind kind, bool fits) {
    if (!match) return;
    const bool exact = match.entry->name == written_;
    const bool scenery = kind == Kind::Thing || kind == Kind::Room;
    const int rank = !fits || (scenery && !exact) ? 1 + exact : 3 + exact + 2 * !match.entry->library;
    if (rank <= rank_) return;
    rank_ = rank;
    best_ = match;
    kind_ = kind;
  }
  bool isSettled() const { return rank_ == 6; }

  Meaning winner() const {
    Meaning meaning = meaningOf(checker_, best_, name_);
    if (kind_ != Kind::Unknown && meaning.kind != Kind::Failed) meaning.kind = kind_;
    return meaning;
  }

 private:
  BodyChecker& checker_;
  ast::Name name_;
  std::string_view written_;
  NameTable::Match best_;
  Kind kind_ = Kind::Unknown;
  int rank_ = 0;
};

Meaning lookUpInGame(BodyChecker& checker, ast::Name name, NameTable::Match value, Seek seek) {
  if (seek == Seek::Routine) return meaningOf(checker, value, name);
  const Context& context = checker.context();
  bool fits = seek != Seek::Owner;
  if (!fits && value && value->kind == Symbol::Kind::Global) {
    const TypeId type = checker.module().globals[GlobalId(value->index)].type;
    fits = !type || hasMembers(context, type);
  }
  Contest contest(checker, name);
  contest.show(value, Kind::Unknown, fits && value && !isRoutine(value));
  if (!contest.isSettled() && (checker.dialect().namesWorld || context.isSnippet())) {
    const auto find = [&](Space space) { return context.find(space, checker.file()[name], checker.scopes().from); };
    contest.show(find(Space::Class), Kind::Class, true);
    contest.show(find(Space::Thing), Kind::Thing, seek != Seek::Owner);
    contest.show(find(Space::Room), Kind::Room, seek != Seek::Owner);
  }
  return contest.winner();
}

/// Whether the game has a global or a class of just this spelling, which then wins over a nearer name of another.
bool isSpeltExactly(BodyChecker& checker, std::string_view written) {
  Context& context = checker.context();
  const bool library = checker.scopes().from.library;
  const auto value = context.table(Space::Value, library).find(written, false);
  return (value && !isRoutine(value)) || context.table(Space::Class, library).find(written, false);
}

ExprId inlined(BodyChecker& checker, const Variable& constant, Span span) {
  const Value& value = constant.initial;
  const auto real = [&](double number) { return checker.constant(kReal, std::bit_cast<u64>(number), span); };
  switch (value.kind) {
    case Value::Kind::Bool:
    case Value::Kind::Int:
    case Value::Kind::Name: return checker.constant(constant.type, static_cast<u64>(value.integer), span);
    case Value::Kind::Real: return real(value.number());
    case Value::Kind::String: return value.text.size() > kMaxInlinedBytes ? ExprId() : checker.text(value.text, span);
    case Value::Kind::Point:
      return nodeWithItems(checker, ExprKind::Construct, kPoint, span,
                           std::array{real(value.point.x), real(value.point.y)});
    default: return {};
  }
}

ExprId globalValue(BodyChecker& checker, GlobalId id, Span span) {
  Context& context = checker.context();
  const Variable& global = context.module().globals[id];
  if (!global.type) {
    context.awaited.push_back({{}, id.index});
    return checker.error(span);
  }
  if (!context.isSnippet()) ++context.program().globals[id].uses;
  const bool constant = global.kind == Variable::Kind::Constant;
  ExprId value = constant && !global.initializer && !context.isSnippet() ? inlined(checker, global, span) : ExprId();
  if (!value) value = checker.node(ExprKind::Global, global.type, span, {}, id.index);
  checker.body().exprs[value].named = constant;
  checker.body().exprs[value].native = global.native;
  return value;
}

bool isWord(const BodyChecker& checker, ast::Name name, std::string_view word) {
  const std::string_view written = checker.file()[name];
  return checker.dialect().ignoresCase ? equalIgnoringCase(written, word) : written == word;
}

ExprId direction(BodyChecker& checker, ast::Name name) {
  for (std::size_t at = 0; at < kDirections.size(); ++at) {
    if (equalIgnoringCase(kDirections[at], checker.file()[name])) return checker.constant(kDirection, at, name.span);
  }
  return {};
}

/// Whatever the game calls `player` comes first.
ExprId currentPlayer(BodyChecker& checker, ast::Name name) {
  const bool known = checker.dialect().namesWorld || checker.context().isSnippet();
  if (!known || !isWord(checker, name, "player") || !checker.module().player) return {};
  checker.context().refer(name.span, Span());
  return checker.builtin(Builtin::CurrentPlayer, {}, name.span);
}

/// A thing, room or direction where one is wanted, whatever else has the name.
ExprId wantedScenery(BodyChecker& checker, ast::Name name, TypeId hint) {
  if (hint == kDirection) return direction(checker, name);
  Context& context = checker.context();
  const auto match =
      context.find(hint == kThing ? Space::Thing : Space::Room, checker.file()[name], checker.scopes().from);
  if (!match && hint == kThing && context.reportNamesakes(checker.file()[name], name.span))
    return checker.error(name.span);
  if (!match) return hint == kThing ? currentPlayer(checker, name) : ExprId();
  if (!context.bind(match, checker.file()[name], name.span)) return checker.error(name.span);
  return checker.constant(hint, u64{match->index} + 1, name.span);
}

ExprId noun(BodyChecker& checker, ast::Name name, Builtin which) {
  if (checker.hasNouns) return checker.builtin(which, {}, name.span);
  checker.report(Code::Misplaced, name.span,
                 fmt::format("{} is an object of the sentence that started a script, so only scripts and their guards "
                             "can name it",
                             quoted(checker.file()[name])));
  return checker.error(name.span);
}

/// Words that mean something unless the game has taken them for its own.
ExprId contextualWord(BodyChecker& checker, ast::Name name) {
  if (!checker.dialect().namesWorld && !checker.context().isSnippet()) return {};
  if (isWord(checker, name, "room")) return checker.builtin(Builtin::CurrentRoom, {}, name.span);
  if (checker.dialect().hasClasses) return {};
  if (isWord(checker, name, "time")) return checker.builtin(Builtin::TimeInMillis, {}, name.span);
  if (isWord(checker, name, "none")) return checker.node(ExprKind::Zero, kNothing, name.span);
  if (isWord(checker, name, "noun1")) return noun(checker, name, Builtin::Noun1);
  if (isWord(checker, name, "noun2")) return noun(checker, name, Builtin::Noun2);
  return {};
}

/// `self`, `sender` and `result`, which only a local hides.
ExprId routineWord(BodyChecker& checker, ast::Name name) {
  Scopes& scopes = checker.scopes();
  if ((!checker.dialect().hasClasses && !scopes.owner) || scopes.find(checker.file()[name])) return {};
  if (isWord(checker, name, "self")) return selfValue(checker, name);
  if (isWord(checker, name, "sender")) return checker.builtin(Builtin::Sender, {}, name.span);
  if (isWord(checker, name, "result") && scopes.kind == Function::Kind::Routine && scopes.resultType != kVoid) {
    scopes.namesResult = true;
    return resultValue(checker, name.span);
  }
  return {};
}

/// `Ant#2`, in a play file.
ExprId spawnedEntity(BodyChecker& checker, ast::Name name) {
  const std::string_view written = checker.file()[name];
  const std::size_t mark = written.find('#');
  if (mark == std::string_view::npos) return {};
  const auto match = checker.context().find(Space::Class, written.substr(0, mark), checker.scopes().from);
  if (!match) return {};
  const ExprId text = checker.text(match.entry->name + std::string(written.substr(mark)), name.span);
  return checker.node(ExprKind::Narrow, checker.context().entityType(ClassId(match->index)), name.span,
                      checker.builtin(Builtin::EntityNamed, std::span(&text, 1), name.span));
}

ExprId routineAsValue(BodyChecker& checker, ast::Name name) {
  if (checker.dialect().callsByName) return checkNamedCall(checker, {name, {}, name.span, false});
  const std::string_view written = checker.file()[name];
  const std::string call = fmt::format(fmt::runtime(checker.dialect().call), fmt::arg("name", written));
  checker.report(Code::TypeMismatch, name.span, fmt::format("{} is a routine, not a value", quoted(written)))
      .suggest(fmt::format("to call it, write {}", quoted(call)));
  return checker.error(name.span);
}

}  // namespace

Meaning meaningOf(BodyChecker& checker, NameTable::Match match, ast::Name name) {
  if (!match) return {};
  const std::string_view written = checker.file()[name];
  if (match.entry->disputed || !checker.context().bind(match, written, name.span)) return {Kind::Failed};
  constexpr Kind kKinds[] = {Kind::Class, Kind::Global, Kind::Function, Kind::EnumMember, Kind::Field, Kind::Method};
  return {kKinds[static_cast<u8>(match->kind)], match->index, match->ordinal, match.entry->name == written,
          match.entry->library};
}

Meaning builtinField(std::string_view name) {
  for (u32 at = 0; at < std::size(kBuiltinFields); ++at) {
    if (equalIgnoringCase(kBuiltinFields[at].name, name))
      return {Kind::Field, at, 0, kBuiltinFields[at].name == name, true};
  }
  return {};
}

Meaning lookUp(BodyChecker& checker, ast::Name name, Seek seek) {
  const Scopes& scopes = checker.scopes();
  const Context& context = checker.context();
  const std::string_view written = checker.file()[name];
  const auto wanted = [&](NameTable::Match match) {
    return match && seek == Seek::Routine && !isRoutine(match) && !match.entry->disputed ? NameTable::Match() : match;
  };
  if (const ir::LocalId local = seek == Seek::Routine ? ir::LocalId() : scopes.find(written)) {
    if (checker.body()[local].name == written || !isSpeltExactly(checker, written)) return {Kind::Local, local.index};
  }
  const auto value = wanted(context.find(Space::Value, written, scopes.from));
  if (!scopes.owner) return lookUpInGame(checker, name, value, seek);

  const NameTable* inState = context.stateNames(scopes.owner, scopes.state);
  auto match = wanted(inState ? inState->find(written, true) : NameTable::Match());
  if (!match) match = wanted(context.findMember(scopes.owner, written, true));
  const Meaning member = match || seek == Seek::Routine ? meaningOf(checker, match, name) : builtinField(written);
  if (member.kind == Kind::Unknown || (!member.exact && seek != Seek::Routine && isSpeltExactly(checker, written))) {
    return lookUpInGame(checker, name, value, seek);
  }

  // The exact spelling wins, and the game's own names hide what a class has built in or from a library.
  if (value && member.kind != Kind::Failed && value.entry->library == scopes.from.library &&
      isRoutine(value) == member.isRoutine()) {
    const bool exact = value.entry->name == written;
    if (exact != member.exact ? exact : member.library && !scopes.from.library) return meaningOf(checker, value, name);
  }
  return member;
}

TypeId variableType(BodyChecker& checker, const Meaning& meaning) {
  if (meaning.kind == Kind::Global) return checker.module().globals[GlobalId(meaning.index)].type;
  if (meaning.kind == Kind::Field) return declaredField(checker.module(), checker.scopes().owner, meaning.index).type;
  if (meaning.kind != Kind::Local) return {};
  const TypeId type = checker.body()[ir::LocalId(meaning.index)].type;
  return checker.context().kindOf(type) == TypeKind::Reference ? checker.context().innerType(type) : type;
}

ExprId selfValue(BodyChecker& checker, ast::Name named) {
  if (checker.scopes().self) return checker.local(checker.scopes().self, named.span);
  checker.report(
      Code::Misplaced, named.span,
      fmt::format("{} needs an entity, and {}", quoted(checker.file()[named]),
                  checker.scopes().owner ? "a constant belongs to none" : "this code stands outside any class"));
  return checker.error(named.span);
}

ExprId resultValue(BodyChecker& checker, Span span) {
  Scopes& scopes = checker.scopes();
  if (!scopes.result)
    scopes.result = checker.body().locals.add({.name = "result", .type = scopes.resultType, .uses = 1});
  return checker.local(scopes.result, span);
}

ExprId fieldValue(BodyChecker& checker, ExprId entity, u32 index, Span span) {
  Context& context = checker.context();
  if (checker.typeOf(entity) == kError) return checker.error(span);
  if (index < std::size(kBuiltinFields)) {
    return checker.node(ExprKind::Field, kBuiltinFields[index].type, span, entity, kBuiltinFields[index].slot);
  }
  const Variable& field =
      declaredField(context.module(), ClassId(context.module().types[checker.typeOf(entity)].of), index);
  if (!field.type) {
    context.awaited.push_back({field.owner, index});
    return checker.error(span);
  }
  if (!context.isSnippet()) ++context.program().fields[field.owner][index].uses;
  const ExprId value = checker.node(ExprKind::Field, field.type, span, entity, field.slot);
  checker.body().exprs[value].native = field.native;
  return value;
}

ExprId valueOf(BodyChecker& checker, const Meaning& meaning, ast::Name name) {
  switch (meaning.kind) {
    case Kind::Local:
      checker.context().refer(name.span, checker.body().span(checker.body()[ir::LocalId(meaning.index)].extent));
      ++checker.body().locals[ir::LocalId(meaning.index)].uses;
      return checker.local(ir::LocalId(meaning.index), name.span);
    case Kind::Global: return globalValue(checker, GlobalId(meaning.index), name.span);
    case Kind::Field: return fieldValue(checker, selfValue(checker, name), meaning.index, name.span);
    case Kind::Function:
    case Kind::Method: return routineAsValue(checker, name);
    case Kind::EnumMember: return checker.constant(TypeId(meaning.index), meaning.ordinal, name.span);
    case Kind::Class:
      return checker.node(ExprKind::FirstOfClass, checker.context().entityType(ClassId(meaning.index)), name.span, {},
                          meaning.index);
    case Kind::Thing: return checker.constant(kThing, u64{meaning.index} + 1, name.span);
    case Kind::Room: return checker.constant(kRoom, u64{meaning.index} + 1, name.span);
    default: return checker.error(name.span);
  }
}

ExprId checkName(BodyChecker& checker, ast::Name name, TypeId hint, Seek seek) {
  if (checker.dialect().hasRules && !checker.scopes().from.library && !checker.scopes().find(checker.file()[name])) {
    if (const auto value = ruleName(checker, name)) return *value;
  }
  if (const ExprId value = routineWord(checker, name)) return value;
  const bool wantsScenery = hint == kThing || hint == kRoom || hint == kDirection;
  const Meaning meaning = lookUp(checker, name, seek);
  if (wantsScenery && meaning.kind != Kind::Failed && variableType(checker, meaning) != hint) {
    if (const ExprId value = wantedScenery(checker, name, hint)) return value;
  }

  const bool scenery = meaning.kind == Kind::Thing || meaning.kind == Kind::Room;
  const bool loose = !checker.dialect().ignoresCase && (!meaning.exact || meaning.library) && !checker.scopes().owner;
  if (meaning.kind == Kind::Unknown || scenery || loose) {
    if (const ExprId value = contextualWord(checker, name)) {
      checker.context().refer(name.span, Span());
      return value;
    }
  }
  const bool wantsEntity = seek == Seek::Owner || (hint && checker.context().kindOf(hint) == TypeKind::ReaEntity);
  const bool unfit = scenery || meaning.isRoutine() || meaning.kind == Kind::EnumMember ||
                     (meaning.kind == Kind::Global && variableType(checker, meaning) <= kString);
  if (meaning.kind == Kind::Unknown || loose || (unfit && wantsEntity) || (scenery && checker.dialect().hasRules)) {
    if (const auto value = checker.scopes().from.library ? std::nullopt : economyEntity(checker, name)) return *value;
  }
  if (meaning.isRoutine() && hint && checker.context().kindOf(hint) == TypeKind::Routine) {
    if (const ExprId value = routineValue(checker, FunctionId(meaning.index), name, hint)) return value;
  }
  if (meaning.kind != Kind::Unknown) return valueOf(checker, meaning, name);
  if (const ExprId units = checker.dialect().hasClasses ? allUnits(checker, name) : ExprId())
    return checker.node(ExprKind::First, checker.context().innerType(checker.typeOf(units)), name.span, units);
  if (equalIgnoringCase(checker.file()[name], "Pi")) return checkNamedCall(checker, {name, {}, name.span, false});

  if (const ExprId value = spawnedEntity(checker, name)) return value;
  if (const ExprId value = currentPlayer(checker, name)) return value;
  if (checker.dialect().callsByName && anyTakes(findBuiltins(checker, checker.file()[name]), 0)) {
    return routineAsValue(checker, name);
  }
  if (const ExprId value = checker.dialect().hasClasses && !hint ? direction(checker, name) : ExprId()) {
    return value;
  }
  if (const auto verb =
          checker.namesVerbs ? checker.context().find(Space::Verb, checker.file()[name]) : NameTable::Match()) {
    checker.context().refer(name.span, verb.entry->span);
    return checker.text(verb.entry->name, name.span);
  }
  reportUnknownValue(checker, name, hint, seek);
  return checker.error(name.span);
}

ClassId namedClass(BodyChecker& checker, ast::ExprId id) {
  if (checker.file()[id].kind != ast::ExprKind::Name) return {};
  const ast::Name name = checker.file().nameOf(id);
  if (!checker.context().find(Space::Class, checker.file()[name], checker.scopes().from)) return {};
  const Meaning meaning = lookUp(checker, name, Seek::Owner);
  return meaning.kind == Kind::Class ? ClassId(meaning.index) : ClassId();
}

}  // namespace fabula::check
