// trigger-prefix, hidden-fallback and missing-noun

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

struct Sentence {
  const Trigger* trigger;
  ScriptId script;
  Span span;

  bool isFallback() const { return std::ranges::find(trigger->objects, ThingId()) != trigger->objects.end(); }
};

std::vector<Sentence> findSentences(const Linter& linter) {
  std::vector<Sentence> sentences;
  for (const ScriptId id : linter.module.scripts.ids()) {
    const std::vector<Trigger>& triggers = linter.module.scripts[id].triggers;
    for (std::size_t index = 0; index < triggers.size(); ++index) {
      if (triggers[index].kind == Trigger::Kind::Sentence)
        sentences.push_back({&triggers[index], id, linter.program.triggers[id][index]});
    }
  }
  return sentences;
}

std::string wordsOf(const Linter& linter, const Sentence& sentence) {
  std::string words = linter.module.verbs[sentence.trigger->verb].name;
  for (const ThingId object : sentence.trigger->objects)
    words += ' ' + (object ? linter.module.things[object].name : "*");
  return quoted(words);
}

void lintPrefixes(Linter& linter, const std::vector<Sentence>& sentences) {
  std::map<std::pair<VerbId, ThingId>, const Sentence*> longer;
  std::set<Span> warned;  // A name that several things share gives a trigger for each.
  for (const Sentence& each : sentences) {
    if (each.trigger->objects.size() == 2 && !each.isFallback())
      longer.try_emplace({each.trigger->verb, each.trigger->objects[0]}, &each);
  }
  for (const Sentence& each : sentences) {
    if (each.trigger->objects.size() != 1 || each.trigger->alone) continue;
    const auto found = longer.find({each.trigger->verb, each.trigger->objects[0]});
    if (found == longer.end() || !warned.insert(each.span).second) continue;
    linter
        .warn(Code::TriggerPrefix, each.span,
              fmt::format("{} also fires on the way to {}", wordsOf(linter, each), wordsOf(linter, *found->second)))
        .suggest("add 'alone', so that it only takes a sentence that ends there")
        .replace(each.span.after(), " alone")
        .note(found->second->span, "the longer sentence is here");
  }
}

void lintFallbacks(Linter& linter, const std::vector<Sentence>& sentences) {
  std::map<std::pair<VerbId, std::vector<ThingId>>, const Sentence*> unguarded;
  for (const Sentence& each : sentences) {
    if (!each.isFallback()) continue;
    const std::pair key{each.trigger->verb, each.trigger->objects};
    if (const auto earlier = unguarded.find(key); earlier != unguarded.end()) {
      // Of a name that several things share, the others may still come here.
      if (std::ranges::count(linter.program.triggers[each.script], each.span) > 1) continue;
      linter
          .warn(Code::HiddenFallback, each.span,
                fmt::format("only one fallback runs, and an earlier {} takes every sentence that this one would",
                            wordsOf(linter, each)))
          .suggest("put the one with a guard first, or join the two with a 'Cycle'")
          .note(earlier->second->span, "the earlier one is here");
    } else if (!each.trigger->guard) {
      unguarded.emplace(key, &each);
    }
  }
}

void lintNouns(Linter& linter) {
  if (linter.program.damaged) return;
  const Edges runs = RunOrder(linter).runs;
  for (const Builtin noun : {Builtin::Noun1, Builtin::Noun2}) {
    const std::size_t needed = noun == Builtin::Noun1 ? 1 : 2;
    std::vector<bool> given(runs.size());
    for (const Script& script : linter.module.scripts) {
      for (const Trigger& trigger : script.triggers) {
        if (trigger.objects.size() < needed && trigger.kind != Trigger::Kind::AnySentence) continue;
        given[script.body.index] = true;
        if (trigger.guard) given[trigger.guard.index] = true;
      }
    }
    spread(runs, given);
    linter.forEachBuiltin([&](FunctionId function, const ir::Body& body, const ir::Expr& call) {
      if (call.builtin() != noun || given[function.index]) return;
      linter.warn(Code::MissingNoun, body.span(call.extent),
                  fmt::format("{} is nothing here: no sentence {}leads to this", quoted(infoOf(noun).name),
                              needed == 2 ? "with two objects " : ""));
    });
  }
}

}  // namespace

void lintTriggers(Linter& linter) {
  if (linter.module.scripts.empty()) return;
  const std::vector<Sentence> sentences = findSentences(linter);
  lintPrefixes(linter, sentences);
  lintFallbacks(linter, sentences);
  lintNouns(linter);
}

}  // namespace fabula::linting
