// unknown-resource, for what the art names

#include <fmt/core.h>

#include <map>

#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

using Part = manifest::Art::Mention::Part;

/// In the order of Part.
constexpr std::array kPartNouns{"verb",
                                "room",
                                "thing",
                                "scene",
                                "overlay",
                                "overlay text",
                                "key",
                                "verb, thing, sprite or hotspot",
                                "event or action",
                                "message"};

std::map<Part, Names> partsOf(const Module& module) {
  std::map<Part, Names> parts;
  const auto add = [&](std::initializer_list<Part> kinds, const auto& rows) {
    for (const Part kind : kinds) {
      for (const auto& row : rows) parts[kind].insert(row.name);
    }
  };
  add({Part::Verb, Part::Click}, declaredVerbs(module));
  add({Part::Room}, module.rooms);
  add({Part::Thing, Part::Click}, module.things);
  for (const Thing& thing : module.things) {
    // A bare name stands for all of its namesakes.
    for (const Part kind : {Part::Thing, Part::Click}) parts[kind].emplace(shortName(thing.name));
  }
  add({Part::Event}, module.events);
  add({Part::Message}, module.messages);
  if (!module.production) return parts;
  add({Part::Scene}, module.production->scenes);
  add({Part::Overlay}, module.production->overlays);
  for (const Overlay& overlay : module.production->overlays) add({Part::Text}, overlay.texts);
  for (const Scene& scene : module.production->scenes) {
    add({Part::Key}, scene.keys);
    add({Part::Click}, scene.sprites);
    for (const Sprite& sprite : scene.sprites) add({Part::Click}, sprite.hotspots);
  }
  return parts;
}

}  // namespace

void lintArt(Linter& linter) {
  const std::optional<manifest::Art>& art = linter.project.manifest.art;
  if (!art) return;
  for (const manifest::Art::File& file : art->files) {
    if (file.found) continue;
    linter.warn(Code::UnknownResource, file.written.span, fmt::format("there is no file {}", quoted(file.path)))
        .didYouMean(file.nearest);
  }
  std::map<Part, Names> parts = partsOf(linter.module);
  for (auto [part, name] : art->mentions) {
    if (part == Part::Message) {
      const std::size_t dot = name.text.rfind('.');
      if (dot == std::string::npos) {
        linter.warn(Code::UnknownResource, name.span, "this names no entity").suggest("write 'Entity.Message'");
        continue;
      }
      name.text.erase(0, dot + 1);
      name.span.begin = name.span.end - std::min<u32>(name.text.size(), name.span.end - name.span.begin);
    }
    if (parts[part].contains(name.text) || linter.mayBeInBrokenText(name.text, name.span)) continue;
    linter
        .warn(Code::UnknownResource, name.span,
              fmt::format("the game has no {} {}", kPartNouns[static_cast<std::size_t>(part)], quoted(name.text)))
        .didYouMean(linter.nearest(name.text, parts[part]));
  }
}

}  // namespace fabula::linting
