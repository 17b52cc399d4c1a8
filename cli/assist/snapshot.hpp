#pragma once

#include <map>
#include <memory>

#include "cli/assist/index.hpp"
#include "compiler/ir/analysis.hpp"

namespace fabula {
struct TreeCache;
}

namespace fabula::assist {

/// What an editor holds of files, by their real paths.
using OpenTexts = std::map<std::string, std::shared_ptr<const std::string>>;

enum class Role : u8 { Script, Play, Manifest, Data };
Role roleOf(std::string_view path);

/// All that is known of one game at one moment. Once it has its index, it never changes.
class Snapshot {
 public:
  /// `root` is a game's folder, or a file that stands alone.
  Snapshot(std::string root, OpenTexts open, TreeCache* trees = nullptr);
  Snapshot(const Snapshot&) = delete;

  /// Called once. It adds the diagnostics of plays; the others needn't wait for it.
  void makeIndex();

  const SourceSet& sources() const { return project.sources; }
  const Module& module() const { return analysis.program.module; }
  /// By its real path.
  SourceId find(const std::string& path) const;
  /// A library's file has no real one, and keeps its own.
  const std::string& pathOf(SourceId file) const { return paths_[file]; }
  bool isLibrary(SourceId file) const { return pathOf(file).starts_with('<'); }
  /// Null unless it is a script.
  const ast::File* treeOf(SourceId file) const;
  /// In which its expressions are written.
  Language languageOf(SourceId file) const;

  const std::string root;
  const OpenTexts open;
  Diagnostics diagnostics;
  Project project;
  Analysis analysis;
  SourceId manifest;
  std::vector<SourceId> plays;
  Index index;

 private:
  void addPlays();

  Table<SourceId, std::string> paths_;
  Table<SourceId, const ast::File*> trees_;
};

/// The folder of the game that a file belongs to, or else the file itself. Without a `fabula.json` above it, that is
/// the highest folder with scripts of its own, within a folder of the workspace.
std::string rootOf(const std::string& path, const std::vector<std::string>& workspace, const OpenTexts& open);

// The steps of indexing, in their order.
void indexDeclarations(Snapshot& game);
void indexUses(Snapshot& game);
void indexManifest(Snapshot& game);
/// Also reports the mistakes in those that are open.
void indexPlays(Snapshot& game);

/// The event that a text names, which is added if it is new.
SymbolId eventNamed(Index& index, std::string_view name);
/// The state of this name, unless unrelated classes have one.
SymbolId stateNamed(const Index& index, std::string_view name);

}  // namespace fabula::assist
