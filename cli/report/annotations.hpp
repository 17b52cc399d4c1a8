#pragma once

#include <string>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"

/// The pieces of SARIF 2.1.0 and of GitHub's workflow commands that every report in those formats is made of.
namespace fabula::cli {

struct Region {
  std::string_view file;
  LineColumn start{1, 1};
  LineColumn end{1, 1};
};

template <class Items, class Render>
std::string jsonArray(const Items& items, std::string_view gap, const Render& render) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(gap).append(render(item));
  return '[' + text + std::string(text.empty() ? "" : gap) + ']';
}

std::string sarifArtifact(std::string_view path);
std::string sarifRegion(const Region& region);
std::string sarifLocation(const Region& region);
std::string sarifText(std::string_view text);
/// `rules` and `results` are arrays, and `notices` one or nothing.
std::string sarifLog(std::string_view rules, std::string_view notices, std::string_view results);

/// One line. A region without a file is no place.
std::string githubAnnotation(std::string_view level, const Region& region, std::string_view title,
                             std::string_view message);

}  // namespace fabula::cli
