#include "cli/assist/words.hpp"

#include <cctype>

#include "compiler/check/dialect.hpp"
#include "compiler/source/names.hpp"

namespace fabula::assist {
namespace {

using enum Word::Place;

constexpr Word kWords[] = {
    {"a", Statement, "Seq { }", "Runs its statements one after another."},
    {"a", Statement, "All { }", "Starts each statement as a branch, and goes on when all have completed."},
    {"a", Statement, "Any { }", "Goes on when the first branch completes. The others keep running."},
    {"a", Statement, "Race { }", "Goes on when the first branch completes, and cancels the others."},
    {"a", Statement, "Loop { }", "Repeats until it is cancelled, or left with `break`."},
    {"a", Statement, "Cutscene { }", "A `Seq` during which sentences, clicks and keys are refused."},
    {"a", Statement, "Once { }", "A `Seq` that runs only the first time."},
    {"a", Statement, "Cycle { }", "Runs one of its statements: the next each time, round and round."},
    {"a", Statement, "Stopping { }", "Runs one of its statements: the next each time, and then always the last."},
    {"a", Statement, "Shuffle { }", "Runs one of its statements at random, and each once before any twice."},
    {"a", Statement, "Choose { option TEXT do STATEMENT }", "Offers options, and waits for an answer."},
    {"a", Statement, "run(script, arguments)", "Runs a script's body, and goes on when that has completed."},
    {"a", Statement, "goto(script, arguments)", "Runs a script's body in place of the rest of this one."},
    {"s", Statement, "wait(seconds)", "Lets time pass. `wait until CONDITION` waits for that."},
    {"s", Statement, "break", "Leaves the loop."},
    {"s", Statement, "continue", "Goes on with the loop's next round."},
    {"s", Statement, "goback", "Returns to the state before this one."},
    {"s", Statement, "accept", "In a gateway: lets the message through."},
    {"s", Statement, "reject", "In a gateway: drops the message."},
    {"asr", Value, "visits(script)", "How often a script's body has begun."},
    {"asr", Value, "room", "The room that the player is in."},
    {"asr", Value, "player", "The character that is being played."},
    {"ar", Value, "time", "The game's time, in milliseconds."},
    {"a", Value, "noun1", "The first object of the sentence that started the script."},
    {"a", Value, "noun2", "The second object of the sentence that started the script, or none."},
    {"s", Value, "self", "The entity whose code this is."},
    {"s", Value, "sender", "The entity that sent the message, or none."},
    {"s", Value, "result", "What the function will return."},
    {"r", Value, "this", "The entity that the rule runs for."},
    {"r", Value, "dt", "The length of a frame, in seconds."},
    {"asr", Value, "count(list)", "How many entities a list or a type has."},
    {"asr", Value, "sum(values)", "The sum of a list, or of a field over a list or a type."},
    {"asr", Value, "first(list)", "A list's first element, or else zero or none."},
    {"acr", Type, "int"},
    {"acr", Type, "bool"},
    {"s", Type, "integer"},
    {"s", Type, "boolean"},
    {"acsr", Type, "real"},
    {"acsr", Type, "string"},
    {"cs", Type, "point"},
    {"r", Type, "Vector2"},
    {"r", Type, "float32"},
    {"as", Type, "thing"},
    {"as", Type, "room"},
    {"s", Type, "entity"},
    {"s", Type, "direction"},
};

char initialOf(Language language) {
  switch (language) {
    case Language::Adventure: return 'a';
    case Language::Carl: return 'c';
    case Language::Scriptarin: return 's';
    case Language::Rea: break;
  }
  return 'r';
}

}  // namespace

std::vector<const Word*> wordsOf(Language language) {
  std::vector<const Word*> found;
  for (const Word& word : kWords) {
    if (word.languages.find(initialOf(language)) != std::string_view::npos) found.push_back(&word);
  }
  return found;
}

const Word* wordNamed(std::string_view name, Language language) {
  for (const Word* word : wordsOf(language)) {
    if (word->place != Type && word->name().size() == name.size() && equalIgnoringCase(word->name(), name)) return word;
  }
  return nullptr;
}

std::vector<const BuiltinInfo*> builtinsOf(Language language) {
  std::vector<const BuiltinInfo*> found;
  for (const BuiltinInfo& builtin : builtins()) {
    if (check::isAmong(builtin, check::dialectOf(language).builtins)) found.push_back(&builtin);
  }
  return found;
}

std::vector<const BuiltinInfo*> builtinsNamed(std::string_view name, Language language) {
  const check::Dialect& dialect = check::dialectOf(language);
  std::vector<const BuiltinInfo*> found;
  for (const BuiltinInfo& builtin : builtins()) {
    if (builtin.name.size() != name.size() || !check::isAmong(builtin, dialect.builtins)) continue;
    if (dialect.builtinsIgnoreCase ? equalIgnoringCase(builtin.name, name) : builtin.name == name)
      found.push_back(&builtin);
  }
  return found;
}

std::string spellingOf(const BuiltinInfo& builtin, Language language) {
  std::string name(builtin.name);
  name[0] = static_cast<char>(check::dialectOf(language).ignoresCase ? std::toupper(name[0]) : std::tolower(name[0]));
  return name;
}

}  // namespace fabula::assist
