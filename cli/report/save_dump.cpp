#include "cli/report/save_dump.hpp"

#include <fmt/core.h>

#include <sstream>

#include "cli/report/json.hpp"
#include "vm/heap/slot.hpp"
#include "vm/save/snapshot.hpp"
#include "vm/support/bytes.hpp"
#include "vm/support/text.hpp"

namespace fabula::save {
namespace {

using cli::Json;

/// Not `dump`, since short members stay on one line, and texts and values are spelled as in the trace.
std::string layOut(const Json& json) {
  constexpr std::size_t kWidestLine = 100;
  if (json.is_binary()) return {json.get_binary().begin(), json.get_binary().end()};
  if (json.is_primitive()) return json.is_string() ? jsonString(json.get_ref<const std::string&>()) : json.dump();
  std::vector<std::string> items;
  std::size_t length = 0;
  for (auto item = json.begin(); item != json.end(); ++item)
    length += items.emplace_back((json.is_object() ? jsonString(item.key()) + ": " : "") + layOut(*item)).size();
  const bool tall = length > kWidestLine;
  std::string text = json.is_object() ? "{" : "[";
  for (const std::string& item : items) {
    text.append(&item == items.data() ? "" : tall ? "," : ", ").append(tall ? "\n  " : "");
    for (const char letter : item) text += letter == '\n' ? std::string_view("\n  ") : std::string_view(&letter, 1);
  }
  return text.append(tall ? "\n" : "") += json.is_object() ? '}' : ']';
}

Json spelled(const Value& value) {
  const std::string text = toJson(value);
  return Json::binary({text.begin(), text.end()});
}

Json listOf(const auto& rows, const auto& show) {
  Json list = Json::array();
  for (const auto& row : rows) list.push_back(show(row));
  return list;
}

/// Without the search for the key, which would make a wide object quadratic.
void append(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

/// What is stored, as it is. A row's fields follow `shown` under their own names, but for those that it has already and
/// those `passed` over. So a new field of a save is dumped with no change here.
template <class Held>
Json stored(const Held& held, std::string_view passed = {}, Json shown = Json::object()) {
  if constexpr (std::is_same_v<Held, Value>) {
    return spelled(held);
  } else if constexpr (std::is_same_v<Held, Point>) {
    return spelled(Value::ofPoint(held));
  } else if constexpr (std::is_scalar_v<Held> || std::is_same_v<Held, std::string>) {
    return held;
  } else if constexpr (std::ranges::range<Held>) {
    return listOf(held, [](const auto& item) { return stored(item); });
  } else if constexpr (requires { held.has_value(); }) {
    return held ? stored(*held) : Json();
  } else if constexpr (!HasFields<Held>) {
    return held.index;
  } else {
    std::istringstream names(Held::kFieldNames);
    const auto add = [&](const auto& field) {
      std::string name;
      std::getline(names >> std::ws, name, ',');
      if constexpr (!std::is_same_v<decltype(field), const Schema&>) {
        const bool known =
            shown.contains(name) || fmt::format(" {} ", passed).find(' ' + name + ' ') != std::string::npos;
        if (!known) shown[name] = stored(field);
      }
    };
    held.fields([&](const auto&... fields) { (add(fields), ...); });
    return shown;
  }
}

class Dumper {
 public:
  explicit Dumper(const Snapshot& saved)
      : saved_(saved), schema_(saved.schema), types_(layoutsOf(schema_)), spelled_(saved.objects.size() + 1) {
    for (std::size_t table = 0; table < saved.tables.size(); ++table) {
      const SavedTable& rows = saved.tables[table];
      for (std::size_t row = 0; row < rows.serials.size(); ++row) {
        reaNames_.push_back(rows.names[row] != 0
                                ? text(rows.names[row])
                                : fmt::format("{}#{}", schema_.reaTypes[table].name, rows.serials[row]));
      }
    }
  }

  Json run() {
    Json things = Json::object(), sentence = Json::array();
    for (const SavedThing& thing : saved_.things) {
      Json one = stored(thing, "direction animation holder description", {{"room", name(schema_.rooms, thing.room)}});
      one["direction"] = kDirections[thing.direction];
      if (!thing.animation.empty()) one["animation"] = thing.animation;
      if (thing.holder != 0) one["holder"] = name(schema_.things, thing.holder);
      if (thing.description) one["description"] = thing.description->text;
      append(things, schema_.things[things.size()].name, std::move(one));
    }
    Json descriptions = Json::object();
    for (const auto& [room, set] : saved_.descriptions) append(descriptions, schema_.rooms[room].name, set.text);
    Json visits = Json::object();
    for (std::size_t script = 0; script < saved_.visits.size(); ++script) {
      if (saved_.visits[script] != 0) append(visits, schema_.scripts[script].name, saved_.visits[script]);
    }
    if (saved_.verb != kNone) sentence.push_back(schema_.verbs[saved_.verb].name);
    if (saved_.object != 0) sentence.push_back(name(schema_.things, saved_.object));
    const auto each = [this](const auto& rows) {
      return listOf(rows, [this](const auto& row) { return this->show(row); });
    };
    return stored(saved_, "now objects spawned verb object taken resources tables created",
                  {{"version", saved_.version},
                   {"time", time(saved_.now)},
                   {"random", fmt::format("{:016x}", saved_.random)},
                   {"rolls", saved_.rolls},
                   {"answers", spelled(Value::ofList(saved_.answers))},
                   {"globals", fields(schema_.globals, saved_.globals.data())},
                   {"room", name(schema_.rooms, saved_.room)},
                   {"player", name(schema_.things, saved_.player)},
                   {"things", std::move(things)},
                   {"descriptions", std::move(descriptions)},
                   {"sentence", std::move(sentence)},
                   {"endings", listOf(saved_.endings, [&](u32 ending) { return schema_.conditions[ending].name; })},
                   {"over", saved_.over},
                   {"production", each(saved_.resources)},
                   {"tasks", each(saved_.tasks)},
                   {"timers", each(saved_.timers)},
                   {"counters", each(saved_.counters)},
                   {"chains", listOf(saved_.chains,
                                     [&](const SavedChain& chain) {
                                       return stored(chain, "", {{"script", schema_.scripts[chain.script].name}});
                                     })},
                   {"visits", std::move(visits)},
                   {"entities", each(saved_.entities)},
                   {"economy", economy()},
                   {"maps", listOf(saved_.maps, [](const GridMap& map) { return stored(map, "solid transports"); })}});
  }

 private:
  static constexpr u32 kDeepest = 64;

  static Json time(Micros micros) { return spelled(Value::ofReal(static_cast<double>(micros) / 1000)); }
  std::string text(u64 number) const { return number == 0 ? "" : saved_.objects[number - 1].text; }
  static Json name(const std::vector<Named>& rows, u64 number) {
    return number == 0 ? Json() : Json(rows[number - 1].name);
  }

  std::string entityName(u64 number) const {
    const SavedEntity& entity = saved_.entities[number - 1];
    const SavedClass& type = schema_.classes[entity.type];
    return !type.variables.empty() && type.variables[0].type == kString ? text(entity.slots[0]) : type.name;
  }

  /// Shared objects can spell out far more than a save holds: once the output is large, a repeat is only pointed at.
  bool spellsOut(u64 number, u32 depth) {
    constexpr u64 kMostRepeated = 16 << 20;
    const Object& object = saved_.objects[number - 1];
    if (spelled_[number]) repeated_ += object.text.size() + 8 * object.slots.size() + 1;
    const bool spells = depth < kDeepest && (!spelled_[number] || repeated_ < kMostRepeated);
    spelled_[number] = true;
    return spells;
  }

  Json value(TypeId id, const u64* slots, u32 depth = 0) {
    const Type& type = types_[id];
    if (depth > kDeepest) return "...";
    if (type.isCounted() && *slots != 0 && !spellsOut(*slots, depth)) return {{"object", *slots}};
    switch (type.kind) {
      case TypeKind::Int: return asInt(*slots);
      case TypeKind::Real: return spelled(Value::ofReal(asReal(*slots)));
      case TypeKind::Bool: return *slots != 0;
      case TypeKind::Point: return stored(asPoint(slots));
      case TypeKind::String: return text(*slots);
      case TypeKind::Thing: return name(schema_.things, *slots);
      case TypeKind::Room: return name(schema_.rooms, *slots);
      case TypeKind::Direction: return kDirections[*slots];
      case TypeKind::Enum: return type.members[*slots].name;
      case TypeKind::Entity: return *slots - 1 >= saved_.entities.size() ? Json() : Json(entityName(*slots));
      case TypeKind::Routine: return *slots == 0 ? Json() : Json(text(*slots));
      case TypeKind::ReaEntity: return *slots - 1 >= reaNames_.size() ? Json() : Json(reaNames_[*slots - 1]);
      case TypeKind::Record:
        return type.isEntry() ? fields(std::vector(type.members.begin() + 1, type.members.end()), slots + 1, depth + 1)
                              : fields(type.members, slots, depth + 1);
      case TypeKind::Dictionary:
      case TypeKind::Array: {
        Json list = Json::array();
        const std::span<const u64> all = *slots == 0 ? std::span<const u64>() : saved_.objects[*slots - 1].slots;
        const TypeId element(type.of);
        for (std::size_t at = 0; at < all.size(); at += slotCount(types_, element))
          list.push_back(value(element, &all[at], depth + 1));
        return list;
      }
      default: return typeName(schema_, id);
    }
  }

  template <class Declared>
  Json fields(const std::vector<Declared>& declared, const u64* slots, u32 depth = 0) {
    Json out = Json::object();
    for (const Declared& each : declared) {
      std::string key = each.name;
      if constexpr (std::is_same_v<Declared, Field>) key = each.state.empty() ? key : each.state + '.' + key;
      append(out, std::move(key), value(each.type, slots, depth));
      slots += slotCount(types_, each.type);
    }
    return out;
  }

  Json place(u32 routine, u32 mark) const {
    const Routine& holder = schema_.routines[routine];
    return {{"in", describe(schema_, holder)}, {"at", describe(holder.outline[mark])}};
  }

  Json show(const SavedResource& resource) const {
    constexpr const char* kKinds[] = {"scene", "visible", "position", "image", "text", "overlay", "loop"};
    return stored(resource, "kind name", {{kKinds[static_cast<u8>(resource.kind)], resource.name}});
  }
  Json show(const SavedTimer& timer) const {
    return stored(timer, "trigger order", {{"script", schema_.scripts[timer.script].name}, {"due", time(timer.due)}});
  }
  Json show(const SavedCounter& counter) const {
    return stored(counter, "routine mark", place(counter.routine, counter.mark));
  }

  Json show(const SavedFrame& frame) {
    const std::vector<Kept>& locals = schema_.routines[frame.routine].outline[frame.mark].locals;
    Json out = stored(frame, "routine mark self slots", place(frame.routine, frame.mark));
    if (!locals.empty()) out["locals"] = fields(locals, frame.slots.data());
    return out;
  }

  Json show(const SavedTask& task) {
    Json out = Json::object();
    if (task.script < schema_.scripts.size()) out["script"] = schema_.scripts[task.script].name;
    if (task.parent != kNone) out["parent"] = task.parent;
    for (const SavedFrame& frame : task.frames) out["frames"].push_back(show(frame));
    if (task.lingering) out["lingering"] = true;
    if (task.due != 0) out["due"] = time(task.due);
    if (!task.event.empty()) out["event"] = task.event;
    for (const SavedOption& option : task.options) out["options"].push_back(option.text);
    return stored(task,
                  "frames script parent nouns background lingering failed done timer began due event thing path walker "
                  "options choice arguments outcome",
                  std::move(out));
  }

  Json show(const SavedEntity& entity) {
    const SavedClass& type = schema_.classes[entity.type];
    Json out = {{"class", type.name},
                {"state", name(type.states, static_cast<u32>(entity.state + 1))},
                {"previousState", name(type.states, static_cast<u32>(entity.previousState + 1))},
                {"fields", fields(type.variables, entity.slots.data())}};
    if (entity.task) out["task"] = show(*entity.task);
    return stored(entity, "type slots task", std::move(out));
  }

  Json economy() {
    Json list = Json::array();
    for (std::size_t table = 0; table < saved_.tables.size(); ++table) {
      const SavedClass& type = schema_.reaTypes[table];
      for (std::size_t row = 0; row < saved_.tables[table].serials.size(); ++row) {
        Slots slots;
        for (const Slots& column : saved_.tables[table].columns) slots.push_back(column[row]);
        list.push_back(
            {{"type", type.name}, {"name", reaNames_[list.size()]}, {"fields", fields(type.variables, slots.data())}});
      }
    }
    return list;
  }

  const Snapshot& saved_;
  const Schema& schema_;
  const Types types_;
  std::vector<std::string> reaNames_;
  std::vector<bool> spelled_;
  u64 repeated_ = 0;
};

}  // namespace
}  // namespace fabula::save

std::string fabula::cli::saveAsJson(std::string_view bytes) {
  return save::layOut(save::Dumper(save::decode(bytes)).run()) + '\n';
}
