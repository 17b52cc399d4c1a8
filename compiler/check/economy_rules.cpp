// RULE, SPAWN, REMOVE, FIRE and WORLD.

#include <fmt/core.h>

#include "compiler/check/economy.hpp"
#include "compiler/check/expressions.hpp"

namespace fabula::check {
namespace {

u32 indexOf(const Module& module, ReaTypeId type, const ReaField& field) {
  return static_cast<u32>(&field - module.reaTypes[type].columns.data());
}

/// Calls `give(field, value)` for each value of the instance; with null for a field that is unknown or given twice.
template <class Give>
void eachValue(Context& context, const ast::File& file, const ast::Instance& instance, ReaTypeId type, Give give) {
  std::map<const ReaField*, Span> given;
  for (const ast::FieldValue& written : instance.fields) {
    const ReaField* field = resolveField(context, type, file, written.field);
    if (const auto [first, fresh] = given.try_emplace(field, written.field.span); field != nullptr && !fresh) {
      context.report(Code::DuplicateName, written.field.span, fmt::format("{} is given twice", quoted(field->name)))
          .note(first->second, "it is first given here");
      field = nullptr;
    }
    give(field, written.value);
  }
}

class RuleChecker {
 public:
  explicit RuleChecker(Context& context) : context_(context) {}

  void check(const ast::File& file, const ast::Rule& written) {
    file_ = &file;
    rule_ = {.location = context_.locate(written.span),
             .source = ReaTypeId(context_.resolve(Space::ReaType, file, written.type))};
    // Without its type, every field in it would be one more unknown name.
    if (!rule_.source) return;
    std::string name;
    switch (written.kind) {
      case ast::RuleKind::Set: assignment(written); break;
      case ast::RuleKind::Spawn:
        rule_.kind = ReaRule::Kind::Spawn;
        name = fmt::format("SPAWN {}", file[written.instance.type]);
        spawn(written.instance, name);
        break;
      case ast::RuleKind::Remove:
        rule_.kind = ReaRule::Kind::Remove;
        name = fmt::format("REMOVE {}", file[written.type]);
        break;
      case ast::RuleKind::Fire:
        rule_.kind = ReaRule::Kind::Fire;
        rule_.event = file[written.event];
        name = fmt::format("FIRE {}", rule_.event);
        arguments(written, name);
        break;
    }
    if (written.condition) rule_.when = function(std::move(name), written.condition, kBool, {"the condition"});
    context_.edit().reaRules.push_back(std::move(rule_));
  }

 private:
  /// Without a `result`, the value has its own type.
  FunctionId function(std::string name, ast::ExprId value, TypeId result, const Purpose& purpose) {
    const TypeId entity = context_.reaEntityType(rule_.source);
    const Span span = (*file_)[value].span;
    const FunctionId id = context_.addFunction({.name = std::move(name),
                                                .kind = Function::Kind::Rule,
                                                .language = Language::Rea,
                                                .parameters = {entity},
                                                .result = result ? result : kError},
                                               span);
    BodyChecker checker(context_, *file_, id);
    checker.ruleSource = rule_.source;
    checker.addLocal("", entity, span.before());
    ir::ExprId checked = checker.expression(value, result);
    if (!result) result = context_.edit().functions[id].result = inferredType(checker, checked);
    checker.finishWithResult(checker.convert(checked, result, purpose));
    return id;
  }

  void write(ReaTypeId type, const ReaField* field, ast::ExprId value, std::string_view prefix) {
    const std::string_view name = field != nullptr ? field->name : std::string_view();
    const FunctionId id = function(fmt::format("{}.{}", prefix, name), value, field != nullptr ? field->type : kError,
                                   {"the field", name});
    if (field != nullptr) rule_.writes.push_back({indexOf(context_.module(), type, *field), id});
  }

  void assignment(const ast::Rule& written) {
    const ReaField* field = resolveField(context_, rule_.source, *file_, written.field);
    const Span span = written.type.span.to(written.field.span);
    if (const auto [first, fresh] = ruled_.try_emplace(field, span); field != nullptr && !fresh) {
      context_
          .report(
              Code::DuplicateName, span,
              fmt::format("{} has a rule already", quoted(fmt::format("{}.{}", (*file_)[written.type], field->name))))
          .note(first->second, "the first rule is here")
          .suggest("all rules take effect together, so join the two with 'if ... then ... else'");
    }
    write(rule_.source, field, written.value, fmt::format("RULE {}", (*file_)[written.type]));
  }

  /// Without a handler that has parameters, they are only checked.
  void arguments(const ast::Rule& written, const std::string& name) {
    if (written.arguments.empty()) return;
    const NameTable::Match match = context_.find(Space::Message, normalize(rule_.event), {.ignoreCase = true});
    std::vector<TypeId> parameters(written.arguments.size(), kError);
    if (match && !context_.brokenMessages.contains(match->index)) {
      const Message& message = context_.module().messages[MessageId(match->index)];
      if (message.parameters.size() == parameters.size()) {
        parameters = message.parameters;
        rule_.message = MessageId(match->index);
      } else {
        context_
            .report(
                Code::WrongArguments, written.event.span,
                fmt::format("{} takes {} argument{}, but is given {}", quoted("On" + message.name),
                            message.parameters.size(), message.parameters.size() == 1 ? "" : "s", parameters.size()))
            .note(match.entry->span, "it is declared here");
      }
    }
    const std::string handler = "On" + rule_.event;
    for (u32 at = 0; at < parameters.size(); ++at) {
      const FunctionId id = function(name, written.arguments[at], rule_.message ? parameters[at] : TypeId(),
                                     {.name = handler, .argument = at + 1});
      if (rule_.message) rule_.arguments.push_back(id);
    }
  }

  void spawn(const ast::Instance& instance, std::string_view name) {
    rule_.spawned = ReaTypeId(context_.resolve(Space::ReaType, *file_, instance.type));
    eachValue(context_, *file_, instance, rule_.spawned,
              [&](const ReaField* field, ast::ExprId value) { write(rule_.spawned, field, value, name); });
  }

  Context& context_;
  const ast::File* file_ = nullptr;
  ReaRule rule_;
  std::map<const ReaField*, Span> ruled_;
};

Value firstValue(BodyChecker& checker, ast::ExprId id, TypeId type, const Purpose& purpose) {
  const ast::File& file = checker.file();
  Context& context = checker.context();
  if (context.kindOf(type) == TypeKind::Array && file[id].kind == ast::ExprKind::Array) {
    std::vector<Value> items;
    for (const ast::ExprId item : file[file[id].items]) {
      items.push_back(firstValue(checker, item, context.innerType(type), {"an element of", purpose.name}));
    }
    return Value::ofList(std::move(items));
  }
  const ir::ExprId value = checker.expression(id, type, purpose);
  if (type == kError || checker.typeOf(value) == kError) return {};
  const ir::Expr& expr = checker.body()[value];
  if (expr.kind == ir::ExprKind::ReaNamed) return Value::ofName(std::string(context.text(expr.index)));
  if (expr.kind == ir::ExprKind::Zero) return {};
  if (std::optional<Value> folded = checker.fold(value)) return std::move(*folded);
  checker.report(Code::Misplaced, file[id].span, "a value in WORLD must be known before the game starts")
      .suggest("use literals, constants and the names of entities, or work it out in a RULE");
  return {};
}

void checkEntity(Context& context, const ast::File& file, const ast::Instance& instance) {
  const ReaTypeId type(context.resolve(Space::ReaType, file, instance.type));
  if (!type) return;
  ReaSeed seed{std::string(file[instance.name]), type,
               std::vector<Value>(context.module().reaTypes[type].columns.size()),
               context.locate(instance.name ? instance.name.span : instance.span)};
  BodyChecker checker(context, file);
  eachValue(context, file, instance, type, [&](const ReaField* field, ast::ExprId value) {
    if (field == nullptr) {
      checker.expression(value, kError, {});
    } else {
      seed.values[indexOf(context.module(), type, *field)] =
          firstValue(checker, value, field->type, {"the field", field->name});
    }
  });
  context.edit().reaWorld.push_back(std::move(seed));
}

}  // namespace

void checkEconomy(Context& context) {
  checkActions(context);
  RuleChecker rules(context);
  for (const ast::File& file : context.files()) {
    for (const ast::Rule& rule : file.rules) rules.check(file, rule);
    for (const ast::Instance& instance : file.world) checkEntity(context, file, instance);
  }
}

}  // namespace fabula::check
