// busy-loop, for a Loop whose options can all run out

#include <algorithm>

#include "compiler/ir/walk.hpp"
#include "compiler/lint/rehearsal.hpp"

namespace fabula::linting {
namespace {

using ir::StmtKind;

bool canRunOut(const ir::Body& body, const ir::Stmt& stmt) {
  return stmt.kind == StmtKind::Choose && std::ranges::all_of(body[stmt.arms], &ir::Arm::mayBeWithheld);
}

/// Adds the loops around such a Choose, and gives whether the statement holds or runs one.
bool findMenus(const ir::Body& body, ir::StmtId id, const std::vector<bool>& holders, std::vector<ir::StmtId>& loops) {
  const ir::Stmt& stmt = body[id];
  bool holds = canRunOut(body, stmt) || (stmt.kind == StmtKind::Run && holders[stmt.index]);
  forEachChild(body, stmt, [&](ir::StmtId child) { holds = findMenus(body, child, holders, loops) || holds; });
  if (holds && stmt.kind == StmtKind::Loop) loops.push_back(id);
  return holds;
}

}  // namespace

void lintOptions(Linter& linter) {
  const std::vector<bool> holders = linter.findHolders([](const ir::Expr&) { return false; }, canRunOut);
  if (std::ranges::find(holders, true) == holders.end()) return;
  const Cells cells(linter);
  Rehearsal::Hangs hangs;
  Rehearsal rehearsal(linter, cells, hangs);
  for (const Script& script : linter.module.scripts) {
    const ir::Body& body = linter.program.bodies[script.body];
    if (!holders[script.body.index] || !body.root || body.damaged) continue;
    std::vector<ir::StmtId> loops;
    findMenus(body, body.root, holders, loops);
    for (const ir::StmtId loop : loops) rehearsal.tryLoop(script.body, loop);
    const auto hung = [&](ir::StmtId loop) { return hangs.contains(linter.keyword(body, body[loop])); };
    // Text with errors may set what the options test.
    if (!linter.program.damaged && !std::ranges::all_of(loops, hung)) rehearsal.tryScript(script);
  }
  for (const auto& [loop, choice] : hangs) {
    linter.warn(Code::BusyLoop, loop, "this loop's options can all run out, and then the game would hang in it")
        .note(choice, "with no option on offer, this doesn't wait")
        .suggest("add an option that always remains, such as 'option \"Goodbye.\" do break'");
  }
}

}  // namespace fabula::linting
