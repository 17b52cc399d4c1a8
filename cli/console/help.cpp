#include <fmt/core.h>

#include <algorithm>

#include "cli/console/command.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kWidest = 110;
constexpr std::size_t kWidestTerm = 26;

using Rows = std::vector<std::pair<std::string, std::string>>;

std::string valueOf(const Parameter& parameter) {
  std::string text(parameter.value);
  for (std::string_view choice : parameter.choices) text.append(text.empty() ? "" : "|").append(choice);
  return text;
}

class HelpWriter {
 public:
  explicit HelpWriter(const Output& output) : output_(output), width_(std::min(output.width(), kWidest)) {}

  void paragraph(std::string_view text) {
    if (!text.empty()) text_ += fmt::format("{}{}\n", text_.empty() ? "" : "\n", wrapped(text, width_));
  }

  void usage(std::string_view call) { text_ += fmt::format("\n{} {}\n", output_.paint("Usage:", Style::Bold), call); }

  void table(std::string_view title, const Rows& rows) {
    if (rows.empty()) return;
    heading(title);
    std::size_t column = 0;
    for (const auto& [term, help] : rows) column = term.size() > kWidestTerm ? column : std::max(column, term.size());
    column += 4;
    for (const auto& [term, help] : rows) {
      const bool fits = term.size() + 4 <= column;
      text_ +=
          fmt::format("  {}{}{}{}\n", term, fits ? "" : "\n", std::string(column - (fits ? term.size() + 2 : 0), ' '),
                      wrapped(help, width_, column, column));
    }
  }

  void examples(const std::vector<Example>& examples) {
    if (!examples.empty()) heading("Examples:");
    for (const Example& example : examples) {
      text_ += fmt::format("  {}\n      {}\n", example.call, wrapped(example.help, width_, 6, 6));
    }
  }

  std::string take() { return std::move(text_); }

 private:
  void heading(std::string_view title) { text_ += fmt::format("\n{}\n", output_.paint(title, Style::Bold)); }

  const Output& output_;
  std::size_t width_;
  std::string text_;
};

}  // namespace

std::string synopsis(const Parameter& parameter) {
  const std::string value = valueOf(parameter);
  if (!parameter.isFlag())
    return fmt::format("{}{}", value.empty() ? parameter.name : value, parameter.repeats ? "..." : "");
  return fmt::format("{}{}{}{}{}", parameter.letter, parameter.letter.empty() ? "" : ", ", parameter.name,
                     value.empty() ? "" : " ", value);
}

std::string synopsis(const Command& command) {
  std::string text = fmt::format("fabula {}", command.name);
  bool hasOptions = false;
  for (const Parameter& parameter : command.parameters) {
    if (!parameter.isFlag()) {
      text += parameter.required ? " " + synopsis(parameter) : " [" + synopsis(parameter) + "]";
    } else if (parameter.required) {
      text += fmt::format(" {} {}", parameter.letter.empty() ? parameter.name : parameter.letter, valueOf(parameter));
    } else {
      hasOptions = true;
    }
  }
  return hasOptions ? text + " [options]" : text;
}

std::string helpText(const Command& command, const Output& output) {
  Rows operands;
  Rows flags;
  for (const Parameter& parameter : command.parameters) {
    std::string help(parameter.help);
    if (!parameter.fallback.empty()) help += fmt::format(" (default: {})", parameter.fallback);
    (parameter.isFlag() ? flags : operands).emplace_back(synopsis(parameter), std::move(help));
  }
  flags.emplace_back("-h, --help", "Print this help");

  HelpWriter writer(output);
  writer.paragraph(command.summary);
  writer.usage(synopsis(command));
  writer.paragraph(command.description);
  writer.table("Arguments:", operands);
  writer.table("Options:", flags);
  writer.examples(command.examples);
  return writer.take();
}

std::string helpText(std::span<const Command> commands, const Output& output) {
  constexpr std::size_t kExamples = 4;
  Rows rows;
  std::vector<Example> examples;
  for (const Command& command : commands) {
    rows.emplace_back(command.name, command.summary);
    if (!command.examples.empty() && examples.size() < kExamples) examples.push_back(command.examples.front());
  }

  HelpWriter writer(output);
  writer.paragraph("Compiles, plays and checks games written in the adventure language, CARL, Scriptarin and REA");
  writer.usage("fabula COMMAND [arguments]");
  writer.table("Commands:", rows);
  writer.table("Options:", {{"-h, --help", "Print this help, or a command's"}, {"--version", "Print the version"}});
  writer.examples(examples);
  writer.table("Exit status:", {{"0", "Fine"},
                                {"1", "The game has a problem"},
                                {"2", "The call is wrong, or the output can't be written"},
                                {"3", "verify stopped before it had an answer"}});
  return writer.take();
}

}  // namespace fabula::cli
