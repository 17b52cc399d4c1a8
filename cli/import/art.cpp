#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/import/draft.hpp"
#include "compiler/project/media.hpp"
#include "compiler/source/base64.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/value.hpp"

namespace fabula::cli::gauss {
namespace {

using Sort = Glossary::Sort;
using Members = std::initializer_list<std::pair<std::string_view, Value>>;

/// Leaves out what is none or empty.
void put(Value& object, std::string_view key, Value value) {
  if (value.kind == Value::Kind::None || (value.kind >= Value::Kind::List && value.items.empty())) return;
  object.kind = Value::Kind::Record;
  object.keys.emplace_back(key);
  object.items.push_back(std::move(value));
}

Value objectOf(Members members) {
  Value object;
  for (const auto& [key, value] : members) put(object, key, value);
  return object;
}

Value textOrNone(std::string_view text) { return text.empty() ? Value() : Value::ofString(std::string(text)); }
Value numberUnless(std::optional<double> number, double usual) {
  return number && *number != usual ? Value::ofReal(*number) : Value();
}

Value outlineValue(const std::vector<Point>& polygon, Point origin = {}) {
  const auto rounded = [](double number) { return std::round(number * 100) / 100; };
  Value list = Value::ofList({});
  for (const Point corner : polygon)
    list.items.push_back(Value::ofPoint({rounded(corner.x - origin.x), rounded(corner.y - origin.y)}));
  return list;
}

/// On one line where that is short.
std::string prettyJson(const Value& value) {
  constexpr std::size_t kShort = 90;
  if (value.kind < Value::Kind::List) return toJson(value);
  const bool record = value.kind == Value::Kind::Record;
  std::string line, lines;
  for (std::size_t at = 0; at < value.items.size(); ++at) {
    const std::string item = (record ? jsonString(value.keys[at]) + ": " : "") + prettyJson(value.items[at]);
    line += (at > 0 ? ", " : "") + item;
    lines += item + (at + 1 < value.items.size() ? ",\n" : "\n");
  }
  const bool flat = line.size() <= kShort || (!record && value.items[0].kind == Value::Kind::Point);
  return (record ? "{" : "[") + (flat ? line : '\n' + indented(lines)) + (record ? "}" : "]");
}

class ArtWriter {
 public:
  ArtWriter(Draft& draft, std::vector<MemoryFile>& files) : draft_(draft), glossary_(draft.glossary), files_(files) {}

  Value write() {
    Value pictures, sounds, verbs, rooms, things;
    for (const Node& animation : draft_["anims"].items()) addAnimation(pictures, animation);
    for (const Node& sound : draft_["audio"].items()) {
      const std::string& name = glossary_.declare(Sort::Sound, sound.key());
      put(sounds, name, file(sound["audioData"], "sound/" + name, true));
    }
    std::set<std::string> worded;
    for (const Node& verb : draft_["actions"].items()) {
      const std::string& name = glossary_.declare(Sort::Verb, verb["id"].text());
      if (worded.insert(name).second) put(verbs, name, objectOf({{"text", textOrNone(verb["description"].text())}}));
    }
    for (const Node& node : draft_.rooms) put(rooms, glossary_.declare(Sort::Room, node["id"].text()), room(node));
    std::map<std::string, Value> looks;
    for (const auto& [name, figure] : draft_.figures) looks[name] = thing(figure);
    for (const Node& item : draft_["inv_items"].items()) {
      const std::string& name = glossary_.declare(Sort::Item, item["id"].text());
      if (worded.insert(name).second) put(looks[name], "icon", picture(item["anim"]));
    }
    for (const auto& [name, look] : looks) put(things, name, look);
    return objectOf({{"size", size()},
                     {"pictures", pictures},
                     {"sounds", sounds},
                     {"verbs", verbs},
                     {"rooms", rooms},
                     {"things", things}});
  }

 private:
  /// The editor's resolution has room for its verbs and inventory, below the backgrounds.
  Value size() const {
    const double width = draft_["resolution"]["width"].number().value_or(0);
    double height = 0;
    for (const Node& room : draft_.rooms)
      height = std::max(height, room["items"].at(0)["boundingBox"].at(4).number().value_or(0));
    const double whole = draft_["resolution"]["height"].number().value_or(0);
    height = height > 0 ? std::min(height, whole) : whole;
    return width > 0 && height > 0 ? Value::ofPoint({width, height}) : Value();
  }

  /// Stores what a data URL holds, and gives its path.
  Value file(const Node& url, const std::string& stem, bool sound) {
    const std::string text = url.text();
    if (text.empty()) return {};
    const std::size_t mark = text.find(";base64,");
    std::string type = text.starts_with("data:") ? text.substr(5, text.find(';') - 5) : "";
    if (type == "audio/mp3") type = "audio/mpeg";
    if (type == "audio/x-wav" || type == "audio/wave") type = "audio/wav";
    if (type == "video/ogg" || type == "application/ogg") type = "audio/ogg";
    const auto* medium = std::ranges::find(kMedia, type, &Medium::type);
    char stray = 0;
    std::optional<std::string> bytes =
        mark == std::string::npos ? std::nullopt : decodeBase64(std::string_view(text).substr(mark + 8), stray);
    if (!bytes || medium == kMedia.end() || medium->isSound() != sound) {
      url.lose(fmt::format("this holds no {} that browsers know: {}", sound ? "sound" : "picture", quoted(text)));
      return {};
    }
    return Value::ofString(
        files_.emplace_back(MemoryFile{stem + std::string(medium->extension), std::move(*bytes)}).path);
  }

  void addAnimation(Value& pictures, const Node& animation) {
    animation.knowOnly("id frames loop start_idx frame_rate animInt current_frame");
    if (glossary_.find(Sort::Picture, animation["id"].text()) != nullptr)
      return animation.lose("another animation has this id");
    const std::string& name = glossary_.declare(Sort::Picture, animation["id"].text());
    const std::vector<Node> given = animation["frames"].items();
    Value frames = Value::ofList({});
    for (const Node& frame : given) {
      const Value path =
          file(frame["img"],
               given.size() == 1 ? "art/" + name : fmt::format("art/{}-{}", name, frames.items.size() + 1), false);
      if (path.kind != Value::Kind::None) frames.items.push_back(path);
    }
    if (frames.items.empty()) return animation.lose("it has no frames");
    drawn_.insert(name);
    if (frames.items.size() == 1) return put(pictures, name, frames.items[0]);
    const double last = static_cast<double>(frames.items.size() - 1);
    put(pictures, name,
        objectOf({{"frames", frames},
                  {"ms", Value::ofReal(std::max(animation["frame_rate"].number().value_or(150), 1.0))},
                  {"loop", animation["loop"].flag(true) ? Value() : Value::ofBool(false)},
                  {"first",
                   numberUnless(std::clamp(std::floor(animation["start_idx"].number().value_or(0)), 0.0, last), 0)}}));
  }

  Value picture(const Node& id) const {
    if (id.text().empty()) return {};
    const std::string* name = glossary_.find(Sort::Picture, id.text());
    if (name == nullptr) id.lose("there is no animation " + quoted(id.text()));
    return name != nullptr && drawn_.contains(*name) ? Value::ofString(*name) : Value();
  }

  static std::optional<double> scaleIn(const Node& percent) {
    const std::optional<double> number = percent.number();
    if (number && *number <= 0) percent.lose("a scale must be above 0");
    return number && *number > 0 ? std::optional(*number / 100) : std::nullopt;
  }

  Value room(const Node& node) {
    Value scales = Value::ofList({}), pieces = Value::ofList({});
    std::set<double> sizes;
    for (const Node& box : node["walkBoxes"].items()) {
      const double top = scaleIn(box["minScaleFactor"]).value_or(1),
                   bottom = scaleIn(box["maxScaleFactor"]).value_or(1);
      const Value outline = outlineValue(box["polygon"].polygon());
      if (outline.items.empty()) continue;
      sizes.insert({top, bottom});
      scales.items.push_back(
          objectOf({{"outline", outline}, {"top", Value::ofReal(top)}, {"bottom", Value::ofReal(bottom)}}));
    }
    if (sizes.size() == 1)
      scales.items = {objectOf({{"top", Value::ofReal(*sizes.begin())}, {"bottom", Value::ofReal(*sizes.begin())}})};
    for (const Node& piece : node["walkBehinds"].items()) {
      piece.knowOnly("id image poly position centralPerspectiveWalkBehind");
      const std::vector<Point> outline = piece["poly"].polygon();
      if (outline.empty()) continue;
      const double baseline =
          piece["centralPerspectiveWalkBehind"].number().value_or(std::ranges::max(outline, {}, &Point::y).y);
      pieces.items.push_back(objectOf({{"outline", outlineValue(outline)}, {"baseline", Value::ofReal(baseline)}}));
    }
    const std::string stem = "art/" + glossary_.declare(Sort::Room, node["id"].text());
    return objectOf(
        {{"background", file(node["items"].at(0)["img"], stem, false)}, {"scales", scales}, {"walkBehinds", pieces}});
  }

  Value state(const Node& node) const {
    if (!node.is(JsonValue::Kind::Object)) return picture(node);
    Value facings;
    for (const Node& facing : node.items()) {
      if (!directionNamed(facing.key()).empty()) {
        put(facings, directionNamed(facing.key()), picture(facing));
      } else if (facing) {
        facing.lose("there is no such direction");
      }
    }
    return facings;
  }

  static Value color(const Node& node) {
    const std::string text = asciiLower(node.text());
    if (text.empty() || text == "#ffffff") return {};
    if (text.size() == 7 && text[0] == '#' && text.find_first_not_of("0123456789abcdef", 1) == std::string::npos)
      return Value::ofString(text);
    node.lose("this isn't a colour, #rrggbb");
    return {};
  }

  Value thing(const Figure& figure) const {
    const Node& node = figure.node;
    Value states;
    for (const char* group : {"defaultAnims", "customAnims"}) {
      for (const Node& entry : node[group].items()) {
        if (entry.key() != "default" && std::ranges::count(states.keys, entry.key()) == 0)
          put(states, entry.key(), state(entry));
      }
    }
    const bool pointable = !figure.hotspot.empty() || (figure.character && figure.name != glossary_.player);
    const std::optional<double> layer = node["layer"].number();
    return objectOf({{"picture", picture(node["defaultAnims"]["default"])},
                     {"states", states},
                     {"color", color(node["speechColor"])},
                     {"hotspot", pointable ? outlineValue(figure.hotspot, figure.position.value_or(Point()))
                                           : Value::ofBool(false)},
                     {"baseline", figure.character ? Value()
                                                   : numberUnless(node["centralPerspectiveWalkBehind"].number(),
                                                                  figure.position.value_or(Point()).y)},
                     {"layer", layer && !figure.character ? numberUnless(std::round(*layer), 0) : Value()},
                     {"scale", numberUnless(scaleIn(node["maxScaleFactor"]), 1)},
                     {"face", figure.walkspot ? textOrNone(directionNamed(node["faceDir"].text())) : Value()}});
  }

  Draft& draft_;
  Glossary& glossary_;
  std::vector<MemoryFile>& files_;
  std::set<std::string> drawn_;  ///< The animations that have frames.
};

}  // namespace

void writeArt(Draft& draft, std::vector<MemoryFile>& files) {
  Value sources = Value::ofList({});
  for (const MemoryFile& file : files) sources.items.push_back(Value::ofString(file.path));
  const Value art = ArtWriter(draft, files).write();
  files.push_back({"fabula.json", prettyJson(objectOf({{"sources", sources}, {"art", art}})) + '\n'});
}

}  // namespace fabula::cli::gauss
