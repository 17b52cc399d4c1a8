#include <algorithm>
#include <set>

#include "vm/explore/route.hpp"
#include "vm/explore/sketch.hpp"

namespace fabula::explore {
namespace {

constexpr std::size_t kFewNodes = 50'000;

bool isWon(const Control& control) { return control.won; }

class BySets final : public Search {
 public:
  explicit BySets(Model& model) : model_(model), graph_(model), sets_(graph_.sets()) {}

  void explore() override {
    graph_.explore();
    ranksAreCheap_ = sets_.nodeCount() < kFewNodes;
    explored_ = true;
  }
  bool reached(u32 situation) const override { return graph_.reached(situation) != Diagrams::kEmpty; }

  double positions() override {
    std::map<u32, Diagrams::Set> byControl;
    for (u32 situation = 1; situation < graph_.size(); ++situation) {
      if (!model_.isPosition(situation)) continue;
      Diagrams::Set& all = byControl[model_.controlOf(situation)];
      all = sets_.unite(all, graph_.reached(situation));
    }
    double total = 0;
    for (const auto& [control, set] : byControl) total += sets_.count(set);
    return total;
  }

  Guide toward(const ControlTest& target, Ways ways) override {
    if (ways >= Ways::Sure && explored_ && !blind_) graph_.spot();
    auto layers = std::make_shared<Layers>(graph_);
    layers->aimAt(target);
    return guideBy(std::move(layers), ways);
  }

  Guide towardWinning() override {
    return [this](const Position& position) { return alive().hint(position); };
  }
  bool isSurelyAlive(const Position& position) override {
    const Spotlight& spotlight = graph_.spotlight();
    if (!spotlight.isOn()) return (model_.isDeterminate() ? alive() : sure()).hint(position).has_value();
    // Only this view is sure to stand for it: another may be reached by a play that leaves fewer rooms to lie in.
    return !blind_ && sets_.contains(sure().all(position.situation), position.values, spotlight.forgotten());
  }

  bool isDead(const Position& position) override {
    if (deathless_) return false;
    const Diagrams::Set dead = sets_.subtract(graph_.reached(position.situation), alive().all(position.situation));
    return graph_.contains(dead, graph_.viewsOf(position));
  }

  bool isDeadWithout(const Position& position, u32 place) override {
    Graph graph(model_, [](u32) { return true; });
    graph.seed(position.situation, graph.sets().single(graph.spotlight().memberFor(position.values, place)));
    return !model_.control(position.situation).won && !graph.mayWin();
  }

  std::vector<u32> fatalMoves() override {
    if (!alive_ && (deathless_ = mayAlwaysGoOn({}))) return {};
    doomed_ = deadEnds();
    doomed_->addPossible([&](const Graph::Arc& arc) { return isSettling(model_, arc.from, moveOf(arc)); }, false,
                         &alive());
    for (u32 to = 0; to < graph_.size(); ++to) {
      for (const u32 id : graph_.arcsInto(to)) {
        const Graph::Arc& arc = graph_.arc(id);
        if (doomed_->all(to) == Diagrams::kEmpty) break;
        const Diagrams::Set sources = sets_.preimage(alive().all(arc.from), doomed_->all(to), graph_.exitOf(arc).any);
        if (sources != Diagrams::kEmpty) fatal_[arc.move].emplace_back(arc, sources);
      }
    }
    std::vector<u32> moves;
    for (const auto& [move, arcs] : fatal_) moves.push_back(move);
    return moves;
  }

  Guide towardDeadEnd(u32 fatalMove, Ways ways) override {
    auto layers = std::make_shared<Layers>(graph_);
    const auto isPatient = [&](const auto& fatal) { return !isHasty(model_, fatal.first.from, moveOf(fatal.first)); };
    const bool patient = ways <= Ways::Calm && std::ranges::any_of(fatal_.at(fatalMove), isPatient);
    for (const auto& fatal : fatal_.at(fatalMove)) {
      if (!patient || isPatient(fatal)) layers->widen(fatal.first.from, fatal.second, fatalMove);
    }
    const Guide before = guideBy(std::move(layers), ways);
    if (!before) return nullptr;
    return [before, after = doomed_](const Position& position) {
      std::optional<Hint> hint = after->hint(position);
      if (!hint && (hint = before(position))) hint->rank += after->count();
      return hint;
    };
  }

  void favour(ConditionId ending) override { graph_.favour(ending); }
  std::optional<u32> unproven() override {
    ratchets_.emplace(graph_);
    if (model_.isDeterminate() && !graph_.spotlight().isOn())
      return mayAlwaysGoOn({}) ? std::nullopt : alive().firstLeftOut();
    if (graph_.phase() != Graph::Phase::Spotting) {
      if (const std::optional<u32> lost = lostWithAllInReach()) return lost;
      graph_.sketch(sketchViews(graph_));
      if (!firstUnsure()) return std::nullopt;
      sure_.reset();
      alive_.reset();
      graph_.spot();
      ratchets_.emplace(graph_);
    } else if (!mayAlwaysGoOn(graph_.patientPart(false))) {
      // What is possible costs less than what is sure.
      if (const std::optional<u32> lost = alive().firstLeftOut()) return lost;
    }
    return firstUnsure();
  }

 private:
  const Layers& sure() {
    if (!sure_) {
      auto layers = std::make_unique<Layers>(graph_);
      layers->aimAt(isWon);
      layers->addSure(false);
      sure_ = std::move(layers);
    }
    return *sure_;
  }

  std::optional<u32> firstUnsure() {
    Layers layers(graph_);
    layers.aimAt(isWon);
    layers.addSure(false, &*ratchets_);
    return layers.firstLeftOut();
  }

  /// Whether each position, or each of a patient player's, may lead to a win or turn a ratchet.
  bool mayAlwaysGoOn(const std::vector<bool>& patient) {
    if (!ratchets_) return false;
    Layers layers(graph_);
    layers.aimAt(isWon);
    layers.aimAt(*ratchets_);
    patient.empty() ? layers.addAllPossible() : layers.addPatient(patient);
    return !layers.firstLeftOut(patient);
  }

  /// Most dead ends have nothing to do with where things lie, and show before any is spotted.
  std::optional<u32> lostWithAllInReach() {
    const std::vector<bool> part = graph_.patientPart(false);
    if (mayAlwaysGoOn(part)) return std::nullopt;
    Layers layers(graph_);
    layers.aimAt(isWon);
    layers.addPatient(part);
    if (!layers.firstLeftOut(part)) return std::nullopt;
    layers.addPossible([](const Graph::Arc&) { return true; }, false);
    alive_ = std::make_unique<Layers>(std::move(layers));
    blind_ = alive_->firstLeftOut().has_value();
    return alive_->firstLeftOut();
  }

  const Move& moveOf(const Graph::Arc& arc) const { return model_.moveOf(graph_.wayOf(arc)); }

  std::function<bool(const Graph::Arc&)> calmArcs() const {
    return [this, part = graph_.patientPart(false)](const Graph::Arc& arc) {
      return part[arc.from] && !isHasty(model_, arc.from, moveOf(arc)) && !isLucky(model_, arc.from, moveOf(arc));
    };
  }

  Guide guideBy(std::shared_ptr<Layers> layers, Ways ways) {
    if (ways == Ways::First) return ranksAreCheap_ ? nullptr : retrace(graph_, std::move(layers));
    if (ways == Ways::Sure) layers->addSure(true);
    const Layers::Reading direct = &Spotlight::Readings::direct;
    // Where the real game may take another course, the guide must know more than one way.
    if (ways != Ways::Sure) layers->addPossible(calmArcs(), model_.isDeterminate(), nullptr, direct);
    if (ways == Ways::Any)
      layers->addPossible([](const Graph::Arc&) { return true; }, model_.isDeterminate(), nullptr, direct);
    return [layers = std::move(layers)](const Position& position) { return layers->hint(position); };
  }

  const Layers& alive() {
    if (!alive_) {
      auto layers = std::make_unique<Layers>(graph_);
      layers->aimAt(isWon);
      // What is sure is possible, and a head start.
      if (sure_) layers->takeOver(*sure_);
      layers->addAllPossible();
      alive_ = std::move(layers);
    }
    return *alive_;
  }

  std::shared_ptr<Layers> deadEnds() {
    auto layers = std::make_shared<Layers>(graph_);
    for (u32 situation = 1; situation < graph_.size(); ++situation) {
      if (model_.mustLeadOn(situation))
        layers->widen(situation, sets_.subtract(graph_.reached(situation), alive().all(situation)), kNone);
    }
    return layers;
  }

  Model& model_;
  Graph graph_;
  Diagrams& sets_;
  bool explored_ = false;
  bool blind_ = false;          ///< Dead ends have been found with nothing spotted, and the sets must stay as they are.
  bool deathless_ = false;      ///< Each position may lead to an ending, though that isn't sure.
  bool ranksAreCheap_ = false;  ///< And they never lose their way, as a route can.
  std::optional<Ratchets> ratchets_;
  std::unique_ptr<Layers> sure_, alive_;
  std::shared_ptr<Layers> doomed_;  ///< What is dead, and may settle so.
  std::map<u32, std::vector<std::pair<Graph::Arc, Diagrams::Set>>>
      fatal_;  ///< By move, with the living that take them.
};

}  // namespace

std::unique_ptr<Search> searchBySets(Model& model) { return std::make_unique<BySets>(model); }

}  // namespace fabula::explore
