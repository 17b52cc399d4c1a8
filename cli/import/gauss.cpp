#include "cli/import/gauss.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "cli/import/draft.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli::gauss {
namespace {

using Sort = Glossary::Sort;

/// The middle of its lower edge, where a picture would stand.
Point footOf(const std::vector<Point>& outline) {
  const auto [left, right] = std::ranges::minmax(outline, {}, &Point::x);
  return {(left.x + right.x) / 2, std::ranges::max(outline, {}, &Point::y).y};
}

void addFigure(Draft& draft, const Node& node, const std::string& room, bool character) {
  node.knowOnly(
      "id type description parentRoomId position walkspot visible hotspot layer faceDir speechColor defaultAnims "
      "customAnims exitTo anim_state dir maxScaleFactor centralPerspectiveWalkBehind hideFromCanvas isPlayer");
  const std::string& name = draft.glossary.declare(Sort::Thing, node["id"].text());
  if (draft.figures.contains(name)) return node.lose("another thing has this id");
  Figure figure{
      node, name, room, character, node["position"].point(), node["walkspot"].point(), node["hotspot"].polygon()};
  if (!figure.position && !figure.hotspot.empty()) figure.position = footOf(figure.hotspot);
  if (const std::string target = node["exitTo"]["room"].text(); !target.empty()) {
    const std::string* found = draft.glossary.find(Sort::Room, target);
    if (found == nullptr || character) {
      node["exitTo"].lose(character ? "a character can't be an exit" : "there is no room " + quoted(target));
    } else {
      figure.toRoom = *found;
      const std::optional<double> x = node["exitTo"]["xPos"].number(), y = node["exitTo"]["yPos"].number();
      if (x && y) figure.arrival = {*x, *y};
    }
  }
  if (character) draft.glossary.characters.insert(name);
  if (character && node["isPlayer"].flag()) {
    if (draft.glossary.player.empty()) {
      draft.glossary.player = name;
      draft.startRoom = room;
    } else {
      node["isPlayer"].lose("another character is the player already");
    }
  }
  draft.inRoom[room].push_back(name);
  draft.figures.emplace(name, std::move(figure));
}

void declareWorld(Draft& draft) {
  Glossary& glossary = draft.glossary;
  for (const Node& room : draft["rooms"].items()) {
    if (glossary.find(Sort::Room, room["id"].text()) != nullptr) {
      room.lose("another room has this id");
    } else if (room.is(JsonValue::Kind::Object)) {
      glossary.declare(Sort::Room, room["id"].text());
      draft.rooms.push_back(room);
    }
  }
  if (draft.rooms.empty()) return;
  draft.startRoom = glossary.declare(Sort::Room, draft.rooms[0]["id"].text());
  std::string offstage;
  for (const Node& character : draft["characters"].items()) {
    const std::string* room = glossary.find(Sort::Room, character["parentRoomId"].text());
    const bool waits = room == nullptr && !character["isPlayer"].flag();
    if (waits && offstage.empty()) offstage = glossary.invent("offstage");
    if (character) addFigure(draft, character, room != nullptr ? *room : waits ? offstage : draft.startRoom, true);
  }
  for (const Node& room : draft.rooms) {
    const std::vector<Node> items = room["items"].items();
    for (std::size_t at = 1; at < items.size(); ++at) {
      if (items[at]) addFigure(draft, items[at], glossary.declare(Sort::Room, room["id"].text()), false);
    }
    for (const Node& box : room["walkBoxes"].items()) {
      if (!box["polygon"].polygon().empty()) glossary.declare(Sort::Floor, box.key());
    }
  }
}

void declareRest(Draft& draft) {
  Glossary& glossary = draft.glossary;
  for (const Node& item : draft["inv_items"].items()) glossary.declare(Sort::Item, item["id"].text());
  for (const Node& verb : draft["actions"].items()) glossary.declare(Sort::Verb, verb["id"].text());
  if (std::ranges::any_of(draft.figures, [](const auto& entry) { return !entry.second.toRoom.empty(); }) ||
      glossary.find(Sort::Verb, "Walk_to") != nullptr) {
    draft.walkVerb = glossary.declare(Sort::Verb, "Walk_to");
  }
  for (const Node& variable : draft["vars"].items()) {
    using Kind = JsonValue::Kind;
    if (!variable.is(Kind::Bool) && !variable.is(Kind::Number) && !variable.is(Kind::String)) {
      variable.lose("a variable holds true or false, a number or a string");
      continue;
    }
    glossary.types[glossary.declare(Sort::Variable, variable.key())] = variable.is(Kind::Bool)     ? Type::Bool
                                                                       : variable.is(Kind::Number) ? Type::Number
                                                                                                   : Type::Text;
  }
  for (const Node& script : draft["scripts"].items()) glossary.declare(Sort::Script, script.key());
  for (const Node& dialog : draft["dialogs"].items()) glossary.declare(Sort::Dialog, dialog.key());
  if (!draft["dialogs"].items().empty()) glossary.dialog = glossary.invent("openDialogue");
  for (const Node& sound : draft["audio"].items()) glossary.declare(Sort::Sound, sound.key());
}

}  // namespace

Imported importProject(SourceSet& sources, SourceId project, Diagnostics& diagnostics) {
  Imported imported;
  if (!sources[project].readable()) return imported;
  const std::optional<JsonDocument> outer = parseJson(sources[project], diagnostics);
  if (!outer) return imported;
  if (outer->root.kind != JsonValue::Kind::Object || outer->root.find("rooms") == nullptr) {
    diagnostics.report(Code::Manifest, sources[project].span(0, 0), "this is no project of GAUSS: it has no 'rooms'");
    return imported;
  }
  Draft draft;
  std::list<JsonDocument> inner;
  for (const char* part :
       {"resolution", "actions", "vars", "inv_items", "anims", "audio", "rooms", "characters", "scripts", "dialogs"}) {
    const JsonValue* value = outer->root.find(part);
    if (value != nullptr && value->kind == JsonValue::Kind::String) {
      const SourceId file =
          sources.add(fmt::format("{} ({})", sources[project].path(), part), std::string(value->string), diagnostics);
      std::optional<JsonDocument> document =
          sources[file].readable() ? parseJson(sources[file], diagnostics) : std::nullopt;
      value = document ? &inner.emplace_back(std::move(*document)).root : nullptr;
    }
    draft.parts.emplace(part, Node(value, part, imported.losses));
  }
  if (diagnostics.hasErrors()) return imported;
  for (const JsonValue& part : outer->root.items) {
    if (!draft.parts.contains(part.key))
      Node(&part, std::string(part.key), imported.losses).lose("this part isn't known");
  }
  declareWorld(draft);
  if (draft.rooms.empty()) {
    diagnostics.report(Code::Manifest, outer->root.find("rooms")->keySpan, "the project has no room");
    return imported;
  }
  declareRest(draft);

  const std::string scripts = writeScripts(draft), dialogs = writeDialogs(draft);
  imported.files.push_back({"world.adv", writeWorld(draft)});
  if (!scripts.empty()) imported.files.push_back({"scripts.adv", scripts});
  if (!dialogs.empty()) imported.files.push_back({"dialogues.adv", dialogs});
  writeArt(draft, imported.files);

  // Some values are read twice.
  std::set<std::string> listed;
  std::vector<std::string> losses;
  for (const std::string& loss : imported.losses) {
    if (listed.insert(loss).second) losses.push_back(loss);
  }
  imported.losses = std::move(losses);
  return imported;
}

}  // namespace fabula::cli::gauss
