#include <fmt/core.h>

#include "compiler/syntax/lexer.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/support/text.hpp"

namespace fabula {
namespace {

using namespace ast;

constexpr std::string_view kOps[] = {"",   "or", "and", "=", "<>", "<",   "<=",  ">",   ">=", "is",
                                     "in", "+",  "-",   "*", "/",  "div", "mod", "not", "-"};
constexpr std::string_view kStatements[] = {
    "error", "block",      "declare",  "evaluate", "assign",   "if",       "while",   "repeat",
    "for",   "for-each",   "case",     "break",    "continue", "return",   "goto",    "goback",
    "wait",  "wait-until", "send",     "destroy",  "accept",   "reject",   "all",     "any",
    "race",  "loop",       "cutscene", "once",     "cycle",    "stopping", "shuffle", "choose"};
constexpr std::string_view kRoutines[] = {"action", "function", "procedure", "operator", "event", "gateway", "message"};
constexpr std::string_view kThings[] = {"object", "character", "player", "exit", "walkable"};
constexpr std::string_view kTriggers[] = {"error", "sentence", "event", "timer", "start", "enter", "leave", "any"};
constexpr std::string_view kRules[] = {"rule", "spawn", "remove", "fire"};

template <std::size_t size, class Enum>
std::string word(const std::string_view (&words)[size], Enum value) {
  return std::string(words[static_cast<std::size_t>(value)]);
}

std::string flag(bool set, std::string_view name) { return set ? " " + std::string(name) : ""; }

std::string pointText(Point point) { return fmt::format(" ({}, {})", point.x, point.y); }

/// One declaration or statement a line, indented by depth, with expressions in brackets. Each piece of a line starts
/// with a space, and is empty where the tree has nothing.
class Dumper {
 public:
  Dumper(const File& file, const SourceSet& sources) : file_(file), sources_(sources) {}

  std::string dump() {
    out_ = fmt::format("file {}\n", sources_[file_.source].path());
    for (const Variable& global : file_.globals) variable(global, 1);
    types();
    for (const Routine& each : file_.routines) routine(each, 1);
    for (const Class& each : file_.classes) classDeclaration(each);
    story();
    for (const Action& each : file_.actions) action(each);
    for (const Rule& each : file_.rules) rule(each);
    for (const Instance& entity : file_.world) line(1, entity.span, "entity" + name(entity.name) + instance(entity));
    return std::move(out_);
  }

 private:
  void line(u32 depth, Span span, const std::string& text) {
    LineColumn at = sources_.start(span);
    out_ += fmt::format("{}{} @{}:{}\n", std::string(std::size_t{depth} * 2, ' '), text, at.line, at.column);
  }

  std::string name(const Name& name) const { return flag(static_cast<bool>(name), file_[name]); }
  std::string string(const Name& text) const { return text ? " " + jsonString(file_[text]) : ""; }
  std::string labelled(std::string_view label, ExprId id) const {
    return flag(static_cast<bool>(id), label) + expr(id);
  }

  std::string exprs(List<ExprId> list) const {
    std::string text;
    for (ExprId item : file_[list]) text += expr(item);
    return text;
  }

  std::string expr(ExprId id) const {
    if (!id) return "";
    const Expr& node = file_[id];
    auto form = [&](std::string_view head) {
      return fmt::format(" ({}{}{})", head, expr(node.left), expr(node.right));
    };
    switch (node.kind) {
      case ExprKind::Error: return " (error)";
      case ExprKind::Int: return fmt::format(" {}", node.integer);
      case ExprKind::Real: return fmt::format(" {:#}", node.real);
      case ExprKind::Bool: return fmt::format(" {}", node.boolean);
      case ExprKind::String: return string(file_.nameOf(id));
      case ExprKind::Template: return " (template" + exprs(node.items) + ")";
      case ExprKind::None: return " none";
      case ExprKind::Name: return name(file_.nameOf(id));
      case ExprKind::Unary: return form(word(kOps, node.op));
      case ExprKind::Chain: {
        std::string text = " (" + expr(node.left).substr(1);
        for (const Link& link : file_[node.links]) text += " " + word(kOps, link.op) + expr(link.operand);
        return text + ")";
      }
      case ExprKind::Call: return " (call" + expr(node.left) + exprs(node.items) + ")";
      case ExprKind::Member: return form("member");
      case ExprKind::Index: return form("index");
      case ExprKind::Point: return form("point");
      case ExprKind::Array: return " (array" + exprs(node.items) + ")";
      case ExprKind::Dictionary: return " (dictionary" + exprs(node.items) + ")";
      case ExprKind::Comprehension: return " (for" + expr(node.right) + expr(node.left) + exprs(node.items) + ")";
      case ExprKind::Range: return form("range");
      case ExprKind::Conditional: return " (if" + exprs(node.items) + ")";
      case ExprKind::Spawn: return form("spawn");
      case ExprKind::Inherited: break;
    }
    return form("inherited");
  }

  std::string type(ast::TypeId id) const {
    if (!id) return "";
    const TypeRef& node = file_[id];
    if (node.kind == TypeKind::Array) return " array of" + type(node.element);
    if (node.kind == TypeKind::Dictionary) return " dictionary of" + type(node.key) + " to" + type(node.element);
    return node.kind == TypeKind::Error ? " (error)" : flag(node.kind == TypeKind::Ref, "ref") + name(node.name);
  }

  void variable(const Variable& node, u32 depth, std::string_view role = "var") {
    line(depth, node.name.span,
         std::string(node.constant ? "const" : role) + name(node.name) + flag(static_cast<bool>(node.type), ":") +
             type(node.type) + labelled("=", node.value) + flag(node.native, "native") +
             flag(node.byReference, "by-reference") + flag(node.broken, "broken"));
  }

  void statement(StmtId id, u32 depth, std::string_view label = "") {
    if (!id) return;
    const Stmt& node = file_[id];
    if (node.kind == StmtKind::Declare) return variable(file_[node.local], depth);
    line(depth, node.span,
         std::string(label) + word(kStatements, node.kind) + expr(node.target) +
             flag(node.op != Op::None, word(kOps, node.op)) + expr(node.value) + expr(node.limit));
    for (StmtId child : file_[node.children]) statement(child, depth + 1);
    for (const Arm& arm : file_[node.arms]) {
      line(depth + 1, arm.span,
           "arm" + expr(arm.text) + (arm.list ? " for" + name(arm.element) + labelled("in", arm.list) : "") +
               exprs(arm.labels) + labelled("if", arm.condition) + flag(arm.once, "once"));
      statement(arm.body, depth + 2);
    }
    statement(node.body, depth + 1);
    statement(node.otherwise, depth + 1, "else ");
  }

  void routine(const Routine& node, u32 depth) {
    line(depth, node.span,
         word(kRoutines, node.kind) + name(node.name) + flag(static_cast<bool>(node.result), ":") + type(node.result) +
             flag(node.native, "native") + flag(node.latent, "latent") + flag(node.broken, "broken"));
    for (const Variable& parameter : node.parameters) variable(parameter, depth + 1, "parameter");
    statement(node.body, depth + 1);
  }

  void types() {
    for (const Alias& node : file_.aliases) {
      line(1, node.name.span, "type" + name(node.name) + " =" + flag(node.routine, "routine") + type(node.type));
      for (const Variable& parameter : node.parameters) variable(parameter, 2, "parameter");
    }
    for (const Enum& node : file_.enums) {
      std::string text = "enum" + name(node.name) + " =";
      for (const Name& value : node.values) text += name(value);
      line(1, node.name.span, text);
    }
    for (const Record& node : file_.records) {
      line(1, node.span, "record" + name(node.name) + flag(node.broken, "broken"));
      for (const Variable& field : node.fields) variable(field, 2, "field");
    }
  }

  void classDeclaration(const Class& node) {
    line(1, node.span,
         "class" + name(node.name) + flag(static_cast<bool>(node.base), "expands") + name(node.base) +
             flag(node.implicit, "implicit") + flag(node.abstract, "abstract") + flag(node.spawned, "spawned") +
             flag(node.native, "native") + flag(node.broken, "broken"));
    for (const Variable& field : node.variables) variable(field, 2);
    for (const Routine& each : node.routines) routine(each, 2);
    for (const State& state : node.states) {
      line(2, state.span, "state" + name(state.name) + flag(state.initial, "initial"));
      for (const Variable& each : state.variables) variable(each, 3);
      for (const Routine& each : state.routines) routine(each, 3);
      statement(state.init, 3, "init ");
      statement(state.loop, 3, "loop ");
      statement(state.exit, 3, "exit ");
    }
  }

  void story() {
    for (const Name& verb : file_.verbs) line(1, verb.span, "verb" + name(verb));
    for (const Item& item : file_.items) line(1, item.name.span, "item" + name(item.name) + string(item.description));
    for (const Room& each : file_.rooms) room(each);
    for (const Name& start : file_.startRooms) line(1, start.span, "start" + name(start));
    for (const Name& verb : file_.exitVerbs) line(1, verb.span, "exits" + name(verb));
    for (const Script& each : file_.scripts) script(each);
    for (const Goal& goal : file_.endings)
      line(1, goal.span, "ending" + name(goal.name) + flag(goal.final, "final") + expr(goal.condition));
    for (const Goal& goal : file_.nevers) line(1, goal.span, "never" + name(goal.name) + expr(goal.condition));
    statement(file_.startup, 1, "startup ");
  }

  void polygons(const std::vector<Polygon>& list, const char* role) {
    for (const Polygon& polygon : list) {
      std::string text = role;
      for (Point corner : polygon.corners) text += pointText(corner);
      line(2, polygon.span, text);
    }
  }

  void room(const Room& node) {
    line(1, node.span, "room" + name(node.name) + string(node.description));
    polygons(node.walkable, "walkable");
    polygons(node.holes, "hole");
    for (const Thing& thing : node.things) {
      std::string text = word(kThings, thing.kind) + name(thing.name) + string(thing.description);
      if (thing.at) text += " at" + pointText(*thing.at);
      if (thing.walkspot) text += " walkspot" + pointText(*thing.walkspot);
      if (thing.speed) text += fmt::format(" speed {}", *thing.speed);
      if (thing.destination) text += " to" + name(thing.destination);
      if (thing.arrival) text += pointText(*thing.arrival);
      for (const Name& item : thing.carries) text += " carries" + name(item);
      for (Point corner : thing.floor.corners) text += pointText(corner);
      line(2, thing.span, text + flag(thing.hidden, "hidden"));
    }
  }

  void script(const Script& node) {
    line(1, node.span, "script" + name(node.name));
    for (const Variable& parameter : node.parameters) variable(parameter, 2, "parameter");
    for (const Trigger& trigger : node.triggers) {
      std::string text = "on " + word(kTriggers, trigger.kind) +
                         (trigger.kind == TriggerKind::Event ? string(trigger.name) : name(trigger.name));
      for (const Name& event : trigger.earlier) text += " after" + string(event);
      for (const Name& object : trigger.objects) text += object ? name(object) : " *";
      if (trigger.kind == TriggerKind::Timer) text += fmt::format(" {}", trigger.milliseconds);
      line(2, trigger.span,
           text + flag(trigger.repeat, "repeat") + flag(trigger.alone, "alone") + labelled("if", trigger.guard));
    }
    statement(node.body, 2);
  }

  void transfers(const std::vector<Transfer>& list, const char* role) {
    for (const Transfer& node : list) {
      line(2, node.span,
           role + flag(node.constant, "constant") + name(node.field) + " " +
               (node.op == Op::None ? ":=" : word(kOps, node.op)) + expr(node.value) + labelled("*", node.factor));
    }
  }

  void action(const Action& node) {
    line(1, node.span, "action" + name(node.name) + flag(node.broken, "broken"));
    for (const Name& target : node.targets) line(2, target.span, "target" + name(target));
    for (ExprId test : node.restrictions) line(2, file_[test].span, "restriction" + expr(test));
    if (node.radius) line(2, file_[node.radius].span, "radius" + expr(node.radius));
    transfers(node.transfers, "transfer");
    for (const Insert& insert : node.inserts) line(2, insert.span, "insert" + name(insert.field) + name(insert.list));
    for (const Threshold& test : node.thresholds) line(2, test.span, "threshold" + name(test.field) + expr(test.value));
    transfers(node.outputs, "output");
  }

  std::string instance(const Instance& node) const {
    std::string text = name(node.type) + flag(node.broken, "broken");
    for (const FieldValue& field : node.fields) text += fmt::format(" ({} ={})", file_[field.field], expr(field.value));
    return text;
  }

  void rule(const Rule& node) {
    std::string arguments;
    for (const ExprId argument : node.arguments) arguments += expr(argument);
    line(1, node.span,
         word(kRules, node.kind) + name(node.type) + name(node.field) + string(node.event) + arguments +
             instance(node.instance) + expr(node.value) + labelled("when", node.condition));
  }

  const File& file_;
  const SourceSet& sources_;
  std::string out_;
};

std::string_view tokenClass(syntax::Tok kind) {
  using syntax::Tok;
  if (kind == Tok::Int || kind == Tok::Real) return "number";
  if (kind == Tok::String) return "string";
  if (kind == Tok::Stray) return "stray";
  return isKeyword(kind) ? "keyword" : isFixed(kind) ? "sign" : "name";
}

}  // namespace

std::string dumpAst(const ast::File& file, const SourceSet& sources) { return Dumper(file, sources).dump(); }

std::string dumpTokens(const SourceFile& source, Language language, Diagnostics& diagnostics) {
  syntax::Input input{source, language, diagnostics};
  tokenize(input, 0, static_cast<u32>(source.text().size()));
  input.tokens.pop_back();
  std::string text;
  for (const syntax::Token& token : input.tokens) {
    LineColumn at = source.locate(token.begin);
    text +=
        fmt::format("{}:{}:{} {} {}\n", source.path(), at.line, at.column, tokenClass(token.kind), input.text(token));
  }
  return text;
}

}  // namespace fabula
