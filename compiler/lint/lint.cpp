#include "compiler/lint/lint.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/calls.hpp"
#include "compiler/ir/walk.hpp"
#include "compiler/lint/linter.hpp"
#include "vm/support/text.hpp"

namespace fabula {

void lint(const Analysis& analysis, Diagnostics& diagnostics) {
  using namespace linting;
  Linter linter(analysis.program, analysis.project, diagnostics);
  for (const auto family : {lintUnused, lintFlow, lintCycles, lintExpressions, lintUnset, lintArguments, lintOptions,
                            lintEvents, lintResources, lintArt, lintStates, lintReach, lintTriggers, lintLingering,
                            lintInterruptions, lintFloors, lintTextInLogic}) {
    family(linter);
  }
  lintMaps(linter, analysis.mapMentions);
}

namespace linting {

bool namesConstant(const ir::Body& body, ir::ExprId id) {
  bool names = body[id].named;
  forEachOperand(body, body[id], [&](ir::ExprId operand) { names = names || namesConstant(body, operand); });
  return names;
}

std::optional<std::string> constantText(const Module& module, const ir::Body& body, ir::ExprId id) {
  std::optional<Value> value = ir::evaluate(module, body, id);
  if (!value || value->kind != Value::Kind::String) return std::nullopt;
  return std::move(value->text);
}

void NamePatterns::add(const Module& module, const ir::Body& body, ir::ExprId text) {
  if (std::optional<std::string> name = constantText(module, body, text)) return add(*name);
  const ir::Expr& expr = body[text];
  if (expr.type == kError) return;
  std::string start, end;
  if (expr.kind == ir::ExprKind::Chain && expr.links.count > 0) {
    const std::span<const ir::Link> links = body[expr.links];
    const auto joins = [](const ir::Link& link) { return link.operation == ir::Operation::Join; };
    if (std::ranges::all_of(links, joins)) start = constantText(module, body, expr.left).value_or("");
    if (joins(links.back())) end = constantText(module, body, links.back().operand).value_or("");
  }
  ends_[start].insert(end);
}

bool NamePatterns::mayBe(std::string_view name) const {
  if (literals_.contains(name)) return true;
  for (std::size_t length = 0; length <= name.size() && !ends_.empty(); ++length) {
    const auto ends = ends_.find(name.substr(0, length));
    for (std::size_t from = length; ends != ends_.end() && from <= name.size(); ++from) {
      if (ends->second.contains(name.substr(from))) return true;
    }
  }
  return false;
}

Linter::Linter(const ir::Program& checked, const Project& sources, Diagnostics& diagnostics)
    : program(checked),
      module(checked.module),
      project(sources),
      diagnostics_(diagnostics),
      unchecked_(checked, sources, diagnostics),
      isLibrary_(sources.sources.size()) {
  for (u32 file = 0; file < module.files.size(); ++file) isLibrary_[program.sources[file]] = module.files[file].library;
  findCallers();
}

Diagnostic& Linter::warn(Code code, Span span, std::string message) {
  if (!span || isLibrary_[span.file] != 0) return discarded_ = {};
  return diagnostics_.report(code, span, std::move(message));
}

Span Linter::nameSpan(Location location, std::string_view name) const {
  return program.nameSpan(project.sources, location, name);
}

Span Linter::keyword(const ir::Body& body, const ir::Stmt& stmt) const {
  Span span = body.span(stmt.extent);
  const std::size_t length = project.sources.text(span).find_first_of(" \t\n({/");
  if (length != std::string_view::npos) span.end = span.begin + static_cast<u32>(length);
  return span;
}

std::string Linter::nearest(std::string_view name, const Names& among) {
  constexpr std::size_t kMostComparisons = 1'000'000;
  namesCompared_ += among.size();
  return namesCompared_ > kMostComparisons ? "" : NearestName(name).among(among).best();
}

bool Linter::suggestText(Diagnostic& warning, Span literal, std::string_view name, const Names& among) {
  const std::string meant = nearest(name, among);
  if (meant.empty()) return false;
  warning.suggest(fmt::format("did you mean {}?", quoted(meant)));
  const std::string_view written = project.sources.text(literal);
  const std::size_t start = written.find('"' + std::string(name) + '"');
  if (start != std::string_view::npos && meant.find_first_of("\"\\\n") == std::string::npos) {
    const u32 begin = literal.begin + static_cast<u32>(start) + 1;
    warning.replace({literal.file, begin, begin + static_cast<u32>(name.size())}, meant);
  }
  return true;
}

void Linter::findCallers() {
  callers_.resize(module.functions.size());
  for (const FunctionId id : program.bodies.ids()) {
    const ir::Body& body = program.bodies[id];
    for (const ir::Expr& expr : body.exprs) {
      if (const FunctionId named = ir::namedFunction(module, expr)) callers_[named.index].push_back(id.index);
    }
    for (const ir::Link& link : body.linkPool) {
      if (link.function) callers_[link.function.index].push_back(id.index);
    }
    for (const ir::Stmt& stmt : body.stmts) {
      const bool calls = stmt.kind == ir::StmtKind::Assign && stmt.operation == ir::Operation::Call;
      if (calls || stmt.kind == ir::StmtKind::Run) callers_[stmt.index].push_back(id.index);
    }
    const Function& function = module.functions[id];
    if (function.method == kNone || !module.classes[function.owner].parent) continue;
    const std::vector<FunctionId>& inherited = module.classes[module.classes[function.owner].parent].methods;
    if (function.method < inherited.size()) callers_[id.index].push_back(inherited[function.method].index);
  }
}

std::vector<bool> Linter::findHolders(bool (*expression)(const ir::Expr&),
                                      bool (*statement)(const ir::Body&, const ir::Stmt&)) const {
  std::vector<bool> holders;
  for (const ir::Body& body : program.bodies) {
    holders.push_back(std::ranges::any_of(body.exprs, expression) ||
                      std::ranges::any_of(body.stmts, [&](const ir::Stmt& stmt) { return statement(body, stmt); }));
  }
  spread(callers_, holders);
  return holders;
}

RunOrder::RunOrder(const Linter& linter) : runs(linter.module.functions.size()) {
  for (const Script& script : linter.module.scripts) {
    for (const u32 runner : linter.callers()[script.body.index]) runs[runner].push_back(script.body.index);
    if (linter.program.bodies[script.body].root) innerFirst.push_back(&script);
  }
  if (innerFirst.empty()) return;
  const std::vector<u32> rank = strongComponents(runs);
  std::ranges::stable_sort(innerFirst, {}, [&](const Script* script) { return rank[script->body.index]; });
}

}  // namespace linting
}  // namespace fabula
