#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "compiler/ir/ir.hpp"
#include "compiler/project/project.hpp"

namespace fabula::linting {

/// The words in text that has errors, and the names that those errors suggest. Such text may use a name although the IR
/// doesn't show it, so a warning that nothing uses the name would only echo the error.
class UncheckedWords {
 public:
  UncheckedWords(const ir::Program& program, const Project& project, const Diagnostics& diagnostics);

  /// In any letter case, and anywhere but within `own`.
  bool cover(std::string_view name, Span own) const;

 private:
  void addWords(std::string_view text, Span where);

  bool everything_ = false;
  std::unordered_map<std::string, Span> words_;  ///< Nowhere for a word that stands in several places.
};

}  // namespace fabula::linting
