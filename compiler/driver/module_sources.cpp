#include "compiler/driver/module_sources.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <vector>

#include "compiler/project/libraries.hpp"
#include "compiler/source/encoding.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/source.hpp"
#include "compiler/system/paths.hpp"

namespace fabula {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> ifUnchanged(std::string bytes, const ModuleFile& file) {
  DecodedText decoded = decodeText(std::move(bytes));
  if (!decoded.problem.empty() || sourceChecksum(decoded.text) != file.checksum) return std::nullopt;
  return std::move(decoded.text);
}

std::vector<fs::path> placesToTry(const std::string& path, const fs::path& moduleFolder) {
  std::vector<fs::path> places{path};
  for (fs::path folder = moduleFolder; folder.has_relative_path(); folder = folder.parent_path())
    places.push_back(folder / path);
  for (std::size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    places.emplace_back(path.substr(slash + 1));
    places.push_back(moduleFolder / path.substr(slash + 1));
  }
  return places;
}

void findLibrarySource(ModuleFile& file) {
  for (const LibraryFile& own : libraryFiles()) {
    if (file.path == fmt::format("<{}>/{}", own.library, own.name))
      file.text = ifUnchanged(std::string(own.text), file).value_or("");
  }
}

}  // namespace

std::optional<std::string> readUnchanged(const std::string& path, const ModuleFile& file) {
  // A module may name anything, and a pipe or a device could keep a reader waiting.
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || fs::file_size(path, ignored) == 0) return std::nullopt;
  std::string failure;
  std::optional<std::string> bytes = readFile(path, failure, kMaxSourceBytes);
  return bytes ? ifUnchanged(std::move(*bytes), file) : std::nullopt;
}

void findSources(Module& module, const std::string& modulePath, SourcePaths paths) {
  constexpr std::size_t kLongestPath = 4096;
  const fs::path moduleFolder = fs::path(os::realPath(modulePath)).parent_path();
  for (ModuleFile& file : module.files) {
    if (file.library && file.text.empty()) findLibrarySource(file);
    if (file.library || file.path.size() > kLongestPath || (!file.text.empty() && paths == SourcePaths::AsBuilt))
      continue;
    for (const fs::path& place : placesToTry(file.path, moduleFolder)) {
      std::optional<std::string> text = readUnchanged(os::pathText(place), file);
      if (!text) continue;
      file.text = std::move(*text);
      if (paths == SourcePaths::AsFound) file.path = os::pathText(place);
      break;
    }
  }
}

}  // namespace fabula
