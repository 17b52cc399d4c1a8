#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "vm/support/id.hpp"
#include "vm/support/point.hpp"

namespace fabula::cli::gauss {

enum class Type : u8 { Bool, Number, Text };

/// The adventure language's names for a project's ids, which may be any text.
class Glossary {
 public:
  enum class Sort : u8 { Verb, Room, Thing, Item, Floor, Variable, Script, Dialog, Sound, Picture };

  Glossary();

  /// An id that is declared twice keeps its name, and so does an item that has a thing's id.
  const std::string& declare(Sort sort, const std::string& id);
  /// Null if it hasn't been declared.
  const std::string* find(Sort sort, const std::string& id) const;
  /// As near to the text as a new name can be.
  std::string invent(std::string_view text);
  static std::string_view nounOf(Sort sort);

  std::string player;
  std::string dialog;                    ///< The variable that says which dialogue is open.
  std::map<std::string, Type> types;     ///< Of the variables, by name.
  std::set<std::string> switchedFloors;  ///< Those that scripts show or hide.
  std::set<std::string> characters;

 private:
  std::map<std::pair<Sort, std::string>, std::string> names_;
  std::map<std::string, u32> taken_;  ///< With folded case, and the last number that was put after each.
};

/// Source text.
std::string stringLiteral(std::string_view text);
std::string numberLiteral(double number);
std::string pointLiteral(Point point);
/// For `Left`, `back left` or `FBL`; empty for anything else.
std::string_view directionNamed(std::string_view text);
std::string indented(std::string_view lines);
/// `{ one }`, or several lines.
std::string block(std::string_view lines);

}  // namespace fabula::cli::gauss
