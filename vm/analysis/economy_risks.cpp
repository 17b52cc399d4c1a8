#include "vm/analysis/economy_risks.hpp"

#include <fmt/core.h>

#include <array>
#include <map>

#include "vm/analysis/rule_bounds.hpp"

namespace fabula {
namespace {

/// A field that only ever takes steps this small is a counter: it lasts for kMostFrames, a million years at 50 a
/// second.
constexpr i64 kSmallStep = 1 << 10, kMostFrames = i64{1} << 51;
/// Well within the default limits, on memory and on the steps that summing them takes.
constexpr i64 kMostListed = 4'000'000;
/// A bound that keeps moving jumps to the next of these, so that all come to rest soon.
constexpr std::array<i64, 9> kRests = {-1, 0, 1, 1 << 8, 1 << 15, 1 << 24, 1 << 30, i64{1} << 40, i64{1} << 62};
constexpr i64 kCountersFrom = i64{1} << 40;
constexpr u32 kExactChanges = 4;

/// Finds bounds for all fields that hold in every frame, by applying each rule and action to them until none widens.
class EconomyJudge {
 public:
  explicit EconomyJudge(const Module& module) : module_(module) {
    for (const ReaType& type : module.reaTypes) {
      u32 slots = 0;
      for (const ReaField& field : type.columns) slots += slotCount(module.types, field.type);
      world_.kinds.add({.slots = std::vector<Interval>(slots)});
      growth_.add(std::vector<Growth>(slots));
    }
    if (!module.reaRules.empty()) summary_.emplace(module, Summary::Foreign());
  }

  void sow(std::span<const ReaSeed> seeds) {
    for (const ReaSeed& seed : seeds) {
      bounds::World::Kind& kind = world_.kinds[seed.type];
      ++kind.population;
      kind.names.insert(seed.name);
      const std::vector<ReaField>& fields = module_.reaTypes[seed.type].columns;
      for (std::size_t at = 0; at < fields.size(); ++at) {
        const Value none;
        admit(seed.type, fields[at],
              bounds::boundsOf(module_, fields[at].type, at < seed.values.size() ? seed.values[at] : none));
      }
    }
  }

  std::vector<EconomyRisk> judge() {
    admitStores();
    widens_ = true;
    do {
      changed_ = false;
      risks_ = spawns_;
      totals_.clear();
      listed_ = 0;
      for (const ReaRule& rule : module_.reaRules) apply(rule);
      for (const ReaTypeId source : module_.reaTypes.ids()) {
        if (population(source) == 0) continue;
        for (const ReaActionId action : module_.reaTypes[source].actions) apply(module_.reaActions[action], source);
      }
    } while (changed_);
    return std::move(risks_);
  }

 private:
  /// A slot holds one of its `starts` plus any number of `steps`.
  struct Growth {
    Interval starts, steps = Interval::of(0);
    u32 changes = 0;
  };

  i64 population(ReaTypeId type) const { return world_.kinds[type].population; }

  void risk(std::string message, Location location) {
    const auto same = [&](const EconomyRisk& known) {
      return std::tie(known.location.file, known.location.line, known.location.column) ==
             std::tie(location.file, location.line, location.column);
    };
    if (std::ranges::none_of(risks_, same)) risks_.push_back({std::move(message), location});
  }

  static i64 restAbove(i64 bound) {
    const auto rest = std::ranges::lower_bound(kRests, bound);
    return rest != kRests.end() ? *rest : Interval::kMost;
  }
  static i64 restBelow(i64 bound) { return bound < -kRests.back() ? Interval::kLeast : -restAbove(-bound); }

  void admit(ReaTypeId type, u32 slot, Interval values, Interval steps = {}) {
    Growth& growth = growth_[type][slot];
    Interval starts = growth.starts | values;
    steps = growth.steps | steps;
    if (starts == growth.starts && steps == growth.steps) return;
    if (widens_ && ++growth.changes > kExactChanges) {
      const Interval wide{starts.least < growth.starts.least ? restBelow(starts.least) : starts.least,
                          starts.most > growth.starts.most ? restAbove(starts.most) : starts.most};
      starts = starts.hasZero() ? wide : wide & Interval{Interval::kLeast, Interval::kMost, true};
    }
    growth.starts = starts;
    growth.steps = steps;
    const Interval drift{steps.least * kMostFrames, steps.most * kMostFrames};
    world_.kinds[type].slots[slot] = drift == Interval::of(0) ? starts : starts.plus(drift).value_or(Interval::all());
    changed_ = true;
  }

  void admit(ReaTypeId type, const ReaField& field, Interval values) {
    for (u32 part = 0; part < slotCount(module_.types, field.type); ++part) admit(type, field.slot + part, values);
  }

  void admitSpawn(ReaTypeId type, Location location) {
    world_.kinds[type].population = bounds::kMostItems;
    for (const ReaField& field : module_.reaTypes[type].columns)
      admit(type, field, bounds::zeroOf(module_, field.type));
    spawns_.push_back({fmt::format("this may spawn a {} again and again, until memory is full: list the entities in "
                                   "WORLD, and switch them on with a field",
                                   module_.reaTypes[type].name),
                       location});
  }

  /// Scripts may store anything, and spawn and destroy.
  void admitStores() {
    for (const Function& function : module_.functions) {
      for (const Instruction& in : function.code) {
        if (in.op == Op::ReaDestroy) world_.kinds[ReaTypeId(module_.types[function.registers[in.a]].of)].mortal = true;
        if (in.op == Op::ReaSpawn)
          admitSpawn(ReaTypeId(in.b), function.locations[static_cast<std::size_t>(&in - function.code.data())]);
        if (in.op != Op::ReaStore) continue;
        admit(ReaTypeId(module_.types[function.registers[in.a]].of), in.c,
              bounds::anyOf(module_, function.registers[in.b]));
      }
    }
  }

  std::vector<bounds::Result> evaluate(FunctionId function, u32 written = kNone) {
    bounds::Judgement judgement = bounds::judgeRule(summary_.value(), world_, function, written);
    if (judgement.risk) risk(std::move(judgement.risk->message), judgement.risk->location);
    return std::move(judgement.results);
  }

  void apply(const ReaRule& rule) {
    if (rule.source && population(rule.source) == 0) return;
    if (rule.when && evaluate(rule.when)[0].value.most < 1) return;
    if (rule.kind == ReaRule::Kind::Remove) changed_ |= !std::exchange(world_.kinds[rule.source].mortal, true);
    if (rule.kind == ReaRule::Kind::Spawn) spawn(rule);
    for (const FunctionId argument : rule.arguments) evaluate(argument);
    const bool assigns = rule.kind == ReaRule::Kind::Assign;
    const ReaTypeId type = assigns ? rule.source : rule.spawned;
    for (const ReaRule::Write& write : rule.writes) {
      const ReaField& field = module_.reaTypes[type].columns[write.field];
      u32 slot = field.slot;
      for (const bounds::Result& result : evaluate(write.value, assigns && field.type == kInt ? slot : kNone)) {
        if (!result.value.isWithin(kCountersFrom) && !result.step.empty() && result.step.isWithin(kSmallStep)) {
          admit(type, slot++, result.others, result.step);
        } else {
          admit(type, slot++, result.value);
        }
      }
    }
  }

  void spawn(const ReaRule& rule) {
    const ReaType& type = module_.reaTypes[rule.spawned];
    risk(fmt::format("this rule may spawn a {} in frame after frame, until memory is full: list the entities in WORLD, "
                     "and switch them on with a field",
                     type.name),
         rule.location);
    changed_ |= std::exchange(world_.kinds[rule.spawned].population, bounds::kMostItems) != bounds::kMostItems;
    for (u32 index = 0; index < type.columns.size(); ++index) {
      if (std::ranges::count(rule.writes, index, &ReaRule::Write::field) != 0) continue;
      admit(rule.spawned, type.columns[index], bounds::zeroOf(module_, type.columns[index].type));
    }
  }

  const ReaField* fieldOf(ReaTypeId type, std::string_view name) const {
    const std::vector<ReaField>& fields = module_.reaTypes[type].columns;
    const auto found = std::ranges::find(fields, name, &ReaField::name);
    return found != fields.end() ? &*found : nullptr;
  }

  void apply(const ReaAction& action, ReaTypeId source) {
    std::set<ReaTypeId> targets(action.targets.begin(), action.targets.end());
    const bool targetsOwnKind = targets.contains(source);
    if (action.targetsSelf) targets.insert(source);
    for (const ReaTypeId target : targets) {
      // How many of one side may be paired with each of the other.
      const i64 ownKind = (targetsOwnKind ? population(source) - 1 : 0) + (action.targetsSelf ? 1 : 0);
      const i64 givers = target == source ? ownKind : population(source);
      const i64 takers = target == source ? ownKind : population(target);
      if (takers == 0) continue;
      for (const ReaTransfer& transfer : action.transfers) change(transfer, source, target, givers);
      for (const ReaInsert& insert : action.inserts) fill(insert, source, target, takers);
    }
    // Outputs go to the source or to the targets, whichever have the fields.
    targets.insert(source);
    for (const ReaTypeId holder : targets) {
      if (population(holder) == 0) continue;
      for (const ReaTransfer& output : action.outputs) change(output, holder, holder, std::nullopt);
    }
  }

  /// A transfer adds up what so many sources give. An output has none.
  void change(const ReaTransfer& transfer, ReaTypeId from, ReaTypeId to, std::optional<i64> givers) {
    const ReaField* field = fieldOf(to, transfer.field);
    const ReaField* given = fieldOf(from, transfer.amount.field);
    if (field == nullptr || (given == nullptr && !transfer.amount.field.empty())) return;
    if (field->type == kReal || field->type == kPoint) {
      const bool draws = given != nullptr && !transfer.constant && transfer.kind != ReaTransfer::Kind::Set;
      if (draws) admit(from, *given, bounds::anyOf(module_, given->type));
      return admit(to, *field, bounds::anyOf(module_, field->type));
    }
    const Type& type = module_.types[field->type];
    const Value& literal = transfer.amount.literal;
    const Interval amount = given != nullptr ? world_.kinds[from].slots[given->slot]
                            : type.kind == TypeKind::ReaEntity && literal.kind != Value::Kind::None
                                ? world_.named(ReaTypeId(type.of), literal.text)
                                : bounds::boundsOf(module_, field->type, literal);
    if (field->type != kInt) return admit(to, *field, amount);

    const Interval factor = Interval::of(static_cast<i64>(std::clamp(transfer.factor, -0x1p62, 0x1p62)));
    std::optional<Interval> result = givers ? amount.summed(*givers) : amount;
    if (result) result = result->times(factor);
    if (result && givers) {
      // All transfers to one field add up.
      Interval& total = totals_.try_emplace({to, field->slot}, Interval::of(0)).first->second;
      result = result->plus(total);
      total = result.value_or(total);
    }
    if (!result) {
      risk(fmt::format("the int '{}' may overflow here: make it a real, or give it an amount that can't keep growing",
                       field->name),
           transfer.location);
    }
    admit(to, *field, result.value_or(Interval::all()));
  }

  void fill(const ReaInsert& insert, ReaTypeId source, ReaTypeId target, i64 takers) {
    const ReaField* list = fieldOf(source, insert.list);
    const ReaField* taken = fieldOf(target, insert.field);
    if (list == nullptr) return;
    const TypeId element(module_.types[list->type].of);
    const Interval values = taken != nullptr ? world_.kinds[target].slots[taken->slot] : Interval::of(1);
    admit(source, *list,
          element == kPoint  ? bounds::anyOf(module_, element)
          : element == kReal ? bounds::signsOf(values)
                             : values);
    // A spawning rule has its own risk.
    if (std::max(population(source), population(target)) == bounds::kMostItems) return;
    listed_ = std::min(listed_ + population(source) * takers, bounds::kMostItems);
    if (listed_ > kMostListed) {
      risk(fmt::format("the lists that this fills may hold more than {} elements in all, and fill memory: have fewer "
                       "sources or targets",
                       kMostListed),
           insert.location);
    }
  }

  const Module& module_;
  std::optional<Summary> summary_;
  bounds::World world_;
  Table<ReaTypeId, std::vector<Growth>> growth_;
  std::vector<EconomyRisk> spawns_;  ///< Those of scripts.
  bool widens_ = false, changed_ = false;

  // Of the current round.
  std::vector<EconomyRisk> risks_;
  std::map<std::pair<ReaTypeId, u32>, Interval> totals_;
  i64 listed_ = 0;
};

}  // namespace

std::vector<EconomyRisk> economyRisks(const Module& module, std::span<const ReaSeed> moreEntities) {
  EconomyJudge judge(module);
  judge.sow(module.reaWorld);
  judge.sow(moreEntities);
  return judge.judge();
}

}  // namespace fabula
