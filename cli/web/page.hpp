#pragma once

#include "cli/web/site.hpp"

namespace fabula::cli {

/// What every page has: the VM as WebAssembly, and the player's script.
class WebRuntime {
 public:
  /// Reads them from the folder `$FABULA_WEB`, or else from where they are built or installed. Throws CommandError,
  /// saying what is missing.
  WebRuntime();

  /// The whole HTML. A preview's page hears of changes at the URL `events`; any other may connect to nothing.
  std::string page(const Site& site, std::string_view events = {}) const;

 private:
  std::string wasm_, script_;
};

}  // namespace fabula::cli
