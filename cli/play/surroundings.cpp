#include "cli/play/surroundings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console/output.hpp"
#include "cli/play/map_view.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kMostListed = 60;

using Lines = std::vector<std::string>;

void addList(Lines& lines, std::string_view title, const Lines& items) {
  if (!items.empty()) lines.push_back(fmt::format("{}: {}", title, listed(items)));
}

Lines labelsOf(const Machine& machine, const std::vector<ThingId>& things) {
  Lines labels;
  for (const ThingId thing : things) labels.push_back(labelOf(machine, thing));
  return labels;
}

}  // namespace

std::vector<ThingId> thingsHere(const Machine& machine) {
  std::vector<ThingId> things;
  for (const View::Figure& figure : machine.view().things()) {
    if (figure.id != machine.view().player() && !machine.whyOutOfReach(figure.id)) things.push_back(figure.id);
  }
  return things;
}

Lines clickable(const Machine& machine) {
  Lines names;
  for (const Sprite& sprite : machine.view().scene().value_or(Scene()).sprites) {
    if (!sprite.action.empty()) names.push_back(sprite.name);
    for (const Hotspot& hotspot : sprite.hotspots) {
      if (!hotspot.action.empty()) names.push_back(hotspot.name);
    }
  }
  return names;
}

Lines boundKeys(const Machine& machine) { return namesOf(machine.view().scene().value_or(Scene()).keys); }

std::string listed(const Lines& items) {
  if (items.size() <= kMostListed) return joined(items, ", ");
  return fmt::format("{} and {} more", joined(std::span(items).first(kMostListed), ", "), items.size() - kMostListed);
}

std::string labelOf(const Machine& machine, ThingId thing) {
  const std::string_view name = shortName(machine.module().things[thing].name);
  const std::string text = machine.view().description(thing);
  return text.empty() || text == name ? std::string(name) : fmt::format("{} ({})", name, text);
}

Lines describeScene(const Machine& machine) {
  Lines lines;
  if (const std::optional<Scene> scene = machine.view().scene()) {
    lines.push_back("Scene: " + scene->name);
    addList(lines, "Sprites", namesOf(scene->sprites));
    addList(lines, "Click", clickable(machine));
    addList(lines, "Keys", namesOf(scene->keys));
  }
  for (const Overlay& overlay : machine.view().overlays()) {
    Lines texts;
    for (const Binding& text : overlay.texts) texts.push_back(fmt::format("{} = {}", text.name, text.value));
    addList(lines, overlay.name, texts);
  }
  return lines;
}

std::string describeInventory(const Machine& machine) {
  const Lines labels = labelsOf(machine, machine.view().inventory());
  return labels.empty() ? "You carry nothing." : "You carry: " + listed(labels);
}

Lines describeCast(const Machine& machine) {
  const Module& module = machine.module();
  Lines entities;
  for (const View::Actor& actor : machine.view().entities())
    entities.push_back(actor.state == kNone ? std::string(actor.name)
                                            : fmt::format("{} ({})", actor.name, actor.stateName));
  Lines counts;
  for (const ReaTypeId type : module.reaTypes.ids()) {
    counts.push_back(fmt::format("{} {}", machine.view().economy().count(type), module.reaTypes[type].name));
  }
  Lines lines;
  addList(lines, "Entities", entities);
  addList(lines, "Economy", counts);
  return lines;
}

Lines describeAll(const Machine& machine) {
  Lines lines;
  if (const RoomId id = machine.view().room()) {
    const std::string& name = machine.module().rooms[id].name;
    const std::string text = machine.view().description(id);
    lines.push_back(text.empty() || text == name ? "Room: " + name : fmt::format("Room: {} ({})", name, text));
  }
  addList(lines, "Here", labelsOf(machine, thingsHere(machine)));
  for (std::string& line : describeScene(machine)) lines.push_back(std::move(line));
  if (!machine.view().inventory().empty()) lines.push_back(describeInventory(machine));
  addList(lines, "Verbs", namesOf(declaredVerbs(machine.module())));
  for (std::string& line : drawMap(machine)) lines.push_back(std::move(line));
  for (std::string& line : describeCast(machine)) lines.push_back(std::move(line));
  int number = 0;
  for (const Option& option : machine.options()) lines.push_back(fmt::format("{}. {}", ++number, option.text));
  if (lines.empty()) lines.emplace_back("There is nothing to see: this game has no rooms, scenes or entities.");
  return lines;
}

}  // namespace fabula::cli
