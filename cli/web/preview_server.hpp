#pragma once

#include <functional>

#include "cli/web/page.hpp"

namespace fabula::cli {

struct PreviewSetup {
  u16 port = 0;  ///< 0 for any that is free.
  /// Whether the game's files differ from when this was last asked.
  std::function<bool()> changed;
  /// The game as its files are now, or its errors.
  std::function<Site()> build;
  std::function<void(const std::string& url)> listening;
};

/// Serves the page on the loopback address, and sends each new build to the pages that are open, until the program is
/// interrupted. Throws CommandError.
void servePreview(const WebRuntime& runtime, const PreviewSetup& setup);

}  // namespace fabula::cli
