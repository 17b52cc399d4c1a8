#include "compiler/text/tracing.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <string>

namespace fabula::lines {
namespace {

/// The test knows where each line came from, because it makes the edits.
struct Written {
  u32 origin;
  std::vector<u32> words;
};
struct Scene {
  std::string name;
  std::vector<Written> lines;
};

class Author {
 public:
  explicit Author(u32 seed) : dice_(seed) {
    for (u32 origin = 0; scenes.size() < 6;) {
      Scene& scene = scenes.emplace_back(Scene{"scene" + std::to_string(scenes.size())});
      for (u32 left = 1 + below(8); left > 0; --left) scene.lines.push_back(invent(origin++));
    }
  }

  /// Any number of times, but no line is reworded twice.
  void edit() {
    Scene& scene = scenes[below(scenes.size())];
    if (scene.lines.empty()) return;
    const auto line = scene.lines.begin() + below(scene.lines.size());
    switch (below(5)) {
      case 0: scene.name += "b"; break;
      case 1: std::swap(scene, scenes[below(scenes.size())]); break;
      case 2: scene.lines.insert(line, invent(kNone)); break;
      case 3: line->words[0] = below(kWords); break;
      default: {
        const Written moved = *line;
        scene.lines.erase(line);
        std::vector<Written>& target = scenes[below(scenes.size())].lines;
        target.insert(target.begin() + below(target.size() + 1), moved);
      }
    }
  }

  std::vector<Scene> scenes;

 private:
  static constexpr u32 kWords = 2000;

  u32 below(std::size_t bound) { return static_cast<u32>(dice_() % bound); }
  Written invent(u32 origin) {
    Written line{origin};
    for (u32 left = 3 + below(6); left > 0; --left) line.words.push_back(below(kWords));
    return line;
  }

  std::mt19937 dice_;
};

struct Listing {
  explicit Listing(const std::vector<Scene>& scenes) {
    for (const Scene& scene : scenes) {
      for (const Written& line : scene.lines) {
        std::string text;
        for (const u32 word : line.words) text += "w" + std::to_string(word) + " ";
        rows.emplace_back(scene.name, text);
        origins.push_back(line.origin);
      }
    }
    for (const auto& [script, text] : rows) traces.push_back({script, "pip", text});
  }

  std::vector<std::pair<std::string, std::string>> rows;
  std::vector<Trace> traces;
  std::vector<u32> origins;
};

TEST_CASE("lines are found again after moves, renames, new neighbours and rewording, all at once") {
  for (u32 seed = 0; seed < 300; ++seed) {
    Author author(seed);
    const Listing before(author.scenes);
    for (u32 edits = 0; edits <= seed % 40; ++edits) author.edit();
    const Listing after(author.scenes);
    std::vector<u32> found(after.traces.size(), kNone);
    traceOrigins(before.traces, after.traces, found);
    INFO("seed ", seed);
    CHECK(found == after.origins);
  }
}

}  // namespace
}  // namespace fabula::lines
