#include "vm/explore/spotlight.hpp"

#include <algorithm>

namespace fabula::explore {

Spotlight::Spotlight(const Variables& variables, Diagrams& sets, Budget& budget)
    : variables_(variables), sets_(sets), memory_(budget), spot_(variables.spot()) {
  for (u32 variable = 0; variable < variables.size(); ++variable) {
    if (isOn() && variables.isPortable(variable)) places_.push_back(variable);
    if (variables.forgotten()[variable] != kNone) forgotten_.push_back({variable, variables.forgotten()[variable]});
  }
}

bool Spotlight::isPlace(Fact fact) const {
  return isOn() && variables_.isPortable(fact.variable) && fact.value < variables_.valueCount(fact.variable) &&
         fact.value != variables_.forgotten()[fact.variable] && RoomId(variables_.bits(fact));
}

/// For the views in which, of the items that the rule has to do with, this one is spotted, or none.
std::optional<Facts> Spotlight::guardOf(const Case& rule, u32 spotted, Guesses guesses) const {
  Facts guard;
  if (spotted != kNone) guard.push_back({spotted, kSpotted});
  for (const Fact& fact : rule.guard) {
    if (fact.variable == spotted) {
      if (!isPlace(fact)) return std::nullopt;
      guard.push_back({spot_, spotOf(fact)});
      continue;
    }
    const bool isObject = std::ranges::count(rule.objects, fact.variable) != 0;
    const bool guessed = isPlace(fact) && guesses >= (isObject ? Guesses::All : Guesses::ButObjects);
    const bool kept = !isPlace(fact) || fact.value == 0;
    if (!guessed && !kept) return std::nullopt;
    if (guessed) guard.push_back({fact.variable, kSomewhere});
    if (kept) guard.push_back(fact);
  }
  for (const Fact& fact : rule.writes) {
    if (!variables_.isPortable(fact.variable) || std::ranges::count(guard, fact.variable, &Fact::variable) != 0)
      continue;
    guard.push_back({fact.variable, kSomewhere});
    for (u32 value = 0; value <= variables_.mostValues(fact.variable); ++value) {
      if (value == 0 || !isPlace({fact.variable, value})) guard.push_back({fact.variable, value});
    }
  }
  return guard;
}

/// If it `spots`, an item that is put down may also be spotted, where no other is.
Spotlight::Relation Spotlight::relationOf(const Case& rule, u32 spotted, Guesses guesses, bool spots) {
  std::optional<Facts> guard = guardOf(rule, spotted, guesses);
  if (!guard) return Diagrams::kNever;
  Facts writes, placed;
  bool frees = false;
  for (const Fact& fact : rule.writes) {
    const bool blurs = isPlace(fact) && (fact.value != 0 || !rule.isStart);
    if (blurs) placed.push_back(fact);
    if (fact.variable != spot_) writes.push_back({fact.variable, blurs ? kSomewhere : fact.value});
    frees |= fact.variable == spotted;
  }
  if (frees) writes.push_back({spot_, 0});
  Relation all = sets_.change(*guard, writes);
  if (!spots || (spotted != kNone && !frees)) return all;
  if (spotted == kNone) guard->push_back({spot_, 0});
  for (const Fact& place : placed) {
    Facts more = writes;
    more.insert(more.end(), {{place.variable, kSpotted}, {spot_, spotOf(place)}});
    all = sets_.either(all, sets_.change(*guard, more));
  }
  return all;
}

Spotlight::Readings Spotlight::read(const Facts& guard, const Facts& writes, std::array<u32, 2> objects, bool isStart) {
  if (!isOn()) {
    const Relation all = sets_.change(guard, writes);
    return {all, all, all, all, all};
  }
  const auto [known, fresh] = known_.try_emplace({guard, writes, objects, isStart});
  if (!fresh) return known->second;
  const Case& rule = known->first;
  Readings readings{.dropping = relationOf(rule, kNone, Guesses::ButObjects, false),
                    .fetching = relationOf(rule, kNone, Guesses::All, false)};
  std::set<u32> candidates{kNone};
  for (const Facts* facts : {&guard, &writes}) {
    for (const Fact& fact : *facts) {
      if (variables_.isPortable(fact.variable)) candidates.insert(fact.variable);
    }
  }
  for (const u32 spotted : candidates) {
    add(readings, {.any = relationOf(rule, spotted, Guesses::All, true),
                   .direct = relationOf(rule, spotted, Guesses::ButObjects, true),
                   .exact = relationOf(rule, spotted, Guesses::None, true),
                   .guessed = relationOf(rule, spotted, Guesses::ButObjects, false)});
  }
  if (readings.direct == readings.exact) readings.guessed = Diagrams::kNever;
  known->second = readings;
  memory_.take(sizeof(Case) + 128 + (guard.size() + writes.size()) * sizeof(Fact));
  return readings;
}

void Spotlight::add(Readings& to, const Readings& more) {
  for (const auto part : kReadings) to.*part = sets_.either(to.*part, more.*part);
}

Spotlight::Relation Spotlight::spotting(Fact place, Facts guard) {
  guard.insert(guard.end(), {{place.variable, kSomewhere}, {spot_, 0}});
  return sets_.change(guard, {{place.variable, kSpotted}, {spot_, spotOf(place)}});
}

/// A view in which an item lies somewhere wins if all do in which it is spotted; and one of these wins if the first
/// does.
Spotlight::Set Spotlight::withOtherViews(Set reached, Set won) {
  Relation unspots = Diagrams::kNever;
  const Set open = sets_.subtract(reached, won);
  for (const u32 place : places_) {
    const Relation unspot = sets_.change({{place, kSpotted}}, {{place, kSomewhere}, {spot_, 0}});
    const Set vague = sets_.image(open, sets_.change({{place, kSomewhere}, {spot_, 0}}, {}));
    if (vague != Diagrams::kEmpty) won = sets_.unite(won, sets_.subtract(vague, sets_.image(open, unspot)));
    unspots = sets_.either(unspots, unspot);
  }
  return sets_.preimage(reached, won, unspots, won);
}

std::vector<Spotlight::View> Spotlight::viewsOf(std::span<const u32> values, Phase phase) const {
  View plain{{values.begin(), values.end()}, forgotten_};
  std::map<u32, Facts> spotted;
  for (const u32 place : places_) {
    if (!isPlace({place, values[place]})) continue;
    plain.others.push_back({place, kSomewhere});
    if (phase == Phase::Spotting) spotted[spotOf({place, values[place]})].push_back({place, kSpotted});
  }
  std::vector<View> views(spotted.size() + 1, plain);
  auto view = views.begin();
  for (const auto& [spot, facts] : spotted) {
    (++view)->values[spot_] = spot;
    view->others.insert(view->others.end(), facts.begin(), facts.end());
  }
  for (View& one : views) std::sort(one.others.begin(), one.others.end());
  return views;
}

std::vector<u32> Spotlight::memberFor(std::vector<u32> values, u32 spotted) const {
  for (const u32 place : places_) {
    if (values[place] == 0 || !isPlace({place, values[place]})) continue;
    if (place == spotted) values[spot_] = spotOf({place, values[place]});
    values[place] = place == spotted ? kSpotted : kSomewhere;
  }
  return values;
}

std::vector<u32> Spotlight::realValues(std::vector<u32> member, RoomId room) const {
  for (const u32 place : places_) {
    if (member[place] == kSpotted) member[place] = variables_.valueFor(place, RoomId(member[spot_] - 1));
    if (member[place] == kSomewhere) member[place] = room ? variables_.valueFor(place, room) : 0;
  }
  if (isOn()) member[spot_] = 0;
  return member;
}

bool Spotlight::resembles(std::span<const u32> member, std::span<const u32> values) const {
  for (u32 variable = 0; variable < member.size(); ++variable) {
    const bool fits =
        isVague(member[variable]) ? isPlace({variable, values[variable]}) : member[variable] == values[variable];
    if (!fits && variable != spot_) return false;
  }
  return true;
}

}  // namespace fabula::explore
