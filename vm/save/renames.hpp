#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "vm/bytecode/production.hpp"

namespace fabula::save {

/// The renames that have been declared since a save was made.
class Renames {
 public:
  Renames(const std::vector<Binding>& declared, const std::vector<Binding>& alreadyKnown);

  /// The name, then each that it has been renamed to in turn. A rename names it as `scope.name`, for any of the scopes;
  /// an empty scope stands for a name by itself.
  std::vector<std::string> history(const std::vector<std::string>& scopes, const std::string& name) const;
  /// Among these names of one table, a rename from one to another ends a chain: the second was another's name then.
  void endChainsAmong(const std::vector<std::string>& scopes, const std::set<std::string>& names);
  /// Whether it is only some scope's name that is renamed, and no other name has become it.
  bool mayMeanAnother(const std::string& name) const;
  /// What a name may have become, in whatever scope.
  std::string latest(const std::string& name) const;
  /// Adds one that follows from other changes.
  void imply(const std::string& from, const std::string& to) { bare_[from] = to; }

 private:
  /// With each name that they, and those that they lie in, have had since.
  std::vector<std::string> spellingsOf(const std::vector<std::string>& scopes) const;
  std::vector<std::string> follow(const std::vector<std::string>& spellings, const std::string& name) const;

  std::map<std::string, std::string> qualified_, bare_;
  std::set<std::string> last_, lastBare_;  ///< The renames of these end a chain.
};

/// Finds the rows of a new table by the names that they had.
class NameIndex {
 public:
  /// Several rows may have one name: each is found once, in order.
  void add(const std::string& name, u32 index);
  /// The row of the newest of these names that has one, or kNone.
  u32 take(const std::vector<std::string>& history);
  /// For the names that are left over once all others have taken theirs.
  u32 takeIgnoringCase(const std::string& name);

 private:
  std::multimap<std::string, u32> rows_;
  std::multimap<std::string, std::string> spellings_;  ///< By their lower case.
};

}  // namespace fabula::save
