#include "vm/api/vm.hpp"
#include "vm/events/production.hpp"
#include "vm/events/stage.hpp"
#include "vm/events/values.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

Value recordOf(std::initializer_list<std::pair<const char*, Value>> members) {
  Value record{.kind = Value::Kind::Record};
  for (const auto& [key, value] : members) {
    record.keys.emplace_back(key);
    record.items.push_back(value);
  }
  return record;
}

Value outlinesOf(const std::vector<Polygon>& polygons) {
  Value outlines = Value::ofList({});
  for (const Polygon& polygon : polygons) {
    Value& outline = outlines.items.emplace_back(Value::ofList({}));
    for (const Point corner : polygon) outline.items.push_back(Value::ofPoint(corner));
  }
  return outlines;
}

Value viewOfThing(const Machine& machine, ThingId id) {
  const Thing& thing = machine.module().things[id];
  const Stage& stage = machine.state().stage;
  const auto animation = stage.animations.find(id);
  return recordOf({{"name", Value::ofName(thing.name)},
                   {"description", Value::ofString(thing.description.empty() ? thing.name : thing.description)},
                   {"character", Value::ofBool(thing.character)},
                   {"position", Value::ofPoint(positionOf(machine.state(), id))},
                   {"direction", Value::ofName(std::string(kDirections[stage.things[id].direction]))},
                   {"animation", Value::ofString(animation == stage.animations.end() ? "" : animation->second)}});
}

template <class Changes, class Held>
const Held& changedOr(const Changes& changes, std::string_view key, const Held& declared) {
  const auto found = changes.find(key);
  return found != changes.end() ? found->second : declared;
}

Value viewOfHotspot(const Hotspot& hotspot) {
  Value rect = Value::ofList({});
  for (const double number : hotspot.rect) rect.items.push_back(Value::ofReal(number));
  return recordOf({{"name", Value::ofName(hotspot.name)}, {"rect", rect}});
}

Value viewOfSprites(const Runtime& runtime) {
  const ProductionState& changes = runtime.state.production;
  const Scene* scene = currentScene(runtime);
  Value sprites = Value::ofList({});
  if (scene == nullptr) return sprites;
  for (const Sprite& sprite : scene->sprites) {
    const Program::SpriteInfo* info = findSprite(runtime, sprite.name);
    if (info == nullptr || !isVisible(runtime.state, *info)) continue;
    Value hotspots = Value::ofList({});
    for (const Hotspot& hotspot : sprite.hotspots) hotspots.items.push_back(viewOfHotspot(hotspot));
    sprites.items.push_back(recordOf({{"name", Value::ofName(sprite.name)},
                                      {"image", Value::ofString(changedOr(changes.images, info->key, sprite.image))},
                                      {"position", Value::ofPoint(changedOr(changes.positions, info->key, sprite.at))},
                                      {"hotspots", hotspots}}));
  }
  return sprites;
}

Value viewOfOverlays(const Runtime& runtime) {
  const ProductionState& changes = runtime.state.production;
  Value overlays = Value::ofList({});
  if (!runtime.module.production) return overlays;
  for (const Overlay& overlay : runtime.module.production->overlays) {
    if (!changes.overlays.contains(overlay.name)) continue;
    Value texts{.kind = Value::Kind::Record};
    for (const auto& text : overlay.texts) {
      texts.keys.push_back(text.name);
      texts.items.push_back(Value::ofString(changedOr(changes.texts, text.name, text.value)));
    }
    overlays.items.push_back(recordOf({{"name", Value::ofName(overlay.name)}, {"texts", texts}}));
  }
  return overlays;
}

Value viewOfEntities(const Runtime& runtime) {
  Value entities = Value::ofList({});
  for (const u32 row : runtime.state.entities.order) {
    if (row == 0) continue;
    const Entity& entity = runtime.state.entities.rows[row];
    const Slot handle = runtime.handleOf(row);
    const Slot* fields = runtime.state.heap.arena().data() + entity.fields;
    entities.items.push_back(recordOf({{"name", toValue(runtime, kEntity, &handle)},
                                       {"class", Value::ofName(runtime.module.classes[entity.type].name)},
                                       {"state", stateOf(runtime.module, entity)},
                                       {"position", Value::ofPoint(asPoint(fields + kPositionSlot))}}));
  }
  return entities;
}

Value viewOf(const Machine& machine) {
  const Module& module = machine.module();
  const Stage& stage = machine.state().stage;
  std::vector<Value> things, inventory, verbs, options, sounds;
  for (const ThingId id : module.things.ids()) {
    const ThingState& thing = stage.things[id];
    if (thing.held) inventory.push_back(Value::ofName(module.things[id].name));
    if (stage.room && thing.room == stage.room && !thing.hidden) things.push_back(viewOfThing(machine, id));
  }
  for (const Verb& verb : module.verbs) verbs.push_back(Value::ofName(verb.name));
  for (const Option& option : machine.options()) options.push_back(Value::ofString(option.text));
  for (const std::string& sound : machine.state().production.loops) sounds.push_back(Value::ofString(sound));
  const Scene* scene = currentScene(machine.runtime());
  const Room nowhere;
  const Room& room = stage.room ? module.rooms[stage.room] : nowhere;
  return recordOf({{"room", stage.room ? Value::ofName(room.name) : Value()},
                   {"floor", outlinesOf(room.walkable)},
                   {"holes", outlinesOf(room.holes)},
                   {"things", Value::ofList(std::move(things))},
                   {"inventory", Value::ofList(std::move(inventory))},
                   {"verbs", Value::ofList(std::move(verbs))},
                   {"options", Value::ofList(std::move(options))},
                   {"busy", Value::ofBool(machine.busy())},
                   {"over", Value::ofBool(stage.over)},
                   {"scene", scene != nullptr ? Value::ofName(scene->name) : Value()},
                   {"sprites", viewOfSprites(machine.runtime())},
                   {"overlays", viewOfOverlays(machine.runtime())},
                   {"sounds", Value::ofList(std::move(sounds))},
                   {"entities", viewOfEntities(machine.runtime())}});
}

}  // namespace

Value fabula::api::stateOf(const Module& module, const Entity& entity) {
  return Value::ofString(entity.state == kNone ? "" : module.classes[entity.type].states[entity.state].name);
}

FabulaStatus fabula_look(FabulaVM* vm, FabulaValue* view) {
  return fetch(vm, view, [&](Play& play) { return vm->lend(viewOf(play.machine)); });
}
