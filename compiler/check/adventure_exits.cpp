// An exit is a script that the author didn't have to write: `walkToObj(player, exit) setRoom(room)`.

#include <fmt/core.h>

#include <bit>

#include "compiler/check/adventure.hpp"
#include "compiler/check/body.hpp"

namespace fabula::check {
namespace {

class Exits {
 public:
  explicit Exits(Context& context) : context_(context), module_(context.edit()) {
    for (const ast::File& file : context.files()) {
      for (const ast::Name& name : file.exitVerbs) {
        if (named_) {
          context.report(Code::DuplicateName, name.span, "the game already has a verb for its exits")
              .note(named_, "it is named here");
          continue;
        }
        named_ = name.span;
        verb_ = VerbId(context.resolve(Space::Verb, file, name));
      }
    }
  }

  void add(const ast::File& file, const ast::Room& room, const ast::Thing& written) {
    const RoomId destination(context_.resolve(Space::Room, file, written.destination));
    const auto home = context_.find(Space::Room, file[room.name]);
    const auto exit = home ? context_.findThingIn(RoomId(home->index), file[written.name]) : NameTable::Match();
    if (!verbFor(written) || !destination || !exit) {
      context_.program().damaged = true;
      return;
    }
    const ThingId thing(exit->index);
    const std::string name = std::string(kExitScript) + module_.things[thing].name;
    const Location location = context_.locate(written.name.span);
    const FunctionId body = context_.addFunction(
        {.name = name, .kind = Function::Kind::Script, .language = Language::Adventure, .latent = true},
        written.name.span);
    const Trigger trigger{.kind = Trigger::Kind::Sentence,
                          .location = location,
                          .verb = verb_,
                          .objects = {thing},
                          .alone = true,
                          .exit = true};
    module_.scripts.add({name, location, {trigger}, body});
    context_.program().triggers.add({written.name.span});
    BodyChecker checker(context_, file, body);
    lower(checker, written, thing, destination);
  }

 private:
  VerbId verbFor(const ast::Thing& exit) {
    if (named_) return verb_;
    named_ = exit.span;
    if (const auto go = context_.find(Space::Verb, "Go", {.ignoreCase = true})) return verb_ = VerbId(go->index);
    if (!context_.mayBeInBrokenText("Go") && !context_.mayBeInBrokenText("exits")) {
      context_
          .report(Code::UnknownName, exit.name.span, "an exit is taken with the verb 'Go', which the game doesn't have")
          .suggest("add it to 'verbs', or name another verb with 'exits VERB'");
    }
    return {};
  }

  void lower(BodyChecker& checker, const ast::Thing& written, ThingId exit, RoomId destination) const {
    std::vector<ir::StmtId> steps;
    const auto call = [&](Builtin id, const std::vector<ir::ExprId>& arguments, Span span) {
      steps.push_back(
          checker.add({.kind = ir::StmtKind::Evaluate, .extent = span, .value = checker.builtin(id, arguments, span)}));
    };
    const Span name = written.name.span, room = written.destination.span;
    if (module_.player)
      call(Builtin::WalkToObj,
           {checker.builtin(Builtin::CurrentPlayer, {}, name), checker.constant(kThing, u64{exit.index} + 1, name)},
           name);
    const ir::ExprId there = checker.constant(kRoom, u64{destination.index} + 1, room);
    const auto real = [&](double number) {
      return checker.constant(kReal, std::bit_cast<u64>(number), written.arrivalSpan);
    };
    if (written.arrival) {
      call(Builtin::SetRoomAt, {there, real(written.arrival->x), real(written.arrival->y)},
           room.to(written.arrivalSpan));
    } else {
      call(Builtin::SetRoom, {there}, room);
    }
    checker.finish(checker.add({.kind = ir::StmtKind::Block, .extent = written.span, .children = checker.list(steps)}));
  }

  Context& context_;
  Module& module_;
  Span named_;  ///< Where the verb was settled.
  VerbId verb_;
};

}  // namespace

void addExitScripts(Context& context) {
  Exits exits(context);
  for (const ast::File& file : context.files()) {
    for (const ast::Room& room : file.rooms) {
      for (const ast::Thing& thing : room.things) {
        if (thing.kind == ast::ThingKind::Exit) exits.add(file, room, thing);
      }
    }
  }
}

}  // namespace fabula::check
