#pragma once

#include <fabula/fabula.hpp>

/// Prints the nanoseconds that each kind of call takes for one of so many entities, a line each, and Lua's beside them.
void timeCrowd(const fabula::embed::Module& module, size_t count);
