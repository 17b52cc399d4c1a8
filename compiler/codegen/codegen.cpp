#include "compiler/codegen/codegen.hpp"

#include "compiler/codegen/generator.hpp"
#include "vm/support/graph.hpp"

namespace fabula {
namespace {

Table<FunctionId, codegen::Holds> findHolds(const ir::Program& program) {
  const std::size_t count = program.bodies.size();
  std::vector<bool> choices(count), eventWaits(count);
  Edges runners(count);
  for (const Script& script : program.module.scripts) {
    const ir::Body& body = program.bodies[script.body];
    for (const ir::Stmt& stmt : body.stmts) {
      if (stmt.kind == ir::StmtKind::Choose) choices[script.body.index] = true;
      if (stmt.kind == ir::StmtKind::Run) runners[stmt.index].push_back(script.body.index);
    }
    for (const ir::Expr& expr : body.exprs) {
      if (expr.kind == ir::ExprKind::Builtin && expr.builtin() == Builtin::WaitEvent)
        eventWaits[script.body.index] = true;
    }
  }
  spread(runners, choices);
  spread(runners, eventWaits);
  Table<FunctionId, codegen::Holds> holds;
  for (std::size_t index = 0; index < count; ++index) holds.add({choices[index], eventWaits[index]});
  const std::vector<bool> disturbers = codegen::findDisturbers(program);
  for (const FunctionId id : holds.ids()) holds[id].disturbance = disturbers[id.index];
  for (const GlobalId id : program.module.globals.ids()) {
    const Variable& global = program.module.globals[id];
    if (global.kind == Variable::Kind::Visits) holds[global.script].visits = id;
  }
  for (const Script& script : program.module.scripts) {
    for (const ir::Local& local : program.bodies[script.body].locals) {
      if (local.scriptParameter) holds[script.body].parameters.push_back(local.global);
    }
  }
  return holds;
}

}  // namespace

void generateCode(ir::Program& program, const SourceSet& sources) {
  Module& module = program.module;
  const Table<FunctionId, codegen::Holds> holds = findHolds(program);
  Table<SourceId, u32> files(sources.size(), kNone);
  for (u32 file = 0; file < program.sources.size(); ++file) files[program.sources[file]] = file;

  for (const FunctionId id : module.functions.ids()) {
    const ir::Body body = std::move(program.bodies[id]);
    const bool written = body.file && files[body.file] != kNone;
    codegen::Generator generator({module, body, written ? &sources[body.file] : nullptr,
                                  written ? files[body.file] : kNone, &holds, holds[id].visits},
                                 module.functions[id]);
    generator.generate();
    for (const auto& [variable, statement] : generator.hiddenVariables())
      module.globals[variable].statement = statement;
    for (const Showing& showing : generator.showings())
      module.wording.showings.push_back({id.index, showing.pc, showing.line});
  }
}

void generateSnippet(const Module& module, const ir::Body& body, FunctionId frame, Snippet& snippet) {
  if (frame) snippet.function.registers = module.functions[frame].registers;
  for (const ir::Template& each : body.templates) snippet.lines.push_back(each.line);
  codegen::Generator({module, body}, snippet.function).generate();
}

}  // namespace fabula
