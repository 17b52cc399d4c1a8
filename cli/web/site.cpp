#include "cli/web/site.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "cli/console/status.hpp"
#include "cli/web/archive.hpp"
#include "compiler/project/media.hpp"
#include "compiler/source/base64.hpp"
#include "compiler/source/files.hpp"
#include "compiler/source/names.hpp"
#include "compiler/system/paths.hpp"
#include "vm/text/language_tag.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> visibleEntries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with('.') && isValidUtf8(name)) entries.push_back(entry->path());
  }
  return entries;
}

/// The manifest's, or else the name of the module, the lone script or the folder.
std::string titleOf(const Project& project) {
  if (project.manifest.title) return project.manifest.title.text;
  std::error_code error;
  const std::string name =
      project.modulePath.empty()
          ? fs::weakly_canonical(fs::absolute(project.root.empty() ? "." : project.root, error), error)
                .filename()
                .string()
          : fs::path(project.modulePath).stem().string();
  return !name.empty() && isValidUtf8(name) ? name : "Game";
}

std::string namingMembers(const Project& project, const std::string& title) {
  return fmt::format(R"("id":{},"title":{})", jsonString(project.manifest.id ? project.manifest.id.text : title),
                     jsonString(title));
}

template <class Map, class Show>
std::string jsonObject(const Map& entries, const Show& show) {
  std::string members;
  for (const auto& [key, value] : entries)
    members += (members.empty() ? "" : ",") + jsonString(key) + ':' + show(value);
  return '{' + members + '}';
}

}  // namespace

MediaFiles::MediaFiles(const Project& project) {
  if (project.manifest.art) {
    for (const manifest::Art::File& file : project.manifest.art->files) art[normalize(file.written.text)] = file.path;
  }
  if (!project.modulePath.empty()) return;
  folders.push_back(os::pathText(fs::path(project.root) / "voice"));
  for (const fs::path& folder : visibleEntries(folders.front())) {
    folders.push_back(os::pathText(folder));
    const std::optional<std::string> tag = languageTag(folder.filename().string());
    if (!tag) continue;
    for (const fs::path& file : visibleEntries(folder)) {
      const Medium* medium = mediumOf(file.string());
      if (medium == nullptr || !medium->isSound()) continue;
      std::string& chosen = voices[*tag][normalize(file.stem().string())];
      if (chosen.empty() || medium < mediumOf(chosen)) chosen = os::pathText(file);
    }
  }
}

std::vector<std::string> MediaFiles::paths() const {
  std::vector<std::string> all;
  for (const auto& file : art) all.push_back(file.second);
  for (const auto& language : voices) {
    for (const auto& file : language.second) all.push_back(file.second);
  }
  return all;
}

std::string assetPath(std::string_view source, std::string_view bytes) {
  return fmt::format("{}{:016x}{}", Site::kAssetFolder, sourceChecksum(bytes), mediumOf(source)->extension);
}

Site::Site(const Project& project, const std::string& errors)
    : title(titleOf(project)), members(namingMembers(project, title) + ",\"errors\":" + jsonString(errors)) {}

Site::Site(const Project& project, Module module, SourceText text, Media media) : title(titleOf(project)) {
  // Players needn't know where the author keeps the game.
  for (ModuleFile& file : module.files) {
    std::error_code error;
    const fs::path root = fs::absolute(project.root.empty() ? "." : project.root, error).lexically_normal();
    if (!file.library)
      file.path = os::pathText(fs::absolute(file.path, error).lexically_normal().lexically_proximate(root));
  }
  const auto urlOf = [&](const std::string& path) {
    constexpr u64 kLargestAsset = u64{1} << 30;
    std::string failure;
    std::optional<std::string> bytes = readFile(path, failure, kLargestAsset);
    if (!bytes) throw CommandError(ExitStatus::GameProblem, failure);
    if (bytes->size() >= kLargestAsset)
      throw CommandError(ExitStatus::GameProblem, fmt::format("'{}' has 1 GiB or more", path));
    if (media == Media::Inside) return fmt::format("\"data:{};base64,{}\"", mediumOf(path)->type, encodeBase64(*bytes));
    const std::string place = assetPath(path, *bytes);
    if (const auto [twin, added] = assets.try_emplace(place, *bytes); !added && twin->second != *bytes)
      throw CommandError(ExitStatus::GameProblem,
                         fmt::format("'{}' has another file's size and checksum: save it anew", path));
    return jsonString(place);
  };
  const MediaFiles files(project);
  const auto urlsOf = [&](const auto& paths) { return jsonObject(paths, urlOf); };
  language = module.wording.language;
  std::string languages = jsonString(language);
  for (const Translation& translation : module.wording.translations) {
    if (translation.language != language) languages += ',' + jsonString(translation.language);
  }
  members = fmt::format(
      R"({},"language":{},"languages":[{}],"module":"{}","art":{},"files":{},"voices":{})",
      namingMembers(project, title), jsonString(language), languages, encodeBase64(gzipped(writeModule(module, text))),
      project.manifest.art ? project.manifest.art->json : "{}", urlsOf(files.art), jsonObject(files.voices, urlsOf));
}

}  // namespace fabula::cli
