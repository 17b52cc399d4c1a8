#pragma once

#include <string>
#include <vector>

#include "cli/assist/index.hpp"
#include "vm/bytecode/builtins.hpp"

/// What the languages have built in.
namespace fabula::assist {

/// A name that the checker or the parser gives a meaning, and that has no row among the built-ins.
struct Word {
  enum class Place : u8 { Value, Statement, Type };
  std::string_view languages;  ///< Their initials.
  Place place;
  std::string_view usage;  ///< It starts with the name.
  std::string_view description;

  std::string_view name() const { return usage.substr(0, usage.find_first_of(" (")); }
};

std::vector<const Word*> wordsOf(Language language);
/// May be null.
const Word* wordNamed(std::string_view name, Language language);

std::vector<const BuiltinInfo*> builtinsOf(Language language);
std::vector<const BuiltinInfo*> builtinsNamed(std::string_view name, Language language);
/// As the language usually writes it.
std::string spellingOf(const BuiltinInfo& builtin, Language language);

}  // namespace fabula::assist
