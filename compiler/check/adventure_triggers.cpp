// What starts a script.

#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "compiler/check/adventure.hpp"
#include "compiler/check/context.hpp"

namespace fabula::check {
namespace {

/// Some 30,000 years, which leaves room in a count of microseconds.
constexpr double kLongestTimer = 1e15;

class TriggerResolver {
 public:
  explicit TriggerResolver(Context& context) : context_(context), module_(context.edit()) {}

  std::vector<Trigger> resolve(const ast::File& file, const ast::Trigger& written) {
    Trigger trigger{.location = context_.locate(written.span)};
    switch (written.kind) {
      case ast::TriggerKind::Error: return {};
      case ast::TriggerKind::Sentence: return sentence(file, written, trigger);
      case ast::TriggerKind::Timer: return timer(written, trigger);
      case ast::TriggerKind::Start: trigger.event = "start"; return {trigger};
      case ast::TriggerKind::AnySentence: trigger.kind = Trigger::Kind::AnySentence; return {trigger};
      case ast::TriggerKind::Event:
        for (const ast::Name& event : written.earlier) trigger.earlier.emplace_back(file[event]);
        trigger.event = file[written.name];
        return {trigger};
      case ast::TriggerKind::Enter: trigger.kind = Trigger::Kind::Enter; break;
      case ast::TriggerKind::Leave: trigger.kind = Trigger::Kind::Leave; break;
    }
    trigger.room = RoomId(context_.resolve(Space::Room, file, written.name));
    return trigger.room ? std::vector{trigger} : std::vector<Trigger>();
  }

 private:
  VerbId verbOf(const ast::File& file, const ast::Trigger& written) {
    const std::string_view word = file[written.name];
    const bool declared = context_.find(Space::Verb, word) || context_.mayBeInBrokenText(word);
    const bool startsOther =
        word == "event" || word == "timer" || word == "enter" || word == "leave" || word == "click";
    if (!declared && startsOther && written.objects.empty()) {
      context_.report(Code::Syntax, written.span, "a trigger needs more than this")
          .suggest(word == "click"
                       ? "write 'click THING'"
                       : "write 'Verb object', 'event \"Name\"', 'timer MS', 'enter ROOM', 'leave ROOM' or 'start'");
      return {};
    }
    if (!declared && (word == "enter" || word == "leave")) {
      context_.report(Code::Syntax, written.span, fmt::format("'{}' takes one room", word))
          .suggest(fmt::format("for several, write '{0} hall, {0} yard'", word));
      return {};
    }
    if (declared || word != "click") return VerbId(context_.resolve(Space::Verb, file, written.name));
    if (written.objects.size() > 1) {
      context_.report(Code::WrongArguments, written.span, "a click is on one thing")
          .suggest("for two things, use a verb, as in 'Use key door'");
      return {};
    }
    if (declaredVerbs(module_).size() == module_.verbs.size())
      module_.verbs.add({"click", context_.locate(written.name.span), true});
    return VerbId(module_.verbs.size() - 1);
  }

  /// None is `*`. Empty after an error.
  std::vector<ThingId> thingsNamed(const ast::File& file, ast::Name name) {
    if (!name) return {ThingId()};
    const std::string_view written = file[name];
    std::vector<ThingId> things;
    for (const ThingId id : context_.namesakes(written)) {
      if (shortName(module_.things[id].name) == written && !module_.things[id].floorOf) things.push_back(id);
    }
    if (!things.empty()) return things;
    const std::size_t dot = written.find('.');
    const auto room =
        dot != std::string_view::npos ? context_.find(Space::Room, written.substr(0, dot)) : NameTable::Match();
    const auto inRoom = room ? context_.findThingIn(RoomId(room->index), shortName(written)) : NameTable::Match();
    if (inRoom) {
      const u32 length = static_cast<u32>(context_.sources().text(name.span).find_last_of(". \t\n") + 1);
      context_.refer({name.span.file, name.span.begin, name.span.begin + static_cast<u32>(dot)}, room.entry->span);
      context_.refer({name.span.file, name.span.begin + length, name.span.end}, inRoom.entry->span);
    }
    const ThingId id(inRoom ? inRoom->index : context_.resolve(Space::Thing, file, name));
    if (id && !module_.things[id].floorOf) return {id};
    if (id)
      context_
          .report(Code::TypeMismatch, name.span,
                  fmt::format("{} is a piece of floor, which the player can't name", quoted(written)))
          .suggest("declare an object for the player to name");
    return {};
  }

  std::vector<Trigger> sentence(const ast::File& file, const ast::Trigger& written, Trigger trigger) {
    trigger.kind = Trigger::Kind::Sentence;
    trigger.alone = written.alone;
    trigger.verb = verbOf(file, written);
    std::vector<Trigger> triggers(trigger.verb ? 1 : 0, trigger);
    for (const ast::Name& object : written.objects) {
      const std::vector<ThingId> things = thingsNamed(file, object);
      for (const Trigger& shorter : std::exchange(triggers, {})) {
        for (const ThingId thing : things) triggers.emplace_back(shorter).objects.push_back(thing);
      }
    }
    return triggers;
  }

  std::vector<Trigger> timer(const ast::Trigger& written, Trigger trigger) {
    if (written.milliseconds < 0 || written.milliseconds > kLongestTimer) {
      context_.report(Code::Limit, written.span, "a timer's time must lie between 0 and 1e15 milliseconds");
      return {};
    }
    trigger.kind = Trigger::Kind::Timer;
    trigger.period = std::llround(written.milliseconds * 1000);
    trigger.repeats = written.repeat;
    if (trigger.period > 0 || !trigger.repeats) return {trigger};
    context_.report(Code::Limit, written.span,
                    "a timer that repeats needs a time above zero, or time would stand still");
    return {};
  }

  Context& context_;
  Module& module_;
};

}  // namespace

std::vector<Trigger> resolveTrigger(Context& context, const ast::File& file, const ast::Trigger& written) {
  return TriggerResolver(context).resolve(file, written);
}

}  // namespace fabula::check
