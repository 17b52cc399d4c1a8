#include "compiler/project/world_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"

namespace fabula {
namespace {

/// Looking for the nearest name takes a pass over all of them.
constexpr std::size_t kMostSuggestions = 20;

class WorldReader {
 public:
  WorldReader(const Module& module, Diagnostics& diagnostics)
      : module_(module), diagnostics_(diagnostics), json_(diagnostics) {
    for (const ReaTypeId type : module.reaTypes.ids()) types_.emplace(module.reaTypes[type].name, type);
    for (const ReaSeed& seed : module.reaWorld) {
      if (!seed.name.empty()) entities_.emplace(seed.name, Entity{seed.type, {}, seed.location});
    }
  }

  std::vector<ReaSeed> read(const JsonValue& root) {
    const JsonValue* list = json_.object(root, {"entities"}) ? json_.require(root, "entities") : nullptr;
    if (list == nullptr) return {};
    const std::span<const JsonValue> written = json_.array(*list);
    std::vector<ReaSeed> seeds(written.size());
    for (std::size_t i = 0; i < seeds.size(); ++i) declare(written[i], seeds[i]);
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      if (seeds[i].type) readFields(written[i].find("fields"), seeds[i]);
    }
    return seeds;
  }

 private:
  struct Entity {
    ReaTypeId type;
    Span span;
    Location location;  ///< If WORLD declares it.
  };

  template <class Show>
  void reportUnknown(std::string_view name, Span span, std::string message, Show show) {
    NearestName nearest(name);
    if (++unknown_ <= kMostSuggestions) show(nearest);
    Diagnostic& diagnostic =
        diagnostics_.report(Code::UnknownName, span, std::move(message)).didYouMean(nearest.best());
    if (diagnostic.fix) diagnostic.fix->replacement = '"' + nearest.best() + '"';
  }

  void declare(const JsonValue& written, ReaSeed& seed) {
    if (!json_.object(written, {"type", "name", "fields"})) return;
    if (const JsonValue* type = json_.require(written, "type")) seed.type = readType(*type);
    const JsonValue* name = written.find("name");
    if (name == nullptr || name->kind == JsonValue::Kind::Null || !json_.string(*name) || name->string.empty()) return;
    seed.name = normalize(name->string);
    const auto [first, fresh] = entities_.try_emplace(seed.name, Entity{seed.type, name->span});
    if (fresh) return;
    Diagnostic& diagnostic = diagnostics_.report(
        Code::DuplicateName, name->span, fmt::format("there is already an entity called {}", quoted(seed.name)));
    if (first->second.span) {
      diagnostic.note(first->second.span, "the first is here");
    } else {
      diagnostic.suggest(fmt::format("WORLD has one, at {}", describe(module_, first->second.location)));
    }
  }

  ReaTypeId readType(const JsonValue& value) {
    if (!json_.string(value)) return {};
    const auto found = types_.find(normalize(value.string));
    if (found != types_.end()) return found->second;
    reportUnknown(value.string, value.span,
                  fmt::format("'type' is {}, but the game has no such entity type", quoted(value.string)),
                  [&](NearestName& nearest) {
                    for (const ReaType& type : module_.reaTypes) nearest.consider(type.name);
                  });
    return {};
  }

  void readFields(const JsonValue* written, ReaSeed& seed) {
    const ReaType& type = module_.reaTypes[seed.type];
    seed.values.resize(type.columns.size());
    if (written == nullptr) return;
    for (const JsonValue& member : json_.members(*written)) {
      auto field = std::ranges::find(type.columns, member.key, &ReaField::name);
      if (field == type.columns.end()) field = std::ranges::find(type.columns, normalize(member.key), &ReaField::name);
      if (field != type.columns.end()) {
        seed.values[static_cast<std::size_t>(field - type.columns.begin())] = readValue(member, field->type);
        continue;
      }
      reportUnknown(member.key, member.keySpan,
                    fmt::format("{} has no field called {}", quoted(type.name), quoted(member.key)),
                    [&](NearestName& nearest) {
                      for (const ReaField& other : type.columns) nearest.consider(other.name);
                    });
    }
  }

  Value readValue(const JsonValue& value, TypeId id) {
    const Type& type = module_.types[id];
    switch (type.kind) {
      case TypeKind::Int: return Value::ofInt(json_.integer(value).value_or(0));
      case TypeKind::Real: return Value::ofReal(json_.number(value).value_or(0));
      case TypeKind::Bool: return Value::ofBool(json_.boolean(value).value_or(false));
      case TypeKind::String: return Value::ofString(std::string(json_.string(value).value_or("")));
      case TypeKind::Point: return Value::ofPoint(json_.point(value).value_or(Point()));
      case TypeKind::ReaEntity: return readReference(value, ReaTypeId(type.of));
      default: return readList(value, TypeId(type.of));
    }
  }

  Value readList(const JsonValue& value, TypeId element) {
    std::vector<Value> items;
    for (JsonValue item : json_.array(value)) {
      // A mistake in an element is reported with the list's key.
      item.key = value.key;
      item.keySpan = value.keySpan;
      items.push_back(readValue(item, element));
    }
    return Value::ofList(std::move(items));
  }

  Value readReference(const JsonValue& value, ReaTypeId wanted) {
    if (value.kind == JsonValue::Kind::Null) return {};
    const std::string& typeName = module_.reaTypes[wanted].name;
    if (value.kind != JsonValue::Kind::String) {
      json_.mismatch(value, fmt::format("the name of a {}, or null", quoted(typeName)));
      return {};
    }
    std::string name = normalize(value.string);
    const auto found = entities_.find(name);
    if (found == entities_.end()) {
      reportUnknown(name, value.span,
                    fmt::format("{} names {}, but no entity is called that", quoted(value.key), quoted(name)),
                    [&](NearestName& nearest) { nearest.among(namesOf(wanted)); });
    } else if (found->second.type && found->second.type != wanted) {
      diagnostics_.report(Code::TypeMismatch, value.span,
                          fmt::format("{} must name a {}, but {} is a {}", quoted(value.key), quoted(typeName),
                                      quoted(name), quoted(module_.reaTypes[found->second.type].name)));
    }
    return Value::ofName(std::move(name));
  }

  /// Sorted, so that a tie doesn't depend on hashing.
  std::vector<std::string_view> namesOf(ReaTypeId type) const {
    std::vector<std::string_view> names;
    for (const auto& [name, entity] : entities_) {
      if (entity.type == type) names.push_back(name);
    }
    std::ranges::sort(names);
    return names;
  }

  const Module& module_;
  Diagnostics& diagnostics_;
  JsonReader json_;
  std::unordered_map<std::string_view, ReaTypeId> types_;
  std::unordered_map<std::string_view, Entity> entities_;
  std::size_t unknown_ = 0;
};

}  // namespace

std::vector<ReaSeed> readWorldFile(const SourceFile& file, const Module& module, Diagnostics& diagnostics) {
  const std::optional<JsonDocument> document = parseJson(file, diagnostics);
  return document ? WorldReader(module, diagnostics).read(document->root) : std::vector<ReaSeed>();
}

}  // namespace fabula
