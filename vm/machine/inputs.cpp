#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "vm/events/choices.hpp"
#include "vm/events/entities.hpp"
#include "vm/events/inputs.hpp"
#include "vm/events/production.hpp"
#include "vm/events/queue.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/triggers.hpp"
#include "vm/events/values.hpp"
#include "vm/events/waits.hpp"
#include "vm/events/walks.hpp"
#include "vm/machine/machine.hpp"

namespace fabula {
namespace {

Refusal whyNoInput(const State& state) {
  if (state.stage.over) return "the game has ended";
  if (state.tasks.cutscenes > 0) return "a cutscene is playing";
  return std::nullopt;
}

/// Any input but a sentence's next object breaks that sentence.
void beginSentence(Runtime& runtime, VerbId verb) {
  runtime.beginInstant();
  Stage& stage = runtime.state.stage;
  stage.verb = verb;
  stage.object = {};
  stage.taken = false;
}

void runBinding(Runtime& runtime, const std::string& action) {
  beginSentence(runtime, {});
  const auto event = runtime.program.events.find(action);
  if (event == runtime.program.events.end() || !event->second.action) return;
  runtime.state.work.agenda.push_back({Job::Kind::RunAction, event->second.action.index});
}

template <class Rows>
std::vector<std::string_view> namesOf(const Rows& rows) {
  std::vector<std::string_view> names;
  for (const auto& row : rows) names.push_back(row.name);
  return names;
}

/// With their hotspots, hidden or not.
std::vector<std::string_view> spritesOf(const Scene* scene) {
  std::vector<std::string_view> names;
  if (scene == nullptr) return names;
  for (const Sprite& sprite : scene->sprites) {
    names.push_back(sprite.name);
    for (const Hotspot& hotspot : sprite.hotspots) names.push_back(hotspot.name);
  }
  return names;
}

/// In full, and then as the player may shorten them.
std::vector<std::string_view> thingNames(const Module& module) {
  std::vector<std::string_view> names = namesOf(module.things);
  for (const Thing& thing : module.things) names.push_back(shortName(thing.name));
  return names;
}

/// Whether a click on it can only mean that the player is to go there.
bool leadsAway(const Program& program, VerbId verb, ThingId thing) {
  const Program::VerbInfo& info = program.verbs[verb];
  const auto isExit = [&](TriggerRef ref) {
    return program.trigger(ref).exit && program.trigger(ref).objects[0] == thing;
  };
  const auto isLonger = [&](TriggerRef ref) { return program.trigger(ref).objects.size() == 2; };
  const auto named = info.byFirstObject.find(thing);
  return std::ranges::any_of(info.fallbacks, isExit) &&
         (named == info.byFirstObject.end() || std::ranges::none_of(named->second, isLonger));
}

/// Whether a verb or a sprite gets a click on the thing's name.
bool hasNamesake(const Runtime& runtime, ThingId thing) {
  const std::string_view name = runtime.module.things[thing].name;
  return std::ranges::count(declaredVerbs(runtime.module), name, &Verb::name) > 0 ||
         std::ranges::count(spritesOf(currentScene(runtime)), name) > 0;
}

}  // namespace

u32 findSpelling(std::span<const std::string_view> names, std::string_view written, Fold fold) {
  if (const auto exact = std::ranges::find(names, written); exact != names.end())
    return static_cast<u32>(exact - names.begin());
  const std::string folded = fold(written);
  u32 found = kNone;
  for (u32 at = 0; at < names.size(); ++at) {
    if (fold(names[at]) != folded) continue;
    if (found != kNone && names[found] != names[at]) return kNone;
    found = std::min(found, at);
  }
  return found;
}

bool Machine::busy() const {
  return std::ranges::any_of(state().tasks.rows, [](const Task& task) {
    return !task.background && (task.wait == Wait::Line || task.wait == Wait::Delay);
  });
}

Refusal Machine::whyNoSentence() const {
  if (Refusal refusal = whyNoInput(state())) return refusal;
  if (!state().tasks.choices.empty()) return "a choice waits for its answer";
  return std::nullopt;
}

Refusal Machine::whyOutOfReach(ThingId id) const {
  if (isInReach(module(), state(), id)) return std::nullopt;
  const Thing& thing = module().things[id];
  // Its room is said only where the short name means another thing.
  const std::string_view name = thingCalled(shortName(thing.name)) == id ? shortName(thing.name) : thing.name;
  if (isHere(state(), id)) return fmt::format("{} is only scenery", name);
  return fmt::format("{} is {}", name, thing.item ? "neither here nor in the inventory" : "not here");
}

bool Machine::standsAlone(VerbId verb) const { return runtime_.program.verbs[verb].standsAlone(); }

std::span<const Option> Machine::options() const {
  const Tasks& tasks = state().tasks;
  return tasks.choices.empty() ? std::span<const Option>() : tasks.rows[tasks.choices.back()].options;
}

Refusal Machine::sentence(VerbId verb, ThingId first, ThingId second) {
  if (Refusal refusal = whyNoSentence()) return refusal;
  const Verb& named = module().verbs[verb];
  if (!first && !standsAlone(verb)) return fmt::format("{} needs an object", named.name);
  if (Refusal refusal = first ? whyOutOfReach(first) : std::nullopt) return refusal;
  if (named.implied && (!first || second || hasNamesake(runtime_, first))) return "no click would mean that";
  if (Refusal refusal = second ? whyOutOfReach(second) : std::nullopt) return refusal;
  beginSentence(runtime_, verb);
  triggerSentence(runtime_, first, !second);
  if (second) runtime_.state.work.afterDrain.push_back({Job::Kind::Object, second.index});
  return std::nullopt;
}

ThingId Machine::thingCalled(std::string_view name, Fold fold) const {
  const Program& program = runtime_.program;
  if (!program.things.contains(name) && !program.namesakes.contains(name)) {
    const std::vector<std::string_view> names = thingNames(module());
    if (const u32 found = findSpelling(names, name, fold); found != kNone) name = names[found];
  }
  if (const auto only = program.things.find(name); only != program.things.end()) return only->second;
  const auto several = program.namesakes.find(name);
  if (several == program.namesakes.end()) return {};
  return std::ranges::max(several->second, {}, [&](ThingId id) {
    return std::pair(isHere(state(), id), module().things[id].room == state().stage.room);
  });
}

Refusal Machine::click(std::string_view name, Fold fold) {
  const std::array groups = {namesOf(declaredVerbs(module())), thingNames(module()), spritesOf(currentScene(runtime_))};
  const auto& [verbs, things, sprites] = groups;
  const auto holdsName = [&name](const std::vector<std::string_view>& names) {
    return std::ranges::find(names, name) != names.end();
  };
  for (const std::vector<std::string_view>& names : groups) {
    if (std::ranges::any_of(groups, holdsName)) break;
    if (const u32 found = findSpelling(names, name, fold); found != kNone) name = names[found];
  }
  if (holdsName(verbs)) {
    if (Refusal refusal = whyNoSentence()) return refusal;
    beginSentence(runtime_, VerbId(findSpelling(verbs, name)));
    return std::nullopt;
  }
  if (holdsName(things)) {
    const ThingId thing = thingCalled(name);
    if (!holdsName(sprites) || (state().stage.verb && !whyOutOfReach(thing))) return clickThing(thing);
  }
  return clickSprite(name);
}

Refusal Machine::clickThing(ThingId thing) {
  if (Refusal refusal = whyNoSentence()) return refusal;
  if (Refusal refusal = whyOutOfReach(thing)) return refusal;
  const Stage& stage = state().stage;
  // The first object may have gone since its click. A script that took the sentence's start may have meant that.
  if (Refusal refusal = stage.object && !stage.taken ? whyOutOfReach(stage.object) : std::nullopt) return refusal;
  runtime_.beginInstant();
  if (const VerbId click(declaredVerbs(module()).size()); !stage.verb && module().verbs.has(click)) {
    beginSentence(runtime_, click);
    triggerSentence(runtime_, thing, true);
  }
  if (!stage.verb) return std::nullopt;
  const Program& program = runtime_.program;
  triggerSentence(runtime_, thing,
                  stage.object || !program.verbs[stage.verb].takesTwo || leadsAway(program, stage.verb, thing));
  return std::nullopt;
}

Refusal Machine::clickSprite(std::string_view name) {
  if (Refusal refusal = whyNoInput(state())) return refusal;
  const Scene* scene = currentScene(runtime_);
  if (scene == nullptr) return fmt::format("there is no {} to click", name);
  bool hidden = false;
  // Sprites before hotspots, where both have the name.
  for (const bool hotspots : {false, true}) {
    for (const Sprite& sprite : scene->sprites) {
      const auto hotspot = std::ranges::find(sprite.hotspots, name, &Hotspot::name);
      if (hotspots ? hotspot == sprite.hotspots.end() : sprite.name != name) continue;
      if (isVisible(state(), *findSprite(runtime_, sprite.name))) {
        runBinding(runtime_, hotspots ? hotspot->action : sprite.action);
        return std::nullopt;
      }
      hidden = true;
    }
  }
  return hidden ? fmt::format("{} is hidden", name) : fmt::format("the scene {} has no {}", scene->name, name);
}

Refusal Machine::key(std::string_view name, Fold fold) {
  if (Refusal refusal = whyNoInput(state())) return refusal;
  const Scene* scene = currentScene(runtime_);
  if (scene == nullptr) return fmt::format("nothing is bound to the key {}", name);
  const u32 binding = findSpelling(namesOf(scene->keys), name, fold);
  if (binding == kNone) return fmt::format("the scene {} binds nothing to the key {}", scene->name, name);
  runBinding(runtime_, scene->keys[binding].value);
  return std::nullopt;
}

Refusal Machine::walk(Point target) {
  if (Refusal refusal = whyNoSentence()) return refusal;
  if (!state().stage.player) return "the game has no player";
  if (Refusal refusal = whyNoWalk(runtime_, state().stage.player)) return refusal;
  if (!std::isfinite(target.x) || !std::isfinite(target.y)) return "that is no place to be";
  beginSentence(runtime_, {});
  runtime_.state.work.destination = target;
  runtime_.state.work.agenda.push_back({Job::Kind::Walk});
  return std::nullopt;
}

Refusal Machine::answer(const Value& answer) {
  if (state().stage.over) return "the game has ended";
  runtime_.beginInstant();
  return fabula::answer(runtime_, answer);
}

void Machine::fire(std::string_view event) {
  runtime_.beginInstant();
  try {
    queueEvent(runtime_, event);
  } catch (const ScriptError& error) {
    runtime_.state.failure = Failure{.message = error.what(), .blame = Failure::Blame::Code};
  }
}

bool Machine::knows(std::string_view event) const {
  return runtime_.program.events.contains(event) || state().tasks.waiters.contains(event);
}

void Machine::roll(i64 result) { runtime_.state.rolls.push_back(result); }

Refusal Machine::call(FunctionId id, std::span<const Value> values) {
  try {
    beginHostCall(runtime_, id, values);
  } catch (const ScriptError& error) {
    return error.what();
  }
  runtime_.beginInstant();
  return std::nullopt;
}

const Value* Machine::returned() const {
  const Work& work = state().work;
  return !work.activations.empty() && work.activations[0].kind == Activation::Kind::HostCall ? nullptr : &work.returned;
}

Refusal Machine::give(const Input& input) {
  using enum Input::Kind;
  const bool needsPlay = input.kind != Language && input.kind != Recover;
  if (needsPlay && (state().started == (input.kind == Start) || failure() || !state().work.frames.empty()))
    return "the game takes no such input now";
  if (Refusal refusal = take(input)) return refusal;
  if (input.runs() && input.kind != Settle && input.kind != Advance && input.kind != Recover) drain();
  return std::nullopt;
}

Refusal Machine::take(const Input& input) {
  const auto value = [&](std::size_t at) { return at < input.values.size() ? input.values[at] : Value(); };
  switch (input.kind) {
    using enum Input::Kind;
    case Language: return setLanguage(input.text);
    case Start: start(); break;
    case Drain: break;
    case Settle: settle(); break;
    case Advance: advance(asInt(input.target)); break;
    case Recover:
      if (!recover()) return "the game can't go on";
      if (input.id == Input::kOnlyThisInstant) advance(0);
      break;
    case Sentence: {
      const ThingId first(value(0).integer), second(value(1).integer);
      const bool known = (!first || module().things.has(first)) && (!second || module().things.has(second));
      if (!known || !module().verbs.has(VerbId(input.id))) return "the game has no such sentence";
      return sentence(VerbId(input.id), first, second);
    }
    case Click: return click(input.text);
    case Key: return key(input.text);
    case Walk: return walk(value(0).point);
    case Answer: return answer(value(0));
    case Call: return call(FunctionId(input.id), input.values);
    default:
      try {
        if (input.runs()) runtime_.beginInstant();
        takeInput(runtime_, input);
      } catch (const ScriptError& error) {
        return error.what();
      }
  }
  return std::nullopt;
}

}  // namespace fabula
