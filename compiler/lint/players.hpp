#pragma once

#include "compiler/lint/linter.hpp"

namespace fabula::linting {

/// Who can have control.
class Players {
 public:
  explicit Players(const Linter& linter) : first_(linter.module.player), playable_(linter.module.things.size()) {
    if (first_) playable_[first_.index] = true;
    bool any = false;
    linter.forEachBuiltin([&](FunctionId, const ir::Body& body, const ir::Expr& call) {
      if (call.builtin() != Builtin::SetPlayer) return;
      const u32 row = namedRow(body[argument(body, call, 0)]);
      switches_ = true;
      any = any || row == kNone;
      if (row != kNone) playable_[row] = true;
    });
    for (const ThingId id : linter.module.things.ids()) {
      if (any && linter.module.things[id].character) playable_[id.index] = true;
    }
  }

  bool mayPlay(u32 thing) const { return thing != kNone && playable_[thing]; }
  bool isPlayer(const ir::Expr& thing) const {
    return isBuiltin(thing, Builtin::CurrentPlayer) || (first_ && !switches_ && namedRow(thing) == first_.index);
  }
  bool mayBePlayer(const ir::Expr& thing) const { return isPlayer(thing) || mayPlay(namedRow(thing)); }

 private:
  ThingId first_;
  std::vector<bool> playable_;
  bool switches_ = false;
};

}  // namespace fabula::linting
