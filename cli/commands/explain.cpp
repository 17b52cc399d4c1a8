#include <fmt/core.h>

#include <algorithm>

#include "cli/console/command.hpp"
#include "compiler/source/diagnostic.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kWidest = 100;

void listCodes(Output& out) {
  std::size_t longest = 0;
  for (const CodeInfo& code : allCodes()) longest = std::max(longest, code.name.size());
  for (const CodeInfo& code : allCodes()) {
    out.line(fmt::format("{:{}}  {:7}  {}", code.name, longest, severityName(code.severity), code.summary));
  }
}

const CodeInfo& codeNamed(std::string name) {
  // Diagnostics print it in brackets, and so it gets pasted.
  if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
  if (const std::optional<Code> code = findCode(asciiLower(name))) return info(*code);
  NearestName nearest(name);
  for (const CodeInfo& code : allCodes()) nearest.consider(code.name);
  wrongCall(
      fmt::format("there is no diagnostic {}; {}", quoted(name), nearest.question("", "'fabula explain' lists them")));
}

void explainCode(const CodeInfo& code, Output& out) {
  const std::size_t width = std::min(out.width(), kWidest);
  out.line(fmt::format("{} ({}): {}\n", out.paint(code.name, Style::Bold), severityName(code.severity), code.summary));
  out.line(wrapped(code.explanation, width));
  if (!code.example.empty() && isValidUtf8(code.example)) {
    out.line(fmt::format("\nFor example, in {}:\n", code.exampleFile));
    for (std::string_view rest = code.example; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      out.line(fmt::format("    {}", line));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }
  if (code.severity == Severity::Error) return;
  out.line(fmt::format("\nTo silence it on one line and the next, write a comment:  fabula: allow {}", code.name));
  out.line(fmt::format(R"(For the whole game, write in fabula.json:  {{"lint": {{"{}": "off"}}}})", code.name));
}

void writeManualPage(Output& out) {
  out.line(R"(# Diagnostics

`fabula lint` reports every error and warning with a code, and `fabula explain CODE` prints its entry. This page is the
output of `fabula explain --markdown`.

A comment `fabula: allow CODE` silences a warning on its own line and the next. In `fabula.json`,
`{"lint": {"CODE": "off"}}` turns one off for the whole game, and `"error"` makes it an error. Libraries get no warnings,
and none is given that an error elsewhere might explain.

| Code | Severity | Means |
|---|---|---|)");
  for (const CodeInfo& code : allCodes()) {
    out.line(fmt::format("| [{0}](#{0}) | {1} | {2} |", code.name, severityName(code.severity), code.summary));
  }
  for (const CodeInfo& code : allCodes()) {
    out.line(
        fmt::format("\n## {}\n\n{}", code.name, wrapped(fmt::format("{}. {}", code.summary, code.explanation), 120)));
    if (code.example.empty()) continue;
    out.line(fmt::format("\n```{}\n{}```", code.exampleFile.substr(code.exampleFile.rfind('.') + 1), code.example));
  }
}

ExitStatus explain(const Arguments& arguments, Console& console) {
  if (arguments.has("--markdown")) {
    if (arguments.has("CODE")) wrongCall("--markdown prints every code, so it takes none");
    writeManualPage(console.out);
  } else if (arguments.has("CODE")) {
    explainCode(codeNamed(arguments.text("CODE")), console.out);
  } else {
    listCodes(console.out);
  }
  return ExitStatus::Fine;
}

}  // namespace

Command explainCommand() {
  return {.name = "explain",
          .summary = "Say what an error or a warning means",
          .parameters = {{.name = "CODE", .help = "The code in brackets after a message; without one, all are listed"},
                         {.name = "--markdown", .help = "Print them all as the manual's page"}},
          .examples = {{"fabula explain trigger-prefix", "Read about one warning, with an example"}},
          .run = explain};
}

}  // namespace fabula::cli
