#include "cli/report/annotations.hpp"

#include <fmt/core.h>

#include "cli/console/version.hpp"
#include "compiler/system/paths.hpp"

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

bool isOnDisk(const Region& region) { return !region.file.empty() && !region.file.starts_with('<'); }

Json sarifArtifact(std::string_view path) {
  const std::string_view drive = os::driveOf(path);
  const std::string uri = std::string(drive) + percentEncoded(path.substr(drive.size()), [](char letter) {
                            const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                                               (letter >= '0' && letter <= '9');
                            return !plain && std::string_view("/-._~").find(letter) == std::string_view::npos;
                          });
  return {{"uri", (!drive.empty() ? "file:///" : os::isAbsolute(path) ? "file://" : "") + uri}};
}

Json sarifRegion(const Region& region) {
  return {{"startLine", region.start.line},
          {"startColumn", region.start.column},
          {"endLine", region.end.line},
          {"endColumn", region.end.column}};
}

Json sarifLocation(const Region& region) {
  if (region.file.empty()) return Json::object();
  if (!isOnDisk(region)) {
    const std::string name = fmt::format("{}:{}", region.file, region.start.line);
    return {{"logicalLocations", Json::array({{{"fullyQualifiedName", name}, {"kind", "module"}}})}};
  }
  return {{"physicalLocation", {{"artifactLocation", sarifArtifact(region.file)}, {"region", sarifRegion(region)}}}};
}

/// In SARIF, braces mark placeholders and are doubled to stand for themselves.
Json sarifText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return {{"text", escaped}};
}

Json sarifResult(std::string_view rule, std::size_t index, std::string_view level, std::string_view message,
                 const Region& region) {
  Json result{{"ruleId", rule}, {"ruleIndex", index}, {"level", level}, {"message", sarifText(message)}};
  if (!region.file.empty()) result["locations"].push_back(sarifLocation(region));
  return result;
}

std::string sarifLog(Json rules, Json results, std::string_view notice) {
  Json invocation{{"executionSuccessful", true}};
  if (!notice.empty()) invocation["toolExecutionNotifications"].push_back({{"message", sarifText(notice)}});
  Json run{{"tool", {{"driver", {{"name", "fabula"}, {"version", version()}, {"rules", std::move(rules)}}}}},
           {"invocations", Json::array({invocation})},
           {"columnKind", "unicodeCodePoints"},
           {"newlineSequences", {"\r\n", "\n", "\r"}},
           {"results", std::move(results)}};
  const char* schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
  return jsonText({{"$schema", schema}, {"version", "2.1.0"}, {"runs", Json::array({std::move(run)})}},
                  {"rules", "results"});
}

std::string githubAnnotation(std::string_view level, const Region& region, std::string_view title,
                             std::string_view message) {
  std::string properties;
  if (isOnDisk(region)) {
    properties = fmt::format("file={},line={},endLine={},", githubEscaped(region.file, "%\r\n:,"), region.start.line,
                             region.end.line);
    // GitHub takes columns only within one line.
    if (region.start.line == region.end.line) {
      properties += fmt::format("col={},endColumn={},", region.start.column, region.end.column);
    }
  }
  // The log shows the message alone.
  const std::string place =
      region.file.empty() ? "" : fmt::format("{}:{}:{}: ", region.file, region.start.line, region.start.column);
  return fmt::format("::{} {}title={}::{}\n", level, properties, title,
                     githubEscaped(place + std::string(message), "%\r\n"));
}

}  // namespace fabula::cli
