#include "vm/explore/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "vm/explore/attempt.hpp"
#include "vm/explore/causes.hpp"
#include "vm/explore/graph.hpp"
#include "vm/explore/judge.hpp"
#include "vm/explore/relaxation.hpp"
#include "vm/explore/replay.hpp"

namespace fabula::explore {
namespace {

/// A move, wherever and whenever it is made, or an ending.
struct Deed {
  Chart::Step step;
  std::vector<u32> rules;  ///< Those by which it does its part.
  std::vector<u32> tries;  ///< Those that begin it, whatever comes of that. To do without it is to take none.
  bool advances = false;   ///< They end the game, or give a variable a value that the author has named, and that the
                           ///< game doesn't start with.
  bool walks = false;
  u32 order = kNone;
  std::set<u32> needs;    ///< All that it can't be done without.
  std::set<u32> mayNeed;  ///< No search has told yet.
  std::vector<std::vector<u32>> alternatives;
};

/// Such as the "Bye" of two conversations in one room.
void numberNamesakes(std::vector<Chart::Step>& steps) {
  std::map<std::pair<std::string, std::string>, std::vector<Chart::Step*>> byName;
  for (Chart::Step& step : steps) {
    if (step.kind != Chart::Step::Kind::Ending) byName[{step.label, step.room}].push_back(&step);
  }
  for (const auto& [name, alike] : byName) {
    for (std::size_t at = 0; at < alike.size() && alike.size() > 1; ++at)
      alike[at]->label += fmt::format(" ({} of {})", at + 1, alike.size());
  }
}

/// One deed needs another if the search finds it impossible without it.
class Charter {
 public:
  explicit Charter(Model& model)
      : model_(model),
        summary_(model.stepper().study().summary),
        module_(summary_.module()),
        possible_(possibleWithout([](u32) { return false; }, [](u32) { return true; })),
        relaxation_(model) {}

  std::vector<Chart::Step> steps() {
    collectMoves();
    collectEndings();
    findNeeds();
    for (u32 deed = 0; deed < deeds_.size(); ++deed) findAlternatives(deed);
    std::vector<Chart::Step> steps = arrange();
    numberNamesakes(steps);
    return steps;
  }

 private:
  /// Which of the rules that are `asked` about some play takes, if it must take none of the others.
  std::vector<bool> possibleWithout(const std::function<bool(u32)>& forbidden,
                                    const std::function<bool(u32)>& asked) const {
    Graph graph(model_, [&](u32 rule) { return !forbidden(rule); });
    graph.explore();
    return graph.applicableRules(asked);
  }

  const Control& controlOf(u32 id) const { return model_.stepper().control(id); }

  /// What it writes whichever outcome it has.
  Facts sureWrites(const Rule& rule) const {
    Facts writes = rule.outcomes.front().writes;
    for (const Outcome& outcome : rule.outcomes) {
      std::erase_if(writes, [&](const Fact& fact) {
        return std::ranges::count(outcome.writes, fact) == 0 || model_.stepper().variables().isLane(fact.variable) ||
               fact.value == model_.stepper().variables().forgotten()[fact.variable];
      });
    }
    return writes;
  }

  bool isNamed(u32 variable) const {
    const Variable* declared = summary_[model_.stepper().variables().cellOf(variable)].variable;
    return declared == nullptr || declared->kind == Variable::Kind::Plain;
  }

  /// Whether its sentence has an object that belongs to the room, and isn't in the inventory.
  bool namesSomethingHere(const Move& move, const Rule& rule) const {
    return std::ranges::any_of(std::array{move.first, move.second}, [&](ThingId thing) {
      if (!thing || summary_.mayPlay(thing) || module_.things[thing].room != controlOf(rule.from).room) return false;
      const Variables& variables = model_.stepper().variables();
      const u32 held = variables.ofCell(summary_.cell(CellKind::Held, thing.index));
      return std::ranges::none_of(rule.guard,
                                  [&](Fact fact) { return fact.variable == held && variables.bits(fact) != 0; });
    });
  }

  void collectMoves() {
    std::map<Move, std::vector<u32>> byMove;
    for (u32 rule = 0; rule < model_.rules().size(); ++rule) {
      if (!possible_[rule]) continue;
      Move move = causeOf(model_, model_.rules()[rule]);
      if (move.kind == Move::Kind::Sentence) move = firstSynonymOf(module_, move);
      // The options of a list are one step, since their code is.
      if (move.kind == Move::Kind::Option) move.number = static_cast<u32>(move.number);
      const bool counts =
          move.kind == Move::Kind::Strike || (move.kind > Move::Kind::Start && move.kind < Move::Kind::Unlisted);
      if (counts) byMove[move].push_back(rule);
    }
    // The sentences that one trigger takes to the same end are one step.
    std::map<std::pair<Move, std::set<u32>>, std::vector<Move>> alike;
    for (const auto& [move, rules] : byMove) {
      std::set<u32> written;
      for (const u32 rule : rules) {
        for (const Fact& fact : sureWrites(model_.rules()[rule])) written.insert(fact.variable);
      }
      const bool merges = move.kind == Move::Kind::Sentence && !written.empty();
      alike[{merges ? Move{.kind = move.kind, .verb = move.verb, .location = move.location} : move, written}].push_back(
          move);
    }
    for (const auto& [key, moves] : alike) {
      std::vector<u32> rules;
      for (const Move& move : moves) std::ranges::copy(byMove[move], std::back_inserter(rules));
      const bool isSentence = moves.front().kind == Move::Kind::Sentence;
      addMove(moves.front(), isSentence ? patternOf(moves, rules) : labelOf(module_, moves.front()), rules);
    }
  }

  std::string patternOf(const std::vector<Move>& sentences, const std::vector<u32>& rules) const {
    std::set<VerbId> verbs;
    for (const u32 rule : rules) {
      if (const Move& move = model_.move(model_.rules()[rule].move); move.kind == Move::Kind::Sentence)
        verbs.insert(move.verb);
    }
    std::string label = verbs.empty() ? module_.verbs[sentences.front().verb].name : "";
    for (const VerbId verb : verbs) label += (label.empty() ? "" : "/") + module_.verbs[verb].name;
    for (const ThingId Move::*object : {&Move::first, &Move::second}) {
      const ThingId thing = sentences.front().*object;
      const bool same = std::ranges::all_of(sentences, [&](const Move& move) { return move.*object == thing; });
      if (thing || !same) label += ' ' + (same ? module_.things[thing].name : "*");
    }
    return label;
  }

  void addMove(const Move& move, const std::string& label, const std::vector<u32>& rules) {
    using Kind = Chart::Step::Kind;
    const bool waits = move.kind == Move::Kind::Strike;
    Deed deed{.step = {.kind = move.kind == Move::Kind::Option ? Kind::Answer
                               : waits                         ? Kind::Wait
                                                               : Kind::Action,
                       .label = waits ? move.text : label,
                       .location = move.location}};
    std::vector<u32> advancing, writing, leaving;
    bool ends = false;
    for (const u32 id : rules) {
      const Rule& rule = model_.rules()[id];
      const Facts writes = sureWrites(rule);
      const auto leadsElsewhere = [&](const Outcome& outcome) {
        return controlOf(outcome.control).room != controlOf(rule.from).room && controlOf(outcome.control).room;
      };
      const auto endsTheGame = [&](const Outcome& outcome) {
        return controlOf(outcome.control).endings != controlOf(rule.from).endings &&
               !controlOf(outcome.control).endings.empty();
      };
      const bool wins = std::ranges::all_of(rule.outcomes, endsTheGame);
      ends |= wins;
      if (wins ||
          std::ranges::any_of(writes, [&](const Fact& fact) { return fact.value != 0 && isNamed(fact.variable); }))
        advancing.push_back(id);
      if (!writes.empty()) writing.push_back(id);
      if (model_.move(rule.move).isInput()) deed.tries.push_back(id);
      if (std::ranges::all_of(rule.outcomes, leadsElsewhere)) leaving.push_back(id);
    }
    deed.advances = !advancing.empty();
    deed.rules = deed.advances ? advancing : !leaving.empty() ? leaving : !writing.empty() ? writing : rules;
    if (deed.tries.empty()) deed.tries = deed.rules;
    // What follows a choice is no part of the option that it follows.
    if (move.kind == Move::Kind::Option && !hasOwnEffect(model_.stepper().slice(), move)) deed.rules = rules;
    deed.walks = !ends && !deed.advances && !leaving.empty() && move.kind == Move::Kind::Sentence && !move.second;
    const RoomId room = controlOf(model_.rules()[deed.rules.front()].from).room;
    const auto isThere = [&](u32 rule) { return controlOf(model_.rules()[rule].from).room == room; };
    if (room &&
        (std::ranges::all_of(deed.rules, isThere) || namesSomethingHere(move, model_.rules()[deed.rules.front()])))
      deed.step.room = module_.rooms[room].name;
    if (!deed.walks) deeds_.push_back(std::move(deed));
  }

  void collectEndings() {
    for (const ConditionId id : module_.conditions.ids()) {
      const Condition& ending = module_.conditions[id];
      Deed deed{.step = {.kind = Chart::Step::Kind::Ending, .label = ending.name, .location = ending.location}};
      for (u32 rule = 0; rule < model_.rules().size(); ++rule) {
        const auto reaches = [&](const Outcome& outcome) {
          return std::ranges::count(controlOf(outcome.control).endings, id) != 0 &&
                 std::ranges::count(controlOf(model_.rules()[rule].from).endings, id) == 0;
        };
        if (possible_[rule] && std::ranges::any_of(model_.rules()[rule].outcomes, reaches)) deed.rules.push_back(rule);
      }
      if (ending.kind != Condition::Kind::Never) deeds_.push_back(std::move(deed));
    }
  }

  static u32 firstTime(const Deed& deed, const Relaxation::Outlook& outlook) {
    u32 first = kNone;
    for (const u32 rule : deed.rules) first = std::min(first, outlook.order[rule]);
    return first;
  }
  /// What goes on with a deed may also go on with something else that starts the same script.
  u32 begunBy(u32 rule) const { return begins_[rule] ? deedOf_[rule] : kNone; }
  static bool isEnding(const Deed& deed) { return deed.step.kind == Chart::Step::Kind::Ending; }

  void findNeeds() {
    const Relaxation::Outlook everything = relaxation_.from(model_.start(), [&](u32 rule) { return !possible_[rule]; });
    for (Deed& deed : deeds_) deed.order = firstTime(deed, everything);
    std::ranges::stable_sort(deeds_, {}, [](const Deed& deed) { return std::pair(isEnding(deed), deed.order); });
    deedOf_.assign(model_.rules().size(), kNone);
    begins_.resize(model_.rules().size());
    for (u32 deed = 0; deed < deeds_.size() && !isEnding(deeds_[deed]); ++deed) {
      for (const u32 rule : deeds_[deed].rules) deedOf_[rule] = deed;
      for (const u32 rule : deeds_[deed].tries) {
        deedOf_[rule] = deed;
        begins_[rule] = true;
      }
    }
    deedsBy_.resize(model_.rules().size());
    for (u32 deed = 0; deed < deeds_.size(); ++deed) {
      for (const u32 rule : deeds_[deed].rules) deedsBy_[rule].push_back(deed);
    }
    for (u32 deed = 0; deed < deeds_.size() && !isEnding(deeds_[deed]); ++deed) findDependants(deed);
    for (u32 deed = static_cast<u32>(deeds_.size()); deed-- > 0;)
      settleNeeds(deed, {deeds_[deed].mayNeed.begin(), deeds_[deed].mayNeed.end()});
    // Ignoring what is used up can put a deed before one that it needs, but never with as many needs.
    std::vector<u32> order(deeds_.size()), numbers(deeds_.size());
    std::iota(order.begin(), order.end(), 0);
    for (const u32 deed : order) {
      for (const u32 need : deeds_[deed].needs) {
        if (deeds_[deed].order != kNone) deeds_[deed].order = std::max(deeds_[deed].order, deeds_[need].order);
      }
    }
    std::ranges::stable_sort(
        order, {}, [&](u32 id) { return std::tuple(isEnding(deeds_[id]), deeds_[id].order, deeds_[id].needs.size()); });
    std::vector<Deed> sorted;
    for (u32 at = 0; at < order.size(); ++at) numbers[order[at]] = at;
    for (const u32 id : order) {
      const std::set<u32> needs = std::exchange(sorted.emplace_back(std::move(deeds_[id])).needs, {});
      for (const u32 need : needs) sorted.back().needs.insert(numbers[need]);
    }
    deeds_ = std::move(sorted);
    for (u32& deed : deedOf_) deed = deed != kNone ? numbers[deed] : kNone;
    for (u32 rule = 0; rule < deedOf_.size(); ++rule) {
      if (deedOf_[rule] == kNone) continue;
      for (const Fact& fact : sureWrites(model_.rules()[rule])) givers_[fact].insert(deedOf_[rule]);
    }
  }

  /// What is impossible even if nothing is ever used up is quick to find. In a large game that has to do for a deed
  /// that it shows some ending to need.
  void findDependants(u32 id) {
    constexpr std::size_t kManyDeeds = 150;
    const auto isForbidden = [&](u32 rule) { return begunBy(rule) == id || !possible_[rule]; };
    const Relaxation::Outlook outlook = relaxation_.from(model_.start(), isForbidden);
    const auto isLost = [&](const Deed& deed) {
      return isEnding(deed) && deed.order != kNone && firstTime(deed, outlook) == kNone;
    };
    const bool quick = deeds_.size() > kManyDeeds && std::ranges::any_of(deeds_, isLost);
    for (u32 other = 0; other < deeds_.size(); ++other) {
      if (other == id || deeds_[other].order == kNone) continue;
      if (firstTime(deeds_[other], outlook) == kNone) {
        deeds_[other].needs.insert(id);
      } else if (!quick) {
        deeds_[other].mayNeed.insert(id);
      }
    }
  }

  /// Searches without all of these at once, since mostly none of them is needed; and else without each half.
  void settleNeeds(u32 id, std::vector<u32> suspects) {
    std::erase_if(suspects, [&](u32 suspect) { return !deeds_[id].mayNeed.contains(suspect); });
    if (suspects.empty()) return;
    const auto isInDoubt = [&](u32 deed) {
      return std::ranges::any_of(suspects, [&](u32 suspect) { return deeds_[deed].mayNeed.contains(suspect); });
    };
    const std::vector<bool> possible = possibleWithout(
        [&](u32 rule) { return !possible_[rule] || std::ranges::binary_search(suspects, begunBy(rule)); },
        [&](u32 rule) { return std::ranges::any_of(deedsBy_[rule], isInDoubt); });
    for (Deed& deed : deeds_) {
      const bool isPossible = std::ranges::any_of(deed.rules, [&](u32 rule) { return possible[rule]; });
      for (const u32 suspect : isPossible || suspects.size() == 1 ? suspects : std::vector<u32>()) {
        if (deed.mayNeed.erase(suspect) != 0 && !isPossible) deed.needs.insert(suspect);
      }
    }
    const auto middle = suspects.begin() + std::ssize(suspects) / 2;
    if (suspects.size() == 1) return;
    settleNeeds(id, {suspects.begin(), middle});
    settleNeeds(id, {middle, suspects.end()});
  }

  void findAlternatives(u32 id) {
    Deed& deed = deeds_[id];
    std::set<std::set<u32>> choices;
    std::map<Fact, std::size_t> uses;
    std::set<u32> finishers;
    for (const u32 rule : deed.rules) {
      for (const Fact& fact : model_.rules()[rule].guard) ++uses[fact];
      if (isEnding(deed) && deedOf_[rule] != kNone) finishers.insert(deedOf_[rule]);
    }
    choices.insert(finishers);
    for (const auto& [fact, count] : uses) {
      if (count == deed.rules.size() && fact.value != 0) choices.insert(givers_[fact]);
    }
    for (std::set<u32> choice : choices) {
      std::erase_if(choice, [&](u32 other) { return other == id || deeds_[other].needs.contains(id); });
      const std::vector<u32> listed(choice.begin(), choice.end());
      const auto settles = [&](u32 need) {
        return choice.contains(need) || std::ranges::count(deeds_[need].alternatives, listed) != 0;
      };
      if (choice.size() < 2 || std::ranges::any_of(deed.needs, settles)) continue;
      const auto isForbidden = [&](u32 rule) { return choice.contains(begunBy(rule)) || !possible_[rule]; };
      const Relaxation::Outlook without = relaxation_.from(model_.start(), isForbidden);
      if (firstTime(deed, without) == kNone) deed.alternatives.push_back(listed);
    }
  }

  std::vector<Chart::Step> arrange() const {
    std::vector<bool> shown(deeds_.size()), required(deeds_.size());
    std::vector<u32> pending;
    const auto show = [&](u32 deed) {
      if (!shown[deed]) pending.push_back(deed);
      shown[deed] = true;
    };
    for (u32 deed = 0; deed < deeds_.size(); ++deed) {
      if (deeds_[deed].advances || isEnding(deeds_[deed])) show(deed);
      for (const u32 need : deeds_[deed].needs) required[need] = required[need] || isEnding(deeds_[deed]);
    }
    while (!pending.empty()) {
      const Deed& deed = deeds_[pending.back()];
      pending.pop_back();
      std::ranges::for_each(deed.needs, show);
      for (const std::vector<u32>& choice : deed.alternatives) std::ranges::for_each(choice, show);
    }
    std::vector<u32> numbers(deeds_.size());
    for (u32 deed = 0, next = 0; deed < deeds_.size(); ++deed) numbers[deed] = shown[deed] ? next++ : kNone;

    std::vector<Chart::Step> steps;
    for (u32 id = 0; id < deeds_.size(); ++id) {
      if (!shown[id]) continue;
      const Deed& deed = deeds_[id];
      Chart::Step& step = steps.emplace_back(deed.step);
      step.optional = !required[id] && !isEnding(deed);
      std::set<u32> implied;
      for (const std::vector<u32>& choice : deed.alternatives) {
        std::vector<u32>& numbered = step.alternatives.emplace_back();
        for (const u32 other : choice) numbered.push_back(numbers[other]);
        for (const u32 need : deeds_[choice.front()].needs) {
          if (std::ranges::all_of(choice, [&](u32 other) { return deeds_[other].needs.contains(need); }))
            implied.insert(need);
        }
      }
      for (auto need = deed.needs.rbegin(); need != deed.needs.rend(); ++need) {
        if (implied.contains(*need)) continue;
        step.needs.insert(step.needs.begin(), numbers[*need]);
        implied.insert(deeds_[*need].needs.begin(), deeds_[*need].needs.end());
      }
    }
    return steps;
  }

  Model& model_;
  const Summary& summary_;
  const Module& module_;
  std::vector<bool> possible_;  ///< For each rule.
  Relaxation relaxation_;
  std::vector<Deed> deeds_;
  std::vector<u32> deedOf_;                ///< For each rule.
  std::vector<bool> begins_;               ///< Likewise, whether it is one of that deed's tries.
  std::vector<std::vector<u32>> deedsBy_;  ///< Likewise, with the endings, until the deeds are sorted.
  std::map<Fact, std::set<u32>> givers_;
};

/// Where items that are put down make the search long, they are taken to be in reach wherever they lie.
std::array<AttemptOptions, 3> attemptsFor(const Summary& summary, const Budget& budget) {
  constexpr i64 kPatience = 300 * kMillisecondOfWork;
  AttemptOptions exact = coarsest(), fetching = coarsest();
  fetching.stepper.spots = true;
  int portable = 0;
  for (const CellId cell : summary.cells().ids()) portable += canBePutDown(summary, cell) ? 1 : 0;
  if (portable > 1) {
    exact.betweenTasks = [&budget](Attempt&) {
      if (budget.worked() > kPatience) throw Stop{Stop::Cause::TooLarge, "the items can lie in too many ways"};
    };
  }
  return {exact, fetching, {.stepper = {.timing = Timing::Strict}, .bySets = true}};
}

}  // namespace

Chart chartOf(const std::shared_ptr<const Game>& game, const Limits& limits) {
  Budget budget(limits.proceed, limits.maxBytes);
  Study study(game, limits.maxSteps, budget, {});
  study.seeds.namesDeeds = true;
  Refinements refinements;
  Chart chart;
  for (const AttemptOptions& options : attemptsFor(study.summary, budget)) {
    Attempt attempt(study, options, refinements, budget);
    try {
      if (attempt.stop()) throw Stop(*attempt.stop());
      chart = {.steps = Charter(attempt.model()).steps(), .gaps = omissionsOf(attempt.model().stepper())};
      for (u32 id = 0; id < attempt.model().situationCount(); ++id) {
        const Control& control = attempt.model().control(id);
        if (control.kind == Control::Kind::Unknown && attempt.search().reached(id))
          chart.gaps.push_back({control.message, control.location});
      }
      break;
    } catch (const Stop& stop) {
      chart = {.gaps = {{stop.reason}}, .stopped = true};
      if (stop.cause == Stop::Cause::Exhausted) break;
    }
  }
  return chart;
}

}  // namespace fabula::explore
