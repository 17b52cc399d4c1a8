#include "vm/explore/patch_proof.hpp"

#include <algorithm>

#include "vm/explore/judge.hpp"
#include "vm/explore/layers.hpp"
#include "vm/explore/patch_seeds.hpp"
#include "vm/explore/replay.hpp"
#include "vm/internals/internals.hpp"
#include "vm/save/save.hpp"

namespace fabula::explore {
namespace {

using Set = Diagrams::Set;

constexpr std::size_t kMostStranded = 5;

bool hasWon(const Control& control) { return control.won; }

StepperOptions forgetful(StepperOptions options) {
  options.forgets = true;
  return options;
}

/// By its function, and where its code starts.
using OptionAt = std::pair<FunctionId, u32>;

std::set<OptionAt> optionsIn(const State& state, bool onlyUntested) {
  std::set<OptionAt> all;
  for (const TaskId choice : state.tasks.choices) {
    for (const Option& option : state.tasks.rows[choice].options) {
      if (!onlyUntested || option.text == Menus::kUntested) all.emplace(state.tasks.rows[choice].function, option.pc);
    }
  }
  return all;
}

/// Thrown where the old game must be searched without lanes, as when the new one has none for what one of them holds.
struct NeedsControls {};

/// One game's search by sets, taken apart.
struct Side {
  Side(const Study& study, const StepperOptions& options, Precision precision, Refinements& refinements, Budget& budget)
      : stepper(study, options, refinements, budget), model(stepper, precision, kNone), graph(model) {
    if (stepper.variables().size() > Diagrams::kMaxVariables) unsuited("the game has too many variables");
  }

  std::vector<Report::Gap> gaps() {
    std::vector<Report::Gap> found = economyGaps(stepper.slice());
    std::set<u32> unknown;
    for (u32 situation = 0; situation < graph.size(); ++situation) {
      const Control& control = model.control(situation);
      if (control.kind == Control::Kind::Unknown && graph.reached(situation) != Diagrams::kEmpty &&
          unknown.insert(model.controlOf(situation)).second)
        found.push_back({control.message, control.location});
    }
    return found;
  }

  Stepper stepper;
  Model model;
  Graph graph;
};

/// Searches the old game, really saves one game at each of its controls and loads that, and searches the new game from
/// all that this gives. A load treats each variable by itself, so what it makes of each value is found out once.
class PatchProver {
 public:
  PatchProver(Study& before, Study& after, Precision precision, Lanes::Scope oldLanes,
              std::array<Refinements, 2>& refinements, Budget& budget)
      : oldRefinements_(refinements[0]),
        new_(loading(before, after, refinements), forgetful(coarsest().stepper), precision, refinements[1], budget),
        old_(prepared(before, refinements[0]), forgetful({.factored = true, .lanes = oldLanes}), {}, refinements[0],
             budget),
        alive_(explored()) {}

  /// False if the timing leaves it open.
  bool prove(PatchReport& report, const Limits& limits) {
    report = {.oldGaps = old_.gaps()};
    std::map<u32, Set> saves;
    for (u32 situation = 1; situation < old_.graph.size(); ++situation) {
      const Control& control = old_.model.control(situation);
      if ((control.kind != Control::Kind::Open && control.kind != Control::Kind::Over) ||
          alive_.all(situation) == Diagrams::kEmpty)
        continue;
      Set& set = saves[old_.model.controlOf(situation)];
      set = old_.graph.sets().unite(set, alive_.all(situation));
    }
    if (!saves.empty()) mapVariables(saves);
    for (const auto& [control, set] : saves) {
      report.positions += old_.graph.sets().count(set);
      addSeeds(control, set);
    }
    new_.graph.explore();
    report.newGaps = new_.gaps();
    Layers possible(new_.graph);
    possible.aimAt(hasWon);
    new_.model.isDeterminate() ? possible.addAllPossible() : possible.addSure(false);
    if (std::ranges::all_of(seeds_, [&](const Seed& seed) { return possible.isFull(seed.situation); })) return true;
    possible.addAllPossible();
    std::set<RoomId> rooms;
    for (const Seed& seed : seeds_) {
      const Set lost = new_.graph.sets().subtract(seed.loaded, possible.all(seed.situation));
      if (lost != Diagrams::kEmpty && rooms.size() < kMostStranded && report.problems.empty() &&
          rooms.insert(old_.stepper.control(seed.control).room).second)
        findStranded(seed, new_.graph.sets().anyMember(lost), report, limits);
    }
    // Controls come in the order of their finding, so the first is likelier to have a play than any one member is.
    if (report.problems.empty() && !rooms.empty() && old_.stepper.lanes().size() > 0) throw NeedsControls();
    return !report.problems.empty();
  }

 private:
  struct Seed {
    u32 control;  ///< Of the old game.
    Set saved;
    u32 situation;
    Set loaded;
    Micros earliest;  ///< Of the times at which such a save is made.
  };

  /// What the old game changes differs from save to save, even if the new one leaves it alone.
  static const Study& loading(const Study& before, Study& after, std::array<Refinements, 2>& refinements) {
    const Counterparts counterparts = findCounterparts(before.summary.module(), after.summary.module());
    const Slice old(before.real->program(), before.summary, before.walkBounds, Timing::Loose, {}, refinements[0]);
    refinements[1].changingScenery.merge(std::set(refinements[0].changingScenery));
    after.seeds = {.patched = true};
    for (const CellId id : cellsWithAnswers(before.summary))
      std::ranges::copy(heirsOf(before.summary, after.summary, counterparts, id),
                        std::back_inserter(after.seeds.answered));
    for (const CellId id : before.summary.cells().ids()) {
      if (before.summary[id].stores.empty() || old.takesForScenery(id)) continue;
      for (const CellId cell : heirsOf(before.summary, after.summary, counterparts, id))
        after.seeds.loaded.insert(cell);
    }
    return after;
  }

  const Study& prepared(Study& before, Refinements& refinements) {
    const Slice& after = new_.stepper.slice();
    const Counterparts counterparts = findCounterparts(before.summary.module(), after.summary().module());
    before.seeds = seedsFor(before.summary, after, counterparts);
    const Answers answers = findAnswers(after, new_.stepper.study().seeds);
    before.seeds.answers = answers.distinct;
    before.seeds.anyAnswer = answers.more.has_value();
    // The old game may only forget what the new one does, which notices if it reads that.
    for (const CellId id : before.summary.cells().ids()) {
      const Variables& variables = new_.stepper.variables();
      const CellId cell = counterpartOf(before.summary, after.summary(), counterparts, id);
      const u32 variable = cell ? variables.ofCell(cell) : kNone;
      if (variable == kNone || variables.forgotten()[variable] == kNone || variables.allOf(cell).size() > 1) {
        refinements.remembered.insert(id);
      } else {
        forgottenIn_[id] = {variable, variables.forgotten()[variable]};
      }
    }
    // The old game may only take values for one that the new game does.
    for (const CellId id : before.seeds.cells) {
      const Variables& variables = new_.stepper.variables();
      CellId cell = counterpartOf(before.summary, after.summary(), counterparts, id);
      const Counter* counter =
          cell && variables.ofCell(cell) != kNone ? variables.counterOf(variables.ofCell(cell)) : nullptr;
      const auto [known, fresh] =
          refinements.counters.try_emplace(id, counter != nullptr ? std::optional(*counter) : std::nullopt);
      if (std::optional<Counter>& mine = known->second; mine && counter != nullptr && mine->period == counter->period) {
        mine = {std::min(mine->least, counter->least), std::max(mine->most, counter->most),
                std::min(mine->grain, counter->grain), counter->period};
      } else {
        mine.reset();
      }
    }
    return before;
  }

  Layers explored() {
    old_.graph.explore();
    Layers alive(old_.graph);
    alive.aimAt(hasWon);
    alive.addAllPossible();
    return alive;
  }

  /// The new stepper's, with a save of the old game in it.
  Machine& transfer(const Machine& old) {
    old_.stepper.budget().spend(100'000);
    Machine& machine = new_.stepper.machineAt(0, {});
    if (!loadGame(machine, saveGame(old)).loaded) unsuited("some save doesn't load");
    return machine;
  }

  /// A real save has the options that the old guards have let through. So one may stay untested only if the new guard
  /// is the same.
  Machine& loadMachine(u32 control, std::span<const u32> values) {
    Machine& old = old_.stepper.machineAt(control, values);
    std::set<OptionAt> untested;
    const std::size_t eager = oldRefinements_.eagerOptions.size();
    for (const OptionAt& option : optionsIn(old.state(), true)) {
      const auto [heir, fresh] = lateOptions_.try_emplace(option);
      if (fresh) heir->second = heirOfOption(old, option);
      untested.insert(heir->second);
    }
    if (oldRefinements_.eagerOptions.size() > eager) throw Restart();
    Machine& machine = transfer(old);
    Tasks& tasks = Internals::of(machine).state.tasks;
    for (const TaskId choice : tasks.choices) {
      for (Option& option : tasks.rows[choice].options) {
        if (untested.contains({tasks.rows[choice].function, option.pc})) option.text = Menus::kUntested;
      }
    }
    return machine;
  }

  /// What a load lacks without it; nothing if the patch has removed it, or if its guard has to become an eager one.
  OptionAt heirOfOption(Machine& old, OptionAt option) {
    const State whole = old.state();
    std::set<OptionAt> heirs = optionsIn(transfer(old).state(), false);
    bool alone = false;
    for (const TaskId choice : whole.tasks.choices) {
      Task& task = Internals::of(old).state.tasks.rows[choice];
      std::erase_if(task.options, [&](const Option& one) { return OptionAt(task.function, one.pc) == option; });
      alone |= task.options.empty();
    }
    for (const OptionAt& other : alone ? std::set<OptionAt>() : optionsIn(transfer(old).state(), false))
      heirs.erase(other);
    old.restore(whole);
    const Menus &before = old_.stepper.menus(), &after = new_.stepper.menus();
    const Menus::Entry& entry = before.of(option.first, option.second);
    if (heirs.empty()) return {};
    const Menus::Entry* heir = after.find(heirs.begin()->first, heirs.begin()->second);
    const Summary &was = old_.stepper.study().summary, &now = new_.stepper.study().summary;
    const auto counterpart = [&](CellId cell) {
      const Variable* declared = was[cell].variable;
      const bool hasMembers = declared != nullptr && declared->type.index > kDirection.index;
      // Members may have been given each other's names.
      return counterparts_.renames && hasMembers ? CellId() : counterpartOf(was, now, counterparts_, cell);
    };
    if (!alone && heir != nullptr && before.guardOf(entry, counterpart) == after.guardOf(*heir, std::identity()))
      return *heirs.begin();
    oldRefinements_.eagerOptions.insert(entry.offer);
    return {};
  }

  std::vector<u32> load(u32 control, std::span<const u32> values) {
    loadMachine(control, values);
    return new_.stepper.valuesInMachine();
  }

  /// The new game has no variable for it.
  [[noreturn]] void keepInControl(u32 variable) {
    const Variables& variables = old_.stepper.variables();
    if (variables.isLane(variable)) throw NeedsControls();
    if (old_.stepper.study().summary[variables.cellOf(variable)].variable == nullptr)
      unsuited("the patch changes who can be played, or which sprites there are");
    oldRefinements_.inControl.insert(variables.cellOf(variable));
    throw Restart();
  }

  /// Which of the new game's variables each old one decides, and how.
  void mapVariables(const std::map<u32, Set>& saves) {
    const Variables& variables = old_.stepper.variables();
    // A lane can hold any of its runs only where the control holds none.
    const auto calm = std::ranges::find_if(saves, [&](const auto& save) {
      const Control& there = old_.stepper.control(save.first);
      return old_.stepper.lanes().size() == 0 || (there.settled && !there.choosing && there.background.empty());
    });
    if (calm == saves.end()) throw NeedsControls();
    const u32 control = calm->first;
    std::vector<u32> values = old_.graph.sets().anyMember(calm->second);
    const std::vector<u32> base = load(control, values);
    const std::string shape = new_.stepper.shapeOfMachine();
    decided_.assign(base.size(), false);
    for (u32 variable = 0; variable < variables.size(); ++variable) {
      const u32 given = values[variable];
      std::vector<std::vector<u32>> results;
      for (u32& value = values[variable] = 0; value < variables.valueCount(variable); ++value) {
        results.push_back(value == given ? base : load(control, values));
        if (value != given && new_.stepper.shapeOfMachine() != shape) keepInControl(variable);
        if (value != variables.forgotten()[variable]) continue;
        const Fact forgotten = forgottenIn_.at(variables.cellOf(variable));
        results.back()[forgotten.variable] = forgotten.value;
      }
      values[variable] = given;
      std::vector<Facts>& facts = facts_.emplace_back(results.size());
      for (u32 target = 0; target < base.size(); ++target) {
        if (std::ranges::all_of(results, [&](const std::vector<u32>& one) { return one[target] == base[target]; }))
          continue;
        if (decided_[target] && old_.stepper.lanes().size() > 0) throw NeedsControls();
        if (decided_[target]) unsuited("a load makes one variable of several");
        decided_[target] = true;
        for (u32 value = 0; value < results.size(); ++value) facts[value].push_back({target, results[value][target]});
      }
    }
  }

  Set converted(Set set, u32 variable) {
    Diagrams& sets = new_.graph.sets();
    if (variable == facts_.size()) return sets.single(new_.model.start().values);
    if (const auto known = converted_.find(set); known != converted_.end()) return known->second;
    Set all = Diagrams::kEmpty;
    for (const auto& [value, below] : old_.graph.sets().branchesOf(set))
      all = sets.unite(all, sets.image(converted(below, variable + 1), sets.change({}, facts_[variable][value])));
    return converted_[set] = all;
  }

  /// The timers of the loaded game that a later save would lack, though the old game's search knows nothing of that.
  /// The soonest is first.
  std::vector<Timer> unwatchedTimers(const State& loaded) const {
    const Module &before = old_.stepper.study().summary.module(), &after = new_.stepper.study().summary.module();
    const auto timersOf = [](const Script& script) {
      return std::ranges::count(script.triggers, Trigger::Kind::Timer, &Trigger::kind);
    };
    const auto strikesOnce = [](const Trigger& one) { return one.kind == Trigger::Kind::Timer && !one.repeats; };
    std::vector<Timer> timers = loaded.tasks.timers.inOrder();
    std::erase_if(timers, [&](const Timer& timer) {
      if (timer.task || new_.stepper.invisible().has(timer.script)) return true;
      const Script& script = after.scripts[timer.script];
      if (script.triggers[timer.trigger].repeats) return true;
      const std::vector<u32>& scripts = counterparts_.scripts;
      const auto origin = std::ranges::find(scripts, timer.script.index);
      const ScriptId old(origin != scripts.end() ? static_cast<u32>(origin - scripts.begin()) : kNone);
      if (old && old_.stepper.invisible().has(old) && std::ranges::any_of(before.scripts[old].triggers, strikesOnce))
        return false;
      return old && !old_.stepper.invisible().has(old) && timersOf(before.scripts[old]) >= timersOf(script);
    });
    return timers;
  }

  void addSeeds(u32 control, Set saved) {
    const std::vector<u32> member = old_.graph.sets().anyMember(saved);
    Micros earliest = 0;
    for (std::size_t passed = 0;; ++passed) {
      Runtime& runtime = Internals::of(loadMachine(control, member));
      const std::vector<Timer> timers = unwatchedTimers(runtime.state);
      for (const Timer& gone : std::span(timers).first(passed)) {
        earliest = gone.due;
        for (const Timer& timer : runtime.state.tasks.timers.inOrder()) {
          if (timer.order == gone.order) runtime.state.tasks.timers.remove(timer.place);
        }
      }
      addSeed(control, saved, member, earliest);
      if (passed == timers.size()) return;
    }
  }

  /// The new stepper's machine has the `member`'s save.
  void addSeed(u32 control, Set saved, std::span<const u32> member, Micros earliest) {
    const std::vector<u32> values = new_.stepper.valuesInMachine();
    for (u32 lane = 0; lane < old_.stepper.lanes().size(); ++lane) {
      if (std::ranges::any_of(facts_[lane][member[lane]],
                              [&](Fact fact) { return values[fact.variable] != fact.value; }))
        throw NeedsControls();
    }
    const u32 situation = new_.model.situationBefore(new_.stepper.adoptMachine(values));
    Facts rest;
    for (u32 variable = 0; variable < values.size(); ++variable) {
      if (!decided_[variable]) rest.push_back({variable, values[variable]});
    }
    Diagrams& sets = new_.graph.sets();
    const Set loaded = sets.image(converted(saved, 0), sets.change({}, rest));
    new_.graph.seed(situation, loaded);
    seeds_.push_back({control, saved, situation, loaded, earliest});
  }

  /// Plays the old game to a save that loads as these values, and judges that save alone.
  void findStranded(const Seed& seed, const std::vector<u32>& values, PatchReport& report, const Limits& limits) {
    Diagrams& sets = old_.graph.sets();
    Set saved = seed.saved;
    for (u32 variable = 0; variable < facts_.size(); ++variable) {
      Diagrams::Relation fits = Diagrams::kNever;
      for (u32 value = 0; value < facts_[variable].size(); ++value) {
        if (std::ranges::all_of(facts_[variable][value],
                                [&](Fact fact) { return values[fact.variable] == fact.value; }))
          fits = sets.either(fits, sets.change({{variable, value}}, {}));
      }
      saved = sets.image(saved, fits);
    }
    Layers toSave(old_.graph);
    for (const u32 situation : old_.model.situationsAt(seed.control))
      toSave.widen(situation, sets.intersect(saved, alive_.all(situation)), kNone);
    toSave.addPossible([](const Graph::Arc&) { return true; }, true);
    Replay replay(old_.model);
    const Moment* last = replay.follow([&](const Position& position) { return toSave.hint(position); });
    if (last == nullptr ||
        replay.follow([&](const Position& position) { return alive_.hint(position); }, last) == nullptr)
      return;

    Host nobody;
    Machine before(old_.stepper.study().real, nobody), after(new_.stepper.study().real, nobody);
    before.restore(last->state);
    Play play = commandsTo(before.module(), *last, false);
    const auto verified = [&](const Machine& saved) {
      return verify(saved.game(), {.limits = limits, .saved = &saved.state(), .goals = old_.stepper.study().goals});
    };
    if (const Micros wait = seed.earliest - before.now(); wait > 0) {
      play.push_back(waitCommand(wait));
      before.advance(wait);
      before.run();
      if (before.failure() || !wins(old_, verified(before))) return;
    }
    if (!loadGame(after, saveGame(before)).loaded) return;
    const Report verdict = verified(after);
    const bool isLost = verdict.gaps.empty() && verdict.ignored.empty() && !wins(new_, verdict);
    if (std::ranges::count(verdict.problems, "load", &Problem::name) == 0 && !isLost) return;
    // At the ending that is lost.
    Location ending;
    for (const ConditionId id : after.module().conditions.ids()) {
      if (ending.file == kNone && new_.stepper.study().wins(id)) ending = after.module().conditions[id].location;
    }
    report.problems.push_back({Problem::Kind::DeadEnd, "save",
                               "a player who could finish before the patch no longer can", ending, std::move(play)});
  }

  static bool wins(const Side& side, const Report& verdict) {
    return std::ranges::any_of(verdict.walkthroughs,
                               [&](const Report::Walkthrough& one) { return side.stepper.study().wins(one.ending); });
  }

  std::map<CellId, Fact> forgottenIn_;  ///< What a cell that the old game has forgotten is in the new one.
  Refinements& oldRefinements_;
  Side new_, old_;
  Counterparts counterparts_ =
      findCounterparts(old_.stepper.study().summary.module(), new_.stepper.study().summary.module());
  std::map<OptionAt, OptionAt> lateOptions_;  ///< The new game's for the old one's.
  Layers alive_;
  std::vector<std::vector<Facts>> facts_;  ///< By the old variable and its value.
  std::vector<bool> decided_;              ///< For each new variable.
  std::unordered_map<Set, Set> converted_;
  std::vector<Seed> seeds_;
};

PatchReport proveEverFiner(Study& old, Study& now, const Limits& limits, Budget& budget) {
  std::array<Refinements, 2> refinements;
  // A load doesn't treat a key and its value each by itself, and can't bring in a list's untested options.
  for (const auto& [study, own] : {std::pair(&old, refinements.data()), {&now, &refinements[1]}}) {
    for (const CellId id : study->summary.cells().ids()) {
      const Variable* declared = study->summary[id].variable;
      if (declared != nullptr && study->summary.module().types[declared->type].kind == TypeKind::Dictionary)
        own->inControl.insert(id);
    }
    for (const NodeId id : study->summary.flow().nodes().ids()) {
      if (listOfOffer(study->summary, id)) own->eagerOptions.insert(id);
    }
  }
  PatchReport report;
  Lanes::Scope oldLanes = Lanes::Scope::ScriptsAndEntities;
  for (const auto* precision = kPrecisions.begin() + (now.hasBackground() ? 1 : 0); precision->grain == 0;) {
    try {
      if (PatchProver(old, now, *precision, oldLanes, refinements, budget).prove(report, limits)) return report;
      ++precision;
    } catch (const Restart&) {
      continue;
    } catch (const NeedsControls&) {
      oldLanes = Lanes::Scope::Nothing;
    } catch (const Stop& stop) {
      report.newGaps.push_back({stop.reason});
      return report;
    } catch (const Undecided& doubt) {
      report.newGaps.push_back({doubt.message, doubt.location});
      return report;
    }
  }
  report.newGaps.push_back(
      {"whether every save can be finished depends on exact timing, or on a counter's exact value"});
  return report;
}

}  // namespace

PatchReport provePatch(const std::shared_ptr<const Game>& before, const std::shared_ptr<const Game>& after,
                       const Limits& limits, const Goals& goals) {
  Budget budget(limits.proceed, limits.maxBytes);
  Study old(before, limits.maxSteps, budget, {.goals = goals});
  Study now(after, limits.maxSteps, budget, {.before = &old, .goals = goals});
  PatchReport report = proveEverFiner(old, now, limits, budget);
  if (!report.problems.empty() || !report.oldGaps.empty() || !report.newGaps.empty() || !old.pausesMatter)
    return report;
  old.pauses = now.pauses = true;
  return proveEverFiner(old, now, limits, budget);
}

}  // namespace fabula::explore
