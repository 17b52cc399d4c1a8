#include "vm/explore/layers.hpp"

#include <algorithm>

namespace fabula::explore {

bool Layers::grow(u32 situation, Set wider, u32 move) {
  if (wider == all(situation)) return false;
  memory_->take(2 * sizeof(Layer));
  bySituation_[situation].push_back({wider, {count_++, move}});
  return true;
}

std::optional<u32> Layers::firstLeftOut(const std::vector<bool>& part) const {
  for (u32 situation = 1; situation < graph_.size(); ++situation) {
    if (graph_.model().mustLeadOn(situation) && (part.empty() || part[situation]) &&
        graph_.sets().subtract(graph_.found(situation), all(situation)) != Diagrams::kEmpty)
      return situation;
  }
  return std::nullopt;
}

void Layers::addPatient(const std::vector<bool>& patient) {
  const Model& model = graph_.model();
  addPossible(
      [&](const Graph::Arc& arc) { return patient[arc.from] && !isHasty(model, arc.from, model.move(arc.move)); },
      false);
}

void Layers::addAllPossible() {
  addPatient(graph_.patientPart(false));
  addPossible([](const Graph::Arc&) { return true; }, false);
}

void Layers::aimAt(const ControlTest& target) {
  for (u32 situation = 0; situation < graph_.size(); ++situation) {
    if (target(graph_.model().control(situation))) widen(situation, graph_.reached(situation), kNone);
  }
}

void Layers::aimAt(Ratchets& ratchets) {
  for (u32 to = 0; to < graph_.size(); ++to) {
    for (const u32 id : graph_.arcsInto(to)) {
      const Graph::Arc& arc = graph_.arc(id);
      grow(arc.from, graph_.sets().image(graph_.reached(arc.from), ratchets.turnedBy(arc.tree).any, all(arc.from)),
           kNone);
    }
  }
}

std::optional<Hint> Layers::hint(const Position& position) const {
  if (position.situation >= bySituation_.size()) return std::nullopt;
  const std::vector<Layer>& layers = bySituation_[position.situation];
  // A failure has no values.
  if (graph_.model().control(position.situation).kind == Control::Kind::Failed && !layers.empty())
    return layers[0].hint;
  if (layers.empty()) return std::nullopt;
  const std::vector<Spotlight::View> views = graph_.viewsOf(position);
  const auto found =
      std::ranges::partition_point(layers, [&](const Layer& layer) { return !graph_.contains(layer.set, views); });
  return found == layers.end() ? std::nullopt : std::optional(found->hint);
}

void Layers::addPossible(const std::function<bool(const Graph::Arc&)>& passes, bool untilStart, const Layers* except,
                         Reading reading) {
  Agendas work;
  const std::vector<Turn> turns = graph_.turnsBackwards();
  std::vector<std::vector<u32>> arcsInto(graph_.size());
  const auto noteGrowth = [&](u32 situation) {
    const bool postponed = graph_.isPostponed(situation);
    for (const u32 id : arcsInto[situation]) work.add(id, postponed ? Turn{Urgency::Errand} : turns[id]);
  };
  for (u32 situation = 0; situation < graph_.size(); ++situation) {
    for (const u32 id : graph_.arcsInto(situation)) {
      if (passes(graph_.arc(id))) arcsInto[situation].push_back(id);
    }
    if (all(situation) != Diagrams::kEmpty) noteGrowth(situation);
  }
  for (auto next = work.take(); next && !(untilStart && isFull(0)); next = work.take()) {
    const Graph::Arc& arc = graph_.arc(*next);
    graph_.budget().pause();
    graph_.budget().spend(5);
    Set wider =
        graph_.sets().preimage(graph_.reached(arc.from), all(arc.to), graph_.exitOf(arc).*reading, all(arc.from));
    if (except != nullptr && wider != all(arc.from))
      wider = graph_.sets().unite(all(arc.from), graph_.sets().subtract(wider, except->all(arc.from)));
    if (grow(arc.from, wider, arc.move)) noteGrowth(arc.from);
  }
}

}  // namespace fabula::explore
