#pragma once

#include "compiler/ir/ir.hpp"

namespace fabula {

/// Gives each function of a program without errors its code, and frees its body.
void generateCode(ir::Program& program, const SourceSet& sources);

/// Completes the snippet's function. `frame`, if set, is the function whose registers it starts with.
void generateSnippet(const Module& module, const ir::Body& body, FunctionId frame, Snippet& snippet);

}  // namespace fabula
