#include "cli/assist/rename.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/assist/phrase.hpp"
#include "compiler/format/format.hpp"
#include "compiler/source/json.hpp"
#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::assist {
namespace {

void requireName(const Snapshot& game, const std::vector<Use>& uses, const std::string& name) {
  const bool onlyText = std::ranges::all_of(uses, &Use::inText);
  const Phrase phrase(Language::Carl, name, 0, static_cast<u32>(name.size()));
  const bool word = syntax::isWord(phrase.kind(0)) && phrase.spelling(0) == name;
  const bool event = game.index[uses[0].symbol].kind == Kind::Event;
  if (word || (onlyText && event && !name.empty() && jsonString(name) == '"' + name + '"')) return;
  throw RenameRefused(quoted(name) + " is no name: a name has letters, digits and '_', and starts with no digit");
}

OpenTexts withEdits(const Snapshot& game, const std::vector<Fix>& edits) {
  OpenTexts texts = game.open;
  for (auto edit = edits.begin(); edit != edits.end();) {
    const SourceId file = edit->span.file;
    const auto end = std::find_if(edit, edits.end(), [&](const Fix& each) { return each.span.file != file; });
    texts[game.pathOf(file)] =
        std::make_shared<const std::string>(applyFixes(game.sources()[file].text(), {edit, end}));
    edit = end;
  }
  return texts;
}

/// Those of plays aside, which are reported only while they are open.
std::vector<const Diagnostic*> errorsOf(const Snapshot& game) {
  std::vector<const Diagnostic*> errors;
  for (const Diagnostic& each : game.diagnostics.all()) {
    if (each.severity == Severity::Error && std::ranges::count(game.plays, each.span.file) == 0)
      errors.push_back(&each);
  }
  return errors;
}

void requireSameMeaning(const Snapshot& before, const Snapshot& after, const std::string& name) {
  const std::vector<const Diagnostic*> had = errorsOf(before), has = errorsOf(after);
  if (has.size() < had.size()) return;  // The new name is one that was missing.
  for (const Diagnostic* error : has.size() > had.size() ? has : std::vector<const Diagnostic*>()) {
    if (std::ranges::count(had, error->message, &Diagnostic::message) > 0 && error != has.back()) continue;
    const std::string place = error->span ? after.sources().place(error->span) : "";
    throw RenameRefused(fmt::format("{} would be an error at {}: {}", quoted(name), place.substr(place.rfind('/') + 1),
                                    error->message));
  }
  const std::vector<Use>&old = before.index.uses(), &now = after.index.uses();
  std::map<SymbolId, SymbolId> forth, back;
  bool same = old.size() == now.size();
  for (std::size_t at = 0; same && at < old.size(); ++at) {
    const SymbolId was = before.index[old[at].symbol].family, is = after.index[now[at].symbol].family;
    same = forth.try_emplace(was, is).first->second == is && back.try_emplace(is, was).first->second == was;
  }
  if (!same) throw RenameRefused(quoted(name) + " is taken: some name would come to mean something else");
}

/// What `renames` puts before its name, if a save can hold it.
std::optional<std::string> scopeInSaves(const Snapshot& game, const Symbol& symbol) {
  const Index& index = game.index;
  if (symbol.kind == Kind::Event || symbol.kind == Kind::Thing) return "";
  if (symbol.kind == Kind::Local || symbol.kind == Kind::Parameter) {
    const Function* routine = symbol.function ? &game.module().functions[symbol.function] : nullptr;
    if (routine == nullptr || !routine->latent) return std::nullopt;
    return qualifiedName(game.module(), *routine) + '.';
  }
  std::string scope;
  for (SymbolId above = symbol.parent; above; above = index[above].parent) scope.insert(0, index[above].name + '.');
  return scope;
}

/// The scope as it is, and as each older save knows it.
std::vector<std::string> spellingsOf(const Snapshot& game, std::string_view scope) {
  constexpr std::size_t kMostNames = 8;
  const auto lastPart = [](const manifest::Text& name) { return name.text.substr(name.text.rfind('.') + 1); };
  std::vector<std::string> spellings{""};
  for (; !scope.empty(); scope.remove_prefix(scope.find('.') + 1)) {
    std::vector<std::string> names{std::string(scope.substr(0, scope.find('.')))};
    for (std::size_t at = 0; at < names.size() && at < kMostNames; ++at) {
      for (const manifest::Pair& earlier : game.project.manifest.renames) {
        if (lastPart(earlier.value) == names[at] && std::ranges::count(names, lastPart(earlier.key)) == 0)
          names.push_back(lastPart(earlier.key));
      }
    }
    for (const std::string& outer : std::exchange(spellings, {})) {
      for (const std::string& name : names) spellings.push_back(outer + name + '.');
    }
  }
  return spellings;
}

std::optional<Fix> addToManifest(const Snapshot& game, const std::string& entries, const std::set<std::string>& keys) {
  Diagnostics mistakes;
  const std::optional<JsonDocument> json =
      game.manifest ? parseJson(game.sources()[game.manifest], mistakes) : std::nullopt;
  if (!json || json->root.kind != JsonValue::Kind::Object) return std::nullopt;
  const JsonValue* renames = json->root.find("renames");
  if (renames != nullptr &&
      (renames->kind != JsonValue::Kind::Object ||
       std::ranges::any_of(keys, [&](const std::string& key) { return renames->find(key) != nullptr; }))) {
    return std::nullopt;
  }
  const JsonValue& object = renames != nullptr ? *renames : json->root;
  const std::string text = renames != nullptr ? entries : "\"renames\": {" + entries + '}';
  const SourceFile& file = game.sources()[game.manifest];
  if (object.items.empty()) return Fix{file.span(object.span.begin + 1, object.span.begin + 1), text};
  // On a line of its own if the last member has one.
  const u32 last = object.items.back().keySpan.begin, line = file.lineOf(last);
  const std::string_view indent = file.line(line).substr(0, file.line(line).find_first_not_of(" \t"));
  const bool tall = last - file.lineStart(line) <= indent.size() + 1 && line != file.lineOf(object.span.begin);
  return Fix{object.items.back().span.after(), (tall ? ",\n" + std::string(indent) : ", ") + text};
}

}  // namespace

Span renameableAt(const Snapshot& game, SourceId file, u32 offset) {
  const Use* use = game.index.useAt(file, offset);
  if (use == nullptr) throw RenameRefused("there is no name of the game's own here");
  const Symbol& symbol = game.index[use->symbol];
  if (symbol.span && symbol.span.begin == symbol.span.end)
    throw RenameRefused(quoted(symbol.name) + " has the name of its file: rename that, or give it a 'class' line");
  if ((symbol.kind == Kind::Action || symbol.kind == Kind::Event) && equalIgnoringCase(symbol.name, "start"))
    throw RenameRefused("'start' is the event with which every game begins");
  for (const Use& each : game.index.usesOf(use->symbol)) {
    if (game.isLibrary(each.span.file)) throw RenameRefused(quoted(symbol.name) + " belongs to a library");
  }
  return {file, use->span.begin + use->prefix, use->span.end};
}

Renaming rename(const Snapshot& game, SourceId file, u32 offset, const std::string& name) {
  renameableAt(game, file, offset);
  const SymbolId chosen = game.index.useAt(file, offset)->symbol;
  const std::vector<Use> uses = game.index.usesOf(chosen);
  requireName(game, uses, name);
  Renaming renaming;
  for (const Use& use : uses)
    renaming.edits.push_back({{use.span.file, use.span.begin + use.prefix, use.span.end}, name});
  Snapshot renamed(game.root, withEdits(game, renaming.edits));
  renamed.makeIndex();
  requireSameMeaning(game, renamed, name);

  std::set<std::string> keys;
  std::set<SymbolId> declarations;
  for (const Use& use : uses) {
    const Symbol& symbol = game.index[use.symbol];
    const std::optional<std::string> scope = scopeInSaves(game, symbol);
    if (!scope || symbol.name == name || !declarations.insert(use.symbol).second) continue;
    for (const std::string& spelling : spellingsOf(game, *scope)) {
      if (!keys.insert(spelling + symbol.name).second) continue;
      renaming.entries += fmt::format("{}{}: {}", keys.size() > 1 ? ", " : "", jsonString(spelling + symbol.name),
                                      jsonString(*scope + name));
    }
  }
  if (!keys.empty()) renaming.manifestEdit = addToManifest(game, renaming.entries, keys);
  return renaming;
}

}  // namespace fabula::assist
