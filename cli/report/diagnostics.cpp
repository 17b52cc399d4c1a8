#include "cli/report/diagnostics.hpp"

#include <fmt/core.h>

#include "cli/console/version.hpp"
#include "compiler/source/source.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

struct Place {
  std::string_view file;
  LineColumn start{1, 1};
  LineColumn end{1, 1};
};

Place placeOf(Span span, const SourceSet& sources) {
  if (!span) return {};
  return {sources[span.file].path(), sources.start(span), sources.end(span)};
}

template <class Items, class Render>
std::string jsonArray(const Items& items, std::string_view gap, const Render& render) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ",").append(gap).append(render(item));
  return fmt::format("[{}{}]", text, text.empty() ? "" : gap);
}

std::string jsonPlace(const Place& place) {
  return fmt::format(R"("file":{},"line":{},"column":{},"endLine":{},"endColumn":{})", jsonString(place.file),
                     place.start.line, place.start.column, place.end.line, place.end.column);
}

std::string jsonDiagnostic(const Diagnostic& diagnostic, const SourceSet& sources) {
  std::string text = fmt::format(R"({{"code":"{}","severity":"{}",{},"message":{},"suggestion":{})",
                                 info(diagnostic.code).name, severityName(diagnostic.severity),
                                 jsonPlace(placeOf(diagnostic.span, sources)), jsonString(diagnostic.message),
                                 diagnostic.suggestion.empty() ? "null" : jsonString(diagnostic.suggestion));
  if (diagnostic.fix) {
    text += fmt::format(R"(,"fix":{{{},"replacement":{}}})", jsonPlace(placeOf(diagnostic.fix->span, sources)),
                        jsonString(diagnostic.fix->replacement));
  }
  if (!diagnostic.notes.empty()) {
    text += R"(,"notes":)" + jsonArray(diagnostic.notes, "", [&](const Note& note) {
              return fmt::format(R"({{{},"message":{}}})", jsonPlace(placeOf(note.span, sources)),
                                 jsonString(note.message));
            });
  }
  return text + "}";
}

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

std::string sarifArtifact(std::string_view path) {
  const std::string uri = percentEncoded(path, [](char letter) {
    const bool plain =
        (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
    return !plain && std::string_view("/-._~").find(letter) == std::string_view::npos;
  });
  return fmt::format(R"("artifactLocation":{{"uri":"{}{}"}})", path.starts_with('/') ? "file://" : "", uri);
}

std::string sarifRegion(const Place& place) {
  return fmt::format(R"({{"startLine":{},"startColumn":{},"endLine":{},"endColumn":{}}})", place.start.line,
                     place.start.column, place.end.line, place.end.column);
}

std::string sarifLocation(const Place& place) {
  return fmt::format(R"("physicalLocation":{{{},"region":{}}})", sarifArtifact(place.file), sarifRegion(place));
}

/// In SARIF, braces mark placeholders and are doubled to stand for themselves.
std::string sarifText(std::string_view text) {
  std::string escaped;
  for (const char letter : text) escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  return fmt::format(R"({{"text":{}}})", jsonString(escaped));
}

std::string_view sarifLevel(Severity severity) { return severity == Severity::Off ? "none" : severityName(severity); }

std::string sarifRule(const CodeInfo& code) {
  return fmt::format(
      R"({{"id":"{}","shortDescription":{},"fullDescription":{},"help":{},"defaultConfiguration":{{"level":"{}"}}}})",
      code.name, sarifText(code.summary), sarifText(code.explanation),
      sarifText(fmt::format("{} 'fabula explain {}' shows an example.", code.explanation, code.name)),
      sarifLevel(code.severity));
}

std::string sarifFix(const Diagnostic& diagnostic, const SourceSet& sources) {
  const Place place = placeOf(diagnostic.fix->span, sources);
  return fmt::format(
      R"({{"description":{},"artifactChanges":[{{{},"replacements":[{{"deletedRegion":{},"insertedContent":{{"text":{}}}}}]}}]}})",
      sarifText(diagnostic.suggestion.empty() ? diagnostic.message : diagnostic.suggestion), sarifArtifact(place.file),
      sarifRegion(place), jsonString(diagnostic.fix->replacement));
}

std::string sarifResult(const Diagnostic& diagnostic, const SourceSet& sources) {
  const std::string message = diagnostic.message + (diagnostic.suggestion.empty() ? "" : "; " + diagnostic.suggestion);
  std::string text =
      fmt::format(R"({{"ruleId":"{}","ruleIndex":{},"level":"{}","message":{})", info(diagnostic.code).name,
                  static_cast<int>(diagnostic.code), sarifLevel(diagnostic.severity), sarifText(message));
  if (diagnostic.span)
    text += fmt::format(R"(,"locations":[{{{}}}])", sarifLocation(placeOf(diagnostic.span, sources)));
  if (!diagnostic.notes.empty()) {
    int id = 0;
    text += R"(,"relatedLocations":)" + jsonArray(diagnostic.notes, "", [&](const Note& note) {
              return fmt::format(R"({{"id":{},{}"message":{}}})", id++,
                                 note.span ? sarifLocation(placeOf(note.span, sources)) + "," : "",
                                 sarifText(note.message));
            });
  }
  if (diagnostic.fix && diagnostic.fix->span) text += fmt::format(R"(,"fixes":[{}])", sarifFix(diagnostic, sources));
  return text + "}";
}

std::string omittedText(const Diagnostics& diagnostics) {
  return fmt::format("{} more diagnostics are not shown", diagnostics.omitted());
}

std::string githubEscaped(std::string_view text, std::string_view special) {
  return percentEncoded(text, [&](char letter) { return special.find(letter) != std::string_view::npos; });
}

std::string githubAnnotation(const Diagnostic& diagnostic, const SourceSet& sources) {
  std::string properties;
  if (diagnostic.span) {
    const Place place = placeOf(diagnostic.span, sources);
    properties = fmt::format("file={},line={},endLine={},", githubEscaped(place.file, "%\r\n:,"), place.start.line,
                             place.end.line);
    // GitHub takes columns only within one line.
    if (place.start.line == place.end.line)
      properties += fmt::format("col={},endColumn={},", place.start.column, place.end.column);
  }
  std::string message = diagnostic.message;
  if (!diagnostic.suggestion.empty()) message += "\nhelp: " + diagnostic.suggestion;
  for (const Note& note : diagnostic.notes) {
    message += fmt::format("\n{}note: {}", note.span ? sources.place(note.span) + ": " : "", note.message);
  }
  return fmt::format("::{} {}title={}::{}\n", severityName(diagnostic.severity), properties, info(diagnostic.code).name,
                     githubEscaped(message, "%\r\n"));
}

}  // namespace

std::string renderJson(const Diagnostics& diagnostics, const SourceSet& sources) {
  return fmt::format(
      "{{\"diagnostics\":{}{}}}\n",
      jsonArray(diagnostics.all(), "\n", [&](const Diagnostic& one) { return jsonDiagnostic(one, sources); }),
      diagnostics.omitted() > 0 ? fmt::format(R"(,"omitted":{})", diagnostics.omitted()) : "");
}

std::string renderSarif(const Diagnostics& diagnostics, const SourceSet& sources) {
  const std::string notices =
      diagnostics.omitted() > 0
          ? fmt::format(R"(,"toolExecutionNotifications":[{{"message":{}}}])", sarifText(omittedText(diagnostics)))
          : "";
  return fmt::format(
      R"({{"$schema":"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",)"
      R"("version":"2.1.0","runs":[{{"tool":{{"driver":{{"name":"fabula","version":"{}","rules":{}}}}},)"
      R"("invocations":[{{"executionSuccessful":true{}}}],"columnKind":"unicodeCodePoints",)"
      R"("newlineSequences":["\r\n","\n","\r"],"results":{}}}]}})"
      "\n",
      version(), jsonArray(allCodes(), "\n", sarifRule), notices,
      jsonArray(diagnostics.all(), "\n", [&](const Diagnostic& one) { return sarifResult(one, sources); }));
}

std::string renderGithub(const Diagnostics& diagnostics, const SourceSet& sources) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) text += githubAnnotation(diagnostic, sources);
  if (diagnostics.omitted() > 0) text += fmt::format("::notice::{}\n", omittedText(diagnostics));
  return text;
}

}  // namespace fabula::cli
