#include <algorithm>
#include <set>
#include <unordered_map>

#include "vm/explore/diagram.hpp"
#include "vm/explore/search.hpp"

namespace fabula::explore {
namespace {

using Set = Diagrams::Set;
constexpr Set kEmpty = Diagrams::kEmpty;

/// Situations that have work left, in turn, each once.
class Agenda {
 public:
  bool empty() const { return queue_.empty(); }
  void add(u32 situation) {
    if (situation >= queued_.size()) queued_.resize(situation + 1);
    if (!queued_[situation]) queue_.push_back(situation);
    queued_[situation] = true;
  }
  u32 take() {
    const u32 situation = queue_.front();
    queue_.pop_front();
    queued_[situation] = false;
    return situation;
  }

 private:
  std::deque<u32> queue_;
  std::vector<bool> queued_;
};

/// Whether a rule must lead somewhere whatever the timing, or only may.
enum class Certainty : u8 { Must, May };

/// The positions from which a target can be reached, in the order in which they were found. A layer holds the
/// layers before it, and its rule takes each of its other positions into an earlier layer of some situation.
struct Layers {
  struct Layer {
    Set set;
    u32 rule;  ///< None for the target itself.
    u32 rank;
  };
  std::vector<std::vector<Layer>> bySituation;
  u32 count = 0;
  Agenda agenda, walking;

  Set all(u32 situation) const { return bySituation[situation].empty() ? kEmpty : bySituation[situation].back().set; }
};

/// Keeps a set of valuations for each situation. What a rule adds to one is first spread by the rules that write
/// nothing, such as walking: rooms then share one diagram, and a puzzle's work isn't done again for each.
class BySets final : public Search {
 public:
  BySets(Model& model, Budget& budget)
      : model_(model), budget_(budget), memory_(budget), sets_(model.stepper().variables().size(), budget) {}

  void explore() override {
    takeInRules();
    addReached(0, sets_.single(model_.start().values));
    while (!agenda_.empty()) {
      const u32 situation = agenda_.take();
      while (places_[situation].done != places_[situation].reached) visit(situation);
    }
  }

  bool reached(u32 situation) const override {
    return situation < places_.size() && places_[situation].reached != kEmpty;
  }

  double positions() override {
    double total = 0;
    for (u32 situation = 1; situation < places_.size(); ++situation) {
      if (model_.situation(situation).isPosition()) total += sets_.count(places_[situation].reached);
    }
    return total;
  }

  std::optional<Replay> playTo(const std::vector<u32>& situations) override {
    const auto arrived = [&](const Position& at) { return std::ranges::count(situations, at.situation) != 0; };
    bool allWins = true;
    for (u32 situation = 0; situation < places_.size(); ++situation) {
      allWins &= !reached(situation) || mayWin(model_.situation(situation)) == arrived({situation});
    }
    for (const Certainty certainty : certainties()) {
      if (allWins && agenda_.empty()) {
        if (auto play = follow(winning(certainty), arrived)) return play;
        continue;
      }
      Layers layers = noLayers();
      for (const u32 situation : situations) {
        if (reached(situation)) widen(layers, situation, places_[situation].reached, kNone);
      }
      close(layers, certainty, true);
      if (auto play = follow(layers, arrived)) return play;
    }
    return std::nullopt;
  }

  std::vector<DeadEnd> deadEnds(std::size_t most) override {
    const Layers& alive = winning(Certainty::May);
    Layers dead = noLayers();
    for (u32 situation = 1; situation < places_.size(); ++situation) {
      if (!model_.situation(situation).isPosition()) continue;
      widen(dead, situation, sets_.subtract(places_[situation].reached, alive.all(situation)), kNone);
    }
    std::map<u32, std::vector<u32>> fatalRules;
    for (u32 rule = 0; rule < changes_.size() && dead.count > 0; ++rule) {
      const Rule& of = model_.rules()[rule];
      if (sources(rule, alive.all(of.from), dead, Certainty::May) != kEmpty) fatalRules[of.move].push_back(rule);
    }
    std::vector<DeadEnd> found;
    std::set<u32> reported;
    std::size_t tries = 0;
    for (const auto& [move, rules] : fatalRules) {
      if (found.size() == most || ++tries > 2 * most) break;
      std::optional<Replay> play = playToDeadEnd(rules, alive, dead);
      if (!play || !reported.insert(play->lastMove()).second) continue;
      const bool sharp = ringOf(winning(Certainty::Must), play->previous()) != nullptr;
      found.push_back({std::move(*play), sharp});
    }
    return found;
  }

  std::optional<u32> unproven() override {
    const Layers& sure = winning(Certainty::Must);
    for (auto situation = static_cast<u32>(places_.size()); situation-- > 0;) {
      if (model_.situation(situation).isPosition() && sure.all(situation) != places_[situation].reached)
        return situation;
    }
    return std::nullopt;
  }

 private:
  struct Place {
    Set reached = kEmpty;
    Set done = kEmpty;  ///< What `reached` was when its rules were last applied.
    std::vector<u32> out, walksOut, in, walksIn;
  };

  std::vector<Certainty> certainties() const {
    if (model_.exact()) return {Certainty::Must};
    return {Certainty::Must, Certainty::May};
  }

  void takeInRules() {
    places_.resize(model_.stepper().situationCount());
    for (auto id = static_cast<u32>(changes_.size()); id < model_.rules().size(); ++id) {
      const Rule& rule = model_.rules()[id];
      const bool walks = std::ranges::all_of(rule.outcomes, [](const Outcome& one) { return one.writes.empty(); });
      std::vector<Diagrams::Change> changes;
      for (const Outcome& outcome : rule.outcomes) changes.push_back(sets_.change(rule.guard, outcome.writes));
      changes_.push_back(std::move(changes));
      (walks ? places_[rule.from].walksOut : places_[rule.from].out).push_back(id);
      for (const Outcome& outcome : rule.outcomes) {
        std::vector<u32>& in = walks ? places_[outcome.situation].walksIn : places_[outcome.situation].in;
        if (in.empty() || in.back() != id) in.push_back(id);
      }
    }
  }

  static bool allows(const std::vector<u64>& masks, const Fact& fact) {
    return (masks[fact.variable] >> fact.value % 64 & 1) != 0;
  }

  void visit(u32 situation) {
    const Set set = places_[situation].reached;
    places_[situation].done = set;
    const std::span<Model::Tree> trees = model_.trees(situation);
    if (trees.empty()) return;
    if (set != masked_) masks_ = sets_.valueMasks(set);
    masked_ = set;
    for (Model::Tree& tree : trees) {
      Facts path;
      learnBelow(situation, tree, tree.root, path);
    }
    takeInRules();
    walking_.add(situation);
    walk();
    for (const u32 rule : places_[situation].out) {
      const Facts& guard = model_.rules()[rule].guard;
      if (!std::ranges::all_of(guard, [&](const Fact& fact) { return allows(masks_, fact); })) continue;
      apply(rule);
      walk();
    }
  }

  /// Runs the move on the VM for some position on each path that the set has and the tree lacks.
  void learnBelow(u32 situation, Model::Tree& tree, u32 node, Facts& path) {
    budget_.spend(2);
    if (node == Model::kUnlearned) {
      const Set members = path.empty() ? masked_ : sets_.image(masked_, sets_.change(path, {}));
      if (members == kEmpty) return;
      model_.leaf(tree, {situation, sets_.anyMember(members)});
      node = tree.root;
      for (const Fact& fact : path) node = model_.node(node).child(fact.value);
    }
    const u32 variable = model_.node(node).variable;
    if (variable == kNone) return;
    const u32 values = model_.stepper().variables().valueCount(variable);
    for (u32 value = 0; value < values; ++value) {
      if (!allows(masks_, {variable, value})) continue;
      path.push_back({variable, value});
      learnBelow(situation, tree, model_.node(node).child(value), path);
      path.pop_back();
    }
  }

  void apply(u32 id) {
    const Rule& rule = model_.rules()[id];
    const Set from = places_[rule.from].reached;
    budget_.spend(3);
    for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
      addReached(rule.outcomes[at].situation, sets_.image(from, changes_[id][at]));
    }
  }

  void addReached(u32 situation, Set more) {
    const Set all = sets_.unite(places_[situation].reached, more);
    if (std::exchange(places_[situation].reached, all) == all) return;
    agenda_.add(situation);
    walking_.add(situation);
  }

  void walk() {
    while (!walking_.empty()) {
      for (const u32 rule : places_[walking_.take()].walksOut) apply(rule);
    }
  }

  Layers noLayers() const { return {.bySituation = std::vector<std::vector<Layers::Layer>>(places_.size())}; }

  void widen(Layers& layers, u32 situation, Set more, u32 rule) {
    const Set all = sets_.unite(layers.all(situation), more);
    if (all == layers.all(situation)) return;
    memory_.reserve(layers.bySituation[situation], 1);
    layers.bySituation[situation].push_back({all, rule, layers.count++});
    layers.agenda.add(situation);
    layers.walking.add(situation);
  }

  /// The members of `within` that the rule takes into the layers.
  Set sources(u32 id, Set within, const Layers& layers, Certainty certainty) {
    const Rule& rule = model_.rules()[id];
    budget_.spend(3);
    Set some = kEmpty;
    for (std::size_t at = 0; at < rule.outcomes.size(); ++at) {
      const Set these = sets_.preimage(within, layers.all(rule.outcomes[at].situation), changes_[id][at]);
      if (certainty == Certainty::Must) within = these;
      if (certainty == Certainty::May) some = sets_.unite(some, these);
    }
    return certainty == Certainty::Must ? within : some;
  }

  /// Adds layers until there are no more, or until one holds the start.
  void close(Layers& layers, Certainty certainty, bool untilStart) {
    const auto stepBack = [&](u32 id) {
      const Rule& rule = model_.rules()[id];
      const Set within = places_[rule.from].reached;
      if (layers.all(rule.from) == within) return;
      // Letting time pass is no move that a play could name, so no proof leans on it.
      if (certainty == Certainty::Must && model_.move(rule.move).kind == Move::Kind::Elapse) return;
      widen(layers, rule.from, sources(id, within, layers, certainty), id);
    };
    const auto walkBack = [&] {
      while (!layers.walking.empty()) std::ranges::for_each(places_[layers.walking.take()].walksIn, stepBack);
    };
    walkBack();
    while (!layers.agenda.empty() && !(untilStart && layers.all(0) != kEmpty)) {
      for (const u32 rule : places_[layers.agenda.take()].in) {
        stepBack(rule);
        walkBack();
      }
    }
  }

  const Layers& winning(Certainty certainty) {
    std::optional<Layers>& known = certainty == Certainty::Must || model_.exact() ? mustWin_ : mayWin_;
    if (!known) {
      Layers layers = noLayers();
      for (u32 situation = 0; situation < places_.size(); ++situation) {
        if (mayWin(model_.situation(situation))) widen(layers, situation, places_[situation].reached, kNone);
      }
      close(layers, certainty, false);
      known = std::move(layers);
    }
    return *known;
  }

  /// The first that holds the position, or null.
  const Layers::Layer* ringOf(const Layers& layers, const Position& position) const {
    if (position.situation >= layers.bySituation.size()) return nullptr;
    const std::vector<Layers::Layer>& all = layers.bySituation[position.situation];
    const auto found = std::ranges::partition_point(
        all, [&](const Layers::Layer& layer) { return !sets_.contains(layer.set, position.values); });
    return found == all.end() ? nullptr : &*found;
  }

  std::optional<Replay> playToDeadEnd(const std::vector<u32>& fatal, const Layers& alive, const Layers& dead) {
    for (const Certainty certainty : certainties()) {
      Layers layers = noLayers();
      for (const u32 rule : fatal) {
        const u32 from = model_.rules()[rule].from;
        widen(layers, from, sources(rule, alive.all(from), dead, certainty), rule);
      }
      close(layers, certainty, true);
      if (auto play = follow(layers, [&](const Position& at) { return ringOf(dead, at) != nullptr; })) return play;
    }
    return std::nullopt;
  }

  /// Plays the real game down the layers. Where its timing doesn't oblige, tries other moves, new positions first.
  std::optional<Replay> follow(const Layers& layers, const Replay::Test& arrived) {
    constexpr int kMostDetours = 300;
    std::multimap<std::pair<u32, u32>, Replay> layer;
    std::map<Position, u32> visits;
    if (layers.all(0) != kEmpty) layer.emplace(std::pair(0, 0), Replay(model_));
    for (int detours = 0; !layer.empty() && detours < kMostDetours; ++detours) {
      Replay play = std::move(layer.extract(layer.begin()).mapped());
      while (!arrived(play.position()) && descend(play, layers, arrived)) {
      }
      if (arrived(play.position())) return play;
      for (const u32 rule : rulesAt(play.position())) {
        Replay next = play;
        if (!next.step(model_.rules()[rule], [&](const Position& at) { return arrived(at) || ringOf(layers, at); }))
          continue;
        if (arrived(next.position())) return next;
        layer.emplace(std::pair(visits[next.position()]++, ringOf(layers, next.position())->rank), std::move(next));
      }
      while (layer.size() > kMostDetours) layer.erase(std::prev(layer.end()));
    }
    return std::nullopt;
  }

  bool descend(Replay& play, const Layers& layers, const Replay::Test& arrived) {
    const Layers::Layer& layer = *ringOf(layers, play.position());
    return play.step(model_.rules()[layer.rule], [&](const Position& next) {
      const Layers::Layer* inner = ringOf(layers, next);
      return arrived(next) || (inner != nullptr && inner->rank < layer.rank);
    });
  }

  std::vector<u32> rulesAt(const Position& position) const {
    std::vector<u32> rules = places_[position.situation].out;
    rules.insert(rules.end(), places_[position.situation].walksOut.begin(), places_[position.situation].walksOut.end());
    std::erase_if(rules, [&](u32 rule) {
      return !std::ranges::all_of(model_.rules()[rule].guard,
                                  [&](const Fact& fact) { return position.values[fact.variable] == fact.value; });
    });
    return rules;
  }

  Model& model_;
  Budget& budget_;
  Account memory_;
  Diagrams sets_;
  std::vector<Place> places_;                           ///< For each situation.
  std::vector<std::vector<Diagrams::Change>> changes_;  ///< For each rule and outcome.
  Agenda agenda_, walking_;
  Set masked_ = kEmpty;  ///< The set that is being visited.
  std::vector<u64> masks_;
  std::optional<Layers> mustWin_, mayWin_;
};

}  // namespace

std::unique_ptr<Search> searchBySets(Model& model, Budget& budget) { return std::make_unique<BySets>(model, budget); }

}  // namespace fabula::explore
