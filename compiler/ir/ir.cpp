#include "compiler/ir/ir.hpp"

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula::ir {
namespace {

/// The ways in which control can leave a statement, other than by ending the function.
struct Exits {
  bool completes = false;
  bool breaks = false;
  bool continues = false;

  void merge(Exits other) {
    completes |= other.completes;
    breaks |= other.breaks;
    continues |= other.continues;
  }
};

Exits exitsOf(const Body& body, StmtId id);

bool isLiteral(const Body& body, ExprId id, bool truth) {
  return body[id].kind == ExprKind::Constant && body[id].bits == static_cast<u64>(truth);
}

Exits exitsOfSequence(const Body& body, List<StmtId> children) {
  Exits exits{.completes = true};
  for (const StmtId child : body[children]) {
    exits.completes = false;
    exits.merge(exitsOf(body, child));
    if (!exits.completes) break;
  }
  return exits;
}

Exits exitsOfArms(const Body& body, const Stmt& stmt) {
  Exits exits = stmt.otherwise ? exitsOf(body, stmt.otherwise) : Exits{.completes = !stmt.exhaustive};
  for (const Arm& arm : body[stmt.arms]) exits.merge(exitsOf(body, arm.body));
  return exits;
}

Exits exitsOfBranches(const Body& body, const Stmt& stmt) {
  Exits exits{.completes = stmt.children.count == 0};
  bool allComplete = true;
  for (const StmtId child : body[stmt.children]) {
    const Exits branch = exitsOf(body, child);
    allComplete &= branch.completes;
    exits.merge(branch);
  }
  if (stmt.kind == StmtKind::All) exits.completes = allComplete;
  return exits;
}

Exits exitsOf(const Body& body, StmtId id) {
  const Stmt& stmt = body[id];
  switch (stmt.kind) {
    case StmtKind::Error:
    case StmtKind::Return:
    case StmtKind::Goto:
    case StmtKind::GoBack: return {};
    case StmtKind::Break: return {.breaks = true};
    case StmtKind::Continue: return {.continues = true};
    case StmtKind::Block:
    case StmtKind::Cutscene: return exitsOfSequence(body, stmt.children);
    case StmtKind::Once: {
      Exits exits = exitsOfSequence(body, stmt.children);
      exits.completes = true;
      return exits;
    }
    case StmtKind::If:
    case StmtKind::Case:
    case StmtKind::Choose: return exitsOfArms(body, stmt);
    case StmtKind::All:
    case StmtKind::Any:
    case StmtKind::Race:
    case StmtKind::Cycle: return exitsOfBranches(body, stmt);
    case StmtKind::While: return {.completes = !isLiteral(body, stmt.value, true) || exitsOf(body, stmt.body).breaks};
    case StmtKind::Repeat: {
      const Exits turn = exitsOf(body, stmt.body);
      return {.completes = turn.breaks || ((turn.completes || turn.continues) && !isLiteral(body, stmt.value, false))};
    }
    case StmtKind::Loop: return {.completes = exitsOfSequence(body, stmt.children).breaks};
    case StmtKind::Evaluate: return {.completes = !stopsAll(body[stmt.value])};
    default: return {.completes = true};
  }
}

}  // namespace

bool canComplete(const Body& body, StmtId id) { return exitsOf(body, id).completes; }

u32 stepAfter(const Stmt& cycle, u32 step) {
  return step + 1 < cycle.children.count ? step + 1 : cycle.order == Order::Stopping ? step : 0;
}

u32 Program::fileOf(SourceId source) const {
  const auto found = std::ranges::find(sources, source);
  return found == sources.end() ? kNone : static_cast<u32>(found - sources.begin());
}

Span Program::nameSpan(const SourceSet& set, Location location, std::string_view name) const {
  if (location.file >= sources.size()) return {};
  const SourceFile& file = set[sources[location.file]];
  const std::string_view line = file.line(location.line);
  const std::size_t begin = codePointOffset(line, location.column - 1);
  const std::size_t length = codePointOffset(line.substr(begin), countCodePoints(name));
  const u32 start = file.lineStart(location.line) + static_cast<u32>(begin);
  return file.span(start, start + static_cast<u32>(length));
}

}  // namespace fabula::ir
