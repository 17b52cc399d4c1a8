// The sentences that can matter.

#include <algorithm>

#include "vm/explore/slice.hpp"

namespace fabula::explore {
namespace {

/// Whether a trigger's guard or script may call the built-in.
bool mayCall(const Summary& summary, TriggerRef trigger, Builtin builtin) {
  const Script& script = summary.module().scripts[trigger.script];
  return std::ranges::any_of(std::array{script.body, script.triggers[trigger.trigger].guard}, [&](FunctionId function) {
    const std::vector<FunctionId> code = function ? withCallees(summary, function) : std::vector<FunctionId>();
    return std::ranges::any_of(summary.sitesOf(builtin), [&](NodeId site) {
      return std::ranges::count(code, summary.flow()[site].function) > 0;
    });
  });
}

}  // namespace

bool Slice::isIdle(TriggerRef ref) const {
  const Script& script = summary_.module().scripts[ref.script];
  const FunctionId guard = script.triggers[ref.trigger].guard;
  if (!pureConditions_ || matters(script.body) || (guard && matters(guard))) return false;
  if (!pauses(summary_.flow().resultOf(script.body))) return true;
  const auto isSentence = [](const Trigger& trigger) {
    return trigger.kind == Trigger::Kind::Sentence || trigger.kind == Trigger::Kind::AnySentence;
  };
  return stutters_[script.body.index] && std::ranges::all_of(script.triggers, isSentence);
}

void Slice::addPattern(Pattern pattern) {
  for (const ThingId id : summary_.module().things.ids()) {
    if (std::ranges::none_of(pattern.objects, [&](ThingId object) { return !object || object == id; })) continue;
    for (const CellKind kind : {CellKind::Held, CellKind::Hidden, CellKind::Whereabouts})
      track(summary_.cell(kind, id.index));
  }
  patterns_.push_back(std::move(pattern));
}

/// For a trigger of one object, which also fires on the way to a second.
void Slice::addLonger(TriggerRef ref, std::span<const TriggerRef> namesakes, std::span<const TriggerRef> fallbacks) {
  const Trigger& trigger = program_.trigger(ref);
  const ThingId first = trigger.objects[0];
  const auto add = [&](ThingId second) { addPattern({trigger.verb, {first, second}, trigger.location}); };
  const auto isLonger = [&](TriggerRef other) {
    const std::vector<ThingId>& objects = program_.trigger(other).objects;
    return objects.size() == 2 && (!objects[0] || objects[0] == first);
  };
  const auto takesRest = [&](TriggerRef other) { return isLonger(other) && !isIdle(other); };
  const auto overrules = [&](TriggerRef any) { return !isIdle(any); };
  // By then the first object may be out of reach.
  const bool overrulesByNouns = std::ranges::any_of(program_.anySentence, [&](TriggerRef any) {
    return overrules(any) && (mayCall(summary_, any, Builtin::Noun1) || mayCall(summary_, any, Builtin::Noun2));
  });
  if (overrulesByNouns) add({});
  // A fallback gets the rest only if the start has gone untaken.
  const bool mayBeUntaken = trigger.guard || !program_.anySentence.empty();
  // Then no whole sentence does just what the start does.
  const bool hasAlone =
      !isIdle(ref) && std::ranges::any_of(namesakes, [&](TriggerRef other) { return program_.trigger(other).alone; });
  const bool always = hasAlone || overrulesByNouns || std::ranges::any_of(namesakes, takesRest);
  if (program_.verbs[trigger.verb].takesTwo &&
      (always || (mayBeUntaken && std::ranges::any_of(fallbacks, takesRest)))) {
    if (starts_.empty() || starts_.back().move.verb != trigger.verb || starts_.back().move.first != first)
      starts_.push_back({{Move::Kind::Sentence, Move::Part::Start, trigger.verb, first, {}, 0, {}, trigger.location}});
    starts_.back().onlyInReach &= !always;
  }
  if (isIdle(ref)) return;
  // Other scripts run beside it there, or don't.
  if (hasAlone || (trigger.guard && matters(trigger.guard))) add({});
  for (const TriggerRef other : namesakes) {
    if (isLonger(other) && isIdle(other)) add(program_.trigger(other).objects[1]);
  }
  // It may make the guard of an `on *` hold for the rest. The first object is as good a second as any.
  if (std::ranges::any_of(program_.anySentence, overrules)) add(first);
}

void Slice::listSentences() {
  const Module& module = summary_.module();
  const auto add = [&](TriggerRef ref) {
    const Trigger& trigger = program_.trigger(ref);
    if (!isIdle(ref)) addPattern({trigger.verb, trigger.objects, trigger.location});
  };
  patterns_.clear();
  starts_.clear();
  for (const Program::VerbInfo& verb : program_.verbs) {
    for (const auto& [first, refs] : verb.byFirstObject) {
      std::ranges::for_each(refs, add);
      for (const TriggerRef ref : refs) {
        if (program_.trigger(ref).objects.size() == 1 && !program_.trigger(ref).alone)
          addLonger(ref, refs, verb.fallbacks);
      }
    }
    std::ranges::for_each(verb.fallbacks, add);
  }
  for (const TriggerRef ref : program_.anySentence) {
    if (isIdle(ref)) continue;
    // Unless it looks at the second object, it does the same without one.
    const auto hasChanged = [&](FunctionId id) { return changed_.contains(id); };
    const bool takesTwo = std::ranges::any_of(withCallees(summary_, module.scripts[ref.script].body), hasChanged) ||
                          mayCall(summary_, ref, Builtin::Noun2);
    for (VerbId verb(0); verb.index < declaredVerbs(module).size(); ++verb.index) {
      for (std::size_t objects = program_.verbs[verb].standsAlone() ? 0 : 1; objects <= (takesTwo ? 2 : 1); ++objects)
        addPattern({verb, std::vector<ThingId>(objects), program_.trigger(ref).location});
    }
  }
}

std::vector<Move> Slice::sentencesAmong(const std::vector<ThingId>& things) const {
  static constexpr ThingId kNoObject;
  std::vector<Move> all;
  for (const Pattern& pattern : patterns_) {
    const auto matching = [&](std::size_t at) -> std::span<const ThingId> {
      if (at >= pattern.objects.size()) return {&kNoObject, 1};
      if (!pattern.objects[at]) return things;
      return {&pattern.objects[at], std::ranges::binary_search(things, pattern.objects[at]) ? 1U : 0U};
    };
    for (const ThingId first : matching(0)) {
      for (const ThingId second : matching(1))
        all.push_back({Move::Kind::Sentence, Move::Part::Whole, pattern.verb, first, second, 0, {}, pattern.location});
    }
  }
  const auto words = [](const Move& move) { return std::tuple(move.verb, move.first, move.second); };
  std::ranges::stable_sort(all, {}, words);
  const auto same = [&](const Move& one, const Move& other) { return words(one) == words(other); };
  all.erase(std::unique(all.begin(), all.end(), same), all.end());
  std::ranges::stable_sort(all, {}, [](const Move& move) { return std::pair(move.location, !!move.second); });
  return all;
}

}  // namespace fabula::explore
