#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <new>
#include <utility>

#include "cli/commands/commands.hpp"
#include "cli/console/version.hpp"
#include "compiler/source/names.hpp"
#include "compiler/system/paths.hpp"
#include "compiler/system/process.hpp"

namespace fabula::cli {
namespace {

using Words = std::vector<std::string>;

[[noreturn]] void misuse(const Command& command, std::string_view mistake) {
  wrongCall(fmt::format("{}\nUsage: {}\nSee 'fabula {} --help'.", mistake, synopsis(command), command.name));
}

void checkValue(const Command& command, const Parameter& parameter, const std::string& value) {
  if (value.empty()) misuse(command, fmt::format("{} can't be empty", parameter.name));
  const auto& choices = parameter.choices;
  if (choices.empty() || std::find(choices.begin(), choices.end(), value) != choices.end()) return;
  misuse(command, fmt::format("{} must be one of {}, not {}{}", parameter.name, CLI::detail::join(choices, ", "),
                              quoted(value), NearestName(value).among(choices).question("; ")));
}

/// Of the words that the parser left, those that go on the last operand, if that repeats. Refuses the others.
Words moreOperands(const Command& command, const Words& surplus) {
  const bool repeats =
      std::ranges::any_of(command.parameters, [](const Parameter& each) { return each.repeats && !each.isFlag(); });
  Words operands;
  bool flagsEnded = false;
  for (const std::string& word : surplus) {
    if (word == "--" && !std::exchange(flagsEnded, true)) continue;
    if (!flagsEnded && word.starts_with('-')) {
      const std::string flag = word.substr(0, word.find('='));
      NearestName nearest(flag);
      for (const Parameter& parameter : command.parameters) nearest.consider(parameter.name);
      misuse(command, fmt::format("'{}' has no option {}{}", command.name, quoted(flag), nearest.question("; ")));
    }
    if (!repeats) misuse(command, fmt::format("{} is one argument too many", quoted(word)));
    operands.push_back(word);
  }
  return operands;
}

/// No option takes a list, since CLI11 would then read a value in brackets as one.
CLI::Option* declare(CLI::App& parser, const Parameter& parameter) {
  const std::string names =
      fmt::format("{}{}{}", parameter.letter, parameter.letter.empty() ? "" : ",", parameter.name);
  if (parameter.isSwitch()) return parser.add_flag(names)->disable_flag_override();
  return parser.add_option(names)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// After `--junit=`, as an unset variable leaves it, CLI11 would take the next word for the value.
void refuseEmptyValues(const Command& command, const Words& words) {
  const auto end = std::ranges::find(words, "--");
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.isFlag() || parameter.isSwitch()) continue;
    if (std::find(words.begin(), end, std::string(parameter.name) + '=') != end) checkValue(command, parameter, "");
  }
}

Arguments parse(const Command& command, const Words& words) {
  refuseEmptyValues(command, words);
  CLI::App parser;
  parser.set_help_flag();
  parser.allow_extras();
  parser.allow_windows_style_options(false);
  std::vector<const CLI::Option*> options;
  for (const Parameter& parameter : command.parameters) options.push_back(declare(parser, parameter));
  try {
    parser.parse(Words(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    for (const Parameter& parameter : command.parameters) {
      const bool last = words.back() == parameter.name || words.back() == parameter.letter;
      if (last && !parameter.isSwitch()) misuse(command, fmt::format("a value must follow: {}", synopsis(parameter)));
    }
    misuse(command, error.what());
  }
  const Words more = moreOperands(command, parser.remaining());

  Arguments arguments(command.parameters);
  auto option = options.begin();
  for (const Parameter& parameter : command.parameters) {
    Words values = (*option++)->results();
    if (parameter.repeats && !parameter.isFlag()) values.insert(values.end(), more.begin(), more.end());
    for (const std::string& value : values) {
      checkValue(command, parameter, value);
      // Only a path can hold a backslash.
      arguments.add(parameter.name, os::withSlashes(value));
    }
    if (parameter.required && !arguments.has(parameter.name)) {
      misuse(command, fmt::format("'{}' needs {}", command.name, synopsis(parameter)));
    }
  }
  return arguments;
}

const Command& findCommand(const std::vector<Command>& commands, const std::string& name) {
  NearestName nearest(name);
  for (const Command& command : commands) {
    if (command.name == name) return command;
    nearest.consider(command.name);
  }
  nearest.among(Words{"--help", "--version"});
  wrongCall(fmt::format("there is no {} {}{}\nSee 'fabula --help'.", name.starts_with('-') ? "option" : "command",
                        quoted(name), nearest.question("; ")));
}

bool asksForHelp(const std::string& word) { return word == "--help" || word == "-h"; }

ExitStatus dispatch(Words words, Console& console) {
  const std::vector<Command> commands = allCommands();
  if (words.empty()) {
    console.err.write(helpText(commands, console.err));
    return ExitStatus::WrongCall;
  }
  const std::string first = words.front();
  words.erase(words.begin());
  if (first == "--version") {
    console.out.line(fmt::format("fabula {}", version()));
  } else if (first == "help" || asksForHelp(first)) {
    console.out.write(words.empty() || asksForHelp(words[0]) ? helpText(commands, console.out)
                                                             : helpText(findCommand(commands, words[0]), console.out));
  } else if (const Command& command = findCommand(commands, first);
             std::any_of(words.begin(), std::find(words.begin(), words.end(), "--"), asksForHelp)) {
    console.out.write(helpText(command, console.out));
  } else {
    return command.run(parse(command, words), console);
  }
  return ExitStatus::Fine;
}

template <class Work>
ExitStatus reportingErrors(Console& console, const Work& work) {
  try {
    return work();
  } catch (const CommandError& error) {
    if (*error.what() != '\0') console.error(error.what());
    return error.status;
  } catch (const std::bad_alloc&) {
    console.error("out of memory");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return ExitStatus::GameProblem;
}

}  // namespace
}  // namespace fabula::cli

int main(int count, char** words) {
  using namespace fabula::cli;
  fabula::os::prepareProcess();
  Console console;
  const ExitStatus status = reportingErrors(console, [&] { return dispatch({words + 1, words + count}, console); });
  const ExitStatus written = reportingErrors(console, [&] {
    console.out.flush();
    return status;
  });
  return static_cast<int>(written);
}
