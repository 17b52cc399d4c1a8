#include "oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "vm/internals/internals.hpp"
#include "vm/save/snapshot.hpp"
#include "vm/support/bytes.hpp"

namespace fabula::proofs {
namespace {

/// Only the noise of floating point lies below this.
Point rounded(Point point) { return {std::round(point.x * 1e6) / 1e6 + 0.0, std::round(point.y * 1e6) / 1e6 + 0.0}; }

/// Takes out what tells only of the past: the clock, the last sentence, where the walks began, and the visits.
/// These games count only those of scripts with `counted` in their names, and only up to two.
void forgetThePast(save::Snapshot& save, const Module& module) {
  std::vector<std::pair<Micros, u32>> timers;
  for (const save::SavedTimer& timer : save.timers) timers.emplace_back(timer.due, timer.order);
  for (const save::SavedTask& task : save.tasks) {
    if (task.timer != kNone) timers.emplace_back(task.due, task.timer);
  }
  const auto rewind = [&](Micros& due, u32& order) {
    order = static_cast<u32>(std::ranges::count_if(timers, [&](auto other) { return other < std::pair(due, order); }));
    due -= save.now;
  };
  for (save::SavedTimer& timer : save.timers) rewind(timer.due, timer.order);
  for (save::SavedTask& task : save.tasks) {
    if (task.timer == kNone) continue;
    if (task.path.size() == 2 && task.due > task.began) {
      const double share = static_cast<double>(save.now - task.began) / static_cast<double>(task.due - task.began);
      const Point way = task.path[1] - task.path[0];
      task.path = {rounded(task.path[0] + Point{way.x * share, way.y * share}), rounded(task.path[1])};
      save.things[task.thing - 1].position = {};
    }
    task.began = task.path.size() > 2 ? task.began - save.now : 0;
    task.arguments.clear();
    rewind(task.due, task.timer);
  }
  for (save::SavedThing& thing : save.things) thing.position = rounded(thing.position);
  save.now = 0;
  save.random = 0;
  for (u32 script = 0; script < save.visits.size(); ++script) {
    const bool counted = module.scripts[ScriptId(script)].name.starts_with("counted");
    save.visits[script] = std::min<i64>(save.visits[script], counted ? 3 : 0);
  }
}

struct Move {
  enum class Kind : u8 { Start, Wait, Sentence, Begin, Finish, Click, Answer };
  Kind kind = Kind::Start;
  u32 index = 0;  ///< Of the verb, the point or the option; or the milliseconds.
  ThingId first, second;
};

struct Edge {
  u32 to = 0;
  Move::Kind move = Move::Kind::Start;
  bool waits() const { return move == Move::Kind::Wait; }
};

/// The game between two ticks, settled or not.
struct Node {
  u32 parent = kNone;
  Move move;
  std::vector<i64> rolls;
  std::vector<Edge> edges;
  bool expanded = false, settled = false, failed = false;
  std::ptrdiff_t endings = 0;
  bool finished = false, over = false;
  bool eventful = false;  ///< A timer is due within the next tick.
};

class Explorer final : Host, Observer {
 public:
  Explorer(const std::shared_ptr<const Game>& game, const Grid& grid)
      : module_(game->module()),
        grid_(grid),
        machine_(game, *this, {.maxSteps = kMaxSteps, .trace = Options::Trace::Nothing, .optimize = false}),
        schema_(save::schemaOf(module_)),
        hasFinal_(std::ranges::count(module_.conditions, Condition::Kind::FinalEnding, &Condition::kind) > 0) {
    machine_.observe(this, true);
  }

  Survey survey() {
    nodes_.push_back({.expanded = true});
    attempt(0, State(machine_.state()), {});
    while (!open_.empty() && nodes_.size() < grid_.maxStates) expandNext();
    found_.complete = open_.empty();
    found_.states = nodes_.size();

    const std::vector<bool> alive = leadingTo(false, [](const Node& node) { return node.finished || isOpen(node); });
    const auto isDeadEnd = [&](u32 id) {
      return nodes_[id].settled && !nodes_[id].over && !alive[id] && !found_.endings.empty();
    };
    const std::vector<bool> settles = leadingTo(true, [](const Node& node) { return node.settled || !node.expanded; });
    std::vector<bool> bad(nodes_.size());
    for (u32 id = 1; id < nodes_.size(); ++id) {
      if (isDeadEnd(id) && !found_.problems.contains("dead-end")) found_.problems["dead-end"] = playTo(id);
      bad[id] = isDeadEnd(id) || nodes_[id].failed;
      found_.moot |= !settles[id];
    }
    if (std::ranges::count(bad, true) > 0) found_.mischief = mischiefFor(bad);
    for (const Condition& condition : module_.conditions) {
      if (found_.complete && condition.kind != Condition::Kind::Never && !found_.endings.contains(condition.name)) {
        found_.problems["ending-unreachable"] = "";
      }
    }
    return found_;
  }

  Answer canFinish(const State& from) {
    machine_.restore(from);
    Internals::of(machine_).state.rolls.clear();
    arrive(kNone, {});
    while (!finished_ && !open_.empty() && nodes_.size() < grid_.maxStates) expandNext();
    return finished_ ? Answer::Yes : open_.empty() ? Answer::No : Answer::Unknown;
  }

 private:
  static bool isOpen(const Node& node) { return !node.expanded && !node.failed; }

  std::optional<i64> draw(i64 range) override {
    if (ranges_.size() == rolls_.size()) rolls_.push_back(0);
    ranges_.push_back(range);
    return rolls_[ranges_.size() - 1];
  }

  bool statement(FunctionId function, u32) override {
    scriptRan_ = scriptRan_ || module_.functions[function].kind == Function::Kind::Script;
    return false;
  }

  void expandNext() {
    const auto [id, state] = std::move(open_.front());
    open_.pop_front();
    nodes_[id].expanded = true;
    machine_.restore(state);
    moved_ = false;
    for (const Move& move : moves()) attempt(id, state, move);
  }

  std::vector<Move> moves() const {
    std::vector<Move> moves{{Move::Kind::Wait, static_cast<u32>(nextWait() / 1000)}};
    for (u32 option = 0; option < machine_.options().size(); ++option) moves.push_back({Move::Kind::Answer, option});
    if (!isSettled(machine_) && (machine_.busy() || machine_.state().tasks.cutscenes > 0)) return moves;
    if (machine_.whyNoSentence()) return moves;
    const std::vector<ThingId> things = machine_.view().reach();
    for (u32 verb = 0; verb < module_.verbs.size(); ++verb) {
      if (machine_.standsAlone(VerbId(verb))) moves.push_back({Move::Kind::Sentence, verb});
      for (const ThingId first : things) {
        moves.push_back({Move::Kind::Sentence, verb, first});
        if (module_.verbs[VerbId(verb)].implied) continue;
        if (grid_.pauses && takesStartAndWhole(module_, VerbId(verb), first))
          moves.push_back({Move::Kind::Begin, verb, first});
        const std::size_t seconds = tellsSecondsApart(VerbId(verb), first) ? things.size() : 1;
        for (const ThingId second : std::span(things).first(seconds))
          moves.push_back({Move::Kind::Sentence, verb, first, second});
      }
    }
    const Stage& stage = machine_.state().stage;
    for (const ThingId second : things) {
      if (stage.object && (stage.taken || std::ranges::count(things, stage.object) != 0))
        moves.push_back({Move::Kind::Finish, 0, second});
    }
    for (u32 point = 0; point < grid_.floor.size(); ++point) moves.push_back({Move::Kind::Click, point});
    return moves;
  }

  /// Without a trigger of two objects one second object does for all, since these games never ask for `noun2`.
  bool tellsSecondsApart(VerbId verb, ThingId first) const {
    return std::ranges::any_of(module_.scripts, [&](const Script& script) {
      return std::ranges::any_of(script.triggers, [&](const Trigger& trigger) {
        return trigger.verb == verb && trigger.objects.size() == 2 &&
               (!trigger.objects[0] || trigger.objects[0] == first);
      });
    });
  }

  /// A walk to where the walker stands is over in no time, but not before time is allowed to pass.
  Micros nextWait() const {
    const Timers& timers = machine_.state().tasks.timers;
    return !timers.empty() && timers.first().due == machine_.now() ? 0 : grid_.tick;
  }

  /// Inputs don't settle: that is only waiting, with a chance to act at each tick.
  void make(const Move& move) {
    Refusal refusal;
    switch (move.kind) {
      case Move::Kind::Start: machine_.start(); break;
      case Move::Kind::Wait: machine_.advance(Micros{move.index} * 1000); break;
      case Move::Kind::Sentence: refusal = machine_.sentence(VerbId(move.index), move.first, move.second); break;
      case Move::Kind::Begin: refusal = machine_.click(module_.verbs[VerbId(move.index)].name); [[fallthrough]];
      case Move::Kind::Finish: refusal = refusal ? refusal : machine_.click(module_.things[move.first].name); break;
      case Move::Kind::Click: refusal = machine_.walk(grid_.floor[move.index]); break;
      case Move::Kind::Answer: refusal = machine_.answer(Value::ofInt(move.index + 1)); break;
    }
    if (refusal) throw std::logic_error("a move is refused: " + *refusal);
    if (move.kind != Move::Kind::Wait) machine_.drain();
    machine_.run();
  }

  /// With every way in which the dice can fall.
  void attempt(u32 from, const State& state, const Move& move) {
    rolls_.clear();
    do {
      if (moved_) machine_.restore(state);
      ranges_.clear();
      scriptRan_ = false;
      make(move);
      // Most sentences start nothing, and a save for each of them would take most of the time.
      moved_ = move.kind != Move::Kind::Sentence || scriptRan_ || machine_.failure() || state.stage.object;
      if (moved_) {
        const u32 to = arrive(from, move);
        nodes_[from].edges.push_back({to, move.kind});
      }
      while (!rolls_.empty() && ++rolls_.back() == ranges_[rolls_.size() - 1]) rolls_.pop_back();
    } while (!rolls_.empty());
  }

  std::string identity() {
    if (machine_.failure()) return kindOf(*machine_.failure());
    save::Snapshot save = save::capture(Internals::of(machine_), std::move(schema_));
    schema_ = std::exchange(save.schema, {});
    forgetThePast(save, module_);
    ByteWriter writer;
    writer.write(save);
    return writer.take();
  }

  u32 arrive(u32 from, const Move& move) {
    const State& state = machine_.state();
    const auto endings = std::ranges::count(state.stage.reached, 1);
    found_.moot |= machine_.failure() && endings > nodes_[from].endings;
    const auto [known, added] = ids_.try_emplace(identity(), nodes_.size());
    const u32 id = known->second;
    if (!added) return id;
    Node& node = nodes_.emplace_back(Node{.parent = from, .move = move, .rolls = rolls_});
    if (machine_.failure()) {
      node.failed = true;
      found_.problems[kindOf(*machine_.failure())] = playTo(id);
      return id;
    }
    node.settled = isSettled(machine_);
    node.endings = endings;
    node.over = state.stage.over;
    const auto goal = std::ranges::find(module_.conditions, grid_.goal, &Condition::name) - module_.conditions.begin();
    node.finished = !grid_.goal.empty() ? state.stage.reached[ConditionId(goal)] != 0
                    : hasFinal_         ? node.over
                                        : endings > 0;
    node.eventful = !state.tasks.timers.empty() && state.tasks.timers.first().due <= state.now + grid_.tick;
    finished_ |= node.finished;
    for (const ConditionId ending : state.stage.reached.ids()) {
      const std::string& name = module_.conditions[ending].name;
      if (state.stage.reached[ending] != 0 && !found_.endings.contains(name)) found_.endings[name] = playTo(id);
    }
    if (!state.stage.over) open_.emplace_back(id, state);
    return id;
  }

  std::string lineOf(const Move& move) const {
    switch (move.kind) {
      case Move::Kind::Start: return "start &\n";
      case Move::Kind::Wait: return fmt::format("wait {}ms\n", move.index);
      case Move::Kind::Click:
        return fmt::format("walk {} {} &\n", grid_.floor[move.index].x, grid_.floor[move.index].y);
      case Move::Kind::Answer: return fmt::format("answer {} &\n", move.index + 1);
      case Move::Kind::Begin:
        return fmt::format("click {} &\nclick {} &\n", module_.verbs[VerbId(move.index)].name,
                           module_.things[move.first].name);
      case Move::Kind::Finish: return fmt::format("click {} &\n", module_.things[move.first].name);
      case Move::Kind::Sentence: break;
    }
    const Verb& verb = module_.verbs[VerbId(move.index)];
    const auto word = [&](ThingId thing) { return thing ? module_.things[thing].name + ' ' : ""; };
    return fmt::format("{}{} {}{}&\n", verb.implied ? "" : "do ", verb.name, word(move.first), word(move.second));
  }

  std::string playTo(u32 id) const {
    std::string play;
    for (; nodes_[id].parent != kNone; id = nodes_[id].parent) {
      std::string lines;
      for (const i64 roll : nodes_[id].rolls) lines += fmt::format("roll {}\n", roll);
      play.insert(0, lines + lineOf(nodes_[id].move));
    }
    return play;
  }

  std::vector<bool> leadingTo(bool onlyByWaiting, bool (*isGoal)(const Node&)) const {
    std::vector<std::vector<u32>> sources(nodes_.size());
    std::vector<u32> open;
    for (u32 id = 0; id < nodes_.size(); ++id) {
      if (isGoal(nodes_[id])) open.push_back(id);
      for (const Edge& edge : nodes_[id].edges) {
        if (edge.waits() || !onlyByWaiting) sources[edge.to].push_back(id);
      }
    }
    std::vector<bool> leads(nodes_.size());
    while (!open.empty()) {
      const u32 id = open.back();
      open.pop_back();
      if (!leads[id]) open.insert(open.end(), sources[id].begin(), sources[id].end());
      leads[id] = true;
    }
    return leads;
  }

  /// Whether a player who refrains from one kind of mischief still comes to a bad node.
  bool comesToGrief(const std::vector<bool>& bad, Mischief without) const {
    std::vector<bool> seen(2 * nodes_.size());
    std::vector<std::pair<u32, bool>> open;  // With whether something has just happened.
    for (const Edge& edge : nodes_[0].edges) open.emplace_back(edge.to, true);
    while (!open.empty()) {
      const auto [id, atInstant] = open.back();
      open.pop_back();
      if (seen[2 * id + atInstant]) continue;
      seen[2 * id + atInstant] = true;
      if (bad[id]) return true;
      const Node& node = nodes_[id];
      const bool refrains = (without == Mischief::PlayingOn && node.endings > 0) ||
                            (without == Mischief::Interrupting && !node.settled) ||
                            (without == Mischief::ActingBetweenTimers && !atInstant);
      for (const Edge& edge : node.edges) {
        // Strolling about is one more way to pass the time.
        const bool strolls = without == Mischief::ActingBetweenTimers && edge.move == Move::Kind::Click;
        if (edge.waits() || !(refrains || strolls)) open.emplace_back(edge.to, !edge.waits() || node.eventful);
      }
    }
    return false;
  }

  Mischief mischiefFor(const std::vector<bool>& bad) const {
    for (const Mischief mischief : {Mischief::PlayingOn, Mischief::Interrupting, Mischief::ActingBetweenTimers}) {
      if (!comesToGrief(bad, mischief)) return mischief;
    }
    return Mischief::Anything;
  }

  const Module& module_;
  const Grid& grid_;
  Machine machine_;
  save::Schema schema_;
  bool hasFinal_;

  std::vector<Node> nodes_;
  std::unordered_map<std::string, u32> ids_;
  std::deque<std::pair<u32, State>> open_;
  Survey found_;
  bool finished_ = false;

  std::vector<i64> rolls_, ranges_;  ///< Of the move that is being made.
  bool scriptRan_ = false;
  bool moved_ = false;  ///< The machine is no longer in the state that is being expanded.
};

}  // namespace

bool takesStartAndWhole(const Module& module, VerbId verb, ThingId first) {
  bool start = false, whole = false;
  for (const Script& script : module.scripts) {
    for (const Trigger& trigger : script.triggers) {
      start |= trigger.verb == verb && trigger.objects == std::vector{first} && !trigger.alone;
      whole |= trigger.verb == verb && trigger.objects.size() == 2;
    }
  }
  return start && whole;
}

Survey survey(const std::shared_ptr<const Game>& game, const Grid& grid) { return Explorer(game, grid).survey(); }

Answer canFinish(const std::shared_ptr<const Game>& game, const State& from, const Grid& grid) {
  return Explorer(game, grid).canFinish(from);
}

}  // namespace fabula::proofs
