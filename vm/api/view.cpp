#include "vm/api/vm.hpp"

using namespace fabula;
using namespace fabula::api;

namespace {

Value asName(std::string_view name) { return Value::ofName(std::string(name)); }
Value asMillis(Micros time) { return Value::ofReal(static_cast<double>(time) / 1000); }
Value asText(std::string_view text) { return Value::ofString(std::string(text)); }

template <class Items, class Show>
Value listOf(const Items& items, const Show& show) {
  Value list = Value::ofList({});
  for (const auto& item : items) list.items.push_back(show(item));
  return list;
}

template <class Rows>
Value namesOf(const Rows& rows) {
  return listOf(rows, [](const auto& row) { return asName(row.name); });
}

Value exitVerbOf(const Module& module) {
  for (const Script& script : module.scripts) {
    if (!script.triggers.empty() && script.triggers[0].exit) return asName(module.verbs[script.triggers[0].verb].name);
  }
  return {};
}

Value viewOfMap(const GridMap& map) {
  Value rows = Value::ofList(std::vector(map.height, asText("")));
  for (u32 at = 0; at < map.solid.size(); ++at) {
    rows.items[at / map.width].text +=
        View::tileMark(map, static_cast<i32>(at % map.width), static_cast<i32>(at / map.width));
  }
  return recordOf({{"name", asText(map.name)},
                   {"width", Value::ofInt(map.width)},
                   {"height", Value::ofInt(map.height)},
                   {"rows", rows}});
}

const GridMap* mapNamed(const Play& play, const char* name) {
  return name == nullptr ? play.machine.view().map() : play.machine.view().map(name);
}

Value languagesOf(const Wording& wording) {
  Value tags = Value::ofList({asText(wording.language)});
  for (const Translation& each : wording.translations) {
    if (each.language != wording.language) tags.items.push_back(asText(each.language));
  }
  return tags;
}

Value viewOfSprite(const Sprite& sprite) {
  const auto hotspot = [](const Hotspot& one) {
    return recordOf({{"name", asName(one.name)}, {"rect", listOf(one.rect, Value::ofReal)}});
  };
  return recordOf({{"name", asName(sprite.name)},
                   {"image", asText(sprite.image)},
                   {"position", Value::ofPoint(sprite.at)},
                   {"hotspots", listOf(sprite.hotspots, hotspot)},
                   {"action", Value::ofBool(!sprite.action.empty())}});
}

Value viewOfOverlay(const Overlay& overlay) {
  Value texts{.kind = Value::Kind::Record};
  for (const auto& text : overlay.texts) addMember(texts, text.name, asText(text.value));
  return recordOf({{"name", asName(overlay.name)}, {"texts", texts}});
}

Value viewOf(const Machine& machine) {
  const Module& module = machine.module();
  const auto outline = [](const Polygon& polygon) { return listOf(polygon, Value::ofPoint); };
  const View view = machine.view();
  const Value exitVerb = exitVerbOf(module);
  const auto describe = [&](ThingId id) { return asText(view.description(id)); };
  const auto figure = [&](const View::Figure& one) {
    const Thing& thing = module.things[one.id];
    return recordOf({{"name", asName(thing.name)},
                     {"description", describe(one.id)},
                     {"character", Value::ofBool(thing.character)},
                     {"exit", thing.exit ? exitVerb : Value()},
                     {"position", Value::ofPoint(one.position)},
                     {"direction", asName(one.direction)},
                     {"animation", asText(one.animation)},
                     {"walking", Value::ofBool(one.walking)}});
  };
  const auto item = [&](ThingId id) {
    return recordOf({{"name", asName(module.things[id].name)}, {"description", describe(id)}});
  };
  const auto usage = [&](const Verb& verb) {
    const Program::VerbInfo& info = machine.game()->program().verbs[VerbId(&verb - module.verbs.data())];
    const bool takesOne = !info.fallbacks.empty() || info.byFirstObject.size() > info.byFirstObject.count(ThingId());
    return recordOf({{"name", asName(verb.name)},
                     {"alone", Value::ofBool(info.standsAlone())},
                     {"one", Value::ofBool(takesOne)},
                     {"two", Value::ofBool(info.takesTwo)}});
  };
  const auto line = [&](const View::Utterance& one) {
    return recordOf({{"speaker", asName(module.things[one.speaker].name)},
                     {"text", asText(one.text)},
                     {"ends", asMillis(one.ends)},
                     {"background", Value::ofBool(one.background)},
                     {"id", one.label.idValue()},
                     {"tags", one.label.tagsValue()}});
  };
  const auto type = [&](const ReaType& one) {
    return recordOf({{"name", asName(one.name)},
                     {"count", Value::ofInt(view.economy().count(ReaTypeId(&one - module.reaTypes.data())))},
                     {"fields", namesOf(one.columns)}});
  };
  const auto actor = [&](const View::Actor& one) {
    const View::Counter counter = view.counter(one);
    return recordOf({{"name", {.kind = Value::Kind::Name, .integer = asInt(one.handle), .text = std::string(one.name)}},
                     {"class", asName(module.classes[one.type].name)},
                     {"state", asText(one.stateName)},
                     {"position", Value::ofPoint(one.position)},
                     {"map", counter.map},
                     {"glyph", asText(counter.glyph)},
                     {"player", Value::ofBool(counter.player)},
                     {"alive", Value::ofBool(counter.alive)}});
  };
  Value endings = Value::ofList({});
  for (const ConditionId id : module.conditions.ids()) {
    if (view.reached(id)) endings.items.push_back(asName(module.conditions[id].name));
  }
  const std::optional<Scene> scene = view.scene();
  const std::optional<Micros> due = view.due();
  const Room nowhere;
  const Room& room = view.room() ? module.rooms[view.room()] : nowhere;
  return recordOf(
      {{"room", view.room() ? asName(room.name) : Value()},
       {"floor", listOf(view.floor(), outline)},
       {"holes", listOf(room.holes, outline)},
       {"things", listOf(view.things(), figure)},
       {"inventory", listOf(view.inventory(), [&](ThingId id) { return asName(module.things[id].name); })},
       {"verbs", namesOf(declaredVerbs(module))},
       {"options", listOf(machine.options(), [](const Option& option) { return asText(option.text); })},
       {"busy", Value::ofBool(machine.busy())},
       {"over", Value::ofBool(view.over())},
       {"scene", scene ? asName(scene->name) : Value()},
       {"sprites", listOf(scene.value_or(Scene()).sprites, viewOfSprite)},
       {"overlays", listOf(view.overlays(), viewOfOverlay)},
       {"sounds", listOf(view.loopingSounds(), asText)},
       {"entities", listOf(view.entities(), actor)},
       {"roomDescription",
        asText(view.room() && view.description(view.room()) != room.name ? view.description(view.room()) : "")},
       {"player", view.player() ? asName(module.things[view.player()].name) : Value()},
       {"carried", listOf(view.inventory(), item)},
       {"grammar", listOf(declaredVerbs(module), usage)},
       {"clicks", Value::ofBool(declaredVerbs(module).size() < module.verbs.size())},
       {"lines", listOf(view.lines(), line)},
       {"due", due ? asMillis(*due) : Value()},
       {"asks", Value::ofBool(view.asks())},
       {"cutscene", Value::ofBool(view.cutscene())},
       {"endings", endings},
       {"keys", namesOf(scene.value_or(Scene()).keys)},
       {"types", listOf(module.reaTypes, type)},
       {"language", asText(view.language())},
       {"languages", languagesOf(module.wording)},
       {"ids", listOf(machine.options(), [&](const Option& option) { return view.label(option).idValue(); })},
       {"tags", listOf(machine.options(), [&](const Option& option) { return view.label(option).tagsValue(); })}});
}

}  // namespace

FabulaStatus fabula_look(FabulaVM* vm, FabulaValue* view) {
  return fetch(vm, view, [&](Play& play) {
    return vm->lent.lend({&play.machine}, play.handles, [&] { return viewOf(play.machine); });
  });
}

FabulaStatus fabula_get_map(FabulaVM* vm, const char* name, FabulaValue* map) {
  return fetch(vm, map, [&](Play& play) {
    const GridMap* found = mapNamed(play, name);
    return found == nullptr ? FabulaValue{} : vm->lent.lend({found}, play.handles, [&] { return viewOfMap(*found); });
  });
}

FabulaStatus fabula_get_tiles(FabulaVM* vm, const char* name, const uint8_t** solid, uint32_t* width,
                              uint32_t* height) {
  return fetch(vm, solid, [&](Play& play) {
    const GridMap* found = mapNamed(play, name);
    if (found == nullptr) name != nullptr ? refuseUnknown("map", name) : refuse("the game has no map");
    *required(width, "the place for the width") = found->width;
    *required(height, "the place for the height") = found->height;
    return found->solid.data();
  });
}
