// Lines whose words, and so whose translations, decide what the game does.

#include <fmt/core.h>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"

namespace fabula::linting {
namespace {

/// Follows lines through variables and calls, in any order and on any path. A variable is one holder with all its
/// elements.
class LineFlow {
 public:
  explicit LineFlow(Linter& linter) : linter_(linter), module_(linter.module) {}

  void run() {
    for (const FunctionId id : module_.functions.ids()) shareWithReplaced(id);
    for (const Class& type : module_.classes) {
      hear(type.reactions);
      for (const ClassState& state : type.states) hear(state.reactions);
    }
    for (const FunctionId id : linter_.program.bodies.ids()) {
      function_ = id;
      body_ = &linter_.program.bodies[id];
      if (body_->root) statement((*body_)[body_->root]);
    }
    // What is set under a computed name may be read under any, and the other way round.
    for (const auto& [name, text] : overlayTexts_)
      flow({holder(Kind::AnyText, 0)}, text), flow({text}, holder(Kind::AnyText, 1));
    flow({holder(Kind::AnyText, 0)}, holder(Kind::AnyText, 1));
    followEconomy();
    report();
  }

 private:
  enum class Kind : u8 { Global, Field, Local, Result, Message, Member, AnyText, Argument, Outcome, Column };
  /// The holders that a value may come from.
  using Origins = std::vector<u32>;
  struct Use {
    Span span;
    Origins origins;
    std::string deed;
  };

  u32 fresh(Span line = {}) {
    lineIn_.push_back(line);
    edges_.emplace_back();
    return static_cast<u32>(edges_.size() - 1);
  }
  u32 holder(Kind kind, u32 first, u32 second = 0) {
    const auto [found, isNew] = holders_.try_emplace({kind, first, second});
    return isNew ? found->second = fresh() : found->second;
  }
  void flow(const Origins& from, u32 to) {
    for (const u32 each : from) edges_[each].push_back(to);
  }
  void flow(const Origins& from, const Origins& to) {
    for (const u32 each : to) flow(from, each);
  }
  static void merge(Origins& into, const Origins& more) { into.insert(into.end(), more.begin(), more.end()); }

  bool holdsText(TypeId type, u32 depth = 0) const {
    constexpr u32 kDeepest = 4;
    const Type& row = module_.types[type];
    if (row.kind == TypeKind::Array || row.kind == TypeKind::Reference)
      return depth == kDeepest || holdsText(TypeId(row.of), depth + 1);
    if (row.kind == TypeKind::Dictionary) return true;
    if (row.kind != TypeKind::Record) return type == kString;
    return std::ranges::any_of(row.slots, [&](TypeId slot) { return module_.types[slot].isCounted(); });
  }

  void shareWithReplaced(FunctionId id) {
    const Function& function = module_.functions[id];
    if (function.method == kNone || !module_.classes[function.owner].parent) return;
    const std::vector<FunctionId>& inherited = module_.classes[module_.classes[function.owner].parent].methods;
    if (function.method >= inherited.size()) return;
    const u32 replaced = inherited[function.method].index;
    flow({holder(Kind::Result, id.index)}, holder(Kind::Result, replaced));
    for (u32 at = 0; at < function.parameters.size(); ++at) {
      if (!holdsText(function.parameters[at])) continue;
      flow({holder(Kind::Local, replaced, at)}, holder(Kind::Local, id.index, at));
      if (module_.types[function.parameters[at]].kind == TypeKind::Reference)
        flow({holder(Kind::Local, id.index, at)}, holder(Kind::Local, replaced, at));
    }
  }

  void hear(const std::vector<Reaction>& reactions) {
    for (const Reaction& reaction : reactions) {
      for (u32 at = 0; at < module_.messages[reaction.message].parameters.size(); ++at) {
        if (!holdsText(module_.messages[reaction.message].parameters[at])) continue;
        for (const FunctionId code : {reaction.handler, reaction.gateway}) {
          if (code) flow({holder(Kind::Message, reaction.message.index, at)}, holder(Kind::Local, code.index, at + 1));
        }
      }
    }
  }

  /// An inherited field is its first class's.
  u32 field(const ir::Expr& expr) {
    ClassId type(module_.types[(*body_)[expr.left].type].of);
    const auto has = [&](ClassId id) { return id && module_.classes[id].variables.back().slot >= expr.index; };
    while (type && has(module_.classes[type].parent)) type = module_.classes[type].parent;
    return holder(Kind::Field, expr.index < kBuiltinFieldSlots ? kNone : type.index, expr.index);
  }

  void followEconomy() {
    for (const ReaRule& rule : module_.reaRules) {
      const ReaTypeId type = rule.kind == ReaRule::Kind::Spawn ? rule.spawned : rule.source;
      for (const ReaRule::Write& write : rule.writes) {
        if (!type || !write.value || write.field >= module_.reaTypes[type].columns.size()) continue;
        flow({holder(Kind::Result, write.value.index)},
             holder(Kind::Column, type.index, module_.reaTypes[type].columns[write.field].slot));
      }
    }
    // Actions name fields, whatever their type.
    std::map<std::string_view, Origins> columns;
    for (const ReaTypeId type : module_.reaTypes.ids()) {
      for (const ReaField& field : module_.reaTypes[type].columns) {
        if (field.type == kString) columns[field.name].push_back(holder(Kind::Column, type.index, field.slot));
      }
    }
    std::map<std::string_view, u32> byName;
    for (const auto& [name, all] : columns) flow(all, byName[name] = fresh());
    for (const ReaAction& action : module_.reaActions) {
      Origins compared;
      for (const ReaTest& test : action.restriction) {
        for (const std::string* name : {&test.sourceField, &test.target.field}) {
          if (byName.contains(*name)) compared.push_back(byName[*name]);
        }
      }
      uses_.push_back(
          {linter_.nameSpan(action.location, action.name), std::move(compared), "is compared by this action"});
    }
  }

  void use(ir::ExprId id, Origins origins, std::string deed) {
    if (!origins.empty()) uses_.push_back({body_->span((*body_)[id].extent), std::move(origins), std::move(deed)});
  }
  /// A comparison gets one warning, at its first side that is a line.
  void compare(ir::ExprId left, const Origins& first, ir::ExprId right, const Origins& second) {
    use(left, first, "is compared");
    if (!first.empty() && !second.empty()) seconds_.insert(uses_.size());
    use(right, second, "is compared");
  }

  Origins chain(const ir::Expr& expr) {
    Origins sofar = value(expr.left);
    for (const ir::Link& link : (*body_)[expr.links]) {
      if (!link.operand) continue;
      const Origins operand = value(link.operand);
      if (link.operation == ir::Operation::Call) {
        flow(sofar, holder(Kind::Local, link.function.index, 0));
        flow(operand, holder(Kind::Local, link.function.index, 1));
        sofar = holdsText(link.type) ? Origins{holder(Kind::Result, link.function.index)} : Origins();
      } else if (link.operation == ir::Operation::Join || link.operation == ir::Operation::Add) {
        merge(sofar, operand);
      } else {
        const bool byKey = link.operation == ir::Operation::In && isDictionary((*body_)[link.operand].type);
        compare(expr.left, std::exchange(sofar, {}), link.operand,
                byKey ? Origins() : whole(operand, (*body_)[link.operand].type));
      }
    }
    return sofar;
  }

  void pass(u32 callee, std::span<const ir::ExprId> arguments, u32 first = 0, Kind kind = Kind::Local) {
    for (u32 at = 0; at < arguments.size(); ++at) {
      const Origins given = value(arguments[at]);
      if (given.empty()) continue;
      flow(given, holder(kind, callee, first + at));
      if ((*body_)[arguments[at]].kind == ir::ExprKind::Refer) flow({holder(kind, callee, first + at)}, given);
    }
  }

  /// With a computed name: 0 for what is set, and 1 for what is read.
  u32 overlayText(ir::ExprId name, u32 side) {
    const std::optional<std::string> constant = constantText(module_, *body_, name);
    if (!constant) return holder(Kind::AnyText, side);
    const auto [found, isNew] = overlayTexts_.try_emplace(*constant);
    return isNew ? found->second = fresh() : found->second;
  }

  bool holdsWriting(ir::ExprId id) const {
    const ir::Expr& expr = (*body_)[id];
    bool holds = expr.kind == ir::ExprKind::Text && !expr.named && !module_.texts[expr.index].empty();
    if (expr.kind == ir::ExprKind::Chain)
      forEachOperand(*body_, expr, [&](ir::ExprId operand) { holds = holds || holdsWriting(operand); });
    return holds;
  }

  /// It makes text from text, and no wording makes it fail.
  bool onlyReshapes(const ir::Expr& call) const {
    const BuiltinInfo& info = infoOf(call.builtin());
    if (info.id != Builtin::Substring) return info.is(kPure) && info.result == "s";
    const ir::Expr& start = (*body_)[argument(*body_, call, 1)];
    return start.kind == ir::ExprKind::Constant && start.bits == 0;
  }

  /// What an operation on a collection keeps of its operands. It compares the others.
  Origins collect(Builtin id, std::span<const ir::ExprId> operands) {
    Origins kept;
    for (std::size_t at = 0; at < operands.size(); ++at) {
      Origins given = value(operands[at]);
      if (at == 1 && (id == Builtin::GetValue || id == Builtin::RemoveKey)) {
        use(operands[at], std::move(given), "is used as a key");
      } else if (id == Builtin::IndexOfElement || id == Builtin::SortArray) {
        use(operands[at], std::move(given), "is compared");
      } else if (id != Builtin::Keys) {
        merge(kept, given);
      }
    }
    return kept;
  }

  /// Calls through values of a routine type reach every routine that is such a value.
  void noteRoutineValue(const ir::Expr& expr) {
    const auto routine = static_cast<u32>(expr.bits - 1);
    flow({holder(Kind::Result, routine)}, holder(Kind::Outcome, expr.type.index));
    for (u32 at = 0; at < module_.types[expr.type].members.size(); ++at)
      flow({holder(Kind::Argument, expr.type.index, at)}, holder(Kind::Local, routine, at));
  }

  Origins entries(const ir::Expr& expr) {
    std::vector<ir::ExprId> operands;
    forEachOperand(*body_, expr, [&](ir::ExprId operand) { operands.push_back(operand); });
    Origins values;
    for (std::size_t at = 0; at < operands.size(); ++at) {
      const bool key = (at % 2 == 1) == (expr.kind == ir::ExprKind::Element);
      key ? use(operands[at], value(operands[at]), "is used as a key") : merge(values, value(operands[at]));
    }
    return values;
  }

  bool isDictionary(TypeId type) const { return module_.types[type].kind == TypeKind::Dictionary; }

  Origins builtin(const ir::Expr& call) {
    const BuiltinInfo& info = infoOf(call.builtin());
    const std::span<const ir::ExprId> arguments = (*body_)[call.items];
    if (ir::isDescription(call)) return value(arguments[0]), Origins{fresh(body_->span(call.extent))};
    Origins result;
    for (std::size_t at = 0; at < arguments.size(); ++at) {
      Origins given = value(arguments[at]);
      if (info.id == Builtin::SetText && at == 1) {
        if (holdsWriting(arguments[at])) given.push_back(fresh(body_->span((*body_)[arguments[at]].extent)));
        flow(given, overlayText(arguments[0], 0));
      } else if (onlyReshapes(call)) {
        merge(result, given);
      } else if (info.parameters[at] == 's') {
        use(arguments[at], std::move(given), fmt::format("is given to '{}'", info.name));
      }
    }
    return info.id == Builtin::GetText ? Origins{overlayText(arguments[0], 1)} : result;
  }

  Origins value(ir::ExprId id) {
    const ir::Expr& expr = (*body_)[id];
    if (expr.kind == ir::ExprKind::Chain) return chain(expr);
    if (expr.kind == ir::ExprKind::Builtin) return builtin(expr);
    const bool calls = expr.kind == ir::ExprKind::Call || expr.kind == ir::ExprKind::CallMethod;
    Origins within;
    if (expr.kind == ir::ExprKind::Construct) {
      u32 slot = 0;
      for (const ir::ExprId item : (*body_)[expr.items]) {
        flow(value(item), members(expr.type, slot));
        slot += slotCount(module_.types, (*body_)[item].type);
      }
    } else if (expr.kind == ir::ExprKind::Constant && module_.types[expr.type].kind == TypeKind::Routine) {
      noteRoutineValue(expr);
    } else if (expr.kind == ir::ExprKind::CallValue) {
      const ir::ExprId routine = (*body_)[expr.items][0];
      value(routine);
      pass((*body_)[routine].type.index, (*body_)[expr.items].subspan(1), 0, Kind::Argument);
      within = {holder(Kind::Outcome, (*body_)[routine].type.index)};
    } else if (expr.kind == ir::ExprKind::Create) {
      pass(expr.index, (*body_)[expr.items], 1);
    } else if (expr.kind == ir::ExprKind::Library) {
      within = collect(expr.builtin(), (*body_)[expr.items]);
    } else if (expr.kind == ir::ExprKind::Gather) {
      flow(value(expr.left), holder(Kind::Local, function_.index, expr.index));
      for (const ir::ExprId item : (*body_)[expr.items]) merge(within, value(item));
    } else if (expr.kind == ir::ExprKind::Element ? isDictionary((*body_)[expr.left].type)
                                                  : expr.kind == ir::ExprKind::Array && isDictionary(expr.type)) {
      within = entries(expr);
    } else if (calls) {
      pass(expr.index, (*body_)[expr.items]);
    } else {
      forEachOperand(*body_, expr, [&](ir::ExprId operand) { merge(within, value(operand)); });
    }
    if (!holdsText(expr.type)) return {};
    if (calls) return {holder(Kind::Result, expr.index)};
    switch (expr.kind) {
      case ir::ExprKind::Line: return {fresh(body_->span(expr.extent))};
      case ir::ExprKind::Local: return {holder(Kind::Local, function_.index, expr.index)};
      case ir::ExprKind::Global: return {holder(Kind::Global, expr.index)};
      case ir::ExprKind::Field: return {field(expr)};
      case ir::ExprKind::ReaField:
        return {holder(Kind::Column, module_.types[(*body_)[expr.left].type].of, expr.index)};
      case ir::ExprKind::Member: return members((*body_)[expr.left].type, expr.index);
      case ir::ExprKind::ToText: return whole(within, (*body_)[expr.left].type);
      default: return within;
    }
  }

  /// A record's member is a holder of its own, so that a key beside a line isn't taken for one.
  Origins members(TypeId record, std::optional<u32> only = {}) {
    Origins all;
    const std::vector<TypeId>& slots = module_.types[record].slots;
    for (u32 at = only.value_or(0); at < slots.size() && at == only.value_or(at); ++at)
      all.push_back(holder(Kind::Member, record.index, at));
    return all;
  }

  /// What the value itself holds, and the members of its records.
  Origins whole(Origins origins, TypeId type) {
    while (module_.types[type].kind == TypeKind::Array) type = TypeId(module_.types[type].of);
    if (module_.types[type].kind == TypeKind::Record && holdsText(type)) merge(origins, members(type));
    return origins;
  }

  void statement(const ir::Stmt& stmt) {
    if (stmt.kind == ir::StmtKind::Run) {
      pass(stmt.index, (*body_)[stmt.arguments]);
    } else if (stmt.kind == ir::StmtKind::Send) {
      u32 at = 0;
      for (const ir::ExprId each : (*body_)[stmt.arguments]) flow(value(each), holder(Kind::Message, stmt.index, at++));
    } else if (stmt.kind == ir::StmtKind::Change) {
      std::vector<ir::ExprId> operands;
      forEachExpression(*body_, stmt, [&](ir::ExprId operand) { operands.push_back(operand); });
      flow(collect(static_cast<Builtin>(stmt.index), operands), value(stmt.target));
    } else if (stmt.kind == ir::StmtKind::ForEach && isDictionary((*body_)[stmt.value].type)) {
      value(stmt.value);  // It goes over the keys.
    } else if (stmt.kind == ir::StmtKind::ForEach && (*body_)[stmt.value].type == kString) {
      use(stmt.value, value(stmt.value), "is gone through letter by letter");
    } else if (hasArms(stmt.kind)) {
      arms(stmt);
    } else {
      const Origins target = stmt.target ? value(stmt.target) : Origins(),
                    given = stmt.value ? value(stmt.value) : Origins();
      if (stmt.limit) value(stmt.limit);
      flow(given, target);
      if (stmt.kind == ir::StmtKind::Declare && !given.empty())
        flow(given, holder(Kind::Local, function_.index, stmt.index));
      if (stmt.kind == ir::StmtKind::Return && !given.empty()) flow(given, holder(Kind::Result, function_.index));
    }
    forEachChild(*body_, stmt, [&](ir::StmtId child) { statement((*body_)[child]); });
  }

  void arms(const ir::Stmt& stmt) {
    if (stmt.value) use(stmt.value, value(stmt.value), "is compared");
    for (const ir::Arm& arm : (*body_)[stmt.arms]) {
      if (arm.list) flow(value(arm.list), holder(Kind::Local, function_.index, arm.element.index));
      if (arm.condition) value(arm.condition);
      if (arm.text) value(arm.text);
      for (const ir::ExprId label : (*body_)[arm.labels]) use(label, value(label), "is compared");
    }
  }

  void report() {
    std::vector<u32> open;
    for (u32 at = 0; at < lineIn_.size(); ++at) {
      if (lineIn_[at]) open.push_back(at);
    }
    for (std::size_t next = 0; next < open.size(); ++next) {
      for (const u32 to : edges_[open[next]]) {
        if (lineIn_[to]) continue;
        lineIn_[to] = lineIn_[open[next]];
        open.push_back(to);
      }
    }
    bool warned = false;
    for (std::size_t at = 0; at < uses_.size(); ++at) {
      const auto& [span, origins, deed] = uses_[at];
      const auto found = std::ranges::find_if(origins, [&](u32 origin) { return static_cast<bool>(lineIn_[origin]); });
      const bool again = std::exchange(warned, found != origins.end()) && seconds_.contains(at);
      if (!warned || again) continue;
      Diagnostic& warning = linter_.warn(
          Code::TextInLogic, span, fmt::format("text for the player {}, so a translation would change the game", deed));
      warning.suggest("go by a thing, a number or a plain string, which are the same in every language");
      if (lineIn_[*found] != span) warning.note(lineIn_[*found], "it may be this line");
    }
  }

  Linter& linter_;
  const Module& module_;
  FunctionId function_;
  const ir::Body* body_ = nullptr;
  std::map<std::tuple<Kind, u32, u32>, u32> holders_;
  std::map<std::string, u32> overlayTexts_;
  Edges edges_;
  std::vector<Span> lineIn_;  ///< For each holder, a line that may get into it.
  std::vector<Use> uses_;
  std::set<std::size_t> seconds_;  ///< The uses that are the right side of the one before.
};

}  // namespace

void lintTextInLogic(Linter& linter) {
  const auto makesLine = [](const ir::Expr& expr) {
    return expr.kind == ir::ExprKind::Line || ir::isDescription(expr) || isBuiltin(expr, Builtin::GetText);
  };
  if (std::ranges::any_of(linter.program.bodies,
                          [&](const ir::Body& body) { return std::ranges::any_of(body.exprs, makesLine); }))
    LineFlow(linter).run();
}

}  // namespace fabula::linting
