#include "cli/assist/manifest.hpp"

#include <algorithm>

#include "cli/assist/scope.hpp"
#include "compiler/project/libraries.hpp"

namespace fabula::assist {
namespace {

constexpr Choice kTopKeys[] = {
    {"sources", "Scripts and folders, in load order. Nothing else is loaded."},
    {"lint", "A warning's code to `off`, `warning` or `error`."},
    {"production", "Scenes, sprites, overlays and sounds."},
    {"maps", "Tile maps by name."},
    {"world", "How paths and sight work on the maps."},
    {"libraries", "The built-in libraries to load."},
    {"tables", "A constant's name to a JSON file that is compiled into the game."},
    {"language", "The language that the scripts are written in, as a BCP 47 tag."},
    {"title", "What the game's page is called."},
    {"id", "What the page keeps its saves under."},
    {"art", "How the page shows the game."},
    {"renames", "An old qualified name to its new one, so that older saves keep loading."},
    {"host", "Functions that the engine provides."},
};

/// In a path, `*` is any key.
struct Shape {
  std::string_view path;
  bool isKey;
  std::string_view choices;
};

constexpr Shape kShapes[] = {
    {"/lint/*", false, "off warning error"},
    {"/production", true, "start images sounds overlays scenes"},
    {"/production/overlays/*", true, "texts"},
    {"/production/scenes/*", true, "keys sprites"},
    {"/production/scenes/*/sprites/*", true, "image at visible action hotspots"},
    {"/production/scenes/*/sprites/*/hotspots/*", true, "rect action"},
    {"/world", true, "moves search sight solid"},
    {"/tables/*", true, "file type key"},
    {"/art", true, "size pixelated cover pictures sounds verbs rooms things scenes overlays buttons words"},
    {"/art/pictures/*", true, "frames ms loop first anchor mirror"},
    {"/art/rooms/*", true, "name background scales walkBehinds"},
    {"/art/things/*", true, "name picture states icon color hotspot baseline layer scale face"},
    {"/art/buttons", true, "text key click fire send takes"},
    {"/host", true, "name takes returns"},
    {"/host/takes", false, "int real bool string point"},
    {"/host/returns", false, "int real bool string point"},
};

struct Naming {
  std::string_view path;
  bool isKey;
  Kind kind;
};

constexpr Naming kNamings[] = {
    {"/production/scenes/*/keys/*", false, Kind::Action},
    {"/production/scenes/*/sprites/*/action", false, Kind::Action},
    {"/production/scenes/*/sprites/*/hotspots/*/action", false, Kind::Action},
    {"/tables/*/type", false, Kind::Record},
    {"/art/verbs", true, Kind::Verb},
    {"/art/rooms", true, Kind::Room},
    {"/art/things", true, Kind::Thing},
    {"/art/buttons/fire", false, Kind::Event},
    {"/art/overlays/*/buttons/fire", false, Kind::Event},
};

std::string_view takeUpTo(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

bool isAt(const JsonString& string, std::string_view pattern, bool isKey) {
  std::string_view path = string.path;
  while (!path.empty() && !pattern.empty()) {
    const std::string_view key = takeUpTo(path, '/'), wanted = takeUpTo(pattern, '/');
    if (key != wanted && wanted != "*") return false;
  }
  return path.empty() && pattern.empty() && string.isKey == isKey;
}

}  // namespace

std::vector<JsonString> stringsIn(std::string_view text) {
  struct Level {
    std::size_t pathSize;
    bool isObject;
  };
  constexpr std::size_t kLongestPath = 1000;
  std::vector<JsonString> found;
  std::vector<Level> open;
  std::string path;
  bool wantsKey = false;
  for (u32 at = 0; at < text.size(); ++at) {
    const char sign = text[at];
    if (sign == '{' || sign == '[') open.push_back({path.size(), sign == '{'});
    if ((sign == '}' || sign == ']') && !open.empty()) open.pop_back();
    if (sign == '{' || sign == '[' || sign == ',' || sign == ':')
      wantsKey = sign != ':' && !open.empty() && open.back().isObject;
    if (sign != '"') continue;
    const u32 begin = ++at;
    while (at < text.size() && text[at] != '"' && text[at] != '\n')
      at += text[at] == '\\' && at + 1 < text.size() ? 2 : 1;
    if (wantsKey) path.resize(open.empty() ? 0 : open.back().pathSize);
    found.push_back({path.substr(0, kLongestPath), wantsKey, begin, at});
    if (!wantsKey) continue;
    std::string key(text.substr(begin, at - begin));
    std::ranges::replace(key, '/', '_');
    path += '/' + key;
  }
  return found;
}

std::optional<Kind> kindNamedBy(const JsonString& string) {
  for (const Naming& naming : kNamings) {
    if (isAt(string, naming.path, naming.isKey)) return naming.kind;
  }
  return std::nullopt;
}

std::vector<Choice> choicesFor(const JsonString& string) {
  std::vector<Choice> found;
  if (isAt(string, "", true)) found.assign(std::begin(kTopKeys), std::end(kTopKeys));
  for (const CodeInfo& code : isAt(string, "/lint", true) ? allCodes() : std::span<const CodeInfo>()) {
    if (code.severity != Severity::Error) found.push_back({code.name, code.summary});
  }
  for (const LibraryFile& file : isAt(string, "/libraries", false) ? libraryFiles() : std::span<const LibraryFile>())
    found.push_back({file.library});
  for (const Shape& shape : kShapes) {
    for (std::string_view rest = shape.choices; !rest.empty() && isAt(string, shape.path, shape.isKey);)
      found.push_back({takeUpTo(rest, ' ')});
  }
  return found;
}

void indexManifest(Snapshot& game) {
  if (!game.manifest) return;
  Index& index = game.index;
  const SourceFile& file = game.sources()[game.manifest];
  const auto add = [&](u32 begin, std::string_view name, SymbolId id) {
    if (id)
      index.addUse({.span = file.span(begin, begin + static_cast<u32>(name.size())), .symbol = id, .inText = true});
  };
  for (const JsonString& string : stringsIn(file.text())) {
    const std::string_view text = file.text().substr(string.begin, string.end - string.begin);
    const std::optional<Kind> kind = kindNamedBy(string);
    const std::size_t dot = text.find('.');
    const bool sends = !string.isKey && string.path.ends_with("/buttons/send");
    if (dot != std::string_view::npos && (sends || kind == Kind::Thing)) {
      const SymbolId owner = index.find(sends ? Kind::Class : Kind::Room, text.substr(0, dot));
      const std::string_view member = text.substr(dot + 1);
      add(string.begin, text.substr(0, dot), owner);
      add(string.begin + static_cast<u32>(dot) + 1, member,
          sends ? index.find(Kind::Event, member) : memberNamed(index, owner, member));
    } else if (kind && !text.empty()) {
      add(string.begin, text, kind == Kind::Event ? eventNamed(index, text) : index.find(*kind, text));
    }
  }
}

}  // namespace fabula::assist
