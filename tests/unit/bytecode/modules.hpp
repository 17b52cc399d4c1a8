#pragma once

#include <doctest/doctest.h>

#include <fstream>
#include <sstream>

#include "compiler/driver/driver.hpp"

namespace fabula {

inline std::string fileBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE(file.good());
  std::stringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

/// A game in all four languages, with something in nearly every table.
inline const Module& fairground() {
  static const Module module = [] {
    Diagnostics diagnostics;
    const std::string folder = "tests/unit/bytecode/fairground";
    Project project = loadProject(std::span(&folder, 1), diagnostics);
    std::optional<Module> compiled = compile(project, diagnostics);
    REQUIRE(compiled.has_value());
    return std::move(*compiled);
  }();
  return module;
}

inline Function& functionNamed(Module& module, std::string_view name) {
  for (Function& function : module.functions) {
    if (qualifiedName(module, function) == name) return function;
  }
  throw std::invalid_argument("there is no function " + std::string(name));
}

inline u32 firstOf(const Function& function, Op op) {
  for (u32 at = 0; at < function.code.size(); ++at) {
    if (function.code[at].op == op) return at;
  }
  throw std::invalid_argument(function.name + " has no " + std::string(infoOf(op).name));
}

}  // namespace fabula
