#include <fmt/core.h>

#include <array>
#include <filesystem>

#include "cli/console/command.hpp"
#include "compiler/system/paths.hpp"

namespace fabula::cli {
namespace {

struct StarterFile {
  std::string_view path, text;
};

constexpr auto kStarterFiles = std::to_array<StarterFile>({
    {"fabula.json", R"({"sources": ["story.adv"]}
)"},
    {"story.adv", R"(// A garden, a locked gate and a hidden key.

verbs Look, Take, Use

item key "a small iron key"

room garden "A walled garden." {
  walkable (0, 200) (640, 200) (640, 400) (0, 400)
  player you at (80, 300) speed 200
  object pot "an upturned flowerpot" at (300, 300)
  object gate "a locked gate" at (600, 260)
}
room lane "The lane outside." { }

script opening on start { sayLine(you, "Locked in. The key can't be far.") }

script search on Take pot {
  Cutscene {
    walkToObj(you, pot)
    inventoryAdd(key)
    sayLine(you, "Under the flowerpot. Of course.")
  }
}

script unlock on Use key gate {
  Cutscene {
    walkToObj(you, gate)
    setRoom(lane, 320, 300)
  }
}

script look on Look * { sayLine(you, "It's " + description(noun1) + ".") }
script shrug on Take *, Use *, Use * * { sayLine(you, "That does nothing.") }

ending free final when room = lane
)"},
    {"walkthrough.play", R"(Look gate
Take pot
expect has(key)
Use key gate
expect ending free
)"},
    {"README.md", R"(# A Fabula game

| In this folder | Does |
|---|---|
| `fabula run .` | Plays it. Type `help` at the prompt |
| `fabula lint .` | Finds mistakes |
| `fabula test .` | Replays every `.play` file |
| `fabula verify .` | Searches every way to play for dead ends |

The workflow in `.github` checks each push, and publishes each tag that starts with `v` on GitHub Pages. It builds Fabula
from the hidden folder `.fabula`, so add that once, with `git submodule add URL .fabula`. When you ship, commit what
`fabula build . -o .shipped.fbc` writes: from then on, each push must keep your players' saves.
)"},
    {".gitignore", "*.fbc\n!.shipped.fbc\n"},
    {".github/workflows/game.yml", R"yaml(name: Game
on: [push, pull_request]

jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    permissions: {contents: read, actions: read, security-events: write}
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git
      - uses: actions/checkout@v7
        with:
          submodules: true
      - id: cache
        uses: actions/cache@v6
        with:
          path: |
            .fabula/build/fabula
            .fabula/build/web
          key: fabula-${{ hashFiles('.fabula/**') }}
      - if: steps.cache.outputs.cache-hit != 'true'
        uses: mamba-org/setup-micromamba@v3
      - if: steps.cache.outputs.cache-hit != 'true'
        run: .fabula/tools/setup --web
      - run: echo "$PWD/.fabula/build" >> "$GITHUB_PATH"

      - run: fabula lint . --strict --format github
      - run: fabula fmt . --check
      - run: fabula test . --junit tests.xml --coverage lcov.info
      - run: fabula verify . --format github
      - if: hashFiles('.shipped.fbc') != ''
        run: fabula compat .shipped.fbc . --prove --format github
      - run: fabula export . -o page
      - uses: actions/upload-pages-artifact@v5
        with:
          path: page

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: |
            tests.xml
            lcov.info
      # Code scanning is free in a public repository.
      - if: ${{ !cancelled() && !github.event.repository.private }}
        run: fabula lint . --format sarif > lint.sarif
      - if: ${{ !cancelled() && !github.event.repository.private }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: lint.sarif

  publish:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: check
    runs-on: ubuntu-latest
    permissions: {pages: write, id-token: write}
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v5
)yaml"},
});

ExitStatus writeStarter(const Arguments& arguments, Console& console) {
  const std::string name = arguments.text("NAME");
  Destinations::requireNewFolder(name);
  for (const StarterFile& file : kStarterFiles)
    console.files.writeNew(os::pathText(std::filesystem::path(name) / file.path), file.text);
  console.out.line(fmt::format("Wrote a game to '{}'. In that folder, 'fabula run .' plays it.", name));
  return ExitStatus::Fine;
}

}  // namespace

Command newCommand() {
  return {
      .name = "new",
      .summary = "Start a game, with a test and a CI workflow",
      .parameters = {{.name = "NAME", .help = "The folder to make; if it exists, it must be empty", .required = true}},
      .examples = {{"fabula new garden", "Write a small adventure to the folder 'garden'"}},
      .run = writeStarter};
}

}  // namespace fabula::cli
