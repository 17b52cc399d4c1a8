#include "cli/play/surroundings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/play/map_view.hpp"
#include "vm/events/production.hpp"
#include "vm/events/values.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kMostListed = 60;

using Lines = std::vector<std::string>;

void addList(Lines& lines, std::string_view title, const Lines& items) {
  if (!items.empty()) lines.push_back(fmt::format("{}: {}", title, listed(items)));
}

Lines labelsOf(const Machine& machine, const std::vector<ThingId>& things) {
  Lines labels;
  for (const ThingId thing : things) labels.push_back(labelOf(machine.module().things[thing]));
  return labels;
}

std::vector<const Sprite*> visibleSprites(const Machine& machine) {
  std::vector<const Sprite*> sprites;
  if (const Scene* scene = currentScene(machine.runtime())) {
    for (const Sprite& sprite : scene->sprites) {
      const Program::SpriteInfo* found = findSprite(machine.runtime(), sprite.name);
      if (found != nullptr && isVisible(machine.state(), *found)) sprites.push_back(&sprite);
    }
  }
  return sprites;
}

void describeOverlays(const Machine& machine, Lines& lines) {
  const ProductionState& state = machine.state().production;
  for (const Overlay& overlay : machine.module().production->overlays) {
    if (!state.overlays.contains(overlay.name)) continue;
    Lines texts;
    for (const Binding& text : overlay.texts) {
      const auto changed = state.texts.find(text.name);
      texts.push_back(fmt::format("{} = {}", text.name, changed != state.texts.end() ? changed->second : text.value));
    }
    addList(lines, overlay.name, texts);
  }
}

}  // namespace

std::vector<ThingId> thingsHere(const Machine& machine) {
  const Stage& stage = machine.state().stage;
  std::vector<ThingId> things;
  for (const ThingId id : stage.things.ids()) {
    const ThingState& thing = stage.things[id];
    if (thing.room && thing.room == stage.room && !thing.hidden && id != machine.module().player) things.push_back(id);
  }
  return things;
}

std::vector<ThingId> thingsCarried(const Machine& machine) {
  const Stage& stage = machine.state().stage;
  std::vector<ThingId> things;
  for (const ThingId id : stage.things.ids()) {
    if (stage.things[id].held) things.push_back(id);
  }
  return things;
}

Lines clickable(const Machine& machine) {
  Lines names;
  for (const Sprite* sprite : visibleSprites(machine)) {
    if (!sprite->action.empty()) names.push_back(sprite->name);
    for (const Hotspot& hotspot : sprite->hotspots) {
      if (!hotspot.action.empty()) names.push_back(hotspot.name);
    }
  }
  return names;
}

Lines boundKeys(const Machine& machine) {
  Lines names;
  if (const Scene* scene = currentScene(machine.runtime())) {
    for (const Binding& key : scene->keys) names.push_back(key.name);
  }
  return names;
}

std::string listed(const Lines& items) {
  std::string text;
  for (std::size_t at = 0; at < std::min(items.size(), kMostListed); ++at) text += (at == 0 ? "" : ", ") + items[at];
  if (items.size() > kMostListed) text += fmt::format(" and {} more", items.size() - kMostListed);
  return text;
}

std::string labelOf(const Thing& thing) {
  if (thing.description.empty() || thing.description == thing.name) return thing.name;
  return fmt::format("{} ({})", thing.name, thing.description);
}

Lines describeScene(const Machine& machine) {
  Lines lines;
  if (const Scene* scene = currentScene(machine.runtime())) {
    Lines sprites;
    for (const Sprite* sprite : visibleSprites(machine)) sprites.push_back(sprite->name);
    lines.push_back("Scene: " + scene->name);
    addList(lines, "Sprites", sprites);
    addList(lines, "Click", clickable(machine));
    addList(lines, "Keys", boundKeys(machine));
  }
  if (machine.module().production) describeOverlays(machine, lines);
  return lines;
}

std::string describeInventory(const Machine& machine) {
  const Lines labels = labelsOf(machine, thingsCarried(machine));
  return labels.empty() ? "You carry nothing." : "You carry: " + listed(labels);
}

Lines describeCast(const Machine& machine) {
  const Module& module = machine.module();
  const Runtime& runtime = machine.runtime();
  Lines entities;
  for (const u32 row : runtime.state.entities.order) {
    if (row == 0) continue;
    const Entity& entity = runtime.state.entities.rows[row];
    const Slot handle = runtime.handleOf(row);
    entities.push_back(toValue(runtime, kEntity, &handle).text);
    if (entity.state != kNone)
      entities.back() += fmt::format(" ({})", module.classes[entity.type].states[entity.state].name);
  }
  Lines counts;
  for (const ReaTypeId type : module.reaTypes.ids()) {
    counts.push_back(fmt::format("{} {}", runtime.economy.count(type), module.reaTypes[type].name));
  }
  Lines lines;
  addList(lines, "Entities", entities);
  addList(lines, "Economy", counts);
  return lines;
}

Lines describeAll(const Machine& machine) {
  Lines lines;
  if (const RoomId id = machine.state().stage.room) {
    const Room& room = machine.module().rooms[id];
    lines.push_back("Room: " + room.name + (room.description.empty() ? "" : " (" + room.description + ")"));
  }
  addList(lines, "Here", labelsOf(machine, thingsHere(machine)));
  for (std::string& line : describeScene(machine)) lines.push_back(std::move(line));
  if (!thingsCarried(machine).empty()) lines.push_back(describeInventory(machine));
  Lines verbs;
  for (const Verb& verb : machine.module().verbs) verbs.push_back(verb.name);
  addList(lines, "Verbs", verbs);
  for (std::string& line : drawMap(machine)) lines.push_back(std::move(line));
  for (std::string& line : describeCast(machine)) lines.push_back(std::move(line));
  int number = 0;
  for (const Option& option : machine.options()) lines.push_back(fmt::format("{}. {}", ++number, option.text));
  if (machine.busy()) lines.emplace_back(kBusy);
  if (lines.empty()) lines.emplace_back("There is nothing to see: this game has no rooms, scenes or entities.");
  return lines;
}

}  // namespace fabula::cli
