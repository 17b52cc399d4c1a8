// item-unobtainable, room-unreachable and never-shown
//
// Facts such as "this script can run" and "the player can get to this room" follow from one another by rules. The rules
// err towards "can": they ignore conditions, and take it that any event may be fired and any routine called.

#include <fmt/core.h>

#include "compiler/lint/linter.hpp"
#include "compiler/lint/players.hpp"

namespace fabula::linting {
namespace {

/// Facts, and rules that make one true once all of their premises are.
class Rules {
 public:
  /// Gives the first of so many new facts.
  u32 addFacts(std::size_t count) {
    watchers_.resize(watchers_.size() + count);
    return static_cast<u32>(watchers_.size() - count);
  }

  void add(u32 fact, const std::vector<u32>& premises = {}) {
    for (const u32 premise : premises) watchers_[premise].push_back(static_cast<u32>(rules_.size()));
    rules_.push_back({fact, static_cast<u32>(premises.size())});
  }

  std::vector<bool> solve() {
    std::vector<bool> holds(watchers_.size());
    std::vector<u32> pending;
    for (const Rule& rule : rules_) {
      if (rule.missing == 0) pending.push_back(rule.fact);
    }
    while (!pending.empty()) {
      const u32 fact = pending.back();
      pending.pop_back();
      if (holds[fact]) continue;
      holds[fact] = true;
      for (const u32 rule : watchers_[fact]) {
        if (--rules_[rule].missing == 0) pending.push_back(rules_[rule].fact);
      }
    }
    return holds;
  }

 private:
  struct Rule {
    u32 fact, missing;
  };
  std::vector<Rule> rules_;
  Edges watchers_;
};

class Reach {
 public:
  explicit Reach(Linter& linter) : linter_(linter), module_(linter.module), scriptOf_(module_.functions.size()) {}

  void lint() {
    addFunctions();
    linter_.forEachBuiltin(
        [&](FunctionId id, const ir::Body& body, const ir::Expr& call) { addEffect(id, body, call); });
    for (const RoomId id : module_.rooms.ids()) addRoom(id);
    for (const ThingId id : module_.things.ids()) addThing(id);
    holds_ = rules_.solve();
    for (const RoomId id : module_.rooms.ids()) lintRoom(id);
    for (const ThingId id : module_.things.ids()) lintThing(id);
  }

 private:
  void addFunctions() {
    for (const ScriptId id : module_.scripts.ids()) {
      const Script& script = module_.scripts[id];
      scriptOf_[script.body] = id;
      for (const u32 runner : linter_.callers()[script.body.index])
        rules_.add(runs_ + script.body.index, {runs_ + runner});
      for (const Trigger& trigger : script.triggers) {
        std::vector<u32> premises;
        if (trigger.room) premises.push_back(entered_ + trigger.room.index);
        for (const ThingId object : trigger.objects) {
          if (object) premises.push_back(inReach_ + object.index);
          if (object) awaited_.insert(object);
        }
        rules_.add(runs_ + script.body.index, premises);
      }
    }
    for (const FunctionId id : module_.functions.ids()) {
      // A trigger or a `run` with an error in it is missing here.
      if (!scriptOf_[id] || linter_.program.damaged) rules_.add(runs_ + id.index);
    }
  }

  void addEffect(FunctionId function, const ir::Body& body, const ir::Expr& call) {
    const auto grants = [&](u32 facts, u32 anyFact, u32 index) {
      const ir::Expr& named = body[argument(body, call, index)];
      if (named.type == kError) return;
      for (const u32 row : rowsOf(function, named)) {
        const u32 fact = row == kNone ? anyFact : facts + row;
        rules_.add(fact, {runs_ + function.index});
        sites_.try_emplace(fact, body.span(call.extent));
      }
    };
    const auto obtains = [&](u32 index) {
      grants(obtained_, isNoun(body[argument(body, call, index)]) ? nounObtained_ : anyObtained_, index);
    };
    switch (call.builtin()) {
      case Builtin::InventoryAdd: return obtains(0);
      case Builtin::InventoryAddTo: return obtains(1);
      case Builtin::SetPlayer: return grants(played_, anyPlayed_, 0);
      case Builtin::ShowThing: return grants(shown_, anyShown_, 0);
      case Builtin::Show: return shownByName_.add(module_, body, argument(body, call, 0));
      case Builtin::SetRoom:
      case Builtin::SetRoomAt: return grants(entered_, anyEntered_, 0);
      case Builtin::SetLocation: {
        const ir::Expr& moved = body[argument(body, call, 0)];
        if (!players_.isPlayer(moved)) grants(met_, anyMet_, 0);
        if (namedRow(moved) == kNone || players_.mayBePlayer(moved)) grants(entered_, anyEntered_, 1);
        return;
      }
      default: return;
    }
  }

  static bool isNoun(const ir::Expr& thing) {
    return isBuiltin(thing, Builtin::Noun1) || isBuiltin(thing, Builtin::Noun2);
  }

  /// The things or rooms that an argument can be. kNone stands for any.
  std::vector<u32> rowsOf(FunctionId function, const ir::Expr& named) const {
    if (!isNoun(named) || !scriptOf_[function] || !linter_.callers()[function.index].empty()) return {namedRow(named)};
    const std::size_t position = named.builtin() == Builtin::Noun1 ? 0 : 1;
    std::vector<u32> rows;
    for (const Trigger& trigger : module_.scripts[scriptOf_[function]].triggers) {
      if (trigger.kind == Trigger::Kind::AnySentence) rows.push_back(kNone);
      if (position < trigger.objects.size()) rows.push_back(trigger.objects[position].index);
    }
    return rows;
  }

  void addRoom(RoomId id) {
    const Room& room = module_.rooms[id];
    rules_.add(entered_ + id.index, {anyEntered_});
    if (id == module_.startRoom || linter_.mayBeInBrokenText(room.name, linter_.nameSpan(room.location, room.name))) {
      rules_.add(entered_ + id.index);
    }
  }

  void addThing(ThingId id) {
    const Thing& thing = module_.things[id];
    const u32 index = id.index;
    if (linter_.mayBeInBrokenText(shortName(thing.name), linter_.nameSpan(thing.location, shortName(thing.name)))) {
      for (const u32 facts : {obtained_, shown_}) rules_.add(facts + index);
    }
    if (!thing.hidden || shownByName_.mayBe(thing.name)) rules_.add(shown_ + index);
    if (id == module_.player) rules_.add(met_ + index);
    if (thing.carrier) rules_.add(obtained_ + index);
    if (thing.character) {
      rules_.add(played_ + index, {anyPlayed_});
      rules_.add(entered_ + thing.room.index, {played_ + index});
    }
    if (thing.room) rules_.add(met_ + index, {entered_ + thing.room.index});
    rules_.add(shown_ + index, {anyShown_});
    rules_.add(met_ + index, {anyMet_});
    if (!isScenery(id)) rules_.add(inReach_ + index, {met_ + index, shown_ + index});
    rules_.add(inReach_ + index, {obtained_ + index});
    rules_.add(obtained_ + index, {anyObtained_});
    rules_.add(obtained_ + index, {nounObtained_, inReach_ + index});
  }

  bool isScenery(ThingId id) const { return module_.things[id].scenery && !players_.mayPlay(id.index); }

  void explain(Diagnostic& warning, u32 fact, const std::string& effect) {
    const auto site = sites_.find(fact);
    if (site == sites_.end()) {
      warning.suggest(fmt::format("some script needs {}", quoted(effect)));
    } else {
      warning.note(site->second, "the player can never make this run");
    }
  }

  void lintRoom(RoomId id) {
    if (holds_[entered_ + id.index]) return;
    const Room& room = module_.rooms[id];
    explain(linter_.warn(Code::RoomUnreachable, linter_.nameSpan(room.location, room.name),
                         fmt::format("the player can never get to the room {}", quoted(room.name))),
            entered_ + id.index, "setRoom(" + room.name + ')');
  }

  void lintThing(ThingId id) {
    const Thing& thing = module_.things[id];
    const Span span = linter_.nameSpan(thing.location, shortName(thing.name));
    if (thing.item && !holds_[obtained_ + id.index]) {
      explain(linter_.warn(Code::ItemUnobtainable, span,
                           fmt::format("the item {} can never get into the inventory", quoted(thing.name))),
              obtained_ + id.index, "inventoryAdd(" + thing.name + ')');
    } else if (!thing.item && awaited_.contains(id) && isScenery(id)) {
      linter_
          .warn(Code::NeverShown, span,
                fmt::format("a trigger names {}, but the art makes it scenery", quoted(thing.name)))
          .suggest("take out its '\"hotspot\": false'");
    } else if (!thing.item && awaited_.contains(id) && !holds_[shown_ + id.index] &&
               !sites_.contains(shown_ + id.index)) {
      explain(linter_.warn(Code::NeverShown, span,
                           thing.exit ? fmt::format("the exit {} is hidden, and nothing shows it", quoted(thing.name))
                                      : fmt::format("a trigger names {}, but it is hidden and nothing shows it",
                                                    quoted(thing.name))),
              shown_ + id.index, "show(" + thing.name + ')');
    }
  }

  Linter& linter_;
  const Module& module_;
  Rules rules_;
  const u32 runs_ = rules_.addFacts(module_.functions.size());
  const u32 entered_ = rules_.addFacts(module_.rooms.size());
  const u32 obtained_ = rules_.addFacts(module_.things.size());
  const u32 shown_ = rules_.addFacts(module_.things.size());
  const u32 met_ = rules_.addFacts(module_.things.size());  ///< In a room with the player.
  const u32 inReach_ = rules_.addFacts(module_.things.size());
  const u32 nounObtained_ = rules_.addFacts(1);  ///< Whichever thing the player names.
  const u32 anyEntered_ = rules_.addFacts(1), anyObtained_ = rules_.addFacts(1);
  const u32 anyShown_ = rules_.addFacts(1), anyMet_ = rules_.addFacts(1);
  const u32 played_ = rules_.addFacts(module_.things.size()), anyPlayed_ = rules_.addFacts(1);
  Players players_{linter_};
  Table<FunctionId, ScriptId> scriptOf_;
  NamePatterns shownByName_;
  std::set<ThingId> awaited_;
  std::map<u32, Span> sites_;  ///< For a fact: the first effect that would bring it about.
  std::vector<bool> holds_;
};

}  // namespace

void lintReach(Linter& linter) {
  if (!linter.module.rooms.empty() || !linter.module.things.empty()) Reach(linter).lint();
}

}  // namespace fabula::linting
