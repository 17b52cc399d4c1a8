#pragma once

#include "cli/console/output.hpp"
#include "vm/explore/verify.hpp"

/// What `verify` has found, in each of its formats.
namespace fabula::cli {

/// With the colours that the stream has.
std::string gapsAsText(const Module& module, const std::vector<explore::Report::Gap>& gaps, const Output& output);

std::string verdictAsText(const Module& module, const explore::Report& report, const Output& output);
std::string verdictAsJson(const Module& module, const explore::Report& report);
std::string verdictAsSarif(const Module& module, const explore::Report& report);
std::string verdictAsGithub(const Module& module, const explore::Report& report);

/// `file:line:column: `, or nothing.
std::string placePrefix(const Module& module, Location location);

}  // namespace fabula::cli
