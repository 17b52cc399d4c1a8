#include "cli/report/diagnostics.hpp"

#include <fmt/core.h>

#include "cli/report/annotations.hpp"
#include "compiler/source/source.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

Region placeOf(Span span, const SourceSet& sources) {
  if (!span) return {};
  return {sources[span.file].path(), sources.start(span), sources.end(span)};
}

std::string jsonPlace(const Region& place) {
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

std::string_view sarifLevel(Severity severity) { return severity == Severity::Off ? "none" : severityName(severity); }

std::string sarifRule(const CodeInfo& code) {
  return fmt::format(
      R"({{"id":"{}","shortDescription":{},"fullDescription":{},"help":{},"defaultConfiguration":{{"level":"{}"}}}})",
      code.name, sarifText(code.summary), sarifText(code.explanation),
      sarifText(fmt::format("{} 'fabula explain {}' shows an example.", code.explanation, code.name)),
      sarifLevel(code.severity));
}

std::string sarifFix(const Diagnostic& diagnostic, const SourceSet& sources) {
  const Region place = placeOf(diagnostic.fix->span, sources);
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

std::string githubDiagnostic(const Diagnostic& diagnostic, const SourceSet& sources) {
  std::string message = diagnostic.message;
  if (!diagnostic.suggestion.empty()) message += "\nhelp: " + diagnostic.suggestion;
  for (const Note& note : diagnostic.notes) {
    message += fmt::format("\n{}note: {}", note.span ? sources.place(note.span) + ": " : "", note.message);
  }
  return githubAnnotation(severityName(diagnostic.severity), placeOf(diagnostic.span, sources),
                          info(diagnostic.code).name, message);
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
      diagnostics.omitted() > 0 ? fmt::format(R"([{{"message":{}}}])", sarifText(omittedText(diagnostics))) : "";
  return sarifLog(jsonArray(allCodes(), "\n", sarifRule), notices,
                  jsonArray(diagnostics.all(), "\n", [&](const Diagnostic& one) { return sarifResult(one, sources); }));
}

std::string renderGithub(const Diagnostics& diagnostics, const SourceSet& sources) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) text += githubDiagnostic(diagnostic, sources);
  if (diagnostics.omitted() > 0) text += fmt::format("::notice::{}\n", omittedText(diagnostics));
  return text;
}

}  // namespace fabula::cli
