#pragma once

#include <span>
#include <string_view>

#include "vm/bytecode/builtins.hpp"

namespace fabula::check {

/// All that the checker knows of how the languages differ.
struct Dialect {
  enum class Builtins : u8 {
    Common,  ///< CARL's, which every language has.
    Story,   ///< Those, the adventure language's, and all that are pure.
    All,
  };

  // Lookup
  bool ignoresCase = false;  ///< In the game's names.
  bool builtinsIgnoreCase = false;
  Builtins builtins = Builtins::Common;
  bool namesWorld = false;  ///< It can name classes, types, things, rooms and the REA world.
  bool hasClasses = false;  ///< And with them records, enums, operators, messages, `self` and `result`.
  bool hasRules = false;    ///< And with them REA types, whose fields are names by themselves.
  bool hasScripts = false;

  // Operators and calls
  bool dividesInts = false;      ///< `/` of two ints is an int.
  bool countsInReals = false;    ///< A variable that starts as a whole number is a real.
  bool drawsWithReals = false;   ///< `random` takes a real.
  bool callsInBrackets = false;  ///< `[f a b]`, or `f a b;`.
  bool callsByName = false;      ///< A routine's bare name calls it.
  bool notBindsTightly = false;
  bool waits = true;

  // Wording, in which `{name}` and `{type}` are filled in
  std::string_view routineNoun = "function";
  std::string_view call = "{name}(...)";
  std::string_view notEqual = "<>", negation = "not", conjunction = "and";
  std::string_view joinAdvice = "join the parts into one text with '+'";
  std::string_view resultAdvice = "declare it as 'function {name}(...): {type}'";
  std::span<const char*const> valueWords, routineWords;  ///< What a misspelt name may have been meant as.
};

const Dialect& dialectOf(Language language);
bool isAmong(const BuiltinInfo& builtin, Dialect::Builtins known);

}  // namespace fabula::check
