#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/source/diagnostic.hpp"
#include "compiler/source/source.hpp"
#include "vm/bytecode/production.hpp"
#include "vm/support/point.hpp"

/// What `fabula.json` says. Its shape has been checked; whether its names exist is for the checker.
namespace fabula::manifest {

/// A string or a key, with the span inside its quotes. False where it is left out.
struct Text {
  std::string text;
  Span span;

  explicit operator bool() const { return static_cast<bool>(span); }
};

struct Pair {
  Text key;
  Text value;
};

struct Hotspot {
  Text name;
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  Text action;
};

struct Sprite {
  Text name;
  Text image;
  Point at;
  bool visible = true;
  Text action;
  std::vector<Hotspot> hotspots;
};

struct Scene {
  Text name;
  std::vector<Pair> keys;  // key to action
  std::vector<Sprite> sprites;
};

struct Overlay {
  Text name;
  std::vector<Pair> texts;  // name to first text
};

struct Production {
  Span span;
  Text start;
  std::vector<Text> images;
  std::vector<Text> sounds;
  std::vector<Overlay> overlays;
  std::vector<Scene> scenes;
};

/// A data file that the manifest names, which has been read.
struct DataFile {
  Text path;        // as written
  SourceId source;  // none if it couldn't be read, which has been reported
};

struct Map {
  Text name;
  DataFile file;
};

struct World {
  u8 moves = 8;
  bool dijkstra = false;  // `search`
  bool wu = false;        // `sight`
  /// The names of the Tiled layers that say what is solid.
  std::optional<std::vector<Text>> solid;
};

/// A JSON file that becomes a constant.
struct DataTable {
  Text name;
  DataFile file;
  Text type;
  Text key;  // may be left out
};

/// `{"name": "shake", "takes": ["real"], "returns": "bool"}`: a function that the host provides.
struct HostFunction {
  Text name;
  std::vector<Text> takes;  // each one of int, real, bool, string and point
  Text returns;             // likewise; may be left out
};

/// How the page shows the game. The module gets only what bears on the player's moves.
struct Art {
  struct File {
    Text written;
    /// The project's loader fills these in.
    std::string path;
    bool found = false;
    std::string nearest;
  };
  /// A name that should be one of the game's.
  struct Mention {
    enum class Part : u8 { Verb, Room, Thing, Scene, Overlay, Text, Key, Click, Event, Message };
    Part part;
    Text name;
  };

  Span span;
  std::string json;
  std::vector<File> files;
  std::vector<Mention> mentions;
  std::vector<Button> buttons;
  std::map<std::string, bool, std::less<>> scenery;  ///< For each key of `things`, whether it is.
};

/// With several manifests in a game, the lists are joined.
struct Manifest {
  std::vector<SeverityOverride> lint;
  std::optional<Production> production;
  std::vector<Map> maps;
  World world;
  std::vector<Text> libraries;
  std::vector<DataTable> tables;
  std::vector<Pair> renames;  // old qualified name to new
  std::vector<HostFunction> host;
  std::string language = "en";  // that of the sources' text
  Text title;
  Text id;  // what a browser keeps the saves under
  std::optional<Art> art;
  /// It had an error, so it may declare more than this.
  bool damaged = false;
};

/// Adds what `file` says to `manifest`, without reading the data files. Gives its `sources`, if it lists any.
std::optional<std::vector<Text>> read(const SourceFile& file, Manifest& manifest, Diagnostics& diagnostics);

}  // namespace fabula::manifest
