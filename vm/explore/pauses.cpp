#include "vm/explore/pauses.hpp"

#include <algorithm>

#include "vm/explore/slice.hpp"

namespace fabula::explore {

std::vector<Move> startsOfSentences(const Program& program, const Summary& summary) {
  const bool overrules = !program.anySentence.empty();
  const bool overrulesByNouns = std::ranges::any_of(program.anySentence, [&](TriggerRef ref) {
    return mayCall(summary, ref, Builtin::Noun1) || mayCall(summary, ref, Builtin::Noun2);
  });
  std::vector<Move> starts;
  for (const VerbId verb : program.verbs.ids()) {
    const Program::VerbInfo& info = program.verbs[verb];
    for (const auto& [first, refs] : info.byFirstObject) {
      const auto takesWhole = [&, first = first](TriggerRef ref) {
        const std::vector<ThingId>& objects = program.trigger(ref).objects;
        return objects.size() == 2 && (!objects[0] || objects[0] == first);
      };
      const auto makesPause = [&, &refs = refs](TriggerRef ref) {
        const Trigger& trigger = program.trigger(ref);
        // A fallback gets the whole only if the start may go untaken.
        return trigger.objects.size() == 1 && !trigger.alone &&
               (overrulesByNouns || std::ranges::any_of(refs, takesWhole) ||
                ((trigger.guard || overrules) && std::ranges::any_of(info.fallbacks, takesWhole)));
      };
      if (const auto found = std::ranges::find_if(refs, makesPause); info.takesTwo && found != refs.end()) {
        starts.push_back({.kind = Move::Kind::Sentence,
                          .part = Move::Part::Start,
                          .verb = verb,
                          .first = first,
                          .location = program.trigger(*found).location});
      }
    }
  }
  return starts;
}

}  // namespace fabula::explore
