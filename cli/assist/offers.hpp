#pragma once

#include <unordered_set>

#include "cli/assist/describe.hpp"

namespace fabula::assist {

struct Completion {
  std::string label;
  Kind kind;
  Description description;
};

struct Completions {
  u32 begin = 0;                  ///< Where the word starts that they replace.
  std::vector<Completion> items;  ///< The likeliest first.
  bool incomplete = false;        ///< There are more, which a longer word would find.
};

/// Whether the name has these letters in their order, in any letter case. They are folded already.
bool hasLetters(std::string_view name, std::string_view letters);

/// Gathers the names that fit what has been typed, the likeliest first.
class Offers {
 public:
  Offers(const Spot& spot, u32 begin);

  void add(std::string label, Kind kind, std::string_view description = {});
  void add(SymbolId id, std::string_view before = {});
  void add(const BuiltinInfo& builtin, Language language);
  void add(const Word& word);
  /// All the game's declarations of these kinds.
  void addAll(std::initializer_list<Kind> kinds);

  Completions finish();

 private:
  struct Offer {
    Completion completion;
    SymbolId symbol;  ///< It is described only if it is kept.
  };
  /// Whether it has the typed letters, and hasn't been offered.
  bool admits(const std::string& label);

  const Snapshot& game_;
  u32 begin_;
  std::string typed_;
  std::vector<Offer> offers_;
  std::unordered_set<std::string> labels_;
};

}  // namespace fabula::assist
