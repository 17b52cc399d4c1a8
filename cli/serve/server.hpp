#pragma once

#include <fabula/fabula.h>

#include <functional>
#include <optional>

#include "cli/console/output.hpp"

namespace fabula::cli {

struct ServeSetup {
  FabulaConfig config{};  ///< The seed, the frame and the limits.
  std::string language;
  bool keepsGoing = false;
  /// The game's module as its files are now. Throws CommandError.
  std::function<std::string()> build;
  /// Nothing at the end of the input.
  std::function<std::optional<std::string>()> nextLine;
};

/// Answers requests until the input ends. docs/serve.md has the protocol. Throws CommandError.
void serve(const ServeSetup& setup, Console& console);

}  // namespace fabula::cli
