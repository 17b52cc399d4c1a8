#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/console/output.hpp"
#include "compiler/system/files.hpp"
#include "compiler/system/terminal.hpp"

namespace fabula::cli {

inline bool inputIsTerminal() { return os::isTerminal(os::kStandardInput); }

/// Reads lines from the terminal, with editing, history and completion, in UTF-8 whatever the locale.
class LineEditor {
 public:
  /// Given the line up to the word at the cursor, all that the word could be. The editor picks those that fit.
  using Completer = std::function<std::vector<std::string>(std::string_view before)>;

  LineEditor(Console& console, Completer completer);
  ~LineEditor();

  /// Nothing at the end of the input.
  std::optional<std::string> read(std::string prompt);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fabula::cli
