#include "vm/explore/walk_bounds.hpp"

#include <algorithm>

#include "vm/events/waits.hpp"
#include "vm/events/walks.hpp"
#include "vm/stage/outline.hpp"

namespace fabula::explore {
namespace {

double perimeter(const std::vector<Polygon>& polygons) {
  double total = 0;
  for (const Polygon& polygon : polygons) {
    for (std::size_t at = 0; at < polygon.size(); ++at)
      total += distance(polygon[at], polygon[(at + 1) % polygon.size()]);
  }
  return total;
}

}  // namespace

WalkBounds::WalkBounds(const Program& program, const Summary& summary, const Foreign& foreign, Budget& budget)
    : program_(program),
      summary_(summary),
      budget_(budget),
      moved_(program.module.things.size()),
      connected_(program.module.rooms.size()) {
  const Module& module = program.module;
  for (const Summary::NodeId id : summary.flow().nodes().ids()) {
    if (!summary[id].positional ||
        (infoOf(static_cast<Builtin>(summary.flow().instruction(id)->a)).writes & GamePart::ThingPositions) == 0)
      continue;
    if (summary[id].moves) moved_[summary[id].moves.index] = true;
    movesUnnamed_ |= !summary[id].moves;
  }
  findWalkers(summary);
  for (const ThingId thing : foreign.strays) othersStray_ |= !summary.mayPlay(thing);
  for (const auto& [thing, point] : foreign.points) {
    moved_[thing.index] = true;
    // A search finds out for itself whether the player is within the bounds.
    if (!mayStray(thing) && (thing != module.player || summary.switchesPlayer())) include(point);
  }
  for (const Builtin builtin : {Builtin::WalkToPos, Builtin::SetPosition, Builtin::SetRoomAt})
    includeTargets(summary, builtin);
  for (const Room& room : module.rooms) {
    for (const auto* polygons : {&room.walkable, &room.holes}) {
      for (const Polygon& polygon : *polygons) std::ranges::for_each(polygon, [&](Point point) { include(point); });
    }
  }
  double margin = 0;  // A walkspot goes along with its thing.
  for (const ThingId id : module.things.ids()) {
    const Thing& thing = module.things[id];
    include(thing.position);
    for (const Point corner : thing.floor) include(corner);
    include(thing.walkspot.value_or(thing.position));
    if (movesUnnamed_ || isMovedByName(id))
      margin = std::max(margin, distance(thing.position, thing.walkspot.value_or(thing.position)));
  }
  // A walk steps onto the floor, and is then no longer than a straight line that follows each outline in its way.
  const double across = distance(least_, most_) + 2 * margin;
  for (const RoomId id : module.rooms.ids()) {
    double outlines = perimeter(module.rooms[id].walkable) + perimeter(module.rooms[id].holes);
    for (const ThingId piece : program.rooms[id].pieces) outlines += perimeter({module.things[piece].floor});
    longestAnywhere_ =
        std::max(longestAnywhere_, longest_.emplace_back(outlines > 0 ? 2 * across + outlines / 2 : across));
  }
}

void WalkBounds::findWalkers(const Summary& summary) {
  const Module& module = program_.module;
  if (!module.player) return;
  for (const ThingId player : summary.players()) moved_[player.index] = true;
  for (const RoomId room : module.rooms.ids()) furthest_ = std::min(furthest_, afterClick(room));
  for (const Builtin builtin : {Builtin::WalkToPos, Builtin::WalkToObj}) {
    for (const Summary::NodeId site : summary.sitesOf(builtin)) {
      const ThingId walker = summary[site].moves;
      playerWalks_ |= !walker || summary.mayPlay(walker);
      if (builtin != Builtin::WalkToObj || summary[site].movesPlayer) continue;
      const std::optional<u64> goal = summary.flow().constant(summary.flow()[site].inputs[1]);
      const bool follows = !goal || summary.mayPlay(asId<ThingId>(*goal));
      playerWalks_ |= follows;
      othersStray_ |= follows && furthest_.kind == Stand::Kind::Anywhere;
    }
  }
}

bool WalkBounds::mayStray(ThingId thing) const {
  return othersStray_ || (summary_.mayPlay(thing) && furthest_.kind == Stand::Kind::Anywhere);
}

Stand WalkBounds::afterClick(RoomId room) const {
  return {room && program_.module.rooms[room].walkable.empty() && program_.rooms[room].pieces.empty()
              ? Stand::Kind::Anywhere
              : Stand::Kind::Near};
}

WalkBounds::Walk WalkBounds::walkOf(ThingId walker, RoomId room, Stand from, Stand to) const {
  const bool aimed = to.kind == Stand::Kind::Exact && program_.rooms[room].pieces.empty();
  const std::tuple key(walker, room, from, to);
  if (const auto known = walks_.find(key); known != walks_.end()) return known->second;
  if (aimed && from.kind == Stand::Kind::Exact) {
    Effort work = effort();
    const std::vector<Point> path = floor(room).path(from.point(), to.point(), work);
    const Micros time = walkDuration(path, program_.module.things[walker].speed);
    return walks_[key] = {time, time, Stand::at(path.back())};
  }
  const bool bounded = from.kind != Stand::Kind::Anywhere && to.kind != Stand::Kind::Anywhere;
  return walks_[key] = {0, bounded ? longestWalk(walker, room) : kEndOfTime,
                        aimed && isConnected(room) ? Stand::at(floor(room).nearest(to.point())) : to.blurred()};
}

void WalkBounds::include(Point point) {
  least_ = {std::min(least_.x, point.x), std::min(least_.y, point.y)};
  most_ = {std::max(most_.x, point.x), std::max(most_.y, point.y)};
}

void WalkBounds::includeTargets(const Summary& summary, Builtin builtin) {
  // For coordinates that only the running game knows, which `covers` then checks.
  constexpr ValueFlow::Range kScreen{0, 2000};
  for (const Summary::NodeId site : summary.sitesOf(builtin)) {
    const std::vector<Summary::NodeId>& operands = summary.flow()[site].inputs;
    const ValueFlow::Range x = summary.flow().range(operands[1]).value_or(kScreen);
    const ValueFlow::Range y = summary.flow().range(operands[2]).value_or(kScreen);
    include({x.least, y.least});
    include({x.most, y.most});
  }
}

Micros WalkBounds::longestWalk(ThingId walker, RoomId room) const {
  double speed = program_.module.things[walker].speed;
  for (const ThingId player : summary_.players()) {
    if (summary_.mayPlay(walker)) speed = std::min(speed, program_.module.things[player].speed);
  }
  const double micros = (room ? longest_[room] : longestAnywhere_) / speed * 1e6 + 1000;
  return speed > 0 && !std::isnan(micros) ? toDuration(micros) : kEndOfTime;
}

bool WalkBounds::isConnected(RoomId id) const {
  if (!connected_[id]) {
    const Room& room = program_.module.rooms[id];
    // Not to know only makes the bounds looser, and to find out takes a path for each side.
    constexpr std::size_t kMostHoles = 16;
    if (room.holes.size() > kMostHoles || !program_.rooms[id].pieces.empty()) return false;
    Effort work = effort();
    const Outline outline(room.walkable, room.holes, work);
    connected_[id] = std::ranges::all_of(outline.sides(), [&](const Outline::Side& side) {
      const Point goal = outline.sides().front().from;
      return !side.ledge && floor(id).path(side.from, goal, work).back() == goal;
    });
  }
  return *connected_[id];
}

}  // namespace fabula::explore
