#include "cli/commands/game.hpp"
#include "cli/lsp/server.hpp"

namespace fabula::cli {
namespace {

ExitStatus serveLsp(const Arguments&, Console& console) {
  return serveLanguage(console) ? ExitStatus::Fine : ExitStatus::GameProblem;
}

}  // namespace

Command lspCommand() {
  return {.name = "lsp",
          .summary = "Be an editor's language server",
          .description =
              "Speaks the Language Server Protocol on standard input and output, for scripts, play files and "
              "fabula.json.",
          .parameters = {{.name = "--stdio", .help = "Changes nothing; some editors add it"}},
          .examples = {{"fabula lsp", "What an editor is told to start"}},
          .run = serveLsp};
}

}  // namespace fabula::cli
