// `owner.member`, with or without arguments.

#include <fmt/core.h>

#include "compiler/check/expressions.hpp"
#include "compiler/check/library.hpp"
#include "compiler/check/passes.hpp"

namespace fabula::check {
namespace {

using ir::ExprId;
using ir::ExprKind;

constexpr std::size_t kMaxListedMembers = 8;

class MemberAccess {
 public:
  MemberAccess(BodyChecker& checker, const CallSite& site)
      : checker_(checker), context_(checker.context()), site_(site), name_(checker.file()[site.name]) {}

  ExprId of(ast::ExprId written) {
    if (const ExprId value = ofEnum(written)) return uncalled(value);
    if (const ExprId value = ofRoom(written)) return uncalled(value);
    owner_ = ownerValue(written);
    switch (checker_.kindOf(owner_)) {
      case TypeKind::Error: return abandon(checker_, site_);
      case TypeKind::Entity: return ofEntity();
      case TypeKind::ReaEntity: return uncalled(economyField(checker_, owner_, site_.name, site_.whole));
      case TypeKind::Record: return ofRecord();
      case TypeKind::Point:
        if (is("x") || is("y")) return uncalled(checker_.node(ExprKind::Member, kReal, site_.whole, owner_, is("y")));
        missing("a point", [](NearestName&) {}).suggest("a point has 'X' and 'Y'");
        return abandon(checker_, site_);
      case TypeKind::Thing:
        if (is("position"))
          return uncalled(checker_.builtin(Builtin::ThingPosition, std::span(&owner_, 1), site_.whole));
        missing("a thing", [](NearestName&) {}).suggest("a thing has only 'position', which has 'x' and 'y'");
        return abandon(checker_, site_);
      default: return ofPlainValue();
    }
  }

 private:
  bool is(std::string_view word) const { return equalIgnoringCase(name_, word); }

  /// The first of a record's or an enum's members, from this one on, that has the name. Otherwise kNone.
  u32 memberOf(TypeId type, u32 from = 0) {
    const std::vector<Member>& members = context_.module().types[type].members;
    while (from < members.size() && !is(members[from].name)) ++from;
    if (from == members.size()) return kNone;
    context_.refer(site_.name.span, context_.memberNames[{type, from}]);
    return from;
  }

  /// `Mood.Calm`.
  ExprId ofEnum(ast::ExprId written) {
    if (checker_.file()[written].kind != ast::ExprKind::Name) return {};
    const ast::Name name = checker_.file().nameOf(written);
    const TypeId type =
        context_.findType(checker_.file()[name], checker_.scopes().from, checker_.scopes().owner, name.span);
    if (!type || context_.kindOf(type) != TypeKind::Enum) return {};
    const auto shared = context_.find(Space::Value, name_, {true, checker_.scopes().from.library});
    const bool known = shared && shared->kind == Symbol::Kind::EnumMember && shared->index == type.index;
    if (const u32 at = memberOf(type, known ? shared->ordinal : 0); at != kNone)
      return checker_.constant(type, at, site_.whole);
    if (lookUp(checker_, name, Seek::Owner).kind != Meaning::Kind::Unknown) return {};
    if (!context_.brokenTypes.contains(type.index)) missingFrom(type);
    return checker_.error(site_.whole);
  }

  /// `fort.north`, unless the first name is also that of something with members of its own.
  ExprId ofRoom(ast::ExprId written) {
    if (checker_.file()[written].kind != ast::ExprKind::Name ||
        (!checker_.dialect().namesWorld && !context_.isSnippet()))
      return {};
    const ast::Name name = checker_.file().nameOf(written);
    const Viewpoint from = checker_.scopes().from;
    const auto room = context_.find(Space::Room, checker_.file()[name], from);
    if (!room || (is("position") && context_.find(Space::Thing, checker_.file()[name], from))) return {};
    const auto thing = context_.findThingIn(RoomId(room->index), name_, from);
    const Meaning owner = lookUp(checker_, name, Seek::Owner);
    if (owner.kind == Meaning::Kind::Failed) return checker_.error(site_.whole);
    const TypeId type = variableType(checker_, owner);
    const bool isClass = owner.kind == Meaning::Kind::Class;
    if (isClass ? !thing || context_.findMember(ClassId(owner.index), name_, true) ||
                      builtinField(name_).kind == Meaning::Kind::Field || is("state")
                : (type && type > kString) || context_.find(Space::ReaEntity, checker_.file()[name], from))
      return {};
    context_.refer(name.span, room.entry->span);
    if (thing && context_.bind(thing, name_, site_.name.span))
      return checker_.constant(kThing, u64{thing->index} + 1, site_.whole);
    if (thing) return checker_.error(site_.whole);
    missing("the room " + quoted(room.entry->name), [&](NearestName& nearest) {
      for (const Thing& each : context_.module().things) {
        if (each.home().index == room->index) nearest.consider(shortName(each.name));
      }
    });
    return checker_.error(site_.whole);
  }

  ExprId ownerValue(ast::ExprId written) {
    if (checker_.file()[written].kind != ast::ExprKind::Name) return checker_.expression(written);
    // `goat.position` is the character's even where there is a class Goat.
    const ast::Name name = checker_.file().nameOf(written);
    const bool thing = name_ == "position" && context_.find(Space::Thing, checker_.file()[name]);
    return checkName(checker_, name, thing ? kThing : TypeId(), Seek::Owner);
  }

  Diagnostic& missing(std::string_view owner, const std::function<void(NearestName&)>& candidates) {
    return context_.reportUnknown(name_, site_.name.span, fmt::format("{} has no {}", owner, quoted(name_)),
                                  candidates);
  }

  void missingFrom(TypeId id) {
    const Type& type = context_.module().types[id];
    Diagnostic& diagnostic = missing(quoted(type.name), [&](NearestName& nearest) {
      for (const Member& member : type.members) nearest.consider(member.name);
    });
    if (!diagnostic.suggestion.empty() || type.members.size() > kMaxListedMembers) return;
    for (const Member& member : type.members)
      diagnostic.suggestion += (diagnostic.suggestion.empty() ? "it has " : ", ") + quoted(member.name);
  }

  ExprId uncalled(ExprId value) {
    if (!site_.parenthesised) return value;
    if (checker_.kindOf(value) == TypeKind::Routine) return callValue(checker_, value, site_);
    if (checker_.typeOf(value) != kError) {
      checker_.report(
          Code::TypeMismatch, site_.name.span,
          fmt::format("{} is {}, so it can't be called", quoted(name_), checker_.describe(checker_.typeOf(value))));
    }
    return abandon(checker_, site_);
  }

  ExprId ofRecord() {
    const TypeId type = checker_.typeOf(owner_);
    if (const u32 at = memberOf(type); at != kNone) {
      const std::vector<Member>& members = context_.module().types[type].members;
      u32 slot = 0;
      for (const Member& earlier : std::span(members).first(at))
        slot += slotCount(context_.module().types, earlier.type);
      return uncalled(checker_.node(ExprKind::Member, members[at].type, site_.whole, owner_, slot));
    }
    if (!context_.brokenTypes.contains(type.index)) missingFrom(type);
    return abandon(checker_, site_);
  }

  ExprId ofPlainValue() {
    Diagnostic& diagnostic = checker_.report(Code::TypeMismatch, site_.whole,
                                             fmt::format("{} is {}, which has no {}", mention(checker_, owner_),
                                                         checker_.describe(checker_.typeOf(owner_)), quoted(name_)));
    const bool array = checker_.kindOf(owner_) == TypeKind::Array;
    if ((array || checker_.kindOf(owner_) == TypeKind::Dictionary || checker_.typeOf(owner_) == kString) &&
        (is("length") || is("count") || is("size"))) {
      const std::string call = fmt::format("Length({})", context_.sources().text(checker_.spanOf(owner_)));
      diagnostic.suggest("write " + quoted(call)).replace(site_.whole, call);
    } else if (checker_.kindOf(owner_) == TypeKind::Dictionary) {
      diagnostic.suggest("a key stands in '[ ]'");
    } else if (array) {
      diagnostic.suggest(is("add") || is("append") || is("push") ? "write 'Append(Array, Element)'"
                                                                 : "pick one element with '[...]'");
    }
    return abandon(checker_, site_);
  }

  /// A variable of any of the class's states. Several of one name are rivals.
  NameTable::Match inStates(ClassId id) const {
    NameTable::Match found;
    for (const u32 state : context_.statesWith(id, name_)) {
      const auto match = context_.stateNames(id, state)->find(name_, true);
      if (state == checker_.scopes().state && checker_.scopes().owner == id) return match;
      (found ? found.rival : found.entry) = match.entry;
    }
    return found;
  }

  /// The classes that have the member first, among those that an entity of `ancestor` may really be of.
  std::vector<ClassId> introducers(ClassId ancestor) const {
    std::vector<ClassId> found[2];
    for (const ClassId id : context_.classesWith(name_)) {
      if (ancestor && !expands(context_.module(), id, ancestor)) continue;
      found[context_.isLibrary(context_.module().classes[id].location)].push_back(id);
    }
    return found[checker_.scopes().from.library || found[false].empty()];
  }

  ExprId ofEntity() {
    ClassId id(context_.module().types[checker_.typeOf(owner_)].of);
    auto match = context_.findMember(id, name_, true);
    if (const Meaning field = match ? Meaning() : builtinField(name_); field.kind == Meaning::Kind::Field) {
      return uncalled(fieldValue(checker_, owner_, field.index, site_.whole));
    }
    if (!match && is("state"))
      return uncalled(checker_.builtin(Builtin::StateName, std::span(&owner_, 1), site_.whole));
    if (!match && id) match = inStates(id);
    if (match.rival) {
      checker_
          .report(Code::UnknownName, site_.name.span,
                  fmt::format("several states of {} have a variable {}", quoted(context_.module().classes[id].name),
                              quoted(name_)))
          .suggest("rename one, or make it a field of the class");
      return abandon(checker_, site_);
    }
    if (!match) {
      const std::vector<ClassId> classes = introducers(id);
      if (id || classes.size() != 1) return missingFromEntity(id, classes);
      id = classes.front();
      owner_ = checker_.node(ExprKind::Narrow, context_.entityType(id), checker_.spanOf(owner_), owner_);
      match = context_.findMember(id, name_, true);
    }

    const Meaning meaning = meaningOf(checker_, match, site_.name);
    if (meaning.kind == Meaning::Kind::Field) return uncalled(fieldValue(checker_, owner_, meaning.index, site_.whole));
    if (meaning.kind == Meaning::Kind::Method) {
      return callRoutine(checker_, ExprKind::CallMethod, FunctionId(meaning.index), owner_, site_);
    }
    return uncalled(valueOf(checker_, meaning, {site_.name.text, site_.whole}));
  }

  ExprId missingFromEntity(ClassId id, const std::vector<ClassId>& others) {
    if (context_.mayHaveAnyMember(id)) return abandon(checker_, site_);
    const Module& module = context_.module();
    Diagnostic& diagnostic =
        missing(id ? "the class " + quoted(module.classes[id].name) : "a plain 'entity'", [&](NearestName& nearest) {
          showMembers(context_, id, nearest);
          for (const ClassId any : module.classes.ids()) {
            if (!id) context_.showNames(context_.namesOf(any).members, nearest);
          }
          nearest.consider("state");
        });
    const std::string_view owner = context_.sources().text(checker_.spanOf(owner_));
    if (!others.empty()) {
      const std::string cast = fmt::format("{}({})", module.classes[others.front()].name, owner);
      diagnostic.suggest(fmt::format("say which class it is of, as in {}", quoted(cast + "." + std::string(name_))));
      diagnostic.replace(checker_.spanOf(owner_), cast);
    } else if (context_.find(Space::Message, name_, checker_.scopes().from)) {
      diagnostic.suggest(
          fmt::format("it is a message: write {}", quoted(fmt::format("send {}.{}(...)", owner, name_))));
      diagnostic.replace(site_.whole.before(), "send ");
    }
    return abandon(checker_, site_);
  }

  BodyChecker& checker_;
  Context& context_;
  const CallSite& site_;
  std::string_view name_;
  ExprId owner_;
};

}  // namespace

ExprId checkMember(BodyChecker& checker, ast::ExprId owner, const CallSite& site) {
  return MemberAccess(checker, site).of(owner);
}

}  // namespace fabula::check
