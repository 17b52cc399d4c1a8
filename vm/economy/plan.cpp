#include "vm/economy/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "vm/economy/rule_sharing.hpp"

namespace fabula::economy {
namespace {

using Parts = EconomyPlan::Parts;

bool isFieldType(const Module& module, TypeId type) {
  for (std::size_t depth = 0; depth <= module.types.size() && module.types.has(type); ++depth) {
    const Type& found = module.types[type];
    if (found.kind == TypeKind::ReaEntity) return module.reaTypes.has(ReaTypeId(found.of));
    if (found.kind != TypeKind::Array) {
      return type == kInt || type == kReal || type == kBool || type == kString || type == kPoint;
    }
    type = TypeId(found.of);
  }
  return false;
}

Layout layOutRecord(const Module& module, const ReaType& record) {
  Layout layout;
  for (const ReaField& field : record.columns) {
    if (!isFieldType(module, field.type) || field.slot != layout.slots.size()) {
      misfit(module, field.location, "a field has a type or a place that no field can have");
    }
    if (module.types[field.type].kind == TypeKind::ReaEntity) layout.references.push_back(field.slot);
    const std::vector<TypeId>& slots = module.types[field.type].slots;
    layout.slots.insert(layout.slots.end(), slots.begin(), slots.end());
  }
  // Its columns, handle, serial, name and entry, and as much again for what a frame works out about it.
  layout.bytes = 2 * (layout.slots.size() + 5) * sizeof(Slot);
  return layout;
}

RulePart planPart(const Module& module, const ReaRule& rule, FunctionId id, TypeId result) {
  if (!module.functions.has(id)) misfit(module, rule.location, "a rule lacks its code");
  const Function& function = module.functions[id];
  const auto isSource = [&](TypeId type) {
    return module.types[type].kind == TypeKind::ReaEntity && module.types[type].of == rule.source.index;
  };
  const bool takesSource =
      rule.source ? function.parameters.size() == 1 && isSource(function.parameters[0]) : function.parameters.empty();
  if (function.kind != Function::Kind::Rule || function.latent || function.native || function.owner || !takesSource ||
      !isAssignable(module, function.result, result)) {
    misfit(module, rule.location, "a rule's code has the wrong types");
  }
  return {.function = id, .program = deriveProgram(module, function), .deciding = findDecidingSlots(module, function)};
}

RulePlan planRule(const Module& module, const ReaRule& rule) {
  using Kind = ReaRule::Kind;
  const bool writes = rule.kind == Kind::Assign || rule.kind == Kind::Spawn;
  const bool needsSource = rule.kind == Kind::Assign || rule.kind == Kind::Remove;
  const ReaTypeId written = rule.kind == Kind::Spawn ? rule.spawned : rule.source;
  if (rule.kind > Kind::Fire || ((rule.source || needsSource) && !module.reaTypes.has(rule.source)) ||
      (writes ? !module.reaTypes.has(written) : !rule.writes.empty())) {
    misfit(module, rule.location, "a rule names no type");
  }
  RulePlan plan;
  plan.parts.push_back(rule.when ? planPart(module, rule, rule.when, kBool) : RulePart());
  const auto addPart = [&](FunctionId function, TypeId type, u32 slot) {
    RulePart& part = plan.parts.emplace_back(planPart(module, rule, function, type));
    part.slot = slot;
    part.column = static_cast<u32>(plan.columns.size());
    const std::vector<TypeId>& slots = module.types[type].slots;
    plan.columns.insert(plan.columns.end(), slots.begin(), slots.end());
  };
  for (const ReaRule::Write& write : rule.writes) {
    const std::vector<ReaField>& fields = module.reaTypes[written].columns;
    if (write.field >= fields.size()) misfit(module, rule.location, "a rule writes no field");
    addPart(write.value, fields[write.field].type, fields[write.field].slot);
  }
  for (std::size_t at = 0; at < rule.arguments.size(); ++at)
    addPart(rule.arguments[at], module.messages[rule.message].parameters[at], 0);
  return plan;
}

std::unique_ptr<const Parts> makeParts(const Module& module) {
  auto parts = std::make_unique<Parts>(Parts{.module = module});
  for (const ReaType& record : module.reaTypes) {
    Layout& layout = parts->layouts.emplace_back(layOutRecord(module, record));
    layout.firstColumn = parts->columns;
    parts->columns += static_cast<u32>(layout.slots.size());
    std::set<ReaActionId> seen;
    for (const ReaActionId action : record.actions) {
      if (!module.reaActions.has(action) || !seen.insert(action).second) {
        misfit(module, record.location, "a record names an action that is missing, or names one twice");
      }
    }
  }
  for (const ReaRule& rule : module.reaRules) parts->rules.push_back(planRule(module, rule));
  for (const RulePlan& rule : parts->rules) parts->ruleColumns += rule.columns.size();
  planActions(*parts);
  return parts;
}

}  // namespace

void misfit(const Module& module, Location location, std::string_view what) {
  const std::string place = location.file < module.files.size() ? describe(module, location) + ": " : "";
  throw ScriptError(fmt::format("{}the module's REA part is damaged: {}", place, what));
}

}  // namespace fabula::economy

namespace fabula {

EconomyPlan::EconomyPlan(const Module& module) : parts_(economy::makeParts(module)) {}
EconomyPlan::~EconomyPlan() = default;

}  // namespace fabula
