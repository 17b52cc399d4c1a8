#pragma once

#include <deque>

#include "vm/explore/diagram.hpp"
#include "vm/explore/search.hpp"

namespace fabula::explore {

/// In which order arcs are worked on. Each later kind mostly finds its work done, or has it in fewer, larger pieces.
enum class Urgency : u8 {
  Midway,  ///< It goes on with a move that has begun, so that the next move can build on the whole of this one.
  Inner,   ///< Within a conversation, which is gone through before the world hears of it.
  Light,   ///< The whole move leaves the story's variables alone, as walking does.
  Visit,   ///< No arc, but a situation that may have more to learn.
  Plain,
  Long,   ///< Into a cut.
  Hasty,  ///< An input before the game has settled.
  Slack,  ///< From a zone in which a clock has time left: the same can be done without.
};

/// Numbers that have work left, each once for each urgency. Those of one urgency are taken together, but plain ones
/// by their kind, so that a move that can be made in many places adds to the sets once.
class Agendas {
 public:
  void add(u32 id, Urgency urgency, u32 kind = 0) {
    Level& level = levels_[static_cast<u8>(urgency)];
    if (urgency != Urgency::Plain && urgency != Urgency::Inner) kind = 0;
    if (kind >= level.byKind.size()) level.byKind.resize(kind + 1);
    if (id >= level.queued.size()) level.queued.resize(id + 1);
    if (level.queued[id]) return;
    level.queued[id] = true;
    if (level.byKind[kind].empty()) level.kinds.push_back(kind);
    level.byKind[kind].push_back(id);
  }

  std::optional<u32> take() {
    if (next_ == batch_.size()) {
      level_ = std::ranges::find_if(levels_, [](const Level& level) { return !level.kinds.empty(); });
      if (level_ == levels_.end()) return std::nullopt;
      batch_.clear();
      batch_.swap(level_->byKind[level_->kinds.back()]);
      level_->kinds.pop_back();
      next_ = 0;
    }
    level_->queued[batch_[next_]] = false;
    return batch_[next_++];
  }

 private:
  struct Level {
    std::vector<u32> kinds;  ///< The newest is next, so that a chain of puzzles is followed to its end.
    std::vector<std::vector<u32>> byKind;
    std::vector<bool> queued;
  };
  using Levels = std::array<Level, 8>;

  Levels levels_;
  Levels::iterator level_ = {};
  std::vector<u32> batch_;
  std::size_t next_ = 0;
};

/// The situations of a model, each with the set of valuations that is reached there.
///
/// What a rule adds to one set is first spread along the light arcs, which leave the story's variables alone, such as
/// walking: rooms then share one diagram, and a puzzle's work isn't done again for each.
class Graph {
 public:
  using Set = Diagrams::Set;
  using Relation = Diagrams::Relation;

  /// A tree's rules as relations.
  struct Relations {
    struct Exit {
      Relation any = Diagrams::kNever;
      Relation sure = Diagrams::kNever;  ///< The rules with no other outcome.
      bool light = true;
    };
    std::vector<Exit> exits;
    std::vector<std::vector<std::pair<u32, Relation>>> split;  ///< For each other rule, its outcomes and their exits.
    Relation domain = Diagrams::kNever;                        ///< Where some rule applies.
    u32 rulesSeen = 0;
  };
  struct Arc {
    u32 from = 0, way = 0, exit = 0;
    u32 to = kNone;  ///< Once some position has taken it.
    Urgency urgency = Urgency::Plain;
  };

  /// With a test of the rules, it learns none, and takes only those that pass.
  explicit Graph(Model& model, std::function<bool(u32 rule)> allowed = nullptr);

  /// These positions take the place of the start.
  void seed(u32 situation, Set set);
  /// Throws Stop, after which all else tells of what has been found so far.
  void explore();

  Model& model() const { return model_; }
  Diagrams& sets() { return sets_; }
  Budget& budget() const { return budget_; }
  u32 size() const { return static_cast<u32>(places_.size()); }
  Set reached(u32 situation) const { return situation < size() ? places_[situation].reached : Diagrams::kEmpty; }
  bool contains(Set set, const Position& position) const {
    return sets_.contains(set, position.values, model_.stepper().variables().forgotten());
  }
  const Relations& relations(u32 tree) const { return relations_[tree]; }
  const Model::Way& wayOf(const Arc& arc) const { return model_.knownWays(arc.from)[arc.way]; }
  const Relations::Exit& exitOf(const Arc& arc) const { return relations_[wayOf(arc).tree].exits[arc.exit]; }
  /// The situations that a player comes to who lets the game settle before acting. Most are others.
  std::vector<bool> patientPart(bool awaits) const;
  /// Whether some position meets the guard of each of these rules.
  std::vector<bool> applicableRules();
  /// Those that some position takes.
  const std::vector<u32>& arcsInto(u32 situation) const { return places_[situation].in; }
  u32 moveOf(const Arc& arc) const { return model_.tree(wayOf(arc).tree).move; }
  Urgency urgencyBackwards(u32 arc) const;
  const Arc& arc(u32 id) const { return arcs_[id]; }

 private:
  struct Place {
    Set reached = Diagrams::kEmpty;
    std::vector<u32> in, out;
    /// Light arcs alone lead from here to a position, and from a position to here.
    bool endsLight = false, startsLight = false;
    std::vector<u32> exitsSeen;  ///< For each way.
  };

  void learn(u32 situation);
  void takeInRules(u32 tree);
  void takeInRule(const Rule& rule, u32 tree);
  void awaken(u32 variable);
  void visit(u32 situation);
  void follow(u32 id);
  void noteGrowth(u32 situation);
  void markLightMoves(const Arc& arc);
  bool isPatientAndLight(const Arc& arc) const;
  Urgency urgencyOf(const Arc& arc) const;

  Model& model_;
  std::function<bool(u32)> allowed_;
  Budget& budget_;
  Account memory_;
  Diagrams sets_;
  std::deque<Place> places_;
  std::deque<Relations> relations_;
  /// A variable sleeps until a rule changes it: relations leave it out, so that they needn't go down to its level.
  std::vector<bool> awake_;
  std::vector<std::set<u32>> sleepersIn_;  ///< For each, the trees that have left it out.
  std::vector<u32> stale_;                 ///< Trees whose relations are to be made afresh.
  std::vector<Set> learnedFor_;            ///< For each control.
  std::deque<Arc> arcs_;
  /// An arc's number is even here, and a situation that may have more to learn is odd.
  Agendas work_;
  bool seeded_ = false;
};

/// The positions from which a target can be reached, in the order in which they were found. A layer holds the layers
/// before it, and its move takes each of its other positions towards an earlier layer of some situation.
class Layers {
 public:
  using Set = Diagrams::Set;

  explicit Layers(Graph& graph)
      : graph_(graph), memory_(std::make_unique<Account>(graph.budget())), bySituation_(graph.size()) {}

  Set all(u32 situation) const {
    return situation < bySituation_.size() && !bySituation_[situation].empty() ? bySituation_[situation].back().set
                                                                               : Diagrams::kEmpty;
  }
  u32 count() const { return count_; }
  bool isFull(u32 situation) const { return all(situation) == graph_.reached(situation); }
  /// Whether that adds anything. No move stands for the target itself.
  bool widen(u32 situation, Set more, u32 move);
  void takeOver(const Layers& other) {
    bySituation_ = other.bySituation_;
    count_ = other.count_;
  }
  void aimAt(const ControlTest& target);
  std::optional<Hint> hint(const Position& position) const;

  /// Adds what may lead to the layers along the arcs that pass, until nothing is left, or until the start is in.
  void addPossible(const std::function<bool(const Graph::Arc&)>& passes, bool untilStart,
                   const Layers* except = nullptr);
  /// Along all arcs, a patient player's first.
  void addAllPossible();
  /// Likewise for what the player can force.
  void addSure(bool untilStart);
  /// The first situation in which some position isn't in them.
  std::optional<u32> firstLeftOut() const;

 private:
  struct Layer {
    Set set;
    Hint hint;
  };

  Graph& graph_;
  std::unique_ptr<Account> memory_;
  std::vector<std::vector<Layer>> bySituation_;
  u32 count_ = 0;
};

}  // namespace fabula::explore
