#include <fmt/core.h>

#include "compiler/check/expressions.hpp"

namespace fabula::check {
namespace {

template <class Item>
ir::List<Item> append(std::vector<Item>& pool, std::span<const Item> items) {
  const ir::List<Item> list{static_cast<u32>(pool.size()), static_cast<u32>(items.size())};
  pool.insert(pool.end(), items.begin(), items.end());
  return list;
}

}  // namespace

ir::LocalId Scopes::find(std::string_view name) const {
  if (innermost.empty()) return {};
  const auto found = caselessLocals ? innermost.find(foldCase(name)) : innermost.find(name);
  return found == innermost.end() ? ir::LocalId() : bindings[found->second].local;
}

BlockScope::BlockScope(Scopes& scopes)
    : scopes_(scopes), outerStart_(std::exchange(scopes.blockStart, scopes.bindings.size())) {}

BlockScope::~BlockScope() {
  for (; scopes_.bindings.size() > scopes_.blockStart; scopes_.bindings.pop_back()) {
    const Scopes::Binding& binding = scopes_.bindings.back();
    if (binding.shadowed == kNone) {
      scopes_.innermost.erase(binding.key);
    } else {
      scopes_.innermost[binding.key] = binding.shadowed;
    }
  }
  scopes_.blockStart = outerStart_;
}

BodyChecker::BodyChecker(Context& context, const ast::File& file, FunctionId function)
    : context_(context),
      file_(&file),
      function_(function),
      scopes_(std::make_unique<Scopes>()),
      errorsBefore_(context.diagnostics().errorCount()) {
  body_.file = file.source;
  scopes_->from = context.viewpoint(file);
  scopes_->caselessLocals = dialect().ignoresCase;
  if (!function) return;
  const Function& row = module().functions[function];
  scopes_->owner = row.owner;
  scopes_->state = row.state;
  if (context.isSnippet()) {
    scopes_->from.library = context.isLibrary(row.location);
    scopes_->caselessLocals = dialectOf(row.language).ignoresCase;
    return;
  }
  scopes_->kind = row.kind;
  scopes_->resultType = row.result;
  scopes_->mayWait = row.latent || row.kind == Function::Kind::Script || row.kind == Function::Kind::StateInit ||
                     row.kind == Function::Kind::StateLoop;
}

BodyChecker::~BodyChecker() = default;

void BodyChecker::finish(ir::StmtId root) {
  if (body_[root].kind != ir::StmtKind::Block) {
    root = add({.kind = ir::StmtKind::Block, .extent = body_[root].extent, .children = list(std::span(&root, 1))});
  }
  body_.root = root;
  body_.damaged |= context_.diagnostics().errorCount() > errorsBefore_;
  if (context_.isSnippet()) return;

  // A huge body's spare room is pages that were never touched, and shrinking would copy it.
  constexpr std::size_t kHuge = 100'000;
  if (body_.exprs.size() < kHuge) {
    body_.locals.shrink_to_fit();
    body_.exprs.shrink_to_fit();
    body_.stmts.shrink_to_fit();
    body_.linkPool.shrink_to_fit();
  }
  context_.edit().functions[function_].latent |= scopes_->waits;
  context_.program().damaged |= body_.damaged;
  context_.program().bodies[function_] = std::move(body_);
}

void BodyChecker::finishWithResult(ir::ExprId value) {
  finish(add({.kind = ir::StmtKind::Return, .extent = body_[value].extent, .value = value}));
}

std::optional<Value> BodyChecker::fold(ir::ExprId value) const { return ir::evaluate(module(), body_, value); }

ir::List<ir::ExprId> BodyChecker::list(std::span<const ir::ExprId> items) { return append(body_.exprPool, items); }
ir::List<ir::StmtId> BodyChecker::list(std::span<const ir::StmtId> items) { return append(body_.stmtPool, items); }
ir::List<ir::Arm> BodyChecker::list(std::span<const ir::Arm> items) { return append(body_.armPool, items); }

ir::ExprId BodyChecker::node(ir::ExprKind kind, TypeId type, Span span, ir::ExprId left, u32 index) {
  body_.damaged |= type == kError;
  return add(ir::Expr{.kind = kind, .type = type, .extent = span, .left = left, .index = index});
}

ir::ExprId BodyChecker::error(Span span) { return node(ir::ExprKind::Error, kError, span); }

ir::ExprId BodyChecker::constant(TypeId type, u64 bits, Span span) {
  return add(ir::Expr{.kind = ir::ExprKind::Constant, .type = type, .extent = span, .bits = bits});
}

ir::ExprId BodyChecker::text(std::string_view text, Span span) {
  return node(ir::ExprKind::Text, kString, span, {}, context_.internText(text));
}

ir::ExprId BodyChecker::builtin(Builtin id, std::span<const ir::ExprId> arguments, Span span) {
  const std::string_view result = infoOf(id).result;
  return nodeWithItems(*this, ir::ExprKind::Builtin, result.empty() ? kVoid : signatureType(module(), result.front()),
                       span, arguments, static_cast<u8>(id));
}

ir::LocalId BodyChecker::addLocal(std::string_view name, TypeId type, Span span) {
  const ir::LocalId id = body_.locals.add({.name = std::string(name), .type = type, .extent = span});
  if (name.empty()) return id;
  Scopes::Binding binding{scopes_->caselessLocals ? foldCase(name) : std::string(name), id};
  const auto at = static_cast<u32>(scopes_->bindings.size());
  const auto [found, isNew] = scopes_->innermost.try_emplace(binding.key, at);
  if (!isNew) binding.shadowed = std::exchange(found->second, at);
  if (!isNew && binding.shadowed >= scopes_->blockStart && span) {
    const ir::Local& first = body_[scopes_->bindings[binding.shadowed].local];
    report(Code::DuplicateName, span, fmt::format("{} is declared twice", quoted(name)))
        .note(body_.span(first.extent), "the first declaration is here")
        .suggest("rename one of the two");
    if (first.type != type) body_.locals[id].type = kError;
  }
  scopes_->bindings.push_back(std::move(binding));
  return id;
}

ir::ExprId BodyChecker::local(ir::LocalId id, Span span) {
  const TypeId type = body_[id].type;
  return node(ir::ExprKind::Local, context_.kindOf(type) == TypeKind::Reference ? context_.innerType(type) : type, span,
              {}, id.index);
}

}  // namespace fabula::check
