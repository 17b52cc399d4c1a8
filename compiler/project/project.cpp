#include "compiler/project/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "compiler/syntax/parse.hpp"
#include "compiler/system/paths.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kManifestName = "fabula.json";
constexpr std::string_view kExtensions = ".adv, .carl, .scriptarin or .rea";

bool hasExtension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() && equalIgnoringCase(path.substr(path.size() - extension.size()), extension);
}

bool isScript(std::string_view path) { return languageOfPath(path).has_value(); }

/// The folder "." is left out, so that its files have the names that an author would give them.
std::string join(std::string folder, std::string_view relative) {
  while (relative.starts_with("./")) relative.remove_prefix(2);
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (folder.empty() || folder == "." || os::isAbsolute(relative)) return std::string(relative);
  return folder + (folder == "/" ? "" : "/") + std::string(relative);
}

std::string folderOf(const std::string& path) { return fs::path(path).parent_path().string(); }

/// Adds every file under `folder` to `found`. Links to folders are followed, but no folder is entered twice.
void walk(const std::string& folder, std::set<std::string>& entered, std::vector<std::string>& found,
          std::string& failure) {
  const std::string place = folder.empty() ? "." : folder;
  if (!entered.insert(os::realPath(place)).second) return;
  std::error_code error;
  std::vector<std::string> folders;
  for (fs::directory_iterator entry(place, error), end; !error && entry != end; entry.increment(error)) {
    std::string name = entry->path().filename().string();
    if (name.starts_with('.')) continue;
    std::error_code ignored;
    if (entry->is_directory(ignored)) {
      folders.push_back(join(folder, name));
    } else if (!entry->is_other(ignored)) {
      found.push_back(join(folder, name));
    }
  }
  if (error) failure = fmt::format("can't read the folder '{}': {}", place, error.message());
  std::sort(folders.begin(), folders.end());
  for (const std::string& inner : folders) walk(inner, entered, found, failure);
}

/// Where a project's files come from.
class Store {
 public:
  virtual ~Store() = default;
  virtual bool isFolder(const std::string& path) const = 0;
  virtual bool exists(const std::string& path) const = 0;
  virtual std::string identity(const std::string& path) const = 0;
  /// In load order.
  virtual std::vector<std::string> filesUnder(const std::string& folder, std::string& failure) const = 0;
  virtual std::optional<std::string> read(const std::string& path, std::string& failure) const = 0;
};

std::vector<std::string> filesOnDisk(const std::string& folder, std::set<std::string>& entered, std::string& failure) {
  std::vector<std::string> found;
  walk(folder, entered, found, failure);
  std::sort(found.begin(), found.end());
  return found;
}

class DiskStore final : public Store {
 public:
  DiskStore(std::set<std::string>& sought, std::span<const MemoryFile> unsaved) : sought_(sought), unsaved_(unsaved) {}

  bool isFolder(const std::string& path) const override {
    std::error_code error;
    return fs::is_directory(path, error);
  }
  bool exists(const std::string& path) const override {
    std::error_code error;
    if (fs::exists(fs::symlink_status(path, error)) || findUnsaved(path) != nullptr) return true;
    sought_.insert(path);
    return false;
  }
  std::string identity(const std::string& path) const override { return os::realPath(path); }
  std::vector<std::string> filesUnder(const std::string& folder, std::string& failure) const override {
    std::set<std::string> entered;
    std::vector<std::string> found = filesOnDisk(folder, entered, failure);
    sought_.merge(entered);
    for (const MemoryFile& file : unsaved_) {
      const std::string prefix = join(folder, "");
      const auto place = std::ranges::lower_bound(found, file.path);
      if (file.path.starts_with(prefix) && file.path.find("/.", prefix.size() - 1) == std::string::npos &&
          (place == found.end() || *place != file.path)) {
        found.insert(place, file.path);
      }
    }
    return found;
  }
  std::optional<std::string> read(const std::string& path, std::string& failure) const override {
    if (const MemoryFile* file = findUnsaved(path)) return file->bytes;
    std::optional<std::string> bytes = readFile(path, failure, kMaxSourceBytes);
    if (!bytes) sought_.insert(path);
    return bytes;
  }

 private:
  const MemoryFile* findUnsaved(const std::string& path) const {
    if (unsaved_.empty()) return nullptr;
    auto found = std::ranges::find(unsaved_, path, &MemoryFile::path);
    if (found == unsaved_.end()) found = std::ranges::find(unsaved_, identity(path), &MemoryFile::path);
    return found != unsaved_.end() ? &*found : nullptr;
  }

  std::set<std::string>& sought_;
  std::span<const MemoryFile> unsaved_;
};

class MemoryStore final : public Store {
 public:
  explicit MemoryStore(std::span<const MemoryFile> files) : files_(files) {
    for (const MemoryFile& file : files) byPath_.try_emplace(identity(file.path), &file);
  }

  bool isFolder(const std::string& path) const override {
    std::string prefix = join(identity(path), "");
    auto next = byPath_.lower_bound(prefix);
    return next != byPath_.end() && next->first.starts_with(prefix);
  }
  bool exists(const std::string& path) const override { return byPath_.contains(identity(path)); }
  std::string identity(const std::string& path) const override {
    return os::pathText(fs::path(path).lexically_normal());
  }
  std::vector<std::string> filesUnder(const std::string& folder, std::string&) const override {
    std::vector<std::string> found;
    for (const MemoryFile& file : files_) {
      if (identity(file.path).starts_with(join(identity(folder), ""))) found.push_back(file.path);
    }
    return found;
  }
  std::optional<std::string> read(const std::string& path, std::string& failure) const override {
    if (exists(path)) return byPath_.at(identity(path))->bytes;
    failure = fmt::format("can't read '{}': it isn't among the files given", path);
    return std::nullopt;
  }

 private:
  std::span<const MemoryFile> files_;
  std::map<std::string, const MemoryFile*> byPath_;
};

class Loader final : private maps::LinkedFiles {
 public:
  Loader(const Store& store, Diagnostics& diagnostics) : store_(store), diagnostics_(diagnostics) {}

  void addPath(const std::string& path) {
    if (!root_) root_ = store_.isFolder(path) ? path : folderOf(path);
    if (store_.isFolder(path)) {
      addFolder(path);
    } else if (!store_.exists(path)) {
      refuse(fmt::format("there is no file or folder '{}'", path));
    } else if (fs::path(path).filename() == kManifestName) {
      addFolder(folderOf(path));
    } else if (hasExtension(path, ".fbc")) {
      project_.modulePath = path;
    } else if (isScript(path)) {
      addScript(path);
    } else {
      refuse(fmt::format("'{}' isn't a script: its name should end in {}", path, kExtensions));
    }
  }

  void addFolder(const std::string& folder) {
    std::optional<std::vector<manifest::Text>> listed = addManifest(folder);
    if (!listed) {
      addScriptsUnder(folder);
      return;
    }
    for (const manifest::Text& entry : *listed) {
      std::string path = pathOf(folder, entry);
      if (store_.isFolder(path)) {
        addScriptsUnder(path);
      } else if (isScript(path) || !store_.exists(path)) {
        std::string failure;
        addScript(path, failure);
        if (!failure.empty()) reportUnreadable(folder, entry, failure);
      } else {
        report(entry, fmt::format("{} isn't a script: its name should end in {}", quoted(entry.text), kExtensions));
      }
    }
  }

  Project finish(std::span<const std::string> paths) {
    if (!project_.modulePath.empty()) {
      if (paths.size() > 1)
        refuse(fmt::format("'{}' is a whole game, so no other path can go with it", project_.modulePath));
    } else if (project_.scripts.empty() && !project_.manifest.damaged) {
      refuse(fmt::format("no sources found{}: a script's name ends in {}",
                         paths.size() == 1 ? " in '" + paths[0] + "'" : "", kExtensions));
    }
    project_.root = root_.value_or("");
    if (project_.modulePath.empty()) addText();
    project_.maps = maps::readDrafts(project_.manifest, project_.sources, *this, diagnostics_);
    return std::move(project_);
  }

 private:
  static constexpr std::size_t kMostSearches = 20;

  void refuse(std::string why) {
    if (project_.usageError.empty()) project_.usageError = std::move(why);
  }

  Diagnostic& report(const manifest::Text& entry, std::string message) {
    project_.manifest.damaged = true;
    return diagnostics_.report(Code::Manifest, entry.span, std::move(message));
  }

  /// Manifests are shared between systems, so either slash separates folders.
  static std::string pathOf(const std::string& folder, const manifest::Text& entry) {
    std::string relative = entry.text;
    std::replace(relative.begin(), relative.end(), '\\', '/');
    std::replace(relative.begin(), relative.end(), '\0', '?');
    return join(folder, relative);
  }

  void reportUnreadable(const std::string& folder, const manifest::Text& entry, const std::string& failure) {
    Diagnostic& error = report(entry, failure);
    if (diagnostics_.errorCount() <= kMostSearches) error.didYouMean(nearestFile(folder, entry));
  }

  std::string nearestFile(const std::string& folder, const manifest::Text& entry) const {
    NearestName nearest(entry.text);
    std::string ignored;
    for (const std::string& path : store_.filesUnder(folder, ignored)) {
      nearest.consider(std::string_view(path).substr(std::min(join(folder, "").size(), path.size())));
    }
    return nearest.best();
  }

  void findArt(const std::string& folder, manifest::Art& art) const {
    std::size_t missing = 0;
    for (manifest::Art::File& file : art.files) {
      file.path = pathOf(folder, file.written);
      file.found = store_.exists(file.path);
      if (!file.found && ++missing <= kMostSearches) file.nearest = nearestFile(folder, file.written);
    }
  }

  /// Reads each file once, however many paths lead to it.
  SourceId load(const std::string& path, Diagnostics& diagnostics, std::string& failure) {
    SourceId& id = loaded_[store_.identity(path)];
    if (id) return id;
    if (auto bytes = store_.read(path, failure)) {
      id = project_.sources.add(path, std::move(*bytes), diagnostics);
      folders_.emplace(id, folderOf(path));
    }
    return id;
  }

  /// As in Tiled, `..` undoes the name before it even if that is a link.
  std::string linkedPath(const manifest::Text& path) const {
    return os::pathText(fs::path(pathOf(folders_.at(path.span.file), path)).lexically_normal());
  }

  SourceId loadLinked(const manifest::Text& path, Diagnostics& diagnostics, std::string& failure) override {
    return load(linkedPath(path), diagnostics, failure);
  }

  SourceId findLinked(const manifest::Text& path) const override {
    const auto found = loaded_.find(store_.identity(linkedPath(path)));
    return found != loaded_.end() ? found->second : SourceId();
  }

  /// Gives none for a file that has been read before.
  SourceId loadNew(const std::string& path, std::string& failure) {
    std::size_t known = project_.sources.size();
    SourceId id = load(path, diagnostics_, failure);
    return project_.sources.size() > known ? id : SourceId();
  }

  void addScript(const std::string& path, std::string& failure) {
    if (SourceId id = loadNew(path, failure)) project_.scripts.push_back(id);
  }

  void addScript(const std::string& path) {
    std::string failure;
    addScript(path, failure);
    refuse(failure);
  }

  void addScriptsUnder(const std::string& folder) {
    std::string failure;
    for (const std::string& path : store_.filesUnder(folder, failure)) {
      if (isScript(path)) addScript(path);
    }
    refuse(failure);
  }

  /// Gives the sources that the folder's manifest lists, if it has one that does.
  std::optional<std::vector<manifest::Text>> addManifest(const std::string& folder) {
    std::string path = join(folder, kManifestName);
    if (!store_.exists(path)) return std::nullopt;
    std::string failure;
    SourceId id = loadNew(path, failure);
    refuse(failure);
    if (!id) return std::vector<manifest::Text>();
    manifest::Manifest& all = project_.manifest;
    std::size_t maps = all.maps.size();
    std::size_t tables = all.tables.size();
    auto listed = manifest::read(project_.sources[id], all, diagnostics_);
    if (!std::exchange(hasManifest_, true)) root_ = folder;
    if (all.art && all.art->span.file == id) findArt(folder, *all.art);
    for (; maps < all.maps.size(); ++maps) loadData(folder, all.maps[maps].file);
    for (; tables < all.tables.size(); ++tables) loadData(folder, all.tables[tables].file);
    return listed;
  }

  void loadData(const std::string& folder, manifest::DataFile& file) {
    std::string failure;
    file.source = load(pathOf(folder, file.path), diagnostics_, failure);
    if (!file.source) reportUnreadable(folder, file.path, failure);
  }

  void addText() {
    const std::string folder = pathUnder(project_, "text");
    // Asking whether it exists has a watcher notice when it comes.
    if (!store_.isFolder(folder)) return void(store_.exists(folder));
    std::string failure;
    for (const std::string& path : store_.filesUnder(folder, failure)) {
      const std::string_view name = std::string_view(path).substr(folder.size() + 1);
      if (name == "lines.json") project_.lineRecord = load(path, diagnostics_, failure);
      if (!hasExtension(name, ".po") || name.find('/') != std::string_view::npos) continue;
      if (const SourceId id = load(path, diagnostics_, failure)) addTranslation(id, name.substr(0, name.size() - 3));
    }
    std::ranges::sort(project_.translations, {}, &TranslationFile::language);
    refuse(failure);
  }

  void addTranslation(SourceId id, std::string_view name) {
    const Span start = project_.sources[id].span(0, 0);
    const std::optional<std::string> tag = languageTag(name);
    if (!tag) {
      diagnostics_.report(Code::BadTranslation, start, whyNoLanguageTag(name))
          .suggest("name the file after its language, or move it out of this folder");
    } else if (const auto first = std::ranges::find(project_.translations, *tag, &TranslationFile::language);
               first != project_.translations.end()) {
      diagnostics_.report(Code::BadTranslation, start, fmt::format("the language {} has two files", *tag))
          .note(project_.sources[first->source].span(0, 0), "this is the other")
          .suggest("merge them with msgcat, or remove one");
    } else {
      project_.translations.push_back({*tag, id});
    }
  }

  const Store& store_;
  Diagnostics& diagnostics_;
  Project project_;
  std::optional<std::string> root_;
  bool hasManifest_ = false;
  std::map<std::string, SourceId> loaded_;
  std::map<SourceId, std::string> folders_;
};

}  // namespace

Project loadProject(std::span<const std::string> paths, Diagnostics& diagnostics, std::span<const MemoryFile> unsaved) {
  std::set<std::string> sought;
  DiskStore store(sought, unsaved);
  Loader loader(store, diagnostics);
  for (const std::string& path : paths) loader.addPath(path);
  Project project = loader.finish(paths);
  project.sought.assign(sought.begin(), sought.end());
  return project;
}

Project loadProject(std::span<const MemoryFile> files, Diagnostics& diagnostics) {
  MemoryStore store(files);
  Loader loader(store, diagnostics);
  loader.addFolder("");
  return loader.finish({});
}

std::string pathUnder(const Project& project, std::string_view relative) { return join(project.root, relative); }

std::vector<std::string> findFiles(const std::string& folder, std::string_view extension, std::string& failure) {
  std::set<std::string> entered;
  std::vector<std::string> found = filesOnDisk(folder, entered, failure);
  std::erase_if(found, [&](const std::string& path) { return !hasExtension(path, extension); });
  return found;
}

}  // namespace fabula
