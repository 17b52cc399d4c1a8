#include <fmt/core.h>

#include <algorithm>

#include "cli/console/output.hpp"
#include "cli/import/draft.hpp"

namespace fabula::cli::gauss {
namespace {

using Sort = Glossary::Sort;

std::string descriptionOf(const Node& node) {
  const std::string text = node["description"].text();
  return text.empty() ? "" : ' ' + stringLiteral(text);
}

std::string outlineOf(const std::vector<Point>& polygon) {
  std::string text;
  for (const Point corner : polygon) text += ' ' + pointLiteral(corner);
  return text;
}

std::string floorOf(const Node& room, const Glossary& glossary) {
  std::string lines;
  for (const Node& box : room["walkBoxes"].items()) {
    box.knowOnly("id polygon visible minScaleFactor maxScaleFactor deltaScale neighbors walkingSound");
    if (box["walkingSound"]) box["walkingSound"].lose("floors have no sounds");
    const std::vector<Point> polygon = box["polygon"].polygon();
    if (polygon.empty()) continue;
    const std::string& name = *glossary.find(Sort::Floor, box.key());
    const bool hidden = !box["visible"].flag(true), named = hidden || glossary.switchedFloors.contains(name);
    lines += fmt::format("walkable{}{}{}\n", named ? ' ' + name : "", outlineOf(polygon), hidden ? " hidden" : "");
  }
  const Node path = room["walkablePath"];
  if (!path) return lines;
  if (!lines.empty()) {
    path.lose("the room's walk boxes are its floor");
    return lines;
  }
  if (!path.polygon().empty()) lines += "walkable" + outlineOf(path.polygon()) + '\n';
  for (const Node& hole : path["holes"].items()) {
    if (!hole.polygon().empty()) lines += "hole" + outlineOf(hole.polygon()) + '\n';
  }
  return lines;
}

std::string declarationOf(const Figure& figure, const Glossary& glossary) {
  const char* kind = figure.name == glossary.player ? "player"
                     : figure.character             ? "character"
                     : figure.toRoom.empty()        ? "object"
                                                    : "exit";
  std::string line = fmt::format("{} {}{}", kind, figure.name, descriptionOf(figure.node));
  if (figure.position) line += " at " + pointLiteral(*figure.position);
  if (figure.walkspot) line += " walkspot " + pointLiteral(*figure.walkspot);
  if (figure.character) line += " speed 200";  // GAUSS's rooms are large.
  if (!figure.node["visible"].flag(true)) line += " hidden";
  if (!figure.toRoom.empty())
    line += " to " + figure.toRoom + (figure.arrival ? ' ' + pointLiteral(*figure.arrival) : "");
  return line + '\n';
}

/// What declarations can't say of how things start.
std::string posesOf(const Draft& draft) {
  std::string lines;
  for (const auto& [name, figure] : draft.figures) {
    const std::string_view direction = directionNamed(figure.node["dir"].text());
    if (!direction.empty() && direction != "Front") lines += fmt::format("setDirection({}, {})\n", name, direction);
    const std::string state = figure.node["anim_state"].text();
    if (!state.empty() && state != "default" && state != "stand")
      lines += fmt::format("setState({}, {})\n", name, stringLiteral(state));
  }
  return lines;
}

}  // namespace

std::string writeWorld(Draft& draft) {
  Glossary& glossary = draft.glossary;
  std::string text;
  std::set<std::string> declared;
  std::vector<std::string> verbs;
  if (!draft.walkVerb.empty()) verbs.push_back(*declared.insert(draft.walkVerb).first);
  for (const Node& verb : draft["actions"].items()) {
    verb.knowOnly("id description");
    const std::string& name = glossary.declare(Sort::Verb, verb["id"].text());
    if (declared.insert(name).second) verbs.push_back(name);
  }
  if (!verbs.empty()) text += "verbs " + joined(verbs, ", ") + '\n';
  if (std::ranges::any_of(draft.figures, [](const auto& entry) { return !entry.second.toRoom.empty(); }))
    text += "exits " + draft.walkVerb + '\n';

  for (const Node& variable : draft["vars"].items()) {
    const std::string* name = glossary.find(Sort::Variable, variable.key());
    if (name == nullptr) continue;
    const Type type = glossary.types.at(*name);
    text += fmt::format("var {} = {}\n", *name,
                        type == Type::Text     ? stringLiteral(variable.text())
                        : type == Type::Number ? numberLiteral(variable.number().value_or(0))
                        : variable.flag()      ? "true"
                                               : "false");
  }
  for (const Node& item : draft["inv_items"].items()) {
    item.knowOnly("id description anim");
    const std::string& name = glossary.declare(Sort::Item, item["id"].text());
    if (declared.insert(name).second) {
      text += fmt::format("item {}{}\n", name, descriptionOf(item));
    } else {
      item.lose("another item has this id");
    }
  }

  const auto addRoom = [&](const std::string& name, std::string lines) {
    for (const std::string& thing : draft.inRoom[name]) lines += declarationOf(draft.figures.at(thing), glossary);
    text += fmt::format("\nroom {} {{\n{}}}\n", name, indented(lines));
    declared.insert(name);
  };
  for (const Node& room : draft.rooms) {
    room.knowOnly("id items walkBoxes walkablePath walkBehinds onEnterScript onExitScript");
    addRoom(glossary.declare(Sort::Room, room["id"].text()), floorOf(room, glossary));
  }
  for (const auto& room : draft.inRoom) {
    if (!declared.contains(room.first)) addRoom(room.first, "");
  }
  if (const std::string poses = posesOf(draft); !poses.empty())
    text += fmt::format("\nscript {} on start {}\n", glossary.invent("poses"), block(poses));
  return text;
}

}  // namespace fabula::cli::gauss
