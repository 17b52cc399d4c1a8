#pragma once

#include "compiler/project/project.hpp"
#include "vm/explore/verify.hpp"

namespace fabula::tests {

/// A number from the environment.
u64 setting(const char* name, u64 otherwise);
std::shared_ptr<const Game> compiled(const std::vector<MemoryFile>& files);
std::string textOf(const std::vector<MemoryFile>& files);
/// Of work and not of time, so that every machine tests the same.
explore::Limits littleWork(int checks = 60);

}  // namespace fabula::tests
