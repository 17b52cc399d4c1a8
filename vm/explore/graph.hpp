#pragma once

#include "vm/explore/agendas.hpp"
#include "vm/explore/search.hpp"
#include "vm/explore/spotlight.hpp"

namespace fabula::explore {

/// The situations of a model, each with the set of valuations that is reached there.
///
/// What a rule adds to one set is first spread along the light arcs, which leave the story's variables alone, such as
/// walking: rooms then share one diagram, and a puzzle's work isn't done again for each.
class Graph {
 public:
  using Set = Diagrams::Set;
  using Relation = Diagrams::Relation;
  using Phase = Spotlight::Phase;

  /// A tree's rules as relations.
  struct Relations {
    struct Exit : Spotlight::Readings {
      Relation sure = Diagrams::kNever;  ///< The rules with no other outcome.
      bool light = true;
      u32 astray = kNone;  ///< The place of an item that all of the rules leave or find astray.
    };
    std::vector<Exit> exits;
    std::vector<std::vector<std::pair<u32, Relation>>> split;  ///< For each other rule, its outcomes and their exits.
    Relation domain = Diagrams::kNever;                        ///< Where some rule applies.
    Relation guessing = Diagrams::kNever;                      ///< Where it does by a guess.
    u32 rulesSeen = 0;
  };
  struct Arc {
    u32 from = 0, way = 0, exit = 0;
    u32 tree = 0, move = 0;
    u32 to = kNone;  ///< Once some position has taken it.
    Turn turn;
  };
  /// A situation's set, once an arc had added to it.
  struct Growth {
    Set set = Diagrams::kEmpty;
    u32 arc = kNone;  ///< None for a seed.
    u32 time = 0;
  };
  /// In place of the arc, for what has come along several that change nothing.
  static constexpr u32 kGathered = kNone - 1;

  /// With a test of the rules, it learns none, and takes only those that pass.
  explicit Graph(Model& model, std::function<bool(u32 rule)> allowed = nullptr);

  /// These positions take the place of the start.
  void seed(u32 situation, Set set);
  /// Throws Stop, after which all else tells of what has been found so far.
  void explore();
  /// In place of that: whether the views that are seeded may lead to an ending or to the unknown.
  bool mayWin();
  /// After `explore`, adds the views in which an item is spotted. Throws Stop.
  void spot();
  /// Or else, these sets stand for them all, until the views are spotted after all.
  void sketch(const std::vector<Set>& sets);
  bool hasAllViews() const { return phase_ == Phase::Spotting || !unsketched_.empty(); }
  /// What is reached, without what a sketch has added.
  Set found(u32 situation) const { return unsketched_.empty() ? reached(situation) : unsketched_[situation]; }
  Phase phase() const { return phase_; }
  Phase phaseAt(u32 time) const;

  Model& model() const { return model_; }
  Diagrams& sets() { return sets_; }
  Budget& budget() const { return budget_; }
  u32 size() const { return static_cast<u32>(places_.size()); }
  Set reached(u32 situation) const { return situation < size() ? places_[situation].reached : Diagrams::kEmpty; }
  Spotlight& spotlight() { return spotlight_; }
  std::vector<Spotlight::View> viewsOf(const Position& position) const {
    return spotlight_.viewsOf(position.values, phase_);
  }
  /// Whether it has any of them.
  bool contains(Set set, std::span<const Spotlight::View> views) const;
  /// The variables for where the objects of a sentence lie.
  std::array<u32, 2> objectsOf(const Move& move) const;
  /// Where some guess at what lies somewhere leaves the move without effect.
  Relation refusalsOf(u32 tree);
  /// Whether some inputs are left out there. The same positions make them once the slack has gone, so they could only
  /// add sure ways out.
  bool isLean(u32 situation) const { return places_[situation].lean; }
  /// A situation may get a way for a lane's new clock after its last visit. None of its positions has that clock.
  const Relations& relations(u32 tree) const { return tree < relations_.size() ? relations_[tree] : noRelations_; }
  const Model::Way& wayOf(const Arc& arc) const { return model_.knownWays(arc.from)[arc.way]; }
  const Relations::Exit& exitOf(const Arc& arc) const { return relations_[arc.tree].exits[arc.exit]; }
  /// The situations that a player comes to who lets the game settle before acting. Most are others.
  std::vector<bool> patientPart(bool awaits) const;
  /// The situations that lead to each other by such arcs.
  std::vector<std::vector<u32>> groupsBy(const std::function<bool(const Arc&)>& joins) const;
  /// For each rule, whether it is `asked` about and some position meets its guard.
  std::vector<bool> applicableRules(const std::function<bool(u32 rule)>& asked);
  /// Those that some position takes.
  const std::vector<u32>& arcsInto(u32 situation) const { return places_[situation].in; }
  const std::vector<Growth>& historyOf(u32 situation) const { return places_[situation].history; }
  /// For each arc, when it is worked on by a search that starts from the end.
  std::vector<Turn> turnsBackwards() const;
  void favour(ConditionId ending) { favoured_ = ending; }
  /// Whether such a search leaves what leads there for last.
  bool isPostponed(u32 situation) const {
    const Control& control = model_.control(situation);
    return favoured_ && control.won && std::ranges::count(control.endings, favoured_) == 0;
  }
  const Arc& arc(u32 id) const { return arcs_[id]; }

 private:
  struct Place {
    Set reached = Diagrams::kEmpty;
    std::vector<u32> in, out;
    /// Light arcs alone lead from here to a position, and from a position to here.
    bool endsLight = false, startsLight = false;
    bool lean = false;
    std::vector<u32> exitsSeen;  ///< For each way.
    u32 edition = 0;             ///< Of its control and the relations, when its arcs were listed.
    std::vector<Growth> history;
  };

  /// What is yet to be added to each of a tree's relations.
  using Additions = std::map<Relation*, std::vector<Relation>>;

  bool work(Urgency until);
  void advance(Phase phase);
  void learn(u32 situation);
  void listArcs(u32 situation);
  void takeInRules(u32 tree);
  void takeInRule(const Rule& rule, u32 tree, Additions& additions);
  bool isNeedless(const Arc& arc) const;
  void awaken(u32 variable);
  void visit(u32 situation);
  void follow(u32 id);
  void grow(u32 situation, Set set, u32 arc);
  void markLightMoves(const Arc& arc);
  bool isPatientAndLight(const Arc& arc) const;
  void gather();
  bool isImplied(const Arc& arc);
  Urgency urgencyOf(const Arc& arc) const;
  Urgency urgencyBackwards(const Arc& arc) const;
  std::vector<u32> errands() const;

  Model& model_;
  std::function<bool(u32)> allowed_;
  Budget& budget_;
  Account memory_;
  Diagrams sets_;
  Spotlight spotlight_;
  Phase phase_;
  ConditionId favoured_;
  std::vector<u32> phasesAt_;         ///< When each later phase began.
  std::map<u32, Relation> refusals_;  ///< By tree.
  std::vector<Set> unsketched_;
  std::vector<Place> places_;
  std::vector<Relations> relations_;
  const Relations noRelations_;
  /// A variable sleeps until a rule changes it: relations leave it out, so that they needn't go down to its level.
  std::vector<bool> awake_;
  std::vector<std::set<u32>> sleepersIn_;  ///< For each, the trees that have left it out.
  std::vector<u32> stale_;                 ///< Trees whose relations are to be made afresh.
  struct Learned {
    Set set = Diagrams::kEmpty;
    u32 edition = 0;
  };
  std::vector<Learned> learned_;  ///< For each control.
  std::vector<Arc> arcs_;
  /// An arc's number is even here, and a situation that may have more to learn is odd.
  Agendas work_;
  u32 time_ = 0, awakened_ = 0, taken_ = 0, twinsAt_ = 0;
  bool won_ = false;                     ///< Some arc has led to such a control.
  bool scattered_ = false;               ///< An item has gone astray since the last walk.
  std::vector<std::vector<u32>> twins_;  ///< The situations that lead to each other without a change.
  std::unordered_map<Relation, std::pair<Set, Set>> covered_;  ///< A set, and one that holds its image.
};

}  // namespace fabula::explore
