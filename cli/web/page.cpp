#include "cli/web/page.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "cli/console/file_kinds.hpp"
#include "cli/console/status.hpp"
#include "cli/web/archive.hpp"
#include "compiler/source/files.hpp"
#include "compiler/system/paths.hpp"
#include "compiler/system/process.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

std::filesystem::path runtimeFolder() {
  if (const char* named = std::getenv("FABULA_WEB"); named != nullptr && *named != '\0') return named;
  std::error_code error;
  const std::filesystem::path beside = os::programFolder();
  const std::filesystem::path installed = (beside / FABULA_INSTALLED_WEB).lexically_normal();
  return exists(installed, error) ? installed : beside / "web";
}

std::string runtimeFile(const char* name) {
  std::string failure;
  if (std::optional<std::string> bytes = readFile(os::pathText(runtimeFolder() / name), failure))
    return std::move(*bytes);
  wrongCall(fmt::format(
      "the web runtime is missing: {}\nIn Fabula's sources, 'tools/setup --web' builds it, with Emscripten from "
      "conda-forge, which takes micromamba. FABULA_WEB may name a folder that has it.",
      failure));
}

/// Only `<` can end a script element, or change where it ends.
std::string safeInScript(std::string_view json) {
  std::string safe;
  for (const char letter : json) {
    if (letter == '<') {
      safe += "\\u003c";
    } else {
      safe += letter;
    }
  }
  return safe;
}

/// Thirteen bits in two letters, lowest first, which makes a page 55 kB smaller than base64 would. The letters are
/// those from `!` on that need no escape in JSON or in a script element. A 1 follows the last byte, and then zeros.
std::string encodeBase91(std::string bytes) {
  constexpr u32 kBits = 13, kBase = 91;
  std::string letters, text;
  for (char letter = '!'; letter <= '~'; ++letter) {
    if (letter != '"' && letter != '<' && letter != '\\') letters += letter;
  }
  u32 pending = 0, count = 0;
  for (const char byte : bytes.append({1, 0, 0})) {
    pending |= u32{static_cast<u8>(byte)} << count;
    if ((count += 8) < kBits) continue;
    const u32 group = pending % (1U << kBits);
    text += {letters[group % kBase], letters[group / kBase]};
    pending >>= kBits;
    count -= kBits;
  }
  return text;
}

}  // namespace

WebRuntime::WebRuntime()
    : wasm_(encodeBase91(gzipped(runtimeFile("fabula.wasm")))), script_(runtimeFile("player.js")) {}

std::string WebRuntime::page(const Site& site, std::string_view events) const {
  const bool live = !events.empty();
  return fmt::format(R"(<!doctype html>
<html lang="{}">
<head>
<meta charset="utf-8">
{}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="connect-src data: blob:{}">
<title>{}</title>
<link rel="icon" href="data:,">
</head>
<body>
<noscript>This game needs JavaScript.</noscript>
<script type="application/json" id="fabula-game">{{{}{},"wasm":"{}"}}</script>
<script>{}</script>
</body>
</html>
)",
                     xmlEscaped(site.language), kPageMark, live ? " 'self'" : "", xmlEscaped(site.title),
                     safeInScript(site.members), live ? ",\"preview\":" + jsonString(events) : "", wasm_, script_);
}

}  // namespace fabula::cli
