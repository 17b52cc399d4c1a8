#include "compiler/check/dialect.hpp"

#include <array>

namespace fabula::check {
namespace {

constexpr std::array kAdventureValues{"room", "noun1", "noun2"};
constexpr std::array kScriptarinValues{"self", "sender", "result", "none"};
constexpr std::array kAggregates{"count", "sum", "first"};
constexpr std::array kCarlRoutines{"return"};
constexpr std::array kScriptarinRoutines{"count",  "sum",    "first", "wait",     "accept",
                                         "reject", "goback", "break", "continue", "return"};

constexpr Dialect kAdventure{
    .builtinsIgnoreCase = true,
    .builtins = Dialect::Builtins::Story,
    .namesWorld = true,
    .hasScripts = true,
    .countsInReals = true,
    .drawsWithReals = true,
    .routineNoun = "effect or function",
    .valueWords = kAdventureValues,
    .routineWords = kAggregates,
};

constexpr Dialect kCarl{
    .dividesInts = true,
    .callsInBrackets = true,
    .waits = false,
    .routineNoun = "action or function",
    .call = "[{name} ...]",
    .notEqual = "!=",
    .negation = "!",
    .conjunction = "&&",
    .joinAdvice = "join the parts into one text, as in '(\"score: \" + score)'",
    .resultAdvice = "declare it with 'returns {type}'",
    .routineWords = kCarlRoutines,
};

constexpr Dialect kScriptarin{
    .ignoresCase = true,
    .builtinsIgnoreCase = true,
    .builtins = Dialect::Builtins::All,
    .namesWorld = true,
    .hasClasses = true,
    .callsByName = true,
    .notBindsTightly = true,
    .routineNoun = "procedure or function",
    .valueWords = kScriptarinValues,
    .routineWords = kScriptarinRoutines,
};

constexpr Dialect kRea{
    .builtinsIgnoreCase = true,
    .builtins = Dialect::Builtins::Story,
    .namesWorld = true,
    .hasRules = true,
    .drawsWithReals = true,
    .routineWords = kAggregates,
};

}  // namespace

const Dialect& dialectOf(Language language) {
  switch (language) {
    case Language::Adventure: return kAdventure;
    case Language::Carl: return kCarl;
    case Language::Scriptarin: return kScriptarin;
    case Language::Rea: break;
  }
  return kRea;
}

bool isAmong(const BuiltinInfo& builtin, Dialect::Builtins known) {
  if (builtin.home == BuiltinHome::Hidden) return false;
  if (builtin.home == BuiltinHome::Carl || known == Dialect::Builtins::All) return true;
  if (builtin.is(kCalculated) ||
      (builtin.home == BuiltinHome::Library && (builtin.is(kPure) || !builtin.result.empty())))
    return true;
  return known == Dialect::Builtins::Story && (builtin.home == BuiltinHome::Adventure || builtin.is(kPure));
}

}  // namespace fabula::check
