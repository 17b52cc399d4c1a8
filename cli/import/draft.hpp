#pragma once

#include "cli/import/gauss.hpp"
#include "cli/import/glossary.hpp"
#include "cli/import/node.hpp"

namespace fabula::cli::gauss {

/// An object or a character, with what the editor leaves unsaid worked out.
struct Figure {
  Node node;
  std::string name, room;
  bool character = false;
  std::optional<Point> position, walkspot;
  std::vector<Point> hotspot;
  /// Where it leads, if it is an exit.
  std::string toRoom;
  std::optional<Point> arrival;
};

/// A project whose ids have their names.
struct Draft {
  /// Nothing for a part that it lacks.
  const Node& operator[](std::string_view part) const { return parts.find(part)->second; }

  std::map<std::string, Node, std::less<>> parts;
  Glossary glossary;
  std::vector<Node> rooms;
  std::map<std::string, Figure> figures;                   ///< By name.
  std::map<std::string, std::vector<std::string>> inRoom;  ///< Their names, in the project's order.
  std::string startRoom;
  std::string walkVerb;  ///< Empty if the game has none.
};

/// The text of the scripts and dialogues. They come first, since they tell which floors need names.
std::string writeScripts(Draft& draft);
std::string writeDialogs(Draft& draft);
/// The declarations.
std::string writeWorld(Draft& draft);
/// Adds the pictures, the sounds and `fabula.json`, which lists the scripts that `files` holds.
void writeArt(Draft& draft, std::vector<MemoryFile>& files);

}  // namespace fabula::cli::gauss
