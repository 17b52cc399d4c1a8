#include "cli/terminal/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/play/surroundings.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {
namespace {

using Words = std::vector<std::string>;
using Phrase = std::span<const std::string>;

constexpr std::size_t kLongestSentence = 24;

constexpr std::array<std::string_view, 22> kFillers = {"the",  "a",   "an",   "my",    "some", "at",      "to",    "on",
                                                       "onto", "in",  "into", "with",  "from", "through", "about", "up",
                                                       "down", "off", "over", "under", "for",  "and"};

/// What adventurers are used to typing, and the verb that it stands for if the game has that one.
constexpr std::array<std::pair<std::string_view, std::string_view>, 13> kSynonyms = {{{"x", "look"},
                                                                                      {"l", "look"},
                                                                                      {"examine", "look"},
                                                                                      {"inspect", "look"},
                                                                                      {"read", "look"},
                                                                                      {"get", "take"},
                                                                                      {"grab", "take"},
                                                                                      {"pick", "take"},
                                                                                      {"speak", "talk"},
                                                                                      {"ask", "talk"},
                                                                                      {"enter", "go"},
                                                                                      {"walk", "go"},
                                                                                      {"go", "walk"}}};

bool isFiller(const std::string& word) { return std::ranges::find(kFillers, foldCase(word)) != kFillers.end(); }

/// The text's words in lower case, each between spaces.
std::string wordsOf(std::string_view text) {
  std::string words = " " + foldCase(text) + " ";
  std::ranges::replace_if(
      words, [](char letter) { return std::string_view(".,;:!?()\"\n").find(letter) != std::string_view::npos; }, ' ');
  return words;
}

class SentenceReader {
 public:
  explicit SentenceReader(Player& player)
      : player_(player), machine_(player.machine()), module_(machine_.module()), reach_(machine_.view().reach()) {}

  std::optional<Reading> read(Phrase words) {
    const Phrase all = words;
    const VerbId verb = takeVerb(words);
    if (!verb) return all.size() == 1 ? through(named(all[0])) : std::nullopt;
    const std::string& name = module_.verbs[verb].name;
    Words nouns;
    for (const std::string& word : words) {
      if (!isFiller(word) || named(word)) nouns.push_back(word);
    }
    if (nouns.empty() && machine_.standsAlone(verb)) return Reading{.command = "do " + name};
    if (nouns.empty()) return Reading{.complaint = fmt::format("{} what?", name)};
    if (nouns.size() > kLongestSentence) return Reading{.complaint = "That is too long: name one thing or two."};
    const std::vector<ThingId> things = objectsOf(nouns, nouns.size() < words.size() && hasGap(words));
    if (things.empty()) return Reading{.complaint = complaintAbout(nouns)};
    std::string command = "do " + name;
    for (const ThingId thing : things) command += " " + spelling(thing);
    return Reading{.command = command};
  }

 private:
  /// An exit's name is enough to take it.
  std::optional<Reading> through(ThingId thing) const {
    for (const Script& script : module_.scripts) {
      for (const Trigger& trigger : script.triggers) {
        if (trigger.exit && trigger.objects[0] == thing)
          return Reading{.command = fmt::format("do {} {}", module_.verbs[trigger.verb].name, spelling(thing))};
      }
    }
    return std::nullopt;
  }

  VerbId verbNamed(std::string_view word) const {
    const std::vector<u32> rows = player_.verbs().matches(word);
    return rows.empty() ? VerbId() : VerbId(rows.front());
  }

  VerbId takeVerb(Phrase& words) const {
    for (const std::string_view gap : {"", "_"}) {
      if (const VerbId verb = words.size() > 1 ? verbNamed(joined(words.first(2), gap)) : VerbId()) {
        words = words.subspan(2);
        return verb;
      }
    }
    const std::string word = foldCase(words.front());
    VerbId verb = verbNamed(words.front());
    for (const auto& [typed, meant] : kSynonyms) verb = !verb && typed == word ? verbNamed(meant) : verb;
    words = words.subspan(1);
    return verb;
  }

  /// Whether a little word stands between two others, as in `key on door`.
  static bool hasGap(Phrase words) {
    const auto first = std::ranges::find_if_not(words, isFiller);
    return std::find_if_not(std::find_if(first, words.end(), isFiller), words.end(), isFiller) != words.end();
  }

  std::string spelling(ThingId thing) const {
    const std::string& name = module_.things[thing].name;
    return machine_.thingCalled(shortName(name)) == thing ? std::string(shortName(name)) : name;
  }

  ThingId named(std::string_view word) const {
    if (const ThingId meant = player_.thingCalled(word); std::ranges::binary_search(reach_, meant)) return meant;
    for (const u32 row : player_.things().matches(word)) {
      if (std::ranges::binary_search(reach_, ThingId(row))) return ThingId(row);
    }
    return {};
  }

  /// The things in reach that have all these words in their names, or failing that in their descriptions.
  std::vector<ThingId> candidates(Phrase phrase) const {
    if (const ThingId thing = named(joined(phrase, ""))) return {thing};
    if (phrase.size() == 1 && foldCase(phrase[0]) == "me" && machine_.view().player())
      return {machine_.view().player()};
    std::vector<ThingId> byName, byDescription;
    for (const ThingId id : reach_) {
      const std::string_view declared = shortName(module_.things[id].name);
      const std::string name = wordsOf(spokenName(declared));
      const std::string all = name + wordsOf(fmt::format("{} {}", declared, machine_.view().description(id)));
      if (!std::ranges::all_of(phrase,
                               [&](const std::string& word) { return all.find(wordsOf(word)) != std::string::npos; }))
        continue;
      (name.find(wordsOf(phrase.back())) != std::string::npos ? byName : byDescription).push_back(id);
    }
    return byName.empty() ? byDescription : byName;
  }

  std::vector<ThingId> objectsOf(Phrase nouns, bool twoAreLikely) const {
    const std::vector<ThingId> whole = candidates(nouns);
    const bool twoNames = nouns.size() == 2 && named(nouns[0]) && named(nouns[1]);
    if (whole.size() == 1 && !twoNames && !twoAreLikely) return whole;
    for (std::size_t cut = 1; cut < nouns.size(); ++cut) {
      const std::vector<ThingId> first = candidates(nouns.first(cut));
      const std::vector<ThingId> second = candidates(nouns.subspan(cut));
      if (first.size() == 1 && second.size() == 1 && (first != second || twoNames)) return {first[0], second[0]};
    }
    return whole.size() == 1 ? whole : std::vector<ThingId>();
  }

  std::string complaintAbout(Phrase nouns) const {
    for (const std::string& word : nouns) {
      if (!candidates({&word, 1}).empty()) continue;
      const bool exists = player_.namesThing(word);
      return fmt::format("You see no {} here, and carry none.{}", quoted(word),
                         exists ? "" : perhaps(NearestName(word).among(namesInReach(machine_)).best()));
    }
    std::vector<ThingId> several = candidates(nouns);
    for (const std::string& word : nouns) several = several.size() > 1 ? several : candidates({&word, 1});
    if (several.size() < 2) return "A sentence names one thing or two.";
    Words names;
    for (const ThingId thing : several) names.push_back(spelling(thing));
    const std::string last = names.back();
    names.pop_back();
    return fmt::format("Which do you mean: {} or {}?", listed(names), last);
  }

  Player& player_;
  const Machine& machine_;
  const Module& module_;
  std::vector<ThingId> reach_;
};

}  // namespace

std::string spokenName(std::string_view name) {
  std::string text;
  bool afterSmall = false;
  for (const char letter : name) {
    if (afterSmall && letter >= 'A' && letter <= 'Z') {
      text += {' ', static_cast<char>(letter - 'A' + 'a')};
    } else {
      text += letter == '_' ? ' ' : letter;
    }
    afterSmall = letter >= 'a' && letter <= 'z';
  }
  return text;
}

std::optional<Reading> readSentence(Player& player, std::span<const Piece> words) {
  Words texts;
  for (const Piece& word : words) texts.emplace_back(word.text);
  if (texts.empty()) return std::nullopt;
  std::string& last = texts.back();
  while (last.size() > 1 && (last.ends_with('.') || last.ends_with('!'))) last.pop_back();
  return SentenceReader(player).read(texts);
}

Words namesInReach(const Machine& machine) {
  Words names;
  for (const ThingId thing : machine.view().reach()) names.emplace_back(shortName(machine.module().things[thing].name));
  return names;
}

std::string perhaps(std::string_view name) {
  return name.empty() ? "" : fmt::format(" Did you mean {}?", quoted(name));
}

}  // namespace fabula::cli
