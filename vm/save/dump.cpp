#include <fmt/core.h>

#include "vm/save/save.hpp"
#include "vm/save/snapshot.hpp"

namespace fabula {
namespace {

using namespace save;

/// Builds a JSON object or array. One of plain members stays on a line.
class Json {
 public:
  explicit Json(char opener) : text_(1, opener) {}

  Json& add(const std::string& value) {
    items_.push_back(value);
    return *this;
  }
  Json& add(std::string_view key, const std::string& value) { return add(jsonString(key) + ": " + value); }

  /// Implicit, so that one can be added to another.
  operator std::string() const {
    std::size_t length = 0;
    for (const std::string& item : items_) length += item.size();
    std::string text = text_;
    const bool tall = length > kWidestLine;
    for (const std::string& item : items_) {
      text += &item == items_.data() ? (tall ? "\n  " : "") : (tall ? ",\n  " : ", ");
      for (const char letter : item) text += letter == '\n' ? std::string_view("\n  ") : std::string_view(&letter, 1);
    }
    return text + (tall ? "\n" : "") + (text_ == "{" ? '}' : ']');
  }

 private:
  static constexpr std::size_t kWidestLine = 100;
  std::string text_;
  std::vector<std::string> items_;
};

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

  std::string run() {
    Json out('{');
    out.add("version", std::to_string(saved_.version))
        .add("time", time(saved_.now))
        .add("random", jsonString(fmt::format("{:016x}", saved_.random)));
    Json rolls('[');
    for (const i64 roll : saved_.rolls) rolls.add(std::to_string(roll));
    out.add("rolls", rolls).add("answers", toJson(Value::ofList(saved_.answers)));
    out.add("globals", fields(schema_.globals, saved_.globals.data()));
    stage(out);
    scripts(out);
    out.add("entities", entities()).add("economy", economy());
    Json maps('[');
    for (const GridMap& map : saved_.maps) {
      maps.add(Json('{')
                   .add("name", jsonString(map.name))
                   .add("width", std::to_string(map.width))
                   .add("height", std::to_string(map.height)));
    }
    return std::string(out.add("maps", maps)) + '\n';
  }

 private:
  static constexpr u32 kDeepest = 64;

  static std::string time(Micros micros) { return formatReal(static_cast<double>(micros) / 1000); }
  static std::string truth(bool holds) { return holds ? "true" : "false"; }
  std::string text(u64 number) const { return number == 0 ? "" : saved_.objects[number - 1].text; }
  static std::string name(const std::vector<Named>& rows, u64 number) {
    return number == 0 ? "null" : jsonString(rows[number - 1].name);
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

  std::string value(TypeId id, const u64* slots, u32 depth = 0) {
    const Type& type = types_[id];
    if (depth > kDeepest) return jsonString("...");
    if (type.isCounted() && *slots != 0 && !spellsOut(*slots, depth))
      return Json('{').add("object", std::to_string(*slots));
    switch (type.kind) {
      case TypeKind::Int: return std::to_string(asInt(*slots));
      case TypeKind::Real: return toJson(Value::ofReal(asReal(*slots)));
      case TypeKind::Bool: return truth(*slots != 0);
      case TypeKind::Point: return toJson(Value::ofPoint(asPoint(slots)));
      case TypeKind::String: return jsonString(text(*slots));
      case TypeKind::Thing: return name(schema_.things, *slots);
      case TypeKind::Room: return name(schema_.rooms, *slots);
      case TypeKind::Direction: return jsonString(kDirections[*slots]);
      case TypeKind::Enum: return jsonString(type.members[*slots].name);
      case TypeKind::Entity: return *slots == 0 ? "null" : jsonString(entityName(*slots));
      case TypeKind::ReaEntity: return *slots == 0 ? "null" : jsonString(reaNames_[*slots - 1]);
      case TypeKind::Record: {
        Json record('{');
        for (const Member& member : type.members) {
          record.add(member.name, value(member.type, slots, depth + 1));
          slots += slotCount(types_, member.type);
        }
        return record;
      }
      case TypeKind::Array: {
        Json list('[');
        const std::span<const u64> all = *slots == 0 ? std::span<const u64>() : saved_.objects[*slots - 1].slots;
        const TypeId element(type.of);
        for (std::size_t at = 0; at < all.size(); at += slotCount(types_, element))
          list.add(value(element, &all[at], depth + 1));
        return list;
      }
      default: return jsonString(typeName(schema_, id));
    }
  }

  template <class Declared>
  std::string fields(const std::vector<Declared>& declared, const u64* slots) {
    Json out('{');
    for (const Declared& each : declared) {
      std::string key = each.name;
      if constexpr (std::is_same_v<Declared, Field>) key = each.state.empty() ? key : each.state + '.' + key;
      out.add(key, value(each.type, slots));
      slots += slotCount(types_, each.type);
    }
    return out;
  }

  void stage(Json& out) const {
    Json things('{'), endings('['), resources('[');
    for (std::size_t at = 0; at < saved_.things.size(); ++at) {
      const SavedThing& thing = saved_.things[at];
      Json one('{');
      one.add("room", name(schema_.rooms, thing.room)).add("position", toJson(Value::ofPoint(thing.position)));
      one.add("hidden", truth(thing.hidden))
          .add("held", truth(thing.held))
          .add("direction", jsonString(kDirections[thing.direction]));
      things.add(schema_.things[at].name,
                 thing.animation.empty() ? one : one.add("animation", jsonString(thing.animation)));
    }
    for (const u32 ending : saved_.endings) endings.add(jsonString(schema_.conditions[ending].name));
    constexpr std::array<std::string_view, 7> kKinds = {"scene", "visible", "position", "image",
                                                        "text",  "overlay", "loop"};
    for (const SavedResource& resource : saved_.resources) {
      resources.add(Json('{')
                        .add(kKinds[static_cast<u8>(resource.kind)], jsonString(resource.name))
                        .add("value", toJson(resource.value)));
    }
    Json sentence('[');
    if (saved_.verb != kNone) sentence.add(jsonString(schema_.verbs[saved_.verb].name));
    if (saved_.object != 0) sentence.add(name(schema_.things, saved_.object));
    out.add("room", name(schema_.rooms, saved_.room)).add("things", things).add("sentence", sentence);
    out.add("endings", endings).add("over", truth(saved_.over)).add("production", resources);
  }

  Json place(u32 routine, u32 mark) const {
    const Routine& holder = schema_.routines[routine];
    return Json('{')
        .add("in", jsonString(describe(schema_, holder)))
        .add("at", jsonString(describe(holder.outline[mark])));
  }

  std::string task(const SavedTask& saved) {
    Json out('{'), frames('['), options('[');
    for (const SavedFrame& frame : saved.frames) {
      const std::vector<Kept>& locals = schema_.routines[frame.routine].outline[frame.mark].locals;
      Json one = place(frame.routine, frame.mark);
      frames.add(locals.empty() ? one : one.add("locals", fields(locals, frame.slots.data())));
    }
    if (saved.script < schema_.scripts.size()) out.add("script", jsonString(schema_.scripts[saved.script].name));
    if (saved.parent != kNone) out.add("parent", std::to_string(saved.parent));
    if (!saved.frames.empty()) out.add("frames", frames);
    if (saved.lingering) out.add("lingering", "true");
    if (saved.due != 0) out.add("due", time(saved.due));
    if (!saved.event.empty()) out.add("event", jsonString(saved.event));
    for (const SavedOption& option : saved.options) options.add(jsonString(option.text));
    return saved.options.empty() ? out : out.add("options", options);
  }

  void scripts(Json& out) {
    Json tasks('['), timers('['), counters('[');
    for (const SavedTask& each : saved_.tasks) tasks.add(task(each));
    for (const SavedTimer& timer : saved_.timers) {
      timers.add(Json('{').add("script", jsonString(schema_.scripts[timer.script].name)).add("due", time(timer.due)));
    }
    for (const SavedCounter& counter : saved_.counters) {
      counters.add(place(counter.routine, counter.mark).add("value", std::to_string(counter.value)));
    }
    out.add("tasks", tasks).add("timers", timers).add("counters", counters);
  }

  std::string entities() {
    Json list('[');
    for (const SavedEntity& entity : saved_.entities) {
      const SavedClass& type = schema_.classes[entity.type];
      Json one('{');
      one.add("class", jsonString(type.name)).add("state", name(type.states, static_cast<u32>(entity.state + 1)));
      one.add("previousState", name(type.states, static_cast<u32>(entity.previousState + 1)));
      one.add("fields", fields(type.variables, entity.slots.data()));
      list.add(entity.task ? one.add("task", task(*entity.task)) : one);
    }
    return list;
  }

  std::string economy() {
    Json list('[');
    std::size_t number = 0;
    for (std::size_t table = 0; table < saved_.tables.size(); ++table) {
      const SavedClass& type = schema_.reaTypes[table];
      for (std::size_t row = 0; row < saved_.tables[table].serials.size(); ++row) {
        Slots slots;
        for (const Slots& column : saved_.tables[table].columns) slots.push_back(column[row]);
        list.add(Json('{')
                     .add("type", jsonString(type.name))
                     .add("name", jsonString(reaNames_[number++]))
                     .add("fields", fields(type.variables, slots.data())));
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

std::string saveAsJson(std::string_view bytes) { return Dumper(decode(bytes)).run(); }

}  // namespace fabula
