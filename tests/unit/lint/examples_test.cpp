#include <doctest/doctest.h>

#include "compiler/driver/driver.hpp"

namespace fabula {
namespace {

TEST_CASE("each diagnostic's example gets that diagnostic, and no other") {
  for (const CodeInfo& code : allCodes()) {
    // It takes two versions of a game, which only `compat` compares.
    if (code.name == "save-hazard") continue;
    std::vector<MemoryFile> files = {{std::string(code.exampleFile), std::string(code.example)}};
    if (code.exampleFile == "fabula.json" || code.exampleFile.ends_with(".po"))
      files.push_back({"game.adv", "log(1)\n"});
    Diagnostics diagnostics;
    Project project = loadProject(files, diagnostics);
    compile(project, diagnostics, {.warnings = true});

    std::string found;
    for (const Diagnostic& each : diagnostics.all())
      found += (found.empty() ? "" : " ") + std::string(info(each.code).name);
    const std::string rendered = renderText(diagnostics, project.sources);
    INFO(rendered);
    CHECK(found == std::string(code.name));
  }
}

}  // namespace
}  // namespace fabula
