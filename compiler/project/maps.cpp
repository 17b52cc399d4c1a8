#include "compiler/project/maps.hpp"

#include <fmt/core.h>

#include <charconv>
#include <map>

#include "compiler/project/map_tiled.hpp"
#include "compiler/source/names.hpp"
#include "vm/world/tiles.hpp"

namespace fabula {
namespace maps {

void resize(GridMap& map, i64 width, i64 height, Span span) {
  if (!isMapSize(width, height)) {
    throw Unreadable{span, world::describeBadSize(width, height), "",
                     width < 1 || height < 1 ? Code::Manifest : Code::Limit};
  }
  map.width = static_cast<u32>(width);
  map.height = static_cast<u32>(height);
  map.solid.assign(width * height, 0);
}

std::optional<i64> wholeNumber(std::string_view text) {
  i64 number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\n") + 1);
}

}  // namespace maps

namespace {

using maps::Draft;

/// The content tells the format: Tiled's JSON alone goes by several extensions.
std::optional<Draft> readMap(const SourceFile& file, maps::TiledMaps& tiled, Diagnostics& diagnostics) {
  if (!file.readable()) return std::nullopt;
  const std::string_view text = maps::trimmed(file.text());
  try {
    if (text.substr(0, 1).find_first_of("<{[") != 0) return maps::readMovingAi(file);
    constexpr auto kMap = maps::Element::Kind::Map;
    std::optional<maps::Document> document =
        text.starts_with('<') ? maps::parseTiledXml(file, kMap) : maps::parseTiledJson(file, kMap, diagnostics);
    if (!document) return std::nullopt;
    return tiled.read(file, document->root);
  } catch (const maps::Unreadable& error) {
    diagnostics.report(error.code, error.span, error.message).suggest(error.suggestion);
    return std::nullopt;
  }
}

class Linker {
 public:
  Linker(std::vector<Draft>& drafts, Diagnostics& diagnostics) : diagnostics_(diagnostics) {
    for (const Draft& draft : drafts) {
      byName_.try_emplace(draft.map.name, &draft);
      allRead_ = allRead_ && draft.map.width != 0;
      if (draft.id) byId_.emplace(*draft.id, &draft);
    }
  }

  Transport link(const Draft& from, const maps::DraftTransport& transport) {
    const auto named = byName_.find(transport.target.text);
    const Draft* to = transport.toRoom         ? room(*transport.toRoom, transport.target.span)
                      : named != byName_.end() ? named->second
                                               : nullptr;
    const Point tile = (to != nullptr ? *to : from).tileSize;
    const Point arrival{transport.arrivalPixel.x / tile.x, transport.arrivalPixel.y / tile.y};
    std::string name = to != nullptr ? to->map.name : transport.toRoom ? "" : transport.target.text;
    return {transport.first, transport.last, std::move(name), world::pointOf(world::tileAt(arrival))};
  }

 private:
  const Draft* room(i64 id, Span span) {
    const auto [first, end] = byId_.equal_range(id);
    if (first == end) {
      if (!allRead_) return nullptr;
      diagnostics_
          .report(Code::UnknownResource, span,
                  fmt::format("this transport leads to room {}, but no map in fabula.json has that id", id))
          .suggest("add that map, or remove the transport: as it is, it does nothing");
      return nullptr;
    }
    if (const auto second = std::next(first); second != end) {
      diagnostics_
          .report(Code::DuplicateName, second->second->idSpan,
                  fmt::format("the maps {} and {} both have the id {}, which a transport leads to",
                              quoted(first->second->map.name), quoted(second->second->map.name), id))
          .note(first->second->idSpan, "the first is here");
    }
    return first->second;
  }

  Diagnostics& diagnostics_;
  std::map<std::string, const Draft*> byName_;
  std::multimap<i64, const Draft*> byId_;
  bool allRead_ = true;
};

}  // namespace

std::vector<Draft> maps::readDrafts(const manifest::Manifest& manifest, const SourceSet& sources, LinkedFiles& files,
                                    Diagnostics& diagnostics) {
  std::vector<Draft> drafts;
  std::map<std::string, Span> declared;
  TiledMaps tiled(manifest, sources, files, diagnostics);
  for (const manifest::Map& entry : manifest.maps) {
    if (const auto [first, fresh] = declared.try_emplace(entry.name.text, entry.name.span); !fresh) {
      // Within one manifest it is a repeated key, which has been reported.
      if (first->second.file == entry.name.span.file) continue;
      diagnostics
          .report(Code::DuplicateName, entry.name.span,
                  fmt::format("there is already a map called {}", quoted(entry.name.text)))
          .note(first->second, "the first is here");
      continue;
    }
    std::optional<Draft> draft;
    if (entry.file.source) draft = readMap(sources[entry.file.source], tiled, diagnostics);
    drafts.push_back(draft ? std::move(*draft) : Draft{});
    drafts.back().map.name = entry.name.text;
  }
  tiled.checkSolidNames();
  return drafts;
}

LoadedMaps linkMaps(Project& project, Diagnostics& diagnostics) {
  std::vector<Draft> drafts = std::move(project.maps);
  const manifest::World& world = project.manifest.world;
  LoadedMaps loaded{.settings = {.diagonals = world.moves == 8, .dijkstra = world.dijkstra, .wuSight = world.wu}};
  Linker linker(drafts, diagnostics);
  for (Draft& draft : drafts) {
    for (const maps::DraftTransport& transport : draft.transports) {
      draft.map.transports.push_back(linker.link(draft, transport));
      if (!transport.toRoom) loaded.mentions.push_back(transport.target);
    }
  }
  for (Draft& draft : drafts) loaded.maps.push_back(std::move(draft.map));
  return loaded;
}

}  // namespace fabula
