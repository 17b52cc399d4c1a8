#pragma once

#include <optional>
#include <span>

#include "cli/import/glossary.hpp"

namespace fabula::cli::gauss {

/// Why a statement has no translation.
struct Untranslatable {
  std::string why;
};

/// An expression in the adventure language.
struct Term {
  std::string text;
  Type type = Type::Text;
  int tightness = kOperand;            ///< Of its outermost operator.
  std::optional<std::string> literal;  ///< If it is a string in quotes.

  static constexpr int kOperand = 9;
};

/// The lines for a call of one of the editor's functions. These two throw Untranslatable.
std::string translateCall(std::string function, std::span<const Term> arguments, Glossary& glossary);
/// `operation` is `=`, `+=` or `-=`.
std::string translateAssignment(const std::string& id, std::string_view operation, const Term& value,
                                const Glossary& glossary);

/// Throws Untranslatable if there is none.
const std::string& nameOf(const Glossary& glossary, Glossary::Sort sort, const std::string& id);

}  // namespace fabula::cli::gauss
