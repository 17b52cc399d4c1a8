#include <fmt/core.h>

#include "compiler/ir/ir.hpp"
#include "vm/support/text.hpp"

namespace fabula::ir {
namespace {

// Each follows its enum.
constexpr std::string_view kOperations[] = {"",   "widen", "text", "+", "-",  "*", "/",  "%",  "join", "and",
                                            "or", "=",     "<>",   "<", "<=", ">", ">=", "in", "call"};
constexpr std::string_view kExpressions[] = {
    "error", "constant", "text",    "zero",   "local",  "global", "field",      "member",  "element", "field",  "refer",
    "widen", "text",     "narrow",  "not",    "negate", "chain",  "choose",     "make",    "array",   "set",    "range",
    "call",  "method",   "builtin", "length", "first",  "sum",    "spawn",      "first",   "all",     "is",     "count",
    "sum",   "named",    "visits",  "all",    "spawn",  "create", "call value", "convert", "library", "gather", "line"};
constexpr std::string_view kStatements[] = {
    "error", "block",    "local", "do",    "set",      "resize", "append", "change", "if",         "while", "repeat",
    "for",   "for each", "case",  "break", "continue", "return", "goto",   "goback", "wait until", "send",  "destroy",
    "all",   "any",      "race",  "loop",  "cutscene", "once",   "cycle",  "choose", "run"};
static_assert(std::size(kOperations) == static_cast<u8>(Operation::Call) + 1);
static_assert(std::size(kExpressions) == static_cast<u8>(ExprKind::Line) + 1);
static_assert(std::size(kStatements) == static_cast<u8>(StmtKind::Run) + 1);

std::string_view nameOf(Operation operation) { return kOperations[static_cast<u8>(operation)]; }

template <class Rows>
std::string nameAtSlot(const Rows& rows, u32 slot) {
  for (const auto& row : rows) {
    if (row.slot == slot) return row.name;
  }
  return fmt::format("@{}", slot);
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Program& program, FunctionId id, std::string& out)
      : module_(program.module), function_(module_.functions[id]), body_(program.bodies[id]), out_(out) {}

  void print() {
    put("\n", function_.native ? "native " : "", function_.latent ? "latent " : "", "function ",
        qualifiedName(module_, function_), "(");
    for (std::size_t at = 0; at < function_.parameters.size(); ++at) {
      put(at ? ", " : "", at < body_.locals.size() ? localName(at) + ": " : "", type(function_.parameters[at]));
    }
    put(")", function_.result == kVoid ? "" : ": " + type(function_.result), "  // ",
        describe(module_, function_.location));
    nested(body_.root, 1);
    put("\n");
  }

 private:
  template <class... Texts>
  void put(const Texts&... texts) {
    (out_.append(texts), ...);
  }
  void line(u32 depth) { out_.append("\n").append(std::size_t{2} * depth, ' '); }
  std::string type(TypeId id) const { return typeName(module_, id); }
  std::string functionName(u32 index) const { return qualifiedName(module_, module_.functions[FunctionId(index)]); }
  std::string localName(std::size_t index) const { return fmt::format("{}%{}", body_[LocalId(index)].name, index); }

  std::string partName(TypeId whole, u32 slot) const {
    const Type& owner = module_.types[whole];
    if (owner.kind == TypeKind::Point) return slot == 0 ? "X" : "Y";
    if (owner.kind == TypeKind::ReaEntity) return nameAtSlot(module_.reaTypes[ReaTypeId(owner.of)].columns, slot);
    if (owner.kind == TypeKind::Entity) {
      if (module_.classes.empty()) return fmt::format("@{}", slot);
      return nameAtSlot(module_.classes[ClassId(owner.of == kNone ? 0 : owner.of)].variables, slot);
    }
    for (const Member& member : owner.members) {
      if (slot == 0) return member.name;
      slot -= slotCount(module_.types, member.type);
    }
    return "?";
  }

  void items(List<ExprId> list) {
    std::string_view separator;
    for (const ExprId id : body_[list]) operand(std::exchange(separator, ", "), id);
  }

  void application(std::string_view head, List<ExprId> list) {
    put(head, "(");
    items(list);
    put(")");
  }

  void operand(std::string_view before, ExprId id, std::string_view after = {}) {
    if (!id) return;
    put(before);
    expression(id);
    put(after);
  }

  void chain(const Expr& expr) {
    operand("(", expr.left);
    for (const Link& link : body_[expr.links]) {
      put(" ", nameOf(link.operation), link.function ? " " + functionName(link.function.index) : "");
      operand(" ", link.operand);
    }
    put(")");
  }

  void constant(ExprId id) {
    if (module_.types[body_[id].type].kind == TypeKind::Routine)
      return put(functionName(static_cast<u32>(body_[id].bits - 1)));
    const std::string text = toText(evaluate(module_, body_, id).value_or(Value{}));
    put(text, body_[id].type == kReal && text.find_first_of(".en") == std::string::npos ? ".0" : "");
  }

  void expression(ExprId id) {
    const Expr& expr = body_[id];
    const std::string_view word = kExpressions[static_cast<u8>(expr.kind)];
    switch (expr.kind) {
      case ExprKind::Constant: return constant(id);
      case ExprKind::Text: return put(jsonString(module_.texts[expr.index]));
      case ExprKind::Zero: return put("zero<", type(expr.type), ">");
      case ExprKind::Local: return put(localName(expr.index));
      case ExprKind::Global: return put(module_.globals[GlobalId(expr.index)].name);
      case ExprKind::Field:
      case ExprKind::Member:
      case ExprKind::ReaField: return operand("", expr.left, "." + partName(body_[expr.left].type, expr.index));
      case ExprKind::Element: expression(expr.left); return operand("[", expr.right, "]");
      case ExprKind::Range: expression(expr.left); return operand("..", expr.right);
      case ExprKind::Narrow: return operand("narrow<" + type(expr.type) + ">(", expr.left, ")");
      case ExprKind::Chain: return chain(expr);
      case ExprKind::Construct: return application(type(expr.type), expr.items);
      case ExprKind::Conditional:
      case ExprKind::Array:
      case ExprKind::CallValue:
      case ExprKind::Line:
      case ExprKind::Set: return application(word, expr.items);
      case ExprKind::Gather:
        operand(fmt::format("for {} in ", localName(expr.index)), expr.left, " ");
        return application(word, expr.items);
      case ExprKind::Create:
      case ExprKind::Call:
      case ExprKind::CallMethod: put(word, " "); return application(functionName(expr.index), expr.items);
      case ExprKind::Library:
      case ExprKind::Builtin: put("builtin "); return application(infoOf(expr.builtin()).name, expr.items);
      case ExprKind::Spawn:
      case ExprKind::FirstOfClass:
      case ExprKind::AllOfClass:
      case ExprKind::IsOfClass:
        operand("", expr.left, " ");
        return put(word, " ", module_.classes[ClassId(expr.index)].name);
      case ExprKind::ReaAll:
      case ExprKind::ReaSpawn:
      case ExprKind::ReaCount: return put(word, " ", module_.reaTypes[ReaTypeId(expr.index)].name);
      case ExprKind::ReaSum: {
        const ReaType& summed = module_.reaTypes[ReaTypeId(expr.index)];
        return put("sum ", summed.name, ".", nameAtSlot(summed.columns, static_cast<u32>(expr.bits)));
      }
      case ExprKind::Visits: return put(module_.globals[GlobalId(expr.index)].name);
      case ExprKind::ReaNamed: return put("named ", module_.texts[expr.index]);
      default: put(word); return operand("(", expr.left, ")");
    }
  }

  void nested(StmtId id, u32 depth) {
    if (!id) return;
    if (body_[id].kind != StmtKind::Block) return statement(id, depth);
    for (const StmtId child : body_[body_[id].children]) statement(child, depth);
  }

  void arms(const Stmt& stmt, u32 depth) {
    for (const Arm& arm : body_[stmt.arms]) {
      line(depth);
      put(arm.text ? "option" : "when", arm.labels.count ? " " : "");
      items(arm.labels);
      operand(" ", arm.text, arm.once ? " once" : "");
      if (arm.list) operand(fmt::format(" for {} in ", localName(arm.element.index)), arm.list);
      operand(arm.text ? " if " : " ", arm.condition);
      nested(arm.body, depth + 1);
    }
    if (!stmt.otherwise) return;
    line(depth);
    put("otherwise");
    nested(stmt.otherwise, depth + 1);
  }

  void statement(StmtId id, u32 depth) {
    const Stmt& stmt = body_[id];
    line(depth);
    put(stmt.order == Order::Round      ? kStatements[static_cast<u8>(stmt.kind)]
        : stmt.order == Order::Stopping ? "stopping"
                                        : "shuffle");
    switch (stmt.kind) {
      case StmtKind::Declare:
        put(" ", localName(stmt.index), ": ", type(body_[LocalId(stmt.index)].type));
        return operand(" := ", stmt.value);
      case StmtKind::Assign:
        operand(" ", stmt.target);
        return operand(fmt::format(" {}= ", stmt.operation == Operation::None ? ":" : nameOf(stmt.operation)),
                       stmt.value);
      case StmtKind::Change:
        put(" ", infoOf(static_cast<Builtin>(stmt.index)).name);
        operand(" ", stmt.target);
        operand(", ", stmt.value);
        return operand(", ", stmt.limit);
      case StmtKind::Goto:
        return put(" ", stmt.index == kNone ? "none" : module_.classes[function_.owner].states[stmt.index].name);
      case StmtKind::Send:
        operand(" ", stmt.target, " ");
        return application(module_.messages[MessageId(stmt.index)].name, stmt.arguments);
      case StmtKind::Run:
        put(stmt.jumps ? " instead " : " ", functionName(stmt.index), stmt.arguments.count > 0 ? " " : "");
        return items(stmt.arguments);
      case StmtKind::If:
      case StmtKind::Case:
      case StmtKind::Choose: operand(" ", stmt.value); return arms(stmt, depth + 1);
      default:
        operand(" ", stmt.target, ",");
        operand(stmt.kind == StmtKind::Repeat ? " until " : " ", stmt.value);
        operand(stmt.operation == Operation::Add ? " to " : " downto ", stmt.limit);
        nested(stmt.body, depth + 1);
        for (const StmtId child : body_[stmt.children]) statement(child, depth + 1);
    }
  }

  const Module& module_;
  const Function& function_;
  const Body& body_;
  std::string& out_;
};

std::string declaration(const Module& module, const Variable& variable) {
  std::string text = fmt::format("{} {}: {}", variable.kind == Variable::Kind::Constant ? "const" : "var",
                                 variable.name, typeName(module, variable.type));
  if (variable.initial.kind != Value::Kind::None) text += " = " + toJson(variable.initial);
  if (variable.initializer) text += " = call " + qualifiedName(module, module.functions[variable.initializer]);
  return text + '\n';
}

}  // namespace

std::string dump(const Program& program) {
  const Module& module = program.module;
  std::string out;
  for (const Variable& global : module.globals) {
    if (global.kind != Variable::Kind::Visits && global.kind != Variable::Kind::Local)
      out += declaration(module, global);
  }
  for (const Class& row : module.classes) {
    out += "\nclass " + row.name + (row.parent ? " expands " + module.classes[row.parent].name : "") + '\n';
    for (const Variable& field : row.variables) {
      if (field.owner) out += "  " + declaration(module, field);
    }
    for (const ClassState& state : row.states) out += "  state " + state.name + '\n';
  }
  for (const FunctionId id : module.functions.ids()) FunctionPrinter(program, id, out).print();
  if (out.starts_with('\n')) out.erase(0, 1);
  return out;
}

}  // namespace fabula::ir
