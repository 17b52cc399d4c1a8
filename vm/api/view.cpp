#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

Value asName(std::string_view name) { return Value::ofName(std::string(name)); }
Value asText(std::string_view text) { return Value::ofString(std::string(text)); }

template <class Items, class Show>
Value listOf(const Items& items, const Show& show) {
  Value list = Value::ofList({});
  for (const auto& item : items) list.items.push_back(show(item));
  return list;
}

Value viewOfSprite(const Sprite& sprite) {
  const auto hotspot = [](const Hotspot& one) {
    return recordOf({{"name", asName(one.name)}, {"rect", listOf(one.rect, Value::ofReal)}});
  };
  return recordOf({{"name", asName(sprite.name)},
                   {"image", asText(sprite.image)},
                   {"position", Value::ofPoint(sprite.at)},
                   {"hotspots", listOf(sprite.hotspots, hotspot)}});
}

Value viewOfOverlay(const Overlay& overlay) {
  Value texts{.kind = Value::Kind::Record};
  for (const auto& text : overlay.texts) addMember(texts, text.name, asText(text.value));
  return recordOf({{"name", asName(overlay.name)}, {"texts", texts}});
}

Value viewOf(const Machine& machine) {
  const Module& module = machine.module();
  const auto outline = [](const Polygon& polygon) { return listOf(polygon, Value::ofPoint); };
  const auto figure = [&](const View::Figure& one) {
    const Thing& thing = module.things[one.id];
    return recordOf({{"name", asName(thing.name)},
                     {"description", asText(thing.description.empty() ? thing.name : thing.description)},
                     {"character", Value::ofBool(thing.character)},
                     {"position", Value::ofPoint(one.position)},
                     {"direction", asName(one.direction)},
                     {"animation", asText(one.animation)}});
  };
  const auto actor = [&](const View::Actor& one) {
    return recordOf({{"name", {.kind = Value::Kind::Name, .integer = asInt(one.handle), .text = std::string(one.name)}},
                     {"class", asName(module.classes[one.type].name)},
                     {"state", asText(one.stateName)},
                     {"position", Value::ofPoint(one.position)}});
  };
  const View view = machine.view();
  const std::optional<Scene> scene = view.scene();
  const Room nowhere;
  const Room& room = view.room() ? module.rooms[view.room()] : nowhere;
  return recordOf({{"room", view.room() ? asName(room.name) : Value()},
                   {"floor", listOf(room.walkable, outline)},
                   {"holes", listOf(room.holes, outline)},
                   {"things", listOf(view.things(), figure)},
                   {"inventory", listOf(view.inventory(), [&](ThingId id) { return asName(module.things[id].name); })},
                   {"verbs", listOf(declaredVerbs(module), [](const Verb& verb) { return asName(verb.name); })},
                   {"options", listOf(machine.options(), [](const Option& option) { return asText(option.text); })},
                   {"busy", Value::ofBool(machine.busy())},
                   {"over", Value::ofBool(view.over())},
                   {"scene", scene ? asName(scene->name) : Value()},
                   {"sprites", listOf(scene.value_or(Scene()).sprites, viewOfSprite)},
                   {"overlays", listOf(view.overlays(), viewOfOverlay)},
                   {"sounds", listOf(view.loopingSounds(), asText)},
                   {"entities", listOf(view.entities(), actor)}});
}

}  // namespace

FabulaStatus fabula_look(FabulaVM* vm, FabulaValue* view) {
  return fetch(vm, view, [&](Play& play) { return vm->lend(viewOf(play.machine)); });
}
