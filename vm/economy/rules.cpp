// RULE, SPAWN, REMOVE and FIRE: worked out one after another into the frame's results, then committed together.
#include <algorithm>

#include "vm/economy/entities.hpp"
#include "vm/economy/frame.hpp"

namespace fabula::economy {
namespace {

u32 sourceCount(const Context& context, const ReaRule& rule) { return rule.source ? context.count(rule.source) : 1; }
u32 rowOf(const RuleResults& results, u32 index) { return results.rows.empty() ? index : results.rows[index]; }

std::span<const TypeId> typesOf(const Context& context, const RulePart& part) {
  const Module& module = context.plan.module;
  return module.types[module.functions[part.function].result].slots;
}

/// Its contents are unset.
Column takeColumn(Context& context, u32 size) {
  Column column;
  if (!context.spareColumns.empty() && size > 0) {
    column = std::move(context.spareColumns.back());
    context.spareColumns.pop_back();
  }
  column.resize(size);
  return column;
}

/// Returns how far it got.
u32 runCondition(Context& context, const RuleProgram& program, const FrameInput& input, Selection selection,
                 RuleResults& results) {
  const Scratch::Scope scope(context.scratch);
  Slot* const holds = context.scratch.take<Slot>(selection.end).data();
  const u32 end = runProgram(context, program, input, selection, {&holds, 1}, {&kBool, 1});
  for (u32 row = selection.begin; row < end; ++row) {
    if (holds[row] != 0) results.rows.push_back(row);
  }
  return end;
}

u32 runWrite(Context& context, const RulePart& part, const FrameInput& input, Selection selection,
             RuleResults& results) {
  const std::span<const TypeId> types = typesOf(context, part);
  const Scratch::Scope scope(context.scratch);
  const std::span<Slot*> columns = context.scratch.take<Slot*>(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) columns[i] = results.columns[part.column + i].data();
  return runProgram(context, *part.program, input, selection, columns, types);
}

/// What decides the current part's result for the current entity.
std::vector<Slot> decidingValues(const Context& context, const RulePart& part) {
  const FrameProgress& frame = context.state.frame;
  const EntityTable& table = context.state.tables[context.plan.module.reaRules[frame.item].source];
  const u32 row = frame.part == 0 ? frame.row : rowOf(frame.results[frame.item], frame.row);
  std::vector<Slot> values;
  for (const u32 slot : *part.deciding) values.push_back(table.columns[slot][row]);
  return values;
}

/// Goes on with the current part of the current rule.
std::optional<FrameStep> evaluatePart(Context& context, const FrameInput& input) {
  FrameProgress& frame = context.state.frame;
  const ReaRule& rule = context.plan.module.reaRules[frame.item];
  const RulePlan& plan = context.plan.rules[frame.item];
  const RulePart& part = plan.parts[frame.part];
  RuleResults& results = frame.results[frame.item];
  const bool isCondition = frame.part == 0;
  const Selection selection{.type = rule.source,
                            .rows = isCondition || results.rows.empty() ? nullptr : results.rows.data(),
                            .begin = frame.row,
                            .end = isCondition ? sourceCount(context, rule) : results.count};
  if (part.program && !input.stepping && !(input.observed && part.program->calls) && frame.row < selection.end) {
    frame.row = isCondition ? runCondition(context, *part.program, input, selection, results)
                            : runWrite(context, part, input, selection, results);
  }
  while (part.deciding && !input.stepping && !input.observed && frame.row < selection.end) {
    const auto known = frame.answers.find(decidingValues(context, part));
    if (known == frame.answers.end()) break;
    takeAnswer(context, known->second);
  }
  if (part.function && frame.row < selection.end) {
    const u32 row = isCondition ? frame.row : rowOf(results, frame.row);
    const Slot entity = rule.source ? context.state.tables[rule.source].handles[row] : 0;
    return FrameStep{.kind = FrameStep::Kind::Call, .function = part.function, .entity = entity, .rule = frame.item};
  }
  frame.answers.clear();
  if (isCondition) {
    results.count = part.function ? static_cast<u32>(results.rows.size()) : selection.end;
    for (std::size_t i = 0; i < plan.columns.size(); ++i) results.columns.push_back(takeColumn(context, results.count));
  }
  return std::nullopt;
}

/// Exchanges the rule's results with what the fields held, which `discardRules` then releases. `firstRow` is where the
/// entities that it spawned start.
void exchange(Context& context, u32 index, ReaTypeId type, std::optional<u32> firstRow) {
  RuleResults& results = context.state.frame.results[index];
  for (const RulePart& part : std::span(context.plan.rules[index].parts).subspan(1)) {
    for (std::size_t i = 0; i < typesOf(context, part).size(); ++i) {
      Column &field = context.state.tables[type].columns[part.slot + i], &values = results.columns[part.column + i];
      if (!firstRow && results.count == field.size()) {
        field.swap(values);
        continue;
      }
      for (u32 at = 0; at < results.count; ++at)
        std::swap(field[firstRow ? *firstRow + at : rowOf(results, at)], values[at]);
    }
  }
}

void spawn(Context& context, u32 index, ReaTypeId type) {
  const u32 firstRow = context.count(type);
  for (u32 left = context.state.frame.results[index].count; left > 0; --left) createEntity(context, type);
  exchange(context, index, type, firstRow);
}

}  // namespace

std::optional<FrameStep> evaluateRules(Context& context, const FrameInput& input) {
  FrameProgress& frame = context.state.frame;
  frame.results.resize(context.plan.rules.size());
  for (; frame.item < context.plan.rules.size(); ++frame.item, frame.part = 0) {
    if (input.meter != nullptr) input.meter->turnToRule(frame.item);
    for (; frame.part < context.plan.rules[frame.item].parts.size(); ++frame.part, frame.row = 0) {
      if (std::optional<FrameStep> call = evaluatePart(context, input)) return call;
    }
  }
  if (input.meter != nullptr) input.meter->turnToAction({});
  return std::nullopt;
}

/// Takes the entity that the frame stands at out of its rule's results.
static void leaveOut(Context& context) {
  const FrameProgress& frame = context.state.frame;
  RuleResults& results = context.state.frame.results[frame.item];
  for (const RulePart& done : std::span(context.plan.rules[frame.item].parts).subspan(1, frame.part - 1)) {
    const std::span<const TypeId> types = typesOf(context, done);
    for (std::size_t i = 0; i < types.size(); ++i)
      context.heap.assign(results.columns[done.column + i][frame.row], 0, types[i]);
  }
  for (auto row = static_cast<u32>(results.rows.size()); row < results.count; ++row) results.rows.push_back(row);
  results.rows.erase(results.rows.begin() + frame.row);
  for (Column& column : results.columns) column.erase(column.begin() + frame.row);
  --results.count;
}

void takeAnswer(Context& context, std::span<const Slot> result) {
  FrameProgress& frame = context.state.frame;
  const RulePart& part = context.plan.rules[frame.item].parts[frame.part];
  if (part.deciding && !result.empty())
    frame.answers.try_emplace(decidingValues(context, part), result.begin(), result.end());
  RuleResults& results = frame.results[frame.item];
  if (frame.part == 0) {
    if (!result.empty() && result[0] != 0) results.rows.push_back(frame.row);
  } else if (result.empty()) {
    return leaveOut(context);
  } else {
    const std::span<const TypeId> types = typesOf(context, part);
    context.heap.retainAll(result.data(), types);
    for (std::size_t i = 0; i < types.size(); ++i) {
      const bool isReference = context.plan.kindOf(types[i]) == TypeKind::ReaEntity;
      results.columns[part.column + i][frame.row] = isReference ? context.live(result[i]) : result[i];
    }
  }
  ++frame.row;
}

std::optional<FrameStep> nextEvent(Context& context) {
  FrameProgress& frame = context.state.frame;
  for (; frame.item < frame.results.size(); ++frame.item, frame.row = 0) {
    const ReaRule& rule = context.plan.module.reaRules[frame.item];
    if (rule.kind != ReaRule::Kind::Fire || frame.row == frame.results[frame.item].count) continue;
    std::vector<Slot> arguments;
    for (const Column& column : frame.results[frame.item].columns) arguments.push_back(column[frame.row]);
    const u32 row = rowOf(frame.results[frame.item], frame.row++);
    const Slot entity = rule.source ? context.state.tables[rule.source].handles[row] : 0;
    return FrameStep{.kind = FrameStep::Kind::Fire,
                     .entity = entity,
                     .rule = frame.item,
                     .event = rule.event,
                     .arguments = std::move(arguments)};
  }
  return std::nullopt;
}

void commitRules(Context& context) {
  const std::vector<ReaRule>& rules = context.plan.module.reaRules;
  const std::vector<RuleResults>& results = context.state.frame.results;
  const auto each = [&](ReaRule::Kind kind, auto action) {
    for (u32 index = 0; index < rules.size(); ++index) {
      if (rules[index].kind == kind && results[index].count > 0) action(index, rules[index]);
    }
  };
  u64 bytes = 0;
  each(ReaRule::Kind::Spawn, [&](u32 index, const ReaRule& rule) {
    bytes += results[index].count * context.plan.layouts[rule.spawned].bytes;
  });
  context.heap.arena().charge(bytes);
  each(ReaRule::Kind::Assign,
       [&](u32 index, const ReaRule& rule) { exchange(context, index, rule.source, std::nullopt); });
  each(ReaRule::Kind::Spawn, [&](u32 index, const ReaRule& rule) { spawn(context, index, rule.spawned); });

  const Scratch::Scope scope(context.scratch);
  std::span<u8> lostSome;
  each(ReaRule::Kind::Remove, [&](u32 index, const ReaRule& rule) {
    if (lostSome.empty()) lostSome = context.scratch.filled<u8>(context.state.tables.size());
    lostSome[rule.source.index] = 1;
    const Column& handles = context.state.tables[rule.source].handles;
    for (u32 at = 0; at < results[index].count; ++at) markRemoved(context.state, handles[rowOf(results[index], at)]);
  });
  if (!lostSome.empty()) dropRemoved(context, lostSome);
  discardRules(context);
}

void discardRules(Context& context) {
  FrameProgress& frame = context.state.frame;
  // Last to first, so that each rule gets its own columns back in the next frame.
  for (std::size_t index = frame.results.size(); index-- > 0;) {
    RuleResults& results = frame.results[index];
    const std::vector<RulePart>& parts = context.plan.rules[index].parts;
    const bool unfinished = frame.phase == FrameProgress::Phase::Rules && index == frame.item;
    for (std::size_t part = 1; part < parts.size() && !results.columns.empty(); ++part) {
      const u32 filled = !unfinished || part < frame.part ? results.count : part == frame.part ? frame.row : 0;
      const Column* column = &results.columns[parts[part].column];
      for (const TypeId scalar : typesOf(context, parts[part])) {
        for (const Slot value : std::span(*column++).first(context.heap.isCounted(scalar) ? filled : 0))
          context.heap.release(value);
      }
    }
    for (; !results.columns.empty(); results.columns.pop_back()) {
      if (results.count > 0 && context.spareColumns.size() < context.plan.ruleColumns) {
        context.spareColumns.push_back(std::move(results.columns.back()));
      }
    }
  }
  frame.results.clear();
  frame.answers.clear();
  context.state.sums.clear();
}

}  // namespace fabula::economy
