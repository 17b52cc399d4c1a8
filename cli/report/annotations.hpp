#pragma once

#include "cli/report/json.hpp"
#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"

/// The pieces of SARIF 2.1.0 and of GitHub's workflow commands that every report in those formats is made of.
namespace fabula::cli {

struct Region {
  std::string_view file;
  LineColumn start{1, 1};
  LineColumn end{1, 1};
};

/// A library's file isn't: it is part of the program, and its path starts with the library's name in angle brackets.
bool isOnDisk(const Region& region);

Json sarifArtifact(std::string_view path);
Json sarifRegion(const Region& region);
/// Empty for no place.
Json sarifLocation(const Region& region);
Json sarifText(std::string_view text);
Json sarifResult(std::string_view rule, std::size_t index, std::string_view level, std::string_view message,
                 const Region& region);
/// `notice` may be empty.
std::string sarifLog(Json rules, Json results, std::string_view notice = {});

/// One line. A region without a file is no place.
std::string githubAnnotation(std::string_view level, const Region& region, std::string_view title,
                             std::string_view message);

}  // namespace fabula::cli
