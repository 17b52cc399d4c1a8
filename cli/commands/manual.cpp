#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/console/version.hpp"

namespace fabula::cli {
namespace {

/// One line of text, which roff prints as it stands.
std::string roffLine(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    switch (letter) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '\n': line += ' '; break;
      default: line += letter;
    }
  }
  return line + '\n';
}

std::string roffEntry(std::string_view term, std::string_view meaning) {
  return ".TP\n.B\n" + roffLine(term) + roffLine(meaning);
}

ExitStatus printManPage(const Arguments&, Console& console) {
  std::string page = fmt::format(".TH FABULA 1 \"\" \"fabula {}\" \"User Commands\"\n", version());
  page +=
      ".SH NAME\nfabula \\- compile, play and check game scripts\n"
      ".SH SYNOPSIS\n.B fabula\n.I COMMAND\n[options]\n.SH COMMANDS\n";
  for (const Command& command : allCommands()) {
    page += ".SS\n" + roffLine(synopsis(command));
    page += roffLine(fmt::format("{}. {}", command.summary, command.description));
    for (const Parameter& parameter : command.parameters) {
      const std::string fallback = parameter.fallback.empty() ? "" : fmt::format(" (default: {})", parameter.fallback);
      page += roffEntry(synopsis(parameter), fmt::format("{}{}.", parameter.help, fallback));
    }
    for (const Example& example : command.examples) page += roffEntry(example.call, fmt::format("{}.", example.help));
  }
  page += ".SH EXIT STATUS\n" + roffEntry("0", "All is well.") + roffEntry("1", "The game has a problem.") +
          roffEntry("2", "The call is wrong, or its output can't be written.") +
          roffEntry("3", "The search stopped before it had an answer.");
  console.out.write(page);
  return ExitStatus::Fine;
}

/// The cases for one command. Where they leave no words, the shell offers files.
std::string bashCases(const Command& command) {
  std::string cases;
  std::vector<std::string_view> flags{"--help"};
  for (const Parameter& parameter : command.parameters) {
    if (parameter.isFlag()) flags.push_back(parameter.name);
    if (parameter.isSwitch() || (!parameter.isFlag() && parameter.choices.empty())) continue;
    // An operand with choices comes first, so the word before it is the command.
    cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name,
                         parameter.isFlag() ? parameter.name : command.name, joined(parameter.choices, " "));
  }
  return fmt::format("    '{} '*' -'*) words='{}' ;;\n{}", command.name, joined(flags, " "), cases);
}

ExitStatus printCompletion(const Arguments&, Console& console) {
  std::string cases;
  std::vector<std::string_view> names{"help", "--help", "--version"};
  for (const Command& command : allCommands()) {
    names.push_back(command.name);
    cases += bashCases(command);
  }
  console.out.write(fmt::format(R"(# shellcheck shell=bash
_fabula() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  if [ "$COMP_CWORD" = 1 ] || [ "${{COMP_WORDS[1]}}" = help ]; then words='{}'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _fabula fabula
)",
                                cases, joined(names, " ")));
  return ExitStatus::Fine;
}

}  // namespace

Command manCommand() {
  return {.name = "man",
          .summary = "Print the man page",
          .examples = {{"fabula man | man -l -", "Read it without installing it"}},
          .run = printManPage};
}

Command completionCommand() {
  return {.name = "completion",
          .summary = "Print a script that completes commands and options",
          .parameters = {{.name = "SHELL", .help = "The shell that it is for", .choices = {"bash"}, .required = true}},
          .examples = {{"source <(fabula completion bash)", "Complete in this shell"}},
          .run = printCompletion};
}

}  // namespace fabula::cli
