#pragma once

#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/console/output.hpp"
#include "vm/support/id.hpp"

namespace fabula::cli {

/// A flag (`--input`) or an operand (`PATH`).
struct Parameter {
  std::string_view name;
  /// What a flag takes: `FILE`, `N`, `DURATION`. Empty for a switch, an operand, or where there are choices.
  std::string_view value;
  /// Starts with a capital, and has no full stop.
  std::string_view help;
  std::vector<std::string_view> choices;
  /// What it is when it is left out.
  std::string_view fallback;
  /// A flag's short name: `-o`.
  std::string_view letter;
  bool required = false;
  bool repeats = false;

  bool isFlag() const { return name.starts_with('-'); }
  bool isSwitch() const { return isFlag() && value.empty() && choices.empty(); }
};

/// What a command was called with, by its parameters' names. Choices and what is required have been checked. The
/// functions that read a value throw CommandError if it is unfit.
class Arguments {
 public:
  explicit Arguments(std::span<const Parameter> parameters) : parameters_(parameters) {}
  void add(std::string_view name, std::string value);

  bool has(std::string_view name) const { return !list(name).empty(); }
  const std::vector<std::string>& list(std::string_view name) const;
  /// The last value given, or else the fallback, which may be empty.
  std::string text(std::string_view name) const;
  u64 number(std::string_view name, u64 least = 0, u64 most = std::numeric_limits<u64>::max()) const;
  /// In microseconds. With a frame's length it may be given in frames.
  i64 duration(std::string_view name, i64 frame = 0) const;
  /// In bytes.
  u64 size(std::string_view name) const;

 private:
  std::span<const Parameter> parameters_;
  std::map<std::string, std::vector<std::string>, std::less<>> given_;
  std::vector<std::string> none_;
};

struct Example {
  std::string_view call;
  std::string_view help;
};

/// All that is known of a command: its parser and its help follow from this.
struct Command {
  std::string_view name;
  /// One line. Starts with a capital, and has no full stop.
  std::string_view summary;
  /// Whole sentences. May be empty.
  std::string_view description;
  std::vector<Parameter> parameters;
  std::vector<Example> examples;
  ExitStatus (*run)(const Arguments&, Console&) = nullptr;
};

/// `--format text|json`, `-o, --output FILE`, `PATH...`.
std::string synopsis(const Parameter& parameter);
/// `fabula build PATH... -o FILE.fbc [options]`.
std::string synopsis(const Command& command);

std::string helpText(const Command& command, const Output& output);
std::string helpText(std::span<const Command> commands, const Output& output);

}  // namespace fabula::cli
