// The manifest's tables: JSON files that become constant arrays, or dictionaries where their type is one.

#include <fmt/core.h>

#include <algorithm>

#include "compiler/check/declarations.hpp"
#include "compiler/source/json.hpp"

namespace fabula::check {
namespace {

/// `baseHealth`, `base_health` and `base-health` all stand for BaseHealth.
std::string fieldKey(std::string_view key) {
  std::string folded = foldCase(key);
  std::erase_if(folded, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return folded;
}

class TableReader {
 public:
  explicit TableReader(Context& context) : context_(context), module_(context.module()), json_(context.diagnostics()) {}

  /// None, which is any type's zero, for `null` and after reporting.
  Value read(const JsonValue& json, TypeId id) {
    if (json.kind == JsonValue::Kind::Null) return {};
    const Type& type = module_.types[id];
    switch (type.kind) {
      case TypeKind::Int: return Value::ofInt(json_.integer(json).value_or(0));
      case TypeKind::Real: return Value::ofReal(json_.number(json).value_or(0));
      case TypeKind::Bool: return Value::ofBool(json_.boolean(json).value_or(false));
      case TypeKind::String: return Value::ofString(std::string(json_.string(json).value_or("")));
      case TypeKind::Point: return Value::ofPoint(json_.point(json).value_or(Point{}));
      case TypeKind::Enum:
      case TypeKind::Thing:
      case TypeKind::Room:
      case TypeKind::Direction: return named(json, id);
      case TypeKind::Record: return record(json, id);
      case TypeKind::Array: {
        Value list = Value::ofList({});
        for (JsonValue item : json_.array(json)) {
          item.key = json.key;
          list.items.push_back(read(item, TypeId(type.of)));
        }
        return list;
      }
      case TypeKind::Dictionary: return dictionary(json, id);
      case TypeKind::Routine: return routine(json, id);
      case TypeKind::Error: return {};
      default: json_.mismatch(json, "null or left out, since no entity exists before the game starts"); return {};
    }
  }

 private:
  struct Names {
    std::vector<std::string_view> all;
    std::unordered_map<std::string, u32> byKey;
  };

  /// A record's fields, or the values of an enum or its like.
  const Names& namesOf(TypeId type) {
    const auto [found, isNew] = names_.try_emplace(type.index);
    Names& names = found->second;
    if (!isNew) return names;
    const auto add = [&](const auto& rows) {
      for (const auto& row : rows) names.all.push_back(row.name);
    };
    add(module_.types[type].members);
    if (type == kThing) add(module_.things);
    if (type == kRoom) add(module_.rooms);
    if (type == kDirection) names.all.assign(kDirections.begin(), kDirections.end());
    for (u32 at = 0; at < names.all.size(); ++at) names.byKey.emplace(fieldKey(names.all[at]), at);
    for (u32 at = 0; at < names.all.size(); ++at) names.byKey[std::string(names.all[at])] = at;
    return names;
  }

  u32 find(TypeId type, std::string_view written) {
    const Names& names = namesOf(type);
    auto found = names.byKey.find(std::string(written));
    if (found == names.byKey.end()) found = names.byKey.find(fieldKey(written));
    return found == names.byKey.end() ? kNone : found->second;
  }

  /// Says it once, however many rows have it.
  Diagnostic* reportUnknown(TypeId type, std::string_view written, Span span, std::string message) {
    if (context_.brokenTypes.contains(type.index) ||
        !unknown_.emplace(fmt::format("{} {}", type.index, written)).second)
      return nullptr;
    Diagnostic& diagnostic = context_.report(Code::Manifest, span, std::move(message));
    const std::string nearest =
        context_.diagnostics().flooded() ? "" : NearestName(written).among(namesOf(type).all).best();
    if (!nearest.empty()) diagnostic.suggest(fmt::format("did you mean {}?", quoted(nearest)));
    return &diagnostic;
  }

  Value named(const JsonValue& json, TypeId type) {
    const std::optional<std::string_view> written = json_.string(json);
    return written ? named(*written, json.span, json.key.empty() ? "this" : quoted(json.key), type) : Value();
  }

  Value named(std::string_view written, Span span, const std::string& what, TypeId type) {
    const bool optional = type == kThing || type == kRoom;
    if (optional && written.empty()) return {};
    const u32 at = find(type, written);
    if (at == kNone) {
      reportUnknown(type, written, span,
                    fmt::format("{} must be {}, and there is none called {}", what,
                                context_.describe(type, Language::Scriptarin), quoted(written)));
      return {};
    }
    Value value = Value::ofName(std::string(namesOf(type).all[at]));
    value.integer = at + optional;
    return value;
  }

  Value routine(const JsonValue& json, TypeId type) {
    const std::optional<std::string_view> written = json_.string(json);
    if (!written || written->empty()) return {};
    const NameTable::Match match = context_.find(Space::Value, *written, {.ignoreCase = true});
    const FunctionId id(match && match->kind == Symbol::Kind::Function ? match->index : kNone);
    if (id && canHold(module_, type, module_.functions[id])) {
      ++context_.program().functions[id].uses;
      return Value::ofName(module_.functions[id].name);
    }
    reportUnknown(type, *written, json.span,
                  fmt::format("there is no routine called {} that is {}", quoted(*written),
                              context_.describe(type, Language::Scriptarin)));
    return {};
  }

  /// An object, or for keys that no text spells, an array of pairs.
  Value dictionary(const JsonValue& json, TypeId id) {
    const TypeId key = keyOfDictionary(module_.types, id), value = valueOfDictionary(module_.types, id);
    Value whole{.kind = Value::Kind::Dictionary};
    const bool paired = json.kind == JsonValue::Kind::Array;
    for (const JsonValue& item : paired ? json_.array(json) : json_.members(json)) {
      if (paired && (item.kind != JsonValue::Kind::Array || item.items.size() != 2)) {
        json_.mismatch(item, "an array of a key and its value");
        continue;
      }
      whole.items.push_back(paired ? read(item.items[0], key) : spelt(item, key));
      whole.items.push_back(read(paired ? item.items[1] : item, value));
    }
    return whole;
  }

  /// The key that a member's name spells.
  Value spelt(const JsonValue& member, TypeId type) {
    const TypeKind kind = module_.types[type].kind;
    if (kind == TypeKind::Enum || type == kThing || type == kRoom || type == kDirection)
      return named(member.key, member.keySpan, "this key", type);
    Value key = keySpelt(kind, member.key);
    if (key.kind != Value::Kind::String || type == kString) return key;
    context_
        .report(Code::Manifest, member.keySpan,
                fmt::format("this key must be {}", context_.describe(type, Language::Scriptarin)))
        .suggest(kind == TypeKind::Record ? "write the dictionary as an array of [key, value] pairs" : "");
    return {};
  }

  Value record(const JsonValue& json, TypeId id) {
    const Type& type = module_.types[id];
    Value value{.kind = Value::Kind::Record};
    value.items.resize(type.members.size());
    for (const Member& member : type.members) value.keys.push_back(member.name);
    std::vector<const JsonValue*> given(type.members.size());
    for (const JsonValue& field : json_.members(json)) {
      const u32 at = find(id, field.key);
      if (at == kNone) {
        Diagnostic* diagnostic =
            reportUnknown(id, field.key, field.keySpan,
                          fmt::format("the record {} has no field {}", quoted(type.name), quoted(field.key)));
        if (diagnostic && diagnostic->suggestion.empty())
          diagnostic->suggest("add it to the record, or remove it here");
      } else if (given[at] && given[at]->key != field.key) {
        context_.report(Code::Manifest, field.keySpan,
                        fmt::format("{} and {} are the same field", quoted(field.key), quoted(given[at]->key)));
      } else {
        given[at] = &field;
        value.items[at] = read(field, type.members[at].type);
      }
    }
    return value;
  }

  Context& context_;
  const Module& module_;
  JsonReader json_;
  std::unordered_map<u32, Names> names_;
  std::unordered_set<std::string> unknown_;
};

TypeId rowType(Context& context, const manifest::DataTable& table) {
  if (!table.type) return kError;
  const Viewpoint from{.ignoreCase = true};
  if (const TypeId type = context.findType(table.type.text, from)) return type;
  if (table.type.text == "int" || table.type.text == "bool") return table.type.text == "int" ? kInt : kBool;
  context.reportUnknown(table.type.text, table.type.span,
                        fmt::format("there is no type called {}", quoted(table.type.text)), [&](NearestName& nearest) {
                          context.showNames(Space::Type, from, nearest);
                          nearest.among(std::array{"integer", "real", "boolean", "string", "point"});
                        });
  return kError;
}

/// The array that the table's `key` names. Without a key it is the whole file, or else the only thing in it.
const JsonValue* findRows(Context& context, const manifest::DataTable& table, const JsonValue& root) {
  const bool object = root.kind == JsonValue::Kind::Object;
  if (!table.key && (!object || root.items.empty())) return &root;
  if (!table.key && root.items.size() == 1) return root.items.data();
  if (!table.key) {
    const auto array = std::ranges::find(root.items, JsonValue::Kind::Array, &JsonValue::kind);
    context
        .report(Code::Manifest, table.name.span,
                fmt::format("{} has several keys, and the table {} doesn't say which holds its rows",
                            quoted(table.file.path.text), quoted(table.name.text)))
        .suggest(
            fmt::format("add \"key\": {}", jsonString((array == root.items.end() ? root.items.front() : *array).key)));
    return nullptr;
  }
  if (const JsonValue* rows = object ? root.find(table.key.text) : nullptr) return rows;
  NearestName nearest(table.key.text);
  for (const JsonValue& member : root.items) nearest.consider(member.key);
  context
      .report(Code::Manifest, table.key.span,
              fmt::format("{} has no key {}", quoted(table.file.path.text), quoted(table.key.text)))
      .didYouMean(nearest.best());
  return nullptr;
}

}  // namespace

void declareTables(Context& context, const manifest::Manifest& manifest) {
  for (const manifest::DataTable& table : manifest.tables) {
    if (!table.name) continue;
    const TypeId type = rowType(context, table);
    const bool keyed = context.kindOf(type) == TypeKind::Dictionary;
    Variable row{.name = normalize(table.name.text),
                 .kind = Variable::Kind::Constant,
                 .type = keyed ? type : context.arrayOf(type)};
    const auto document =
        table.file.source ? parseJson(context.sources()[table.file.source], context.diagnostics()) : std::nullopt;
    if (const JsonValue* rows = !document             ? nullptr
                                : keyed && !table.key ? &document->root
                                                      : findRows(context, table, document->root)) {
      row.initial = TableReader(context).read(*rows, row.type);
    }
    NameTable::Entry entry{row.name, {Symbol::Kind::Global}, table.name.span, true};
    entry.symbol.index = context.addGlobal(std::move(row), table.name.span).index;
    context.declare(context.table(Space::Value, false), entry);
  }
}

}  // namespace fabula::check
