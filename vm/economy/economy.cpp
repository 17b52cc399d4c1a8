#include "vm/economy/economy.hpp"

#include <algorithm>

#include "vm/economy/entities.hpp"
#include "vm/economy/frame.hpp"
#include "vm/economy/kernels.hpp"
#include "vm/economy/pairs.hpp"

namespace fabula {
namespace {

using Phase = FrameProgress::Phase;

void enter(FrameProgress& frame, Phase phase) {
  frame.phase = phase;
  frame.item = frame.part = frame.row = 0;
}

std::vector<Slot> inCreationOrder(const Economy& economy, std::vector<Slot> entities) {
  std::ranges::sort(entities, {}, [&](Slot entity) { return economy.serialOf(entity); });
  return entities;
}

}  // namespace

struct Economy::Workspace : economy::Context {
  Workspace(const EconomyPlan::Parts& parts, EconomyState& entities, Heap& objects)
      : Context{parts, entities, objects} {}
};

Economy::Economy(const EconomyPlan& plan, EconomyState& state, Heap& heap, EconomyOptions options)
    : plan_(plan.parts()), state_(state), heap_(heap), workspace_(std::make_unique<Workspace>(plan_, state, heap)) {
  setOptions(options);
  if (!state.tables.empty()) return;
  for (const economy::Layout& layout : plan_.layouts)
    state.tables.add({.columns = std::vector<Column>(layout.slots.size())});
}

Economy::~Economy() = default;

void Economy::setOptions(EconomyOptions options) {
  const economy::Kernels* wide = options.vectors == EconomyOptions::Vectors::Best ? economy::avx2Kernels() : nullptr;
  workspace_->kernels = wide != nullptr ? wide : &economy::portableKernels();
  workspace_->workers.setLimit(options.threads);
}

std::vector<Slot> Economy::add(std::span<const ReaSeed> seeds, std::span<const u64> serials) {
  if (inFrame()) throw ScriptError("entities can't be added in the middle of a frame");
  closeRows();
  state_.sums.clear();
  return economy::addSeeds(*workspace_, seeds, serials);
}

bool Economy::hasWork() const {
  const auto hasSources = [&](const auto& item) { return !item.source || count(item.source) > 0; };
  return std::ranges::any_of(plan_.module.reaRules, hasSources) || std::ranges::any_of(plan_.bindings, hasSources);
}

ReaTypeId Economy::typeOf(Slot entity) const {
  const HandleEntry* entry = state_.find(entity);
  return entry != nullptr ? entry->type : ReaTypeId();
}

std::string_view Economy::nameOf(Slot entity) const {
  const HandleEntry* entry = state_.find(entity);
  return heap_.text(entry != nullptr ? state_.tables[entry->type].names[entry->row] : 0);
}

u64 Economy::serialOf(Slot entity) const {
  const HandleEntry* entry = state_.find(entity);
  return entry != nullptr ? state_.tables[entry->type].serials[entry->row] : 0;
}

Slot Economy::withSerial(u64 serial) const { return economy::findSerial(state_, serial); }
Slot Economy::named(std::string_view name, ReaTypeId type) const { return economy::findNamed(*workspace_, name, type); }

Slot Economy::sum(ReaTypeId type, u32 slot) const {
  for (const KnownSum& known : state_.sums) {
    if (known.type == type && known.slot == slot) return known.value;
  }
  closeRows();
  const std::optional<Slot> total = economy::sumColumn(*workspace_, type, slot);
  if (!total) throw ScriptError("int overflow: the sum doesn't fit in 64 bits");
  state_.sums.push_back({type, slot, *total});
  return *total;
}

void Economy::failOnNone() { throw ScriptError("a field of no entity: the reference is none"); }

void Economy::store(Slot entity, u32 slot, Slot value) {
  const HandleEntry* entry = state_.find(entity);
  if (entry == nullptr) failOnNone();
  economy::storeField(*workspace_, *entry, slot, value);
}

Slot Economy::spawn(ReaTypeId type) { return economy::spawnEntity(*workspace_, type); }
void Economy::destroy(Slot entity) { economy::destroyEntity(*workspace_, entity); }
void Economy::closeRows() const { economy::closeRows(*workspace_); }

bool Economy::knowsSum(ReaTypeId type, u32 slot) const {
  return std::ranges::any_of(state_.sums,
                             [&](const KnownSum& known) { return known.type == type && known.slot == slot; });
}

std::vector<Slot> Economy::firstEntities(ReaTypeId type, u64 most) const {
  const EntityTable& table = state_.tables[type];
  std::vector<Slot> found;
  for (u32 row = table.firstLive; row < table.size() && found.size() < most; ++row) {
    if (table.removed == 0 || alive(table.handles[row])) found.push_back(table.handles[row]);
  }
  return found;
}

FrameStep Economy::step(const FrameInput& input) {
  try {
    return stepOn(input);
  } catch (const ScriptError&) {
    economy::discardRules(*workspace_);
    enter(state_.frame, Phase::Idle);
    throw;
  }
}

FrameStep Economy::stepOn(const FrameInput& input) {
  FrameProgress& frame = state_.frame;
  closeRows();
  if (frame.phase == Phase::Idle) enter(frame, Phase::Rules);
  if (frame.phase == Phase::Rules) {
    if (const std::optional<FrameStep> call = economy::evaluateRules(*workspace_, input)) return *call;
    enter(frame, Phase::Events);
  }
  if (frame.phase == Phase::Events) {
    if (const std::optional<FrameStep> event = economy::nextEvent(*workspace_)) return *event;
    economy::commitRules(*workspace_);
    enter(frame, Phase::Actions);
  }
  while (input.stepping && frame.item < plan_.bindings.size()) {
    const ReaActionId action = plan_.bindings[frame.item].action;
    bool hasSources = false;
    for (; frame.item < plan_.bindings.size() && plan_.bindings[frame.item].action == action; ++frame.item) {
      hasSources |= count(plan_.bindings[frame.item].source) > 0;
    }
    if (hasSources) return {.kind = FrameStep::Kind::Action, .action = action};
  }
  state_.sums.clear();
  economy::runActions(*workspace_, input.seconds, input.meter);
  enter(frame, Phase::Idle);
  return {};
}

void Economy::answer(std::span<const Slot> result) { economy::takeAnswer(*workspace_, result); }

std::vector<Slot> Economy::sources(ReaActionId action) const {
  std::vector<Slot> found;
  for (const economy::Binding& binding : plan_.bindings) {
    const std::span<const Slot> all = entities(binding.source);
    if (binding.action == action) found.insert(found.end(), all.begin(), all.end());
  }
  return inCreationOrder(*this, std::move(found));
}

std::vector<Slot> Economy::targets(ReaActionId action, Slot source) const {
  std::vector<Slot> found;
  for (const economy::Binding& binding : plan_.bindings) {
    if (binding.action != action || binding.source != typeOf(source)) continue;
    for (const economy::Pairing& pairing : binding.pairings) {
      const economy::Scratch::Scope scope(workspace_->scratch);
      const economy::Pairs pairs(*workspace_, pairing, state_.find(source)->row);
      const std::span<Slot> reached = workspace_->scratch.take<Slot>(count(pairing.target));
      const economy::Measure measure{.totals = reached.data()};
      pairs.gather({&measure, 1});
      for (u32 row = 0; row < reached.size(); ++row) {
        if (asReal(reached[row]) > 0) found.push_back(entities(pairing.target)[row]);
      }
    }
  }
  return inCreationOrder(*this, std::move(found));
}

}  // namespace fabula
