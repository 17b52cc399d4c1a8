// unwalkable-target

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"
#include "vm/stage/floor.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

bool movesPlayer(const ir::Expr& expr) {
  return isBuiltin(expr, Builtin::SetRoom) || isBuiltin(expr, Builtin::SetRoomAt) ||
         isBuiltin(expr, Builtin::SetLocation);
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
        travels_(module_.things.size()) {
    for (const Room& room : module_.rooms) floors_.emplace_back(room);
    linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) {
      if (call.builtin() != Builtin::SetLocation) return;
      const u32 thing = namedRow(body[argument(body, call, 0)]);
      anyTravels_ |= thing == kNone;
      if (thing != kNone) travels_[thing] = true;
    });
    if (module_.player) travels_[module_.player.index] = true;
  }

  void lint() {
    for (const ThingId id : module_.things.ids()) {
      const Thing& thing = module_.things[id];
      const ir::Placement& placement = linter_.program.placements[id];
      if (placement.walkspot) lintPoint(*thing.walkspot, thing.room, placement.walkspot);
      if (placement.at && id == module_.player) lintPoint(thing.position, module_.startRoom, placement.at);
    }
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
  }

 private:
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
      for (const ir::StmtId child : (*body_)[stmt.children]) room = walk(child, room);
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

  RoomId lintCall(const ir::Expr& call, RoomId room) {
    if (call.kind != ir::ExprKind::Builtin) return room;
    const u32 row = call.items.count > 0 ? namedRow((*body_)[argument(*body_, call, 0)]) : kNone;
    const bool isPlayer = row != kNone && row == module_.player.index;
    switch (call.builtin()) {
      case Builtin::SetRoomAt:
        if (row != kNone) lintArguments(call, RoomId(row));
        [[fallthrough]];
      case Builtin::SetRoom: return RoomId(row);
      case Builtin::SetLocation: return isPlayer || row == kNone ? RoomId() : room;
      case Builtin::WaitEvent:
      case Builtin::Delay: return {};
      case Builtin::WalkToPos: lintArguments(call, isPlayer ? room : homeOf(ThingId(row))); return room;
      default: return room;
    }
  }

  void lintArguments(const ir::Expr& call, RoomId room) {
    const ir::ExprId across = argument(*body_, call, 1), down = argument(*body_, call, 2);
    const std::optional<Value> x = ir::evaluate(module_, *body_, across), y = ir::evaluate(module_, *body_, down);
    if (!x || !y || !x->isNumber() || !y->isNumber()) return;
    lintPoint({x->number(), y->number()}, room,
              body_->span((*body_)[across].extent).to(body_->span((*body_)[down].extent)));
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
  std::vector<bool> moves_;    ///< By function.
  std::vector<bool> travels_;  ///< By thing.
  bool anyTravels_ = false;
  Table<RoomId, Floor> floors_;
  const ir::Body* body_ = nullptr;
  bool scriptMoves_ = false;
};

}  // namespace

void lintFloors(Linter& linter) {
  const auto bounded = [](const Room& room) { return !room.walkable.empty() || !room.holes.empty(); };
  if (std::ranges::any_of(linter.module.rooms, bounded)) Floors(linter).lint();
}

}  // namespace fabula::linting
