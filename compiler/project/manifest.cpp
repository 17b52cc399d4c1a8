#include "compiler/project/manifest.hpp"

#include <fmt/core.h>

#include "compiler/project/art.hpp"
#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::manifest {
namespace {

using Values = std::span<const JsonValue>;

Text insideQuotes(std::string_view text, Span span) {
  return {std::string(text), {span.file, span.begin + 1, span.end - 1}};
}

Text keyOf(const JsonValue& member) { return insideQuotes(normalize(member.key), member.keySpan); }

bool isCallable(std::string_view name) {
  for (std::size_t at = 0; at < name.size();) {
    const auto [letter, length] = utf8::decode(name, at);
    const bool isAsciiLetter = letter == '_' || ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
    const bool starts = letter < 0x80 ? isAsciiLetter : utf8::isLetter(letter);
    const bool continues = letter < 0x80 ? letter >= '0' && letter <= '9' : utf8::continuesName(letter);
    if (length == 0 || !(starts || (continues && at > 0))) return false;
    at += length;
  }
  return !name.empty();
}

/// Each reader takes the value of an optional key, which may be null.
class Reader {
 public:
  Reader(Manifest& manifest, Diagnostics& diagnostics)
      : manifest_(manifest), diagnostics_(diagnostics), json_(diagnostics) {}

  std::optional<std::vector<Text>> read(const JsonValue& root) {
    json_.object(root, {"sources", "lint", "production", "maps", "world", "libraries", "tables", "renames", "host",
                        "language", "title", "id", "art", "$schema"});
    for (const JsonValue& rule : members(root.find("lint"))) lintRule(rule);
    production(root.find("production"));
    for (const JsonValue& map : members(root.find("maps"))) {
      if (Text file = path(&map)) manifest_.maps.push_back({keyOf(map), {file}});
    }
    world(root.find("world"));
    for (Text& library : names(root.find("libraries"))) manifest_.libraries.push_back(std::move(library));
    for (const JsonValue& entry : members(root.find("tables"))) table(entry);
    for (Pair& rename : pairs(root.find("renames"))) manifest_.renames.push_back(std::move(rename));
    for (const JsonValue& function : elements(root.find("host"))) hostFunction(function);
    if (Text title = name(root.find("title"))) manifest_.title = std::move(title);
    if (Text id = name(root.find("id"))) manifest_.id = std::move(id);
    art(root.find("art"));
    language(root.find("language"));
    return sources(root.find("sources"));
  }

 private:
  Values members(const JsonValue* value) { return value ? json_.members(*value) : Values(); }
  Values elements(const JsonValue* value) { return value ? json_.array(*value) : Values(); }
  bool flag(const JsonValue* value, bool otherwise) {
    return value ? json_.boolean(*value).value_or(otherwise) : otherwise;
  }

  /// As written, since a file system may tell normalisations apart.
  Text path(const JsonValue* value) {
    std::optional<std::string_view> text = value ? json_.string(*value) : std::nullopt;
    return text ? insideQuotes(*text, value->span) : Text();
  }

  Text name(const JsonValue* value) {
    Text text = path(value);
    text.text = normalize(text.text);
    return text;
  }

  std::vector<Text> names(const JsonValue* value) {
    std::vector<Text> result;
    for (const JsonValue& element : elements(value)) {
      if (Text text = name(&element)) result.push_back(std::move(text));
    }
    return result;
  }

  std::vector<Pair> pairs(const JsonValue* value) {
    std::vector<Pair> result;
    for (const JsonValue& member : members(value)) {
      if (Text text = name(&member)) result.push_back({keyOf(member), std::move(text)});
    }
    return result;
  }

  std::optional<std::vector<Text>> sources(const JsonValue* value) {
    std::vector<Text> result;
    for (const JsonValue& element : elements(value)) {
      if (Text text = path(&element)) result.push_back(std::move(text));
    }
    if (!value || value->kind != JsonValue::Kind::Array) return std::nullopt;
    return result;
  }

  void lintRule(const JsonValue& rule) {
    Text key = keyOf(rule);
    std::optional<Code> code = findCode(key.text);
    if (!code) {
      NearestName nearest(key.text);
      for (const CodeInfo& row : allCodes()) nearest.consider(row.name);
      diagnostics_.report(Code::UnknownName, key.span, fmt::format("there is no diagnostic {}", quoted(key.text)))
          .didYouMean(nearest.best());
    }
    std::optional<std::size_t> choice = json_.choice(rule, {"off", "warning", "error"});
    if (!code || !choice) return;
    auto severity = static_cast<Severity>(*choice);
    if (info(*code).severity == Severity::Error && severity != Severity::Error) {
      diagnostics_.report(
          Code::Manifest, rule.span,
          fmt::format("{} is always an error, since a game that has it can't be built", quoted(key.text)));
      return;
    }
    manifest_.lint.push_back({*code, severity});
  }

  void production(const JsonValue* value) {
    if (!value || !json_.object(*value, {"start", "images", "sounds", "overlays", "scenes"})) return;
    if (manifest_.production) {
      diagnostics_.report(Code::DuplicateName, value->keySpan, "a game has only one production")
          .note(manifest_.production->span, "the first is here");
      return;
    }
    Production& result = manifest_.production.emplace();
    result.span = value->keySpan;
    result.start = name(value->find("start"));
    result.images = names(value->find("images"));
    result.sounds = names(value->find("sounds"));
    for (const JsonValue& entry : members(value->find("overlays"))) {
      json_.object(entry, {"texts"});
      result.overlays.push_back({keyOf(entry), pairs(entry.find("texts"))});
    }
    for (const JsonValue& entry : members(value->find("scenes"))) {
      json_.object(entry, {"keys", "sprites"});
      Scene& scene = result.scenes.emplace_back(Scene{keyOf(entry), pairs(entry.find("keys"))});
      for (const JsonValue& member : members(entry.find("sprites"))) scene.sprites.push_back(sprite(member));
    }
  }

  void art(const JsonValue* value) {
    if (!value) return;
    if (manifest_.art) {
      diagnostics_.report(Code::DuplicateName, value->keySpan, "a game has only one 'art'")
          .note(manifest_.art->span, "the first is here");
      return;
    }
    manifest_.art = readArt(*value, json_);
  }

  Sprite sprite(const JsonValue& value) {
    json_.object(value, {"image", "at", "visible", "action", "hotspots"});
    Sprite result{.name = keyOf(value),
                  .image = name(value.find("image")),
                  .visible = flag(value.find("visible"), true),
                  .action = name(value.find("action"))};
    if (const JsonValue* at = value.find("at")) result.at = json_.point(*at).value_or(Point());
    for (const JsonValue& member : members(value.find("hotspots"))) result.hotspots.push_back(hotspot(member));
    return result;
  }

  Hotspot hotspot(const JsonValue& value) {
    json_.object(value, {"rect", "action"});
    Hotspot result{.name = keyOf(value), .action = name(value.find("action"))};
    const JsonValue* rect = value.find("rect");
    if (!rect) return result;
    if (rect->kind != JsonValue::Kind::Array || rect->items.size() != 4) {
      json_.mismatch(*rect, "four numbers, [x, y, width, height]");
      return result;
    }
    const JsonValue* item = rect->items.data();
    for (double* side : {&result.x, &result.y, &result.width, &result.height})
      *side = json_.number(*item++).value_or(0);
    return result;
  }

  void language(const JsonValue* value) {
    if (!value || !json_.string(*value)) return;
    if (std::optional<std::string> tag = languageTag(value->string)) {
      manifest_.language = std::move(*tag);
    } else {
      json_.mismatch(*value, "a language tag, such as \"de\" or \"pt-BR\"");
    }
  }

  void world(const JsonValue* value) {
    if (!value || !json_.object(*value, {"moves", "search", "sight", "solid"})) return;
    World& result = manifest_.world;
    if (const JsonValue* moves = value->find("moves")) {
      if (moves->whole && (moves->integer == 4 || moves->integer == 8)) {
        result.moves = static_cast<u8>(moves->integer);
      } else {
        json_.mismatch(*moves, "4 or 8");
      }
    }
    if (const JsonValue* search = value->find("search"))
      result.dijkstra = json_.choice(*search, {"astar", "dijkstra"}) == 1U;
    if (const JsonValue* sight = value->find("sight")) result.wu = json_.choice(*sight, {"bresenham", "wu"}) == 1U;
    if (const JsonValue* solid = value->find("solid")) result.solid = names(solid);
  }

  void table(const JsonValue& value) {
    if (!json_.object(value, {"file", "type", "key"})) return;
    DataTable result{keyOf(value),
                     {path(json_.require(value, "file"))},
                     name(json_.require(value, "type")),
                     name(value.find("key"))};
    if (result.file.path && result.type) manifest_.tables.push_back(std::move(result));
  }

  Text valueType(const JsonValue& value) {
    return json_.choice(value, {"int", "real", "bool", "string", "point"}) ? name(&value) : Text();
  }

  void hostFunction(const JsonValue& value) {
    std::size_t errors = diagnostics_.errorCount();
    if (!json_.object(value, {"name", "takes", "returns"})) return;
    HostFunction result{name(json_.require(value, "name"))};
    if (result.name && !isCallable(result.name.text)) json_.mismatch(*value.find("name"), "a name that code can call");
    for (const JsonValue& type : elements(value.find("takes"))) result.takes.push_back(valueType(type));
    if (const JsonValue* type = value.find("returns"); type && type->string != "nothing")
      result.returns = valueType(*type);
    if (result.name && diagnostics_.errorCount() == errors) manifest_.host.push_back(std::move(result));
  }

  Manifest& manifest_;
  Diagnostics& diagnostics_;
  JsonReader json_;
};

}  // namespace

std::optional<std::vector<Text>> read(const SourceFile& file, Manifest& manifest, Diagnostics& diagnostics) {
  std::size_t errors = diagnostics.errorCount();
  std::optional<JsonDocument> document = parseJson(file, diagnostics);
  std::optional<std::vector<Text>> sources;
  if (document) sources = Reader(manifest, diagnostics).read(document->root);
  if (!document || diagnostics.errorCount() > errors) manifest.damaged = true;
  return sources;
}

}  // namespace fabula::manifest
