#include "cli/assist/snapshot.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

#include "cli/rpc/addresses.hpp"
#include "compiler/driver/driver.hpp"
#include "compiler/syntax/parse.hpp"
#include "vm/support/text.hpp"

namespace fabula::assist {
namespace {

namespace fs = std::filesystem;

Project loadWith(const std::string& root, const OpenTexts& open, Diagnostics& diagnostics) {
  std::vector<MemoryFile> unsaved;
  for (const auto& [path, text] : open) unsaved.push_back({path, *text});
  return loadProject({&root, 1}, diagnostics, unsaved);
}

bool isWithin(const std::string& path, const std::string& folder) {
  return path == folder || path.starts_with(folder.ends_with('/') ? folder : folder + '/');
}

bool holdsScripts(const fs::path& folder) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && languageOfPath(name)) return true;
  }
  return false;
}

/// A manifest may leave a script out.
bool loads(const std::string& folder, const std::string& script, const OpenTexts& open) {
  Diagnostics ignored;
  const Project project = loadWith(folder, open, ignored);
  return std::ranges::any_of(project.scripts,
                             [&](SourceId id) { return cli::realPath(project.sources[id].path()) == script; });
}

}  // namespace

Role roleOf(std::string_view path) {
  if (languageOfPath(path)) return Role::Script;
  if (asciiLower(path).ends_with(".play")) return Role::Play;
  return path.ends_with("/fabula.json") ? Role::Manifest : Role::Data;
}

std::string rootOf(const std::string& path, const std::vector<std::string>& workspace, const OpenTexts& open) {
  if (!os::isAbsolute(path)) return path;
  const Role role = roleOf(path);
  std::string root = path;
  for (fs::path folder = fs::path(path).parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    std::error_code ignored;
    if (open.contains(os::pathText(folder / "fabula.json")) || fs::exists(folder / "fabula.json", ignored)) {
      root = os::pathText(folder);
      break;
    }
    const bool inside =
        std::ranges::any_of(workspace, [&](const std::string& each) { return isWithin(os::pathText(folder), each); });
    const bool own = folder == fs::path(path).parent_path();
    // A play is nothing without its game.
    if ((inside || (own && role == Role::Play)) && ((own && role == Role::Script) || holdsScripts(folder)))
      root = os::pathText(folder);
  }
  return root == path || role != Role::Script || loads(root, path, open) ? root : path;
}

Snapshot::Snapshot(std::string folderOrFile, OpenTexts texts, TreeCache* trees)
    : root(std::move(folderOrFile)),
      open(std::move(texts)),
      project(loadWith(root, open, diagnostics)),
      analysis(analyze(project, diagnostics, {.warnings = true, .references = true, .trees = trees})) {
  addPlays();
  trees_.resize(sources().size());
  for (const ast::File& tree : analysis.trees) trees_[tree.source] = &tree;
  for (const SourceId id : sources().ids()) {
    const std::string& path = sources()[id].path();
    paths_.add(os::isAbsolute(path) ? cli::realPath(path) : path);
    if (!manifest && roleOf(path) == Role::Manifest) manifest = id;
  }
}

void Snapshot::makeIndex() {
  indexDeclarations(*this);
  indexUses(*this);
  indexManifest(*this);
  indexPlays(*this);
  index.finish();
}

void Snapshot::addPlays() {
  std::string failure;
  std::set<std::string> paths;
  std::error_code ignored;
  if (fs::is_directory(root, ignored)) {
    for (const std::string& path : findFiles(root, ".play", failure)) paths.insert(cli::realPath(path));
  }
  for (const auto& [path, text] : open) {
    if (roleOf(path) == Role::Play && isWithin(path, root)) paths.insert(path);
  }
  for (const std::string& path : paths) {
    const auto held = open.find(path);
    Diagnostics unheard;
    const SourceId id = held != open.end() ? project.sources.add(path, *held->second, diagnostics)
                                           : project.sources.load(path, unheard, failure);
    if (id) plays.push_back(id);
  }
}

SourceId Snapshot::find(const std::string& path) const {
  const auto found = std::ranges::find(paths_, path);
  return found != paths_.end() ? SourceId(found - paths_.begin()) : SourceId();
}

const ast::File* Snapshot::treeOf(SourceId file) const { return trees_[file]; }

Language Snapshot::languageOf(SourceId file) const {
  return trees_[file] != nullptr ? trees_[file]->language : Language::Adventure;
}

}  // namespace fabula::assist
