// unwalkable-target

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/floor_parts.hpp"
#include "compiler/lint/linter.hpp"
#include "compiler/lint/players.hpp"
#include "vm/stage/floor.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

bool movesPlayer(const ir::Expr& expr) {
  return isBuiltin(expr, Builtin::SetRoom) || isBuiltin(expr, Builtin::SetRoomAt) ||
         isBuiltin(expr, Builtin::SetLocation) || isBuiltin(expr, Builtin::SetPlayer);
}

std::string pointText(Point point) {
  return fmt::format("({}, {})", formatReal(std::round(point.x * 100) / 100),
                     formatReal(std::round(point.y * 100) / 100));
}

class Floors {
 public:
  explicit Floors(Linter& linter)
      : linter_(linter),
        module_(linter.module),
        moves_(linter.findHolders(movesPlayer, [](const ir::Body&, const ir::Stmt&) { return false; })),
        travels_(module_.things.size()),
        placed_(module_.things.size()),
        walkers_(module_.things.size()),
        accesses_(module_.rooms.size()) {
    for (const Thing& thing : module_.things) {
      if (thing.floorOf) rooms_[thing.floorOf].walkable.push_back(thing.floor);
    }
    for (const Room& room : rooms_) floors_.emplace_back(room);
    linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) {
      if (call.builtin() == Builtin::WalkToObj) noteWalk(body, call);
      if (call.builtin() != Builtin::SetLocation && call.builtin() != Builtin::SetPosition) return;
      const u32 thing = namedRow(body[argument(body, call, 0)]);
      const bool leaves = call.builtin() == Builtin::SetLocation;
      anyTravels_ |= thing == kNone && leaves && !players_.isPlayer(body[argument(body, call, 0)]);
      if (thing != kNone) (leaves ? travels_ : placed_)[thing] = true;
    });
    for (const ThingId id : module_.things.ids()) {
      if (players_.mayPlay(id.index)) travels_[id.index] = true;
    }
  }

  void lint() {
    for (const ThingId id : module_.things.ids()) {
      const Thing& thing = module_.things[id];
      const ir::Placement& placement = linter_.program.placements[id];
      if (placement.walkspot) lintPoint(*thing.walkspot, thing.room, placement.walkspot);
      if (placement.at && players_.mayPlay(id.index))
        lintPoint(thing.position, id == module_.player ? module_.startRoom : thing.room, placement.at);
      const bool othersOnly = walkers_[id.index] == kOthers;
      if (thing.walkspot && staysPut(id) && !othersOnly)
        targets_.push_back({*thing.walkspot, thing.room, placement.walkspot});
    }
    if (module_.player) arrive(module_.startRoom, module_.things[module_.player].position);
    for (const FunctionId id : module_.functions.ids()) {
      body_ = &linter_.program.bodies[id];
      if (module_.functions[id].kind == Function::Kind::Script) continue;
      for (const ir::Expr& expr : body_->exprs) lintCall(expr, {});
    }
    for (const Script& script : module_.scripts) {
      body_ = &linter_.program.bodies[script.body];
      scriptMoves_ = moves_[script.body.index];
      if (body_->root && !body_->damaged) walk(body_->root, roomAtStart(script));
    }
    if (!module_.player || linter_.program.damaged) return;
    for (const Target& target : targets_) lintTarget(target);
  }

 private:
  /// A point that the player is sent to. Without a room, it may be in any.
  struct Target {
    Point at;
    RoomId room;
    Span span;
  };

  /// How the player comes onto a room's floor.
  struct Access {
    bool anywhere = false;
    std::vector<Point> arrivals;
    std::optional<FloorParts> parts;
    std::set<u32> reached;
  };

  /// Who walks to a thing by its name.
  enum Walkers : u8 { kPlayer = 1, kOthers = 2 };

  void noteWalk(const ir::Body& body, const ir::Expr& call) {
    const u32 goal = namedRow(body[argument(body, call, 1)]);
    if (goal != kNone) walkers_[goal] |= players_.mayBePlayer(body[argument(body, call, 0)]) ? kPlayer : kOthers;
  }

  bool staysPut(ThingId thing) const { return homeOf(thing) && !placed_[thing.index]; }

  /// Without a room it may be any, and without a point anywhere.
  void arrive(RoomId room, std::optional<Point> at) {
    Access& access = room ? accesses_[room] : everywhere_;
    access.anywhere = access.anywhere || !at;
    if (at) access.arrivals.push_back(*at);
  }

  bool isCutOff(Point point, RoomId room) {
    Access& access = accesses_[room];
    // A room that the player never enters has a warning of its own.
    if (access.anywhere || everywhere_.anywhere || access.arrivals.empty()) return false;
    if (!access.parts) {
      access.parts.emplace(rooms_[room]);
      for (const Access* source : {&access, &everywhere_}) {
        for (const Point at : source->arrivals) access.reached.insert(access.parts->partOf(floors_[room].nearest(at)));
      }
    }
    return !access.reached.contains(access.parts->partOf(point));
  }

  void lintTarget(const Target& target) {
    RoomId cutOff;
    const u32 first = target.room ? target.room.index : 0;
    for (u32 index = first; index < (target.room ? first + 1 : module_.rooms.size()); ++index) {
      const RoomId room(index);
      if (!floors_[room].contains(target.at)) continue;
      if (!isCutOff(target.at, room)) return;
      cutOff = room;
    }
    if (!cutOff) return;
    linter_
        .warn(Code::UnwalkableTarget, target.span,
              fmt::format("{} is on a part of the floor of the room {} that the player can't get to",
                          pointText(target.at), quoted(module_.rooms[cutOff].name)))
        .suggest("join the parts of the floor, or use a point on one where the player starts or arrives");
  }

  /// None if it may be in several.
  RoomId homeOf(ThingId thing) const {
    return !thing || anyTravels_ || travels_[thing.index] ? RoomId() : module_.things[thing].room;
  }

  RoomId roomOf(const Trigger& trigger) const {
    if (trigger.kind == Trigger::Kind::Enter) return trigger.room;
    for (const ThingId object : trigger.objects) {
      if (homeOf(object) && !module_.things[object].item) return homeOf(object);
    }
    return trigger.kind == Trigger::Kind::Event && trigger.event == "start" ? module_.startRoom : RoomId();
  }

  RoomId roomAtStart(const Script& script) const {
    if (script.triggers.empty() || !linter_.callers()[script.body.index].empty()) return {};
    const RoomId room = roomOf(script.triggers.front());
    const auto agrees = [&](const Trigger& trigger) { return roomOf(trigger) == room; };
    return std::ranges::all_of(script.triggers, agrees) ? room : RoomId();
  }

  /// Takes and gives the room that the player is known to be in, if any.
  RoomId walk(ir::StmtId id, RoomId room) {
    const ir::Stmt& stmt = (*body_)[id];
    if (stmt.kind == StmtKind::Evaluate) return lintCall((*body_)[stmt.value], room);
    if (stmt.kind == StmtKind::Run) return moves_[stmt.index] ? RoomId() : room;
    if (stmt.kind == StmtKind::Block || stmt.kind == StmtKind::Cutscene) {
      const std::span<const ir::StmtId> children = (*body_)[stmt.children];
      for (std::size_t at = 0; at < children.size(); ++at) {
        placedNext_ = at + 1 < children.size() && (*body_)[children[at]].kind == StmtKind::Evaluate &&
                      placesPlayer((*body_)[children[at + 1]]);
        room = walk(children[at], room);
      }
      return room;
    }
    const bool overlaps = stmt.kind >= StmtKind::All && stmt.kind <= StmtKind::Loop;
    if (stmt.kind == StmtKind::Loop || (overlaps && scriptMoves_)) room = {};
    RoomId inner = room, after = room;
    forEachChild(*body_, stmt, [&](ir::StmtId child) {
      const RoomId next = walk(child, inner);
      if (stmt.kind == StmtKind::Loop || stmt.kind == StmtKind::Once) inner = next;
      if (next != room) after = {};
    });
    return after;
  }

  bool placesPlayer(const ir::Stmt& stmt) const {
    if (stmt.kind != StmtKind::Evaluate || !isBuiltin((*body_)[stmt.value], Builtin::SetPosition)) return false;
    return players_.isPlayer((*body_)[argument(*body_, (*body_)[stmt.value], 0)]);
  }

  RoomId lintCall(const ir::Expr& call, RoomId room) {
    if (call.kind == ir::ExprKind::Call && moves_[call.index]) return {};
    if (call.kind != ir::ExprKind::Builtin) return room;
    const auto rowAt = [&](u32 index) { return namedRow((*body_)[argument(*body_, call, index)]); };
    const u32 row = call.items.count > 0 ? rowAt(0) : kNone;
    const bool isPlayer = call.items.count > 0 && players_.isPlayer((*body_)[argument(*body_, call, 0)]);
    switch (call.builtin()) {
      case Builtin::SetRoomAt:
        if (row != kNone) lintArguments(call, RoomId(row));
        arrive(RoomId(row), pointOf(call));
        return RoomId(row);
      case Builtin::SetRoom:
        // The player keeps coordinates from the room before.
        if (!placedNext_) arrive(RoomId(row), std::nullopt);
        return RoomId(row);
      case Builtin::SetPosition:
        if (isPlayer || row == kNone) arrive(room, pointOf(call));
        return room;
      case Builtin::SetLocation:
        if (!isPlayer && row != kNone) return room;
        arrive(RoomId(rowAt(1)), std::nullopt);
        return {};
      case Builtin::SetPlayer: arrive({}, std::nullopt); return {};
      case Builtin::WaitEvent:
      case Builtin::Delay: return {};
      case Builtin::WalkToPos:
        lintArguments(call, isPlayer ? room : homeOf(ThingId(row)));
        if (const auto point = pointOf(call); point && isPlayer) targets_.push_back({*point, room, spanOfPoint(call)});
        return room;
      case Builtin::WalkToObj:
        if (const ThingId goal(rowAt(1)); isPlayer && staysPut(goal) && !module_.things[goal].walkspot) {
          const Thing& thing = module_.things[goal];
          const Span named = body_->span((*body_)[argument(*body_, call, 1)].extent);
          if (linter_.program.placements[goal].at) targets_.push_back({thing.position, thing.room, named});
        }
        return room;
      default: return room;
    }
  }

  std::optional<Point> pointOf(const ir::Expr& call) const {
    const std::optional<Value> x = ir::evaluate(module_, *body_, argument(*body_, call, 1));
    const std::optional<Value> y = ir::evaluate(module_, *body_, argument(*body_, call, 2));
    if (!x || !y || !x->isNumber() || !y->isNumber()) return std::nullopt;
    return Point{x->number(), y->number()};
  }

  Span spanOfPoint(const ir::Expr& call) const {
    const auto spanAt = [&](u32 index) { return body_->span((*body_)[argument(*body_, call, index)].extent); };
    return spanAt(1).to(spanAt(2));
  }

  void lintArguments(const ir::Expr& call, RoomId room) {
    if (const std::optional<Point> point = pointOf(call)) lintPoint(*point, room, spanOfPoint(call));
  }

  void lintPoint(Point point, RoomId room, Span span) {
    if (module_.rooms.size() == 1) room = RoomId(0);
    if (room && !floors_[room].contains(point)) {
      linter_
          .warn(Code::UnwalkableTarget, span,
                fmt::format("{} is off the floor of the room {}", pointText(point), quoted(module_.rooms[room].name)))
          .suggest("the nearest point on it is " + pointText(floors_[room].nearest(point)));
    } else if (!room && std::ranges::none_of(floors_, [&](const Floor& floor) { return floor.contains(point); })) {
      linter_.warn(Code::UnwalkableTarget, span, fmt::format("{} is off the floor of every room", pointText(point)));
    }
  }

  Linter& linter_;
  const Module& module_;
  Players players_{linter_};
  Table<RoomId, Room> rooms_ = module_.rooms;  ///< With all their pieces of floor.
  std::vector<bool> moves_;                    ///< By function.
  std::vector<bool> travels_;                  ///< By thing.
  std::vector<bool> placed_;                   ///< Likewise: by setPosition.
  std::vector<u8> walkers_;                    ///< Likewise.
  Table<RoomId, Access> accesses_;
  Access everywhere_;
  std::vector<Target> targets_;
  bool anyTravels_ = false;
  Table<RoomId, Floor> floors_;
  const ir::Body* body_ = nullptr;
  bool scriptMoves_ = false;
  bool placedNext_ = false;  ///< The statement after this call sets the player's position.
};

}  // namespace

void lintFloors(Linter& linter) {
  const auto bounded = [](const Room& room) { return !room.walkable.empty() || !room.holes.empty(); };
  const auto isPiece = [](const Thing& thing) { return bool(thing.floorOf); };
  if (std::ranges::any_of(linter.module.rooms, bounded) || std::ranges::any_of(linter.module.things, isPiece))
    Floors(linter).lint();
}

}  // namespace fabula::linting
