#pragma once

#include <string>

#include "vm/bytecode/module.hpp"

namespace fabula {

/// A verified module for people to read: its tables, then each function with the source lines that it came from.
std::string disassemble(const Module& module);

std::string disassemble(const Module& module, const Function& function);

/// One instruction, without a line end: `AddInt r2, r0, r1`.
std::string disassemble(const Module& module, const Function& function, u32 at);

}  // namespace fabula
