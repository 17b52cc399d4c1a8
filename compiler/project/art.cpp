#include "compiler/project/art.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compiler/project/media.hpp"
#include "compiler/source/names.hpp"
#include "vm/bytecode/types.hpp"
#include "vm/support/value.hpp"

namespace fabula::manifest {
namespace {

/// Each reader takes the value of an optional key, which may be null.
class ArtReader {
 public:
  ArtReader(Art& art, JsonReader& json) : art_(art), json_(json) {}

  void read(const JsonValue& root) {
    if (!json_.object(root, {"size", "pixelated", "cover", "pictures", "sounds", "verbs", "rooms", "things", "scenes",
                             "overlays", "buttons", "words"})) {
      return;
    }
    if (const JsonValue* size = root.find("size")) {
      const std::optional<Point> sides = json_.point(*size);
      if (sides && (sides->x <= 0 || sides->y <= 0)) json_.mismatch(*size, "a width and a height above 0");
    }
    flag(root.find("pixelated"));
    for (const JsonValue& entry : members(root.find("pictures"))) animation(entry);
    picture(root.find("cover"));
    for (const JsonValue& entry : members(root.find("sounds"))) file(entry, true);
    for (const JsonValue& entry : named(root.find("verbs"), Part::Verb)) {
      json_.object(entry, {"text", "joiner"});
      for (const char* key : {"text", "joiner"}) wording(entry.find(key));
    }
    for (const JsonValue& entry : named(root.find("rooms"), Part::Room)) room(entry);
    for (const JsonValue& entry : named(root.find("things"), Part::Thing)) thing(entry);
    for (const JsonValue& entry : named(root.find("scenes"), Part::Scene)) {
      json_.object(entry, {"background"});
      picture(entry.find("background"));
    }
    for (const JsonValue& entry : named(root.find("overlays"), Part::Overlay)) overlay(entry);
    for (const JsonValue& entry : elements(root.find("buttons"))) button(entry, "");
    for (const JsonValue& entry : members(root.find("words"))) wording(&entry);
  }

 private:
  using Items = std::span<const JsonValue>;
  using Part = Art::Mention::Part;

  static Text inner(std::string text, Span span) {
    return {std::move(text), {span.file, span.begin + 1, span.end - 1}};
  }

  Items members(const JsonValue* value) { return value ? json_.members(*value) : Items(); }
  Items elements(const JsonValue* value) { return value ? json_.array(*value) : Items(); }
  bool text(const JsonValue* value) { return value && json_.string(*value); }
  bool flag(const JsonValue* value) { return value && json_.boolean(*value); }
  bool number(const JsonValue* value) { return value && json_.number(*value); }

  /// A text, or one for each language.
  void wording(const JsonValue* value) {
    if (!value || value->kind != JsonValue::Kind::Object) {
      text(value);
      return;
    }
    for (const JsonValue& translation : value->items) text(&translation);
  }

  void positive(const JsonValue* value) {
    if (number(value) && value->number <= 0) json_.mismatch(*value, "a number above 0");
  }

  /// An object whose keys name parts of the game.
  Items named(const JsonValue* value, Part part) {
    const Items entries = members(value);
    for (const JsonValue& entry : entries) art_.mentions.push_back({part, inner(normalize(entry.key), entry.keySpan)});
    return entries;
  }

  void color(const JsonValue* value) {
    if (!text(value)) return;
    const std::string_view color = value->string;
    const bool digits = color.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string_view::npos;
    if (!color.starts_with('#') || !digits || (color.size() != 4 && color.size() != 7))
      json_.mismatch(*value, "a colour, #rgb or #rrggbb");
  }

  void polygon(const JsonValue* value) {
    for (const JsonValue& corner : elements(value)) json_.point(corner);
    if (value && value->kind == JsonValue::Kind::Array && value->items.size() < 3)
      json_.mismatch(*value, "a polygon of at least three points");
  }

  void rect(const JsonValue* value) {
    if (!value) return;
    if (value->kind != JsonValue::Kind::Array || value->items.size() != 4) {
      json_.mismatch(*value, "four numbers, [x, y, width, height]");
      return;
    }
    for (const JsonValue& side : value->items) number(&side);
  }

  void file(const JsonValue& value, bool sound) {
    if (!text(&value)) return;
    if (const Medium* medium = mediumOf(value.string); medium != nullptr && medium->isSound() == sound) {
      art_.files.push_back({inner(std::string(value.string), value.span)});
      return;
    }
    std::string extensions;
    for (const Medium& medium : kMedia) {
      if (medium.isSound() == sound) extensions += fmt::format(" {}", medium.extension);
    }
    json_.mismatch(value, sound ? "a sound's file" : "a picture's file").suggest("those end in one of" + extensions);
  }

  /// One of `pictures`, or else a file.
  void picture(const JsonValue* value) {
    if (!text(value)) return;
    const std::string name = normalize(value->string);
    if (pictures_.contains(name)) return;
    if (name.find('.') != std::string::npos) return file(*value, false);
    Diagnostic& error = json_.diagnostics().report(Code::UnknownName, inner(name, value->span).span,
                                                   fmt::format("{} is neither in 'pictures' nor a file", quoted(name)));
    if (!json_.diagnostics().flooded()) error.didYouMean(NearestName(name).among(pictures_).best());
  }

  void animation(const JsonValue& value) {
    pictures_.insert(normalize(value.key));
    if (value.kind != JsonValue::Kind::Object) return file(value, false);
    json_.object(value, {"frames", "ms", "loop", "first", "anchor", "mirror"});
    const JsonValue* frames = json_.require(value, "frames");
    const Items files = elements(frames);
    for (const JsonValue& frame : files) file(frame, false);
    if (frames && frames->kind == JsonValue::Kind::Array && files.empty()) json_.mismatch(*frames, "at least one file");
    positive(value.find("ms"));
    flag(value.find("loop"));
    flag(value.find("mirror"));
    if (const JsonValue* anchor = value.find("anchor")) json_.point(*anchor);
    const JsonValue* first = value.find("first");
    if (first && json_.integer(*first) && !files.empty() && static_cast<u64>(first->integer) >= files.size())
      json_.mismatch(*first, fmt::format("a frame's number, from 0 to {}", files.size() - 1));
  }

  void room(const JsonValue& value) {
    json_.object(value, {"name", "background", "scales", "walkBehinds"});
    wording(value.find("name"));
    picture(value.find("background"));
    for (const JsonValue& scale : elements(value.find("scales"))) {
      json_.object(scale, {"outline", "top", "bottom"});
      polygon(scale.find("outline"));
      for (const char* key : {"top", "bottom"}) positive(json_.require(scale, key));
    }
    for (const JsonValue& piece : elements(value.find("walkBehinds"))) {
      json_.object(piece, {"outline", "baseline"});
      polygon(json_.require(piece, "outline"));
      number(json_.require(piece, "baseline"));
    }
  }

  void direction(std::string_view name, Span span) {
    if (std::ranges::count(kDirections, name) != 0) return;
    json_.diagnostics()
        .report(Code::UnknownName, inner("", span).span, fmt::format("there is no direction {}", quoted(name)))
        .didYouMean(NearestName(name).among(kDirections).best());
  }

  void thing(const JsonValue& value) {
    json_.object(value,
                 {"name", "picture", "states", "icon", "color", "hotspot", "baseline", "layer", "scale", "face"});
    wording(value.find("name"));
    picture(value.find("picture"));
    picture(value.find("icon"));
    for (const JsonValue& state : members(value.find("states"))) {
      if (state.kind != JsonValue::Kind::Object) {
        picture(&state);
        continue;
      }
      for (const JsonValue& facing : state.items) {
        direction(facing.key, facing.keySpan);
        picture(&facing);
      }
    }
    color(value.find("color"));
    const JsonValue* hotspot = value.find("hotspot");
    const bool scenery = hotspot && hotspot->kind == JsonValue::Kind::Bool && !hotspot->boolean;
    art_.scenery[normalize(value.key)] = scenery;
    if (!scenery) polygon(hotspot);
    number(value.find("baseline"));
    if (const JsonValue* layer = value.find("layer")) json_.integer(*layer);
    positive(value.find("scale"));
    if (const JsonValue* face = value.find("face"); text(face)) direction(face->string, face->span);
  }

  void overlay(const JsonValue& value) {
    json_.object(value, {"texts", "buttons"});
    for (const JsonValue& entry : named(value.find("texts"), Part::Text)) {
      json_.object(entry, {"rect", "color", "size"});
      rect(json_.require(entry, "rect"));
      color(entry.find("color"));
      positive(entry.find("size"));
    }
    for (const JsonValue& entry : elements(value.find("buttons"))) button(entry, normalize(value.key));
  }

  void button(const JsonValue& value, const std::string& overlay) {
    if (!json_.object(value, {"text", "key", "click", "fire", "send", "takes", "rect", "picture"})) return;
    wording(json_.require(value, "text"));
    rect(value.find("rect"));
    picture(value.find("picture"));
    int inputs = 0;
    for (const auto& [key, part] :
         {std::pair("key", Part::Key), {"click", Part::Click}, {"fire", Part::Event}, {"send", Part::Message}}) {
      const JsonValue* input = value.find(key);
      inputs += input != nullptr ? 1 : 0;
      if (!text(input)) continue;
      const std::string name = normalize(input->string);
      art_.mentions.push_back({part, inner(name, input->span)});
      if (part == Part::Event) art_.buttons.push_back({overlay, "", name});
      if (const std::size_t dot = name.find('.'); part == Part::Message && dot > 0 && dot != std::string::npos)
        art_.buttons.push_back({overlay, name.substr(0, dot), name.substr(dot + 1), value.find("takes") != nullptr});
    }
    Diagnostics& diagnostics = json_.diagnostics();
    if (inputs != 1)
      diagnostics.report(Code::Manifest, value.span, "a button has one of 'key', 'click', 'fire' and 'send'");
    const JsonValue* takes = value.find("takes");
    if (takes && json_.choice(*takes, {"entity", "tile", "text"}) && !value.find("send"))
      diagnostics.report(Code::Manifest, takes->keySpan, "'takes' goes with 'send'");
  }

  Art& art_;
  JsonReader& json_;
  std::set<std::string> pictures_;
};

/// Names are compared in one normalisation, by the page too.
Value normalizedValue(const JsonValue& json) {
  switch (json.kind) {
    case JsonValue::Kind::Null: return {};
    case JsonValue::Kind::Bool: return Value::ofBool(json.boolean);
    case JsonValue::Kind::Number: return Value::ofReal(json.number);
    case JsonValue::Kind::String: return Value::ofString(normalize(json.string));
    default: break;
  }
  Value value{.kind = json.kind == JsonValue::Kind::Array ? Value::Kind::List : Value::Kind::Record};
  for (const JsonValue& item : json.items) {
    value.items.push_back(normalizedValue(item));
    if (json.kind == JsonValue::Kind::Object) value.keys.push_back(normalize(item.key));
  }
  return value;
}

}  // namespace

Art readArt(const JsonValue& value, JsonReader& json) {
  Art art{.span = value.keySpan, .json = toJson(normalizedValue(value))};
  ArtReader(art, json).read(value);
  return art;
}

}  // namespace fabula::manifest
