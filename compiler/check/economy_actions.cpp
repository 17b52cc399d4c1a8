// An action's clauses, each checked for every pair of a source's type and a target's, up to its first mistake.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/check/economy.hpp"
#include "compiler/check/expressions.hpp"

namespace fabula::check {
namespace {

ReaTest::Kind testKind(ast::Op op) {
  switch (op) {
    case ast::Op::And: return ReaTest::Kind::And;
    case ast::Op::Or: return ReaTest::Kind::Or;
    case ast::Op::NotEqual: return ReaTest::Kind::NotEqual;
    case ast::Op::Less: return ReaTest::Kind::Less;
    case ast::Op::LessEqual: return ReaTest::Kind::AtMost;
    case ast::Op::Greater: return ReaTest::Kind::Greater;
    case ast::Op::GreaterEqual: return ReaTest::Kind::AtLeast;
    default: return ReaTest::Kind::Equal;
  }
}

/// The source's type and the target's. None stands for a side that is unknown, about which nothing is said.
struct Pair {
  ReaTypeId source, target;
};

/// A clause's value: a field, or else a literal.
struct Operand {
  ReaOperand stored;
  ast::Name field;
  TypeId type = kError;  ///< A literal's.
  Span span;
};

/// A field or an operand, as one type has it.
struct Typed {
  TypeId type = kError;
  std::string words;  ///< "'Fleet.Life' is a real"
  Span span;

  explicit operator bool() const { return type != kError; }
};

class ActionChecker {
 public:
  ActionChecker(Context& context, const ast::File& file, const ast::Action& written, std::vector<ReaTypeId> sources)
      : context_(context), module_(context.module()), file_(file), written_(written), sources_(std::move(sources)) {}

  ReaAction check() {
    action_ = {.name = std::string(file_[written_.name]), .location = context_.locate(written_.name.span)};
    checkTargets();
    for (const ast::ExprId restriction : written_.restrictions) {
      checkRestriction(restriction);
      if (restriction != written_.restrictions.front()) action_.restriction.push_back({ReaTest::Kind::And});
    }
    if (written_.radius) checkRadius();
    for (const ast::Transfer& transfer : written_.transfers)
      action_.transfers.push_back(checkTransfer(transfer, pairs_, false));
    for (const ast::Insert& insert : written_.inserts) checkInsert(insert);
    const std::vector<Pair> holders = thresholdHolders();
    for (const ast::Threshold& threshold : written_.thresholds) checkThreshold(threshold, holders);
    for (const ast::Transfer& output : written_.outputs)
      action_.outputs.push_back(checkTransfer(output, holders, true));
    return std::move(action_);
  }

 private:
  void checkTargets() {
    for (const ast::Name& name : written_.targets) {
      if (file_[name] == "Self") {
        action_.targetsSelf = true;
      } else if (equalIgnoringCase(file_[name], "Self") && !context_.find(Space::ReaType, file_[name])) {
        context_
            .report(Code::UnknownName, name.span, fmt::format("there is no entity type called {}", quoted(file_[name])))
            .didYouMean("Self");
      } else if (const ReaTypeId type(context_.resolve(Space::ReaType, file_, name)); type) {
        if (std::ranges::count(action_.targets, type) == 0) action_.targets.push_back(type);
      }
    }
    if (sources_.empty()) sources_.emplace_back();
    for (const ReaTypeId source : sources_) {
      for (const ReaTypeId target : action_.targets) pairs_.push_back({source, target});
      if (action_.targetsSelf) pairs_.push_back({source, source});
      if (!action_.targetsSelf && action_.targets.empty()) pairs_.push_back({source, {}});
    }
  }

  /// Runs the check on each pair, until it reports an error.
  template <class Check>
  void forEach(std::span<const Pair> pairs, Check check) {
    const std::size_t before = context_.diagnostics().errorCount();
    for (std::size_t i = 0; i < pairs.size() && context_.diagnostics().errorCount() == before; ++i) check(pairs[i]);
  }

  std::string describe(TypeId type) const { return context_.describe(type, Language::Rea); }
  bool has(ReaTypeId type, ast::Name name) const { return findField(module_, type, file_[name]) != nullptr; }

  Diagnostic& mismatch(const Typed& value, std::string_view need) {
    return context_.report(Code::TypeMismatch, value.span, fmt::format("{}, but {}", need, value.words));
  }

  /// `other` is the type on the clause's other side, where the author may have looked.
  Typed field(ReaTypeId type, ast::Name name, ReaTypeId other = {}) {
    const std::string hint = has(other, name) ? fmt::format("{} has it, but stands on the other side of this clause",
                                                            quoted(module_.reaTypes[other].name))
                                              : "";
    const ReaField* found = resolveField(context_, type, file_, name, hint);
    if (found == nullptr) return {};
    const std::string path = fmt::format("{}.{}", module_.reaTypes[type].name, found->name);
    return {found->type, fmt::format("{} is {}", quoted(path), describe(found->type)), name.span};
  }

  Typed typed(const Operand& operand, ReaTypeId type, ReaTypeId other = {}) {
    if (operand.field) return field(type, operand.field, other);
    const std::string text = quoted(context_.sources().text(operand.span));
    return {operand.type,
            operand.type == kNothing ? "this is 'none'" : fmt::format("{} is {}", text, describe(operand.type)),
            operand.span};
  }

  /// A name is a field if one of these sides has it; else it may be a constant or one of WORLD's entities.
  bool meansField(ast::ExprId id, std::span<const Pair> pairs, ReaTypeId Pair::*side) const {
    if (file_[id].kind != ast::ExprKind::Name) return false;
    const ast::Name name = file_.nameOf(id);
    const auto holds = [&](const Pair& pair) { return !(pair.*side) || has(pair.*side, name); };
    return std::ranges::any_of(pairs, holds) || !namesLiteral(name);
  }

  bool namesLiteral(ast::Name name) const {
    const NameTable::Match value = context_.find(Space::Value, file_[name]);
    return (value && value->kind == Symbol::Kind::Global) || context_.find(Space::ReaEntity, file_[name]);
  }

  Operand operand(ast::ExprId id, std::span<const Pair> pairs, ReaTypeId Pair::*side) {
    if (!meansField(id, pairs, side)) return literal(id);
    return {
        .stored = {.field = std::string(file_[file_.nameOf(id)])}, .field = file_.nameOf(id), .span = file_[id].span};
  }

  Operand literal(ast::ExprId id) {
    const Span span = file_[id].span;
    if (file_[id].kind == ast::ExprKind::None) return {.type = kNothing, .span = span};
    BodyChecker checker(context_, file_);
    const ir::ExprId value = checker.expression(id);
    const TypeId type = checker.typeOf(value);
    if (type == kError) return {.span = span};
    if (checker.body()[value].kind == ir::ExprKind::ReaNamed) {
      return {{.literal = Value::ofName(std::string(context_.text(checker.body()[value].index)))}, {}, type, span};
    }
    const std::optional<Value> folded = checker.fold(value);
    if (folded && type <= kPoint) return {{.literal = *folded}, {}, type, span};
    context_.report(Code::Misplaced, span, fmt::format("a clause can't read {}", quoted(context_.sources().text(span))))
        .suggest("clauses read fields, literals and constants; a RULE can copy a variable into a field");
    return {.span = span};
  }

  bool fits(TypeId from, TypeId to) const {
    return from == to || (from == kInt && to == kReal) ||
           (from == kNothing && context_.kindOf(to) == TypeKind::ReaEntity);
  }

  void checkComparable(const Typed& left, const Typed& right, bool ordered) {
    if (!left || !right) return;
    if (context_.kindOf(left.type) == TypeKind::Array) {
      mismatch(left, "a clause can't compare lists").suggest("a RULE can put the list's 'count' into a field");
    } else if (!fits(right.type, left.type) && !fits(left.type, right.type)) {
      mismatch(right, left.words);
    } else if (ordered && !isNumber(left.type) && left.type != kString) {
      mismatch(left, "only numbers and strings have an order").suggest("use '=' or '<>'");
    }
  }

  void checkRestriction(ast::ExprId id) {
    const ast::Expr& expr = file_[id];
    if (expr.kind == ast::ExprKind::Unary) {
      checkRestriction(expr.left);
      action_.restriction.push_back({ReaTest::Kind::Not});
    }
    if (expr.kind != ast::ExprKind::Chain) return;
    const std::span<const ast::Link> links = file_[expr.links];
    if (testKind(links[0].op) < ReaTest::Kind::And) return checkComparison(file_.nameOf(expr.left), links[0]);
    checkRestriction(expr.left);
    for (const ast::Link& link : links) {
      checkRestriction(link.operand);
      action_.restriction.push_back({testKind(link.op)});
    }
  }

  void checkComparison(ast::Name name, const ast::Link& link) {
    const Operand right = operand(link.operand, pairs_, &Pair::target);
    const ReaTest::Kind kind = testKind(link.op);
    forEach(pairs_, [&](Pair pair) {
      const Typed own = field(pair.source, name, pair.target);
      checkComparable(own, typed(right, pair.target, pair.source), kind > ReaTest::Kind::NotEqual);
    });
    action_.restriction.push_back({kind, std::string(file_[name]), right.stored});
  }

  void checkRadius() {
    const Operand radius = operand(written_.radius, pairs_, &Pair::source);
    action_.radius = radius.stored;
    forEach(pairs_, [&](Pair pair) {
      const Typed value = typed(radius, pair.source, pair.target);
      if (value && !isNumber(value.type)) mismatch(value, "a radius is a number");
    });
    forEach(pairs_, [&](Pair pair) {
      if (checkPosition(pair.source, radius.span)) checkPosition(pair.target, radius.span);
    });
  }

  bool checkPosition(ReaTypeId type, Span span) {
    if (!type || context_.brokenTypes.contains(context_.reaEntityType(type).index)) return true;
    const ReaField* position = findField(module_, type, "Position");
    if (position != nullptr && (position->type == kPoint || position->type == kError)) return true;
    const std::string found = position == nullptr ? "has none" : "has one that is " + describe(position->type);
    context_
        .report(position == nullptr ? Code::UnknownName : Code::TypeMismatch, span,
                fmt::format("RADIUS measures between 'Position' fields, but {} {}", quoted(module_.reaTypes[type].name),
                            found))
        .suggest("give it 'Position: Vector2'");
    return false;
  }

  double checkFactor(ast::ExprId id) {
    if (!id) return 1;
    if (file_[id].kind == ast::ExprKind::Name && !namesLiteral(file_.nameOf(id))) {
      context_.report(Code::TypeMismatch, file_[id].span, "what follows '*' in a clause must be a number or a constant")
          .suggest("a RULE can put the product of two fields into a third");
      return 1;
    }
    const Operand factor = literal(id);
    if (isNumber(factor.type)) return factor.stored.literal.number();
    if (factor.type != kError) mismatch(typed(factor, {}), "a factor is a number");
    return 1;
  }

  void checkAmount(const ast::Transfer& written, const ReaTransfer& transfer, const Typed& receiver,
                   const Typed& amount) {
    const bool sets = transfer.kind == ReaTransfer::Kind::Set,
               scales = receiver.type == kReal || receiver.type == kPoint;
    if (!sets && !scales) {
      mismatch(receiver, "'+' and '-' move a little in each frame, so they need a real or a Vector2")
          .suggest(receiver.type == kInt ? "make the field a real" : "use ':='");
    } else if (!amount) {
      return;
    } else if (!fits(amount.type, receiver.type)) {
      mismatch(amount, receiver.words);
    } else if (!sets && !transfer.constant && amount.type == kInt && !transfer.amount.field.empty()) {
      mismatch(amount, "what is given is drawn from this field, so it must be a real")
          .suggest("make it one; or write TRANSFER CONSTANT, and the source keeps it");
    } else if (written.factor && !scales) {
      const bool whole = std::abs(transfer.factor) < 0x1p53 && transfer.factor == std::trunc(transfer.factor);
      if (receiver.type == kInt && whole) return;
      mismatch({receiver.type, receiver.words, file_[written.factor].span},
               receiver.type == kInt ? "this factor isn't whole" : "only numbers and points can be multiplied");
    }
  }

  ReaTransfer checkTransfer(const ast::Transfer& written, std::span<const Pair> pairs, bool isOutput) {
    using Kind = ReaTransfer::Kind;
    const Operand amount = operand(written.value, pairs, &Pair::source);
    ReaTransfer transfer{written.op == ast::Op::Add        ? Kind::Add
                         : written.op == ast::Op::Subtract ? Kind::Subtract
                                                           : Kind::Set,
                         written.constant,
                         std::string(file_[written.field]),
                         amount.stored,
                         checkFactor(written.factor),
                         context_.locate(written.span)};
    const std::size_t errors = context_.diagnostics().errorCount();
    forEach(pairs, [&](Pair pair) {
      const Typed receiver = field(pair.target, written.field, pair.source),
                  given = typed(amount, pair.source, pair.target);
      if (receiver) checkAmount(written, transfer, receiver, given);
    });
    const bool couldShare = transfer.kind != Kind::Set || isNumber(amount.type);
    if (!isOutput && !written.constant && amount.type != kError && couldShare &&
        context_.diagnostics().errorCount() == errors) {
      context_
          .report(Code::ConstantTransfer, written.span,
                  fmt::format("{} is no field to draw from, so each target gets all of it",
                              quoted(context_.sources().text(amount.span))))
          .suggest("write TRANSFER CONSTANT, or name a field of the source")
          .replace(written.field.span.before(), "CONSTANT ");
    }
    return transfer;
  }

  void checkInsert(const ast::Insert& insert) {
    const bool whole = file_[insert.field] == "this";
    forEach(pairs_, [&](Pair pair) {
      const TypeId entity = context_.reaEntityType(pair.target);
      const Typed taken = whole ? Typed{entity, "the target is " + describe(entity), insert.field.span}
                                : field(pair.target, insert.field, pair.source);
      const Typed list = field(pair.source, insert.list, pair.target);
      if (list && context_.kindOf(list.type) != TypeKind::Array) {
        mismatch(list, "INSERT fills a list");
      } else if (list && taken && !fits(taken.type, context_.innerType(list.type))) {
        mismatch(taken, list.words);
      }
    });
    action_.inserts.push_back(
        {whole ? "" : std::string(file_[insert.field]), std::string(file_[insert.list]), context_.locate(insert.span)});
  }

  /// Whose fields the thresholds and outputs name: a source's if it has them all, else its targets'. Where neither has
  /// all, the side that has more, so that only what is missing there is reported.
  std::vector<Pair> thresholdHolders() const {
    std::vector<ast::Name> names;
    const auto add = [&](ast::Name name, ast::ExprId value) {
      names.push_back(name);
      if (meansField(value, pairs_, &Pair::source) || meansField(value, pairs_, &Pair::target))
        names.push_back(file_.nameOf(value));
    };
    for (const ast::Threshold& threshold : written_.thresholds) add(threshold.field, threshold.value);
    for (const ast::Transfer& output : written_.outputs) add(output.field, output.value);
    const auto held = [&](ReaTypeId type) {
      return std::ranges::count_if(names, [&](ast::Name name) { return has(type, name); });
    };
    std::vector<Pair> holders;
    for (const ReaTypeId source : sources_) {
      const bool own = !source || std::ranges::all_of(action_.targets,
                                                      [&](ReaTypeId target) { return held(source) >= held(target); });
      if (own || action_.targetsSelf) holders.push_back({source, source});
      for (const ReaTypeId target : own ? std::span<const ReaTypeId>() : action_.targets)
        holders.push_back({target, target});
    }
    return holders;
  }

  void checkThreshold(const ast::Threshold& threshold, std::span<const Pair> holders) {
    const Operand level = operand(threshold.value, holders, &Pair::source);
    forEach(holders, [&](Pair holder) {
      const Typed tested = field(holder.source, threshold.field);
      checkComparable(tested, typed(level, holder.source), false);
    });
    action_.thresholds.push_back({std::string(file_[threshold.field]), level.stored, context_.locate(threshold.span)});
  }

  Context& context_;
  const Module& module_;
  const ast::File& file_;
  const ast::Action& written_;
  std::vector<ReaTypeId> sources_;
  std::vector<Pair> pairs_;
  ReaAction action_;
};

}  // namespace

void checkActions(Context& context) {
  Module& module = context.edit();
  Table<ReaActionId, std::vector<ReaTypeId>> sources(module.reaActions.size());
  for (const ReaTypeId type : module.reaTypes.ids()) {
    for (const ReaActionId action : module.reaTypes[type].actions) sources[action].push_back(type);
  }
  for (const ast::File& file : context.files()) {
    for (const ast::Action& action : file.actions) {
      if (isFirstDeclaration(context, Space::ReaAction, file, action.name)) {
        const ReaActionId id(context.find(Space::ReaAction, file[action.name])->index);
        module.reaActions[id] = ActionChecker(context, file, action, sources[id]).check();
      } else {
        ActionChecker(context, file, action, {}).check();
      }
    }
  }
}

}  // namespace fabula::check
