#include "cli/report/annotations.hpp"

#include <fmt/core.h>

#include "cli/console/version.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// Writes the characters that `escapes` picks as %XX.
template <class Picker>
std::string percentEncoded(std::string_view text, const Picker& escapes) {
  std::string encoded;
  for (const char letter : text) {
    if (escapes(letter)) {
      encoded += fmt::format("%{:02X}", static_cast<u8>(letter));
    } else {
      encoded += letter;
    }
  }
  return encoded;
}

std::string githubEscaped(std::string_view text, std::string_view special) {
  return percentEncoded(text, [&](char letter) { return special.find(letter) != std::string_view::npos; });
}

}  // namespace

std::string sarifArtifact(std::string_view path) {
  const std::string uri = percentEncoded(path, [](char letter) {
    const bool plain =
        (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
    return !plain && std::string_view("/-._~").find(letter) == std::string_view::npos;
  });
  return fmt::format(R"("artifactLocation":{{"uri":"{}{}"}})", path.starts_with('/') ? "file://" : "", uri);
}

std::string sarifRegion(const Region& region) {
  return fmt::format(R"({{"startLine":{},"startColumn":{},"endLine":{},"endColumn":{}}})", region.start.line,
                     region.start.column, region.end.line, region.end.column);
}

std::string sarifLocation(const Region& region) {
  return fmt::format(R"("physicalLocation":{{{},"region":{}}})", sarifArtifact(region.file), sarifRegion(region));
}

/// In SARIF, braces mark placeholders and are doubled to stand for themselves.
std::string sarifText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return fmt::format(R"({{"text":{}}})", jsonString(escaped));
}

std::string sarifLog(std::string_view rules, std::string_view notices, std::string_view results) {
  return fmt::format(
      R"({{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",)"
      R"("version":"2.1.0","runs":[{{"tool":{{"driver":{{"name":"fabula","version":"{}","rules":{}}}}},)"
      R"("invocations":[{{"executionSuccessful":true{}{}}}],"columnKind":"unicodeCodePoints",)"
      R"("newlineSequences":["\r\n","\n","\r"],"results":{}}}]}})"
      "\n",
      version(), rules, notices.empty() ? "" : R"(,"toolExecutionNotifications":)", notices, results);
}

std::string githubAnnotation(std::string_view level, const Region& region, std::string_view title,
                             std::string_view message) {
  std::string properties;
  if (!region.file.empty()) {
    properties = fmt::format("file={},line={},endLine={},", githubEscaped(region.file, "%\r\n:,"), region.start.line,
                             region.end.line);
    // GitHub takes columns only within one line.
    if (region.start.line == region.end.line) {
      properties += fmt::format("col={},endColumn={},", region.start.column, region.end.column);
    }
  }
  return fmt::format("::{} {}title={}::{}\n", level, properties, title, githubEscaped(message, "%\r\n"));
}

}  // namespace fabula::cli
