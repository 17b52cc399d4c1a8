#pragma once

#include <string>

#include "compiler/source/diagnostic.hpp"

/// Finished diagnostics in the formats that tools read.
namespace fabula::cli {

std::string renderJson(const Diagnostics& diagnostics, const SourceSet& sources);
/// SARIF 2.1.0, with a rule for every code.
std::string renderSarif(const Diagnostics& diagnostics, const SourceSet& sources);
/// The workflow commands that GitHub Actions turns into annotations.
std::string renderGithub(const Diagnostics& diagnostics, const SourceSet& sources);

}  // namespace fabula::cli
