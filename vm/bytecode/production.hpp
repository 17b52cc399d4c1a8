#pragma once

#include <array>
#include <string>
#include <vector>

#include "vm/bytecode/ids.hpp"
#include "vm/support/point.hpp"

namespace fabula {

/// A key and its action, an overlay's text and its first value, or an old name and the new one.
struct Binding {
  std::string name;
  std::string value;
  FABULA_FIELDS(name, value)
};

struct Hotspot {
  std::string name;
  std::array<double, 4> rect{};
  std::string action;
  FABULA_FIELDS(name, rect, action)
};

struct Sprite {
  std::string name;
  std::string image;
  Point at;
  bool visible = true;
  std::string action;
  std::vector<Hotspot> hotspots;
  FABULA_FIELDS(name, image, at, visible, action, hotspots)
};

struct Scene {
  std::string name;
  std::vector<Binding> keys;
  std::vector<Sprite> sprites;
  FABULA_FIELDS(name, keys, sprites)
};

struct Overlay {
  std::string name;
  std::vector<Binding> texts;
  FABULA_FIELDS(name, texts)
};

/// What the art lets the player fire or send.
struct Button {
  std::string overlay;  ///< It is there only while that is shown. Empty for always.
  std::string target;   ///< Of a message. Empty for an event.
  std::string name;
  bool takesArguments = false;  ///< The player picks them.
  FABULA_FIELDS(overlay, target, name, takesArguments)
};

struct Production {
  std::string start;  ///< Empty for the first scene.
  std::vector<std::string> images;
  std::vector<std::string> sounds;
  std::vector<Overlay> overlays;
  std::vector<Scene> scenes;
  FABULA_FIELDS(start, images, sounds, overlays, scenes)
};

}  // namespace fabula
