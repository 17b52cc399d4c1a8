// Diagnostics, and the requests that change files.

#include <fmt/core.h>

#include <algorithm>

#include "cli/assist/rename.hpp"
#include "cli/lsp/question.hpp"
#include "compiler/format/format.hpp"
#include "compiler/source/names.hpp"

namespace fabula::lsp {
namespace {

constexpr const char* kSavesNote = "saves";

/// Line ends are left to the editor, which has its own for each file.
Json editOf(Question& question, const Fix& fix) {
  return {{"range", question.ruler.rangeOf(fix.span)}, {"newText", fix.replacement}};
}

Json quickFix(Question& question, const Diagnostic& diagnostic, const std::string& title, const Fix& fix) {
  Json action{{"title", title}, {"kind", "quickfix"}};
  action["diagnostics"].push_back(diagnosticOf(question, diagnostic));
  action["edit"]["changes"][question.client.uriOf(question.game.pathOf(fix.span.file))].push_back(
      editOf(question, fix));
  return action;
}

std::string titleOf(const SourceSet& sources, const Fix& fix) {
  if (fix.replacement.empty()) return "Remove " + quoted(sources.text(fix.span));
  return (fix.span.begin == fix.span.end ? "Insert " : "Change to ") + quoted(fix.replacement);
}

Fix allowing(const Question& question, const Diagnostic& warning) {
  const SourceFile& file = question.source();
  const u32 line = file.lineOf(warning.span.begin);
  const std::string_view indent = file.line(line).substr(0, file.line(line).find_first_not_of(" \t"));
  return {file.span(file.lineStart(line), file.lineStart(line)),
          fmt::format("{}{} fabula: allow {}\n", indent,
                      question.game.languageOf(file.id()) == Language::Carl ? "#" : "//", info(warning.code).name)};
}

/// Gathers edits by file, in whichever form the editor takes.
class Changes {
 public:
  explicit Changes(const Client& client)
      : client_(client), ordered_(client.can("workspace/workspaceEdit/documentChanges")) {}

  bool canCreate() const { return client_.lists("workspace/workspaceEdit/resourceOperations", "create"); }

  /// An editor that can do so asks before it makes a change that is `offered`.
  void add(const std::string& uri, Json edit, bool offered = false) {
    if (offered) annotate(edit);
    edits_[uri].push_back(std::move(edit));
  }

  void offerFile(const std::string& uri, const std::string& text) {
    ordered_ = true;
    Json create{{"kind", "create"}, {"uri", uri}};
    annotate(create);
    result_["documentChanges"].push_back(std::move(create));
    const Json start{{"line", 0}, {"character", 0}};
    add(uri, {{"range", {{"start", start}, {"end", start}}}, {"newText", text}}, true);
  }

  Json finish() {
    for (auto& [uri, edits] : edits_) {
      if (!ordered_) result_["changes"][uri] = edits;
      if (ordered_)
        result_["documentChanges"].push_back(
            {{"textDocument", {{"uri", uri}, {"version", nullptr}}}, {"edits", edits}});
    }
    return std::move(result_);
  }

 private:
  void annotate(Json& change) {
    if (!ordered_ || !client_.said("/capabilities/workspace/workspaceEdit/changeAnnotationSupport").is_object()) return;
    change["annotationId"] = kSavesNote;
    result_["changeAnnotations"][kSavesNote] = {{"label", "Keep players' saves"},
                                                {"description", "Adds to 'renames' in fabula.json"},
                                                {"needsConfirmation", true}};
  }

  const Client& client_;
  bool ordered_;
  std::map<std::string, Json> edits_;
  Json result_;
};

}  // namespace

Json diagnosticOf(Question& question, const Diagnostic& diagnostic) {
  const Span span = diagnostic.span ? diagnostic.span : Span{question.file};
  Json made{{"range", question.ruler.rangeOf(span)},
            {"severity", diagnostic.severity == Severity::Error ? 1 : 2},
            {"code", info(diagnostic.code).name},
            {"source", "fabula"},
            {"message", diagnostic.message + (diagnostic.suggestion.empty() ? "" : "; " + diagnostic.suggestion)}};
  if (diagnostic.code == Code::Unused) made["tags"].push_back(1);
  for (const Note& note : diagnostic.notes) {
    if (Json location = note.span ? question.locationOf(note.span) : Json(); !location.is_null())
      made["relatedInformation"].push_back({{"location", std::move(location)}, {"message", note.message}});
  }
  return made;
}

Json codeAction(Question& question) {
  Json actions = Json::array();
  const Json& only = cli::memberOf(cli::memberOf(question.parameters, "context"), "only");
  if (only.is_array() && std::find(only.begin(), only.end(), "quickfix") == only.end()) return actions;
  // Whole lines, since some editors ask for the cursor's place alone.
  const SourceFile& file = question.source();
  const Span range = question.range();
  for (const Diagnostic& each : question.game.diagnostics.all()) {
    if (each.span.file != question.file || file.lineOf(each.span.end) < file.lineOf(range.begin) ||
        file.lineOf(each.span.begin) > file.lineOf(range.end)) {
      continue;
    }
    if (each.fix && each.fix->span) {
      actions.push_back(quickFix(question, each, titleOf(question.game.sources(), *each.fix), *each.fix));
      actions.back()["isPreferred"] = true;
    }
    if (info(each.code).severity != Severity::Error && question.game.treeOf(question.file) != nullptr)
      actions.push_back(
          quickFix(question, each, fmt::format("Allow '{}' here", info(each.code).name), allowing(question, each)));
  }
  return actions;
}

Json prepareRename(Question& question) {
  const Span name = assist::renameableAt(question.game, question.file, question.offset());
  return {{"range", question.ruler.rangeOf(name)}, {"placeholder", question.game.sources().text(name)}};
}

Json rename(Question& question) {
  const assist::Snapshot& game = question.game;
  const assist::Renaming renaming =
      assist::rename(game, question.file, question.offset(), cli::textIn(question.parameters, "newName"));
  Changes changes(question.client);
  const auto uriOf = [&](const Fix& fix) { return question.locationOf(fix.span)["uri"].get<std::string>(); };
  for (const Fix& fix : renaming.edits) changes.add(uriOf(fix), editOf(question, fix));
  const std::string member = "\"renames\": {" + renaming.entries + '}';
  if (renaming.manifestEdit) {
    changes.add(uriOf(*renaming.manifestEdit), editOf(question, *renaming.manifestEdit), true);
  } else if (!renaming.entries.empty() && !game.manifest && !game.find(game.root) && changes.canCreate()) {
    changes.offerFile(question.client.uriOf(game.root + "/fabula.json"), "{\n  " + member + "\n}\n");
  } else if (!renaming.entries.empty()) {
    question.notice = "To keep players' saves, fabula.json needs " + member;
  }
  return changes.finish();
}

Json formatting(const Client& client, const std::string& path, const std::string& text) {
  SourceSet sources;
  Diagnostics diagnostics;
  const SourceFile& file = sources[sources.add(path, text, diagnostics)];
  const std::optional<std::vector<Fix>> formatted =
      assist::roleOf(path) == assist::Role::Script ? formatScript(sources, file.id(), diagnostics) : std::nullopt;
  if (!formatted) return nullptr;
  Json edits = Json::array();
  Ruler ruler(sources, client.unit());
  const std::string lineEnd = encodeLike(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0), "\n");
  for (const Fix& fix : *formatted) {
    std::string space;
    for (const char byte : fix.replacement) space += byte == '\n' ? lineEnd : std::string(1, byte);
    edits.push_back({{"range", ruler.rangeOf(fix.span)}, {"newText", std::move(space)}});
  }
  return edits;
}

}  // namespace fabula::lsp
