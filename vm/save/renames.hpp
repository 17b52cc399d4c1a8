#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "vm/save/schema.hpp"

namespace fabula::save {

/// The renames that have been declared since a save was made. They chain, but a name that the saved game had as well
/// was another's then, so a chain ends there if it can.
class Renames {
 public:
  Renames(const std::vector<Binding>& declared, const Schema& saved);

  /// The name and each that it has been renamed to, the likeliest last. A rename names it as `scope.name`, for any of
  /// the scopes; an empty scope stands for a name by itself.
  std::vector<std::string> history(const std::vector<std::string>& scopes, const std::string& name) const;
  /// The scopes for what belongs to something that had the first name, and has the second.
  std::vector<std::string> scopesOf(const std::string& was, const std::string& is) const;
  /// What a name may have become, in whatever scope.
  std::string latest(const std::string& name) const;
  /// Whether it is only some scope's name that is renamed, and no other name has become it.
  bool mayMeanAnother(const std::string& name) const { return !qualified_.contains(name) && !given_.contains(name); }
  /// Adds one that follows from other changes.
  void imply(const std::string& from, const std::string& to) { bare_[from] = {to}; }

 private:
  struct Link {
    std::string name;
    bool ends = false;
  };

  /// With each name that they, and those that they lie in, have had since.
  std::vector<std::string> spellingsOf(const std::vector<std::string>& scopes) const;
  std::vector<std::string> follow(const std::vector<std::string>& scopes, const std::string& name) const;
  bool wasTaken(const std::vector<std::string>& scopes, const std::string& name) const;

  std::map<std::string, std::string> qualified_;
  std::map<std::string, Link> bare_;
  std::set<std::string> taken_, given_;  ///< The saved game's qualified names; the bare ones that renames give.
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
