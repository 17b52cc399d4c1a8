#include "cli/report/diagnostics.hpp"

#include <fmt/core.h>

#include "cli/report/annotations.hpp"

namespace fabula::cli {
namespace {

Region placeOf(Span span, const SourceSet& sources) {
  if (!span) return {};
  return {sources[span.file].path(), sources.start(span), sources.end(span)};
}

/// The members of `before`, then those of the place, then those of `after`.
Json placed(Json before, const Region& place, const Json& after) {
  before.update({{"file", place.file}, {"line", place.start.line}, {"column", place.start.column}});
  before.update({{"endLine", place.end.line}, {"endColumn", place.end.column}});
  before.update(after);
  return before;
}

Json jsonDiagnostic(const Diagnostic& one, const SourceSet& sources) {
  Json json =
      placed({{"code", info(one.code).name}, {"severity", severityName(one.severity)}}, placeOf(one.span, sources),
             {{"message", one.message}, {"suggestion", one.suggestion.empty() ? Json() : Json(one.suggestion)}});
  if (one.fix) json["fix"] = placed({}, placeOf(one.fix->span, sources), {{"replacement", one.fix->replacement}});
  for (const Note& note : one.notes)
    json["notes"].push_back(placed({}, placeOf(note.span, sources), {{"message", note.message}}));
  return json;
}

std::string_view sarifLevel(Severity severity) { return severity == Severity::Off ? "none" : severityName(severity); }

Json sarifRule(const CodeInfo& code) {
  return {{"id", code.name},
          {"shortDescription", sarifText(code.summary)},
          {"fullDescription", sarifText(code.explanation)},
          {"help", sarifText(fmt::format("{} 'fabula explain {}' shows an example.", code.explanation, code.name))},
          {"defaultConfiguration", {{"level", sarifLevel(code.severity)}}}};
}

Json sarifDiagnostic(const Diagnostic& one, const SourceSet& sources) {
  Json result =
      sarifResult(info(one.code).name, static_cast<std::size_t>(one.code), sarifLevel(one.severity),
                  one.message + (one.suggestion.empty() ? "" : "; " + one.suggestion), placeOf(one.span, sources));
  for (const Note& note : one.notes) {
    Json& related = result["relatedLocations"].emplace_back(Json{{"id", &note - one.notes.data()}});
    related.update(sarifLocation(placeOf(note.span, sources)));
    related["message"] = sarifText(note.message);
  }
  const Region place = one.fix ? placeOf(one.fix->span, sources) : Region();
  if (!one.fix || !isOnDisk(place)) return result;
  const Json edit{{"deletedRegion", sarifRegion(place)}, {"insertedContent", {{"text", one.fix->replacement}}}};
  const Json change{{"artifactLocation", sarifArtifact(place.file)}, {"replacements", Json::array({edit})}};
  result["fixes"].push_back({{"description", sarifText(one.suggestion.empty() ? one.message : one.suggestion)},
                             {"artifactChanges", Json::array({change})}});
  return result;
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
  Json json{{"diagnostics", Json::array()}};
  for (const Diagnostic& one : diagnostics.all()) json["diagnostics"].push_back(jsonDiagnostic(one, sources));
  if (diagnostics.omitted() > 0) json["omitted"] = diagnostics.omitted();
  return jsonText(json, {"diagnostics"});
}

std::string renderSarif(const Diagnostics& diagnostics, const SourceSet& sources) {
  Json rules, results = Json::array();
  for (const CodeInfo& code : allCodes()) rules.push_back(sarifRule(code));
  for (const Diagnostic& one : diagnostics.all()) results.push_back(sarifDiagnostic(one, sources));
  return sarifLog(std::move(rules), std::move(results), diagnostics.omitted() > 0 ? omittedText(diagnostics) : "");
}

std::string renderGithub(const Diagnostics& diagnostics, const SourceSet& sources) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics.all()) text += githubDiagnostic(diagnostic, sources);
  if (diagnostics.omitted() > 0) text += fmt::format("::notice::{}\n", omittedText(diagnostics));
  return text;
}

}  // namespace fabula::cli
