#pragma once

#include <map>
#include <nlohmann/json_fwd.hpp>

#include "cli/debugger/session.hpp"
#include "cli/rpc/addresses.hpp"

namespace fabula::cli {

/// Translates files, lines and columns between a module and the editor.
class Places {
 public:
  /// Takes the arguments of `initialize`.
  void agree(const nlohmann::json& client);
  /// The files on disk may have changed.
  void refresh() { onDisk_.clear(); }

  /// A path of `launch`.
  std::string pathOf(const std::string& written);
  /// What Breakpoints::findFile is to be asked for a `Source`: the same for every path that leads to the file.
  std::string fileOf(const nlohmann::json& source);
  u32 lineOf(u32 editors) const { return editors + lineShift_; }

  nlohmann::json sourceOf(const ModuleFile& file);
  /// `source`, `line`, and `column` if the location has one.
  nlohmann::json placeOf(const Module& module, Location location);
  /// The text behind a `sourceReference`. Throws DebugError.
  const std::string& textOf(const Module& module, u32 reference) const;
  /// Whether the editor would find the text that was compiled at the file's path.
  bool isOnDisk(const ModuleFile& file);

 private:
  u32 lineShift_ = 0, columnShift_ = 0;
  bool uris_ = false;
  Spellings spellings_;
  std::vector<std::string> referenced_;  ///< By path, since a reload may number the files anew.
  std::map<std::string, bool> onDisk_;
};

}  // namespace fabula::cli
