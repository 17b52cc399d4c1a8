#include "vm/events/world_builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "vm/events/builtins.hpp"
#include "vm/world/generate.hpp"
#include "vm/world/nearby.hpp"
#include "vm/world/paths.hpp"
#include "vm/world/sight.hpp"

namespace fabula {
namespace {

using world::Tile;

/// What makes a step. The first is above the 16 entities that Nearby's index measures without a grid.
constexpr u64 kMeasuredEntities = 17, kSortingMoves = 16, kGlances = 44, kSightTiles = 12, kRingTiles = 48,
              kListedRows = 32;
/// For each tile. It pays for what the first search works out, too.
constexpr u64 kGeneratingSteps = 2;

/// Keeps the spatial index in step with the entities, looking only at those that have moved since the last query.
class Crowd {
 public:
  void moved(u32 row) {
    if (!indexed_) return;
    if (row >= isMoved_.size()) isMoved_.resize(2 * std::size_t{row} + 1);
    if (std::exchange(isMoved_[row], 1) == 0) moved_.push_back(row);
  }

  /// Rows, in creation order.
  const std::vector<u32>& near(Runtime& runtime, Point centre, double radius) {
    const Entities& entities = runtime.state.entities;
    if (!std::exchange(indexed_, true)) {
      for (const u32 row : entities.order) moved(row);
    }
    for (const u32 row : moved_) {
      isMoved_[row] = 0;
      if (entities.rows[row].phase == Entity::Phase::Gone) {
        index_.remove(row);
      } else {
        index_.place(row, asPoint(runtime.fieldsOf(entities.rows[row]) + kPositionSlot));
      }
    }
    moved_.clear();

    const u64 measured = index_.find(centre, radius, found_);
    runtime.spend(measured / kMeasuredEntities + found_.size() * std::bit_width(found_.size()) / kSortingMoves);
    std::ranges::sort(found_, {}, [&](u32 row) { return entities.rows[row].rank; });
    return found_;
  }

 private:
  bool indexed_ = false;
  world::NearbyIndex index_;
  std::vector<u8> isMoved_;
  std::vector<u32> moved_, found_;
};

struct WorldCache final : Cache {
  struct Chart {
    const GridMap* map = nullptr;
    std::optional<world::Terrain> terrain;
  };

  // The limit on steps waits for a search's end: a map's size bounds it, and one that fails may count nothing.
  explicit WorldCache(Runtime& runtime)
      : pathfinder(runtime.module.world, [&runtime](u64) { runtime.host->working(); }) {}
  void moved(u32 row) override { crowd.moved(row); }

  Crowd crowd;
  world::Pathfinder pathfinder;
  Program::ByName<Chart> charts;
};

/// Every built-in here starts with this, since its work can be long.
WorldCache& beginWork(Runtime& runtime) {
  runtime.checkSteps();
  if (!runtime.worldCache) runtime.worldCache = std::make_unique<WorldCache>(runtime);
  return static_cast<WorldCache&>(*runtime.worldCache);
}

/// One call of a built-in that takes a map's name first, and then tiles.
class WorldCall {
 public:
  explicit WorldCall(const BuiltinCall& call)
      : runtime_(call.runtime), heap_(call.state.heap), cache_(beginWork(call.runtime)), arguments_(call.arguments) {}

  Tile first() const { return world::tileAt(asPoint(arguments_ + 1)); }
  Tile second() const { return world::tileAt(asPoint(arguments_ + 3)); }
  const GridMap& map() { return *chart().map; }

  double pathLength(double limit) {
    const std::optional<double> length = cache_.pathfinder.length(terrain(), first(), second(), limit);
    runtime_.spend(cache_.pathfinder.work() / kGlances);
    return length.value_or(-1);
  }

  Slot path() {
    const std::vector<Tile> tiles = cache_.pathfinder.path(terrain(), first(), second());
    runtime_.spend(cache_.pathfinder.work() / kGlances);
    const Slot array = heap_.resize(0, kPoint, tiles.size());
    for (std::size_t at = 0; at < tiles.size(); ++at)
      storePoint(heap_.slots(array) + 2 * at, world::pointOf(tiles[at]));
    return array;
  }

  bool canSee() {
    const world::Sight sight = runtime_.module.world.wuSight ? world::Sight::Wu : world::Sight::Bresenham;
    u64 tiles = 0;
    const bool sees = world::canSee(map(), first(), second(), sight, &tiles);
    runtime_.spend(tiles / kSightTiles);
    return sees;
  }

  Point nearestOpen() {
    u64 tiles = 0;
    const std::optional<Tile> tile = world::nearestOpen(map(), first(), &tiles);
    runtime_.spend(tiles / kRingTiles);
    if (tile) return world::pointOf(*tile);
    throw ScriptError(fmt::format("the map '{}' has no open tile", name()));
  }

  /// Null also for one whose map isn't there, or not yet.
  const Transport* transport() {
    const GridMap& here = map();
    runtime_.spend((here.transports.size() + runtime_.module.maps.size()) / kListedRows);
    const Transport* found = world::transportAt(here, first());
    const bool leads = found != nullptr && findMap(runtime_.module, runtime_.state, found->toMap) != nullptr;
    return leads ? found : nullptr;
  }

 private:
  std::string_view name() const { return heap_.text(arguments_[0]); }

  WorldCache::Chart& chart() {
    if (const auto known = cache_.charts.find(name()); known != cache_.charts.end()) return known->second;
    const GridMap* found = findMap(runtime_.module, runtime_.state, name());
    if (found == nullptr) {
      if (name().empty()) throw ScriptError("the map's name is empty, as that of a character is before it is placed");
      throw ScriptError(
          fmt::format("there is no map called '{}': list it in fabula.json, or generate it first", name()));
    }
    return cache_.charts[std::string(name())] = {found};
  }

  world::Terrain& terrain() {
    WorldCache::Chart& known = chart();
    return known.terrain ? *known.terrain : known.terrain.emplace(*known.map);
  }

  Runtime& runtime_;
  Heap& heap_;
  WorldCache& cache_;
  const Slot* arguments_;
};

u64 bytesOf(const GridMap& map) { return sizeof(GridMap) + 2 * map.name.size() + map.solid.size(); }

}  // namespace

const GridMap* findMap(const Module& module, const State& state, std::string_view name) {
  if (const auto made = state.generatedMaps.find(name); made != state.generatedMaps.end()) return made->second.get();
  const auto listed = std::ranges::find(module.maps, name, &GridMap::name);
  return listed != module.maps.end() ? &*listed : nullptr;
}

void addGeneratedMap(State& state, GridMap map) {
  state.heap.arena().charge(bytesOf(map));
  std::shared_ptr<const GridMap>& place = state.generatedMaps[map.name];
  if (place) state.heap.arena().refund(bytesOf(*place));
  place = std::make_shared<const GridMap>(std::move(map));
}

void primitives::PathLength(const BuiltinCall& call) {
  call.give(WorldCall(call).pathLength(world::Pathfinder::kNoLimit));
}
void primitives::PathLengthWithin(const BuiltinCall& call) { call.give(WorldCall(call).pathLength(call.real(5))); }
void primitives::FindPath(const BuiltinCall& call) { call.give(WorldCall(call).path()); }
void primitives::CanSee(const BuiltinCall& call) { call.give(WorldCall(call).canSee()); }
void primitives::NearestOpen(const BuiltinCall& call) { call.give(WorldCall(call).nearestOpen()); }
void primitives::Solid(const BuiltinCall& call) {
  call.give(world::isSolid(WorldCall(call).map(), world::tileAt(call.point(1))));
}

void primitives::MapSize(const BuiltinCall& call) {
  beginWork(call.runtime);
  call.runtime.spend(call.runtime.module.maps.size() / kListedRows);
  if (const GridMap* found = findMap(call.runtime.module, call.state, call.text(0)))
    call.give(Point{static_cast<double>(found->width), static_cast<double>(found->height)});
}

void primitives::Nearby(const BuiltinCall& call) {
  const std::vector<u32>& rows = beginWork(call.runtime).crowd.near(call.runtime, call.point(0), call.real(2));
  const Slot array = call.state.heap.resize(0, kEntity, rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) call.state.heap.slots(array)[at] = call.runtime.handleOf(rows[at]);
  call.give(array);
}

void primitives::GenerateMap(const BuiltinCall& call) {
  WorldCache& cache = beginWork(call.runtime);
  const i64 width = call.integer(1), height = call.integer(2);
  if (!isMapSize(width, height)) throw ScriptError(world::describeBadSize(width, height));
  if (call.text(0).empty()) throw ScriptError("a generated map needs a name");
  call.runtime.spend(16 + kGeneratingSteps * static_cast<u64>(width * height));
  GridMap made = world::generateMap(static_cast<u32>(width), static_cast<u32>(height), nextRandom(call.state));
  made.name = call.text(0);
  cache.charts.erase(made.name);
  addGeneratedMap(call.state, std::move(made));
}

void primitives::TransportMap(const BuiltinCall& call) {
  if (const Transport* transport = WorldCall(call).transport()) call.give(transport->toMap);
}

void primitives::TransportArrival(const BuiltinCall& call) {
  const Transport* transport = WorldCall(call).transport();
  call.give(transport != nullptr ? transport->arrival : world::pointOf(world::tileAt(call.point(1))));
}

}  // namespace fabula
