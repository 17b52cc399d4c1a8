#include "vm/machine/view.hpp"

#include <algorithm>

#include "vm/events/entities.hpp"
#include "vm/events/lines.hpp"
#include "vm/events/production.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/values.hpp"
#include "vm/events/walks.hpp"
#include "vm/events/world_builtins.hpp"
#include "vm/world/tiles.hpp"

namespace fabula {
namespace {

template <class Changes, class Held>
void applyChange(const Changes& changes, std::string_view key, Held& declared) {
  if (const auto found = changes.find(key); found != changes.end()) declared = found->second;
}

template <class Test>
std::vector<ThingId> thingsWhere(const State& state, const Test& test) {
  std::vector<ThingId> found;
  for (const ThingId id : state.stage.things.ids()) {
    if (test(state, id)) found.push_back(id);
  }
  return found;
}

}  // namespace

LineLabel View::label(const Option& option) const { return labelOf(runtime_, option.shown); }
std::string View::description(ThingId thing) const { return descriptionOf(runtime_, thing); }
std::string View::description(RoomId room) const { return descriptionOf(runtime_, room); }

std::vector<Polygon> View::floor() const { return room() ? walkableIn(runtime_, room()) : std::vector<Polygon>(); }

std::vector<View::Figure> View::things() const {
  std::vector<Figure> figures;
  for (const ThingId id : thingsWhere(state_, isHere)) {
    figures.push_back({id, positionOf(state_, id), kDirections[state_.stage.things[id].direction]});
    if (state_.stage.animations.contains(id)) figures.back().animation = state_.stage.animations.at(id);
    figures.back().walking = static_cast<bool>(state_.stage.things[id].walk);
  }
  return figures;
}

std::vector<ThingId> View::inventory() const { return thingsWhere(state_, isHeld); }

std::vector<ThingId> View::reach() const {
  return thingsWhere(state_, [&](const State& state, ThingId id) { return isInReach(runtime_.module, state, id); });
}

std::vector<View::Utterance> View::lines() const {
  std::vector<const Task*> speaking;
  for (const Task& task : state_.tasks.rows) {
    if (task.wait == Wait::Line && !task.done) speaking.push_back(&task);
  }
  std::ranges::sort(speaking, {}, [](const Task* task) { return std::pair(task->began, task->order); });
  std::vector<Utterance> lines;
  for (const Task* task : speaking) {
    lines.push_back({task->thing, {}, task->due, task->background, labelOf(runtime_, spokenLineOf(runtime_, *task))});
    if (task->arguments.size() > 1) lines.back().text = task->arguments[1].text;
  }
  return lines;
}

std::optional<Micros> View::due() const {
  std::optional<Micros> first;
  for (const Task& task : state_.tasks.rows) {
    if (task.timed && !task.background) first = std::min(task.due, first.value_or(task.due));
  }
  return first;
}

std::optional<Scene> View::scene() const {
  const Scene* declared = currentScene(runtime_);
  if (declared == nullptr) return std::nullopt;
  Scene scene{declared->name, declared->keys};
  for (const Sprite& sprite : declared->sprites) {
    const Program::SpriteInfo* info = findSprite(runtime_, sprite.name);
    if (info == nullptr || !isVisible(state_, *info)) continue;
    applyChange(state_.production.images, info->key, scene.sprites.emplace_back(sprite).image);
    applyChange(state_.production.positions, info->key, scene.sprites.back().at);
  }
  return scene;
}

std::vector<Overlay> View::overlays() const {
  if (!runtime_.module.production) return {};
  std::vector<Overlay> shown = runtime_.module.production->overlays;
  std::erase_if(shown, [&](const Overlay& overlay) { return !state_.production.overlays.contains(overlay.name); });
  for (Overlay& overlay : shown) {
    for (Binding& text : overlay.texts) applyChange(state_.production.texts, text.name, text.value);
  }
  return shown;
}

std::vector<View::Actor> View::entities() const {
  std::vector<Actor> actors;
  for (const u32 row : state_.entities.order) {
    if (const std::optional<Actor> actor = entity(row == 0 ? 0 : runtime_.handleOf(row))) actors.push_back(*actor);
  }
  return actors;
}

std::optional<View::Actor> View::entity(Slot handle) const {
  const Entity* found = findEntity(state_, handle);
  if (found == nullptr) return std::nullopt;
  Actor actor{handle, found->type, found->state, nameOf(state_, *found)};
  if (actor.state != kNone) actor.stateName = runtime_.module.classes[actor.type].states[actor.state].name;
  actor.position = asPoint(state_.heap.arena().data() + found->fields + kPositionSlot);
  return actor;
}

Value View::field(const Actor& actor, std::string_view name, TypeId type) const {
  for (const Variable& field : runtime_.module.classes[actor.type].variables) {
    if (field.type != type || field.state != kNone || field.name.size() != name.size()) continue;
    if (asciiLower(field.name) != asciiLower(name)) continue;
    return toValue(runtime_, type, state_.heap.arena().data() + findEntity(state_, actor.handle)->fields + field.slot);
  }
  return {};
}

View::Counter View::counter(const Actor& actor) const {
  return {field(actor, "Map", kString), field(actor, "Glyph", kString).text,
          field(actor, "IsPlayer", kBool).integer != 0, field(actor, "Alive", kBool) != Value::ofBool(false)};
}

std::string_view View::tileMark(const GridMap& map, i32 x, i32 y) {
  if (world::isSolid(map, {x, y})) return "#";
  const Transport* transport = world::transportAt(map, {x, y});
  return transport != nullptr && !transport->toMap.empty() ? ">" : ".";
}

const GridMap* View::map(std::optional<std::string_view> name) const {
  const Module& module = runtime_.module;
  if (name || !module.maps.empty()) return findMap(module, state_, name ? *name : module.maps.front().name);
  return state_.generatedMaps.empty() ? nullptr : state_.generatedMaps.begin()->second.get();
}

}  // namespace fabula
