#pragma once

#include <memory>
#include <vector>

#include "compiler/syntax/ast.hpp"
#include "vm/bytecode/story.hpp"

namespace fabula::check {

struct GoalDeclaration {
  const ast::Goal* goal;
  Condition::Kind kind;
};

/// In the order of Module::scripts: the declared ones, and among them a nameless one of the statements outside any.
struct ScriptList {
  std::vector<const ast::Script*> all;
  std::unique_ptr<ast::Script> startup;
};
ScriptList scriptsOf(const ast::File& file);

class Context;

/// One for each thing, or pair of things, that its words can mean. None after an error, which is reported.
std::vector<Trigger> resolveTrigger(Context& context, const ast::File& file, const ast::Trigger& written);

/// Gives each exit a script, after all the declared ones.
void addExitScripts(Context& context);

/// In the order of Module::conditions.
std::vector<GoalDeclaration> goalsOf(const ast::File& file);

}  // namespace fabula::check
