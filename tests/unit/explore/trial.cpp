#include "trial.hpp"

#include <doctest/doctest.h>

#include <cstdlib>

#include "compiler/driver/driver.hpp"

namespace fabula::tests {

u64 setting(const char* name, u64 otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

std::shared_ptr<const Game> compiled(const std::vector<MemoryFile>& files) {
  Diagnostics diagnostics;
  Project project = loadProject(files, diagnostics);
  std::optional<Module> module = compile(project, diagnostics);
  REQUIRE_MESSAGE(module, renderText(diagnostics, project.sources));
  return std::make_shared<const Game>(std::move(*module));
}

std::string textOf(const std::vector<MemoryFile>& files) {
  std::string text;
  for (const MemoryFile& file : files) text += "\n--- " + file.path + '\n' + file.bytes;
  return text;
}

explore::Limits littleWork(int checks) {
  return {[left = std::make_shared<int>(checks)](const explore::Progress& now) { return now.overtime || --*left > 0; }};
}

}  // namespace fabula::tests
