#include "cli/import/effects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/console/output.hpp"
#include "cli/console/quantities.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli::gauss {
namespace {

using Sort = Glossary::Sort;

/// A letter for each parameter: t a thing in a room, a a thing or an item, i an item, r a room, f a walk box, g a
/// dialogue, o a sound, d a direction, n a number, s a string, x any value. `{4}` says which dialogue is open.
struct Form {
  std::string_view function, parameters, lines;
};

constexpr auto kForms = std::to_array<Form>({
    {"sayLine", "tx", "{0}: {1}"},
    {"walkToPos", "tnn", "walkToPos({0}, {1}, {2})"},
    {"walkToObj", "tt", "walkToObj({0}, {1})"},
    {"setPosition", "tnn", "setPosition({0}, {1}, {2})"},
    {"setPosition", "trnn", "setLocation({0}, {1})\nsetPosition({0}, {2}, {3})"},
    {"setPlayerPosition", "trnn", "if (room = {1}) setPosition({0}, {2}, {3}) else setRoom({1}, {2}, {3})"},
    {"setObjectLocation", "tr", "setLocation({0}, {1})"},
    {"setRoom", "r", "setRoom({0})"},
    {"setCurrentRoom", "r", "setRoom({0})"},
    {"setDirection", "td", "setDirection({0}, {1})"},
    {"setState", "ts", "setState({0}, {1})"},
    {"setDescription", "ax", "setDescription({0}, {1})"},
    {"show", "t", "show({0})"},
    {"hide", "t", "hide({0})"},
    {"enableWalkbox", "f", "show({0})"},
    {"disableWalkbox", "f", "hide({0})"},
    {"inventoryAdd", "i", "inventoryAdd({0})"},
    {"inventoryRemove", "i", "inventoryRemove({0})"},
    {"fireEvent", "s", "fireEvent({0})"},
    {"waitEvent", "s", "waitEvent({0})"},
    {"delay", "n", "delay({0})"},
    {"playAudio", "o", "playSound(\"{0}\")"},
    {"openDialog", "g", "{4} = \"{0}\"\nfireEvent(\"{0}\")"},
    {"closeDialog", "", "{4} = \"\""},
});

/// The editor's forms give every argument as a string.
Term converted(const Term& term, Type wanted) {
  if (term.type == wanted) return term;
  if (wanted == Type::Text) return {"\"\" + (" + term.text + ')'};
  const std::string written = asciiLower(term.literal.value_or(""));
  if (wanted == Type::Bool && (written == "true" || written == "false")) return {written, wanted};
  if (const std::optional<double> number = parseReal(written); number && wanted == Type::Number)
    return {numberLiteral(*number), wanted};
  throw Untranslatable{
      fmt::format("{} isn't {}", clipped(term.text), wanted == Type::Bool ? "true or false" : "a number")};
}

const std::string& literalIn(const Term& term) {
  if (!term.literal) throw Untranslatable{fmt::format("a name is worked out by {}", clipped(term.text))};
  return *term.literal;
}

std::string argumentFor(char parameter, const Term& term, Glossary& glossary) {
  if (parameter == 'x') return term.text;
  if (parameter == 's' || parameter == 'n') return converted(term, parameter == 'n' ? Type::Number : Type::Text).text;
  const std::string& id = literalIn(term);
  switch (parameter) {
    case 'd':
      if (directionNamed(id).empty()) throw Untranslatable{fmt::format("there is no direction {}", quoted(id))};
      return std::string(directionNamed(id));
    case 'a': return nameOf(glossary, glossary.find(Sort::Item, id) != nullptr ? Sort::Item : Sort::Thing, id);
    case 'i': return nameOf(glossary, Sort::Item, id);
    case 'r': return nameOf(glossary, Sort::Room, id);
    case 'f': return *glossary.switchedFloors.insert(nameOf(glossary, Sort::Floor, id)).first;
    case 'g': return nameOf(glossary, Sort::Dialog, id);
    case 'o': return nameOf(glossary, Sort::Sound, id);
    default: return nameOf(glossary, Sort::Thing, id);
  }
}

}  // namespace

const std::string& nameOf(const Glossary& glossary, Sort sort, const std::string& id) {
  if (const std::string* name = glossary.find(sort, id)) return *name;
  throw Untranslatable{fmt::format("there is no {} {}", Glossary::nounOf(sort), quoted(id))};
}

std::string translateAssignment(const std::string& id, std::string_view operation, const Term& value,
                                const Glossary& glossary) {
  const std::string& name = nameOf(glossary, Sort::Variable, id);
  const Type type = glossary.types.at(name);
  const std::string text = converted(value, type).text;
  if (operation == "+=" && type == Type::Text) return fmt::format("{0} = {0} + ({1})\n", name, text);
  if (operation != "=" && type != Type::Number) throw Untranslatable{fmt::format("{} isn't a number", quoted(id))};
  return fmt::format("{} {} {}\n", name, operation, text);
}

std::string translateCall(std::string function, std::span<const Term> arguments, Glossary& glossary) {
  if ((function == "varSet" || function == "varIncr") && arguments.size() == 2)
    return translateAssignment(literalIn(arguments[0]), function == "varSet" ? "=" : "+=", arguments[1], glossary);
  const std::string written = function;
  std::array<std::string, 4> values;
  const bool ego = function.size() > 3 && function.starts_with("ego");
  if (ego) {
    if (glossary.player.empty()) throw Untranslatable{"the game has no player"};
    values[0] = glossary.player;
    function = asciiLower(function.substr(3, 1)) + function.substr(4);
  }
  if (function == "closeDialog" && glossary.dialog.empty()) throw Untranslatable{"the game has no dialogue"};
  const std::size_t given = ego ? 1 : 0;
  const auto formOf = [&](std::string_view name) {
    return std::ranges::find_if(kForms, [&](const Form& form) {
      return form.function == name && form.parameters.size() == given + arguments.size() &&
             (!ego || form.parameters[0] == 't');
    });
  };
  const auto* form = formOf(function);
  if (form == kForms.end()) {
    throw Untranslatable{
        fmt::format("nothing here does what {} does with {}", quoted(written), counted(arguments.size(), "argument"))};
  }
  for (std::size_t at = 0; at < arguments.size(); ++at)
    values[given + at] = argumentFor(form->parameters[given + at], arguments[at], glossary);
  // The room changes with the player.
  if (form->parameters == "trnn" && values[0] == glossary.player) form = formOf("setPlayerPosition");
  return fmt::format(fmt::runtime(form->lines), values[0], values[1], values[2], values[3], glossary.dialog) + '\n';
}

}  // namespace fabula::cli::gauss
