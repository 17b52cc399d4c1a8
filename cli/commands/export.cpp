#include <fmt/core.h>

#include <filesystem>

#include "cli/commands/game.hpp"
#include "cli/web/archive.hpp"
#include "cli/web/page.hpp"
#include "compiler/project/media.hpp"
#include "compiler/source/files.hpp"
#include "compiler/system/paths.hpp"

namespace fabula::cli {
namespace {

constexpr std::string_view kIndexPage = "index.html";

Site exportedSite(const Arguments& arguments, Console& console, Site::Media media) {
  Diagnostics diagnostics;
  Project project = openProject(arguments.list(kPaths), diagnostics);
  requireArtFiles(project, diagnostics);
  Module module = moduleOf(project, diagnostics, console);
  for (const std::string& path : MediaFiles(project).paths()) console.files.protect(path);
  return {project, std::move(module), SourceText::Dropped, media};
}

/// Whether an export wrote it: its name is the digest of its bytes.
bool isExportedAsset(const std::filesystem::path& file) {
  std::string failure;
  const std::string name = file.filename().string();
  const std::optional<std::string> bytes = mediumOf(name) != nullptr ? readFile(file.string(), failure) : std::nullopt;
  return bytes && assetPath(name, *bytes) == std::string(Site::kAssetFolder) + name;
}

/// The page comes last, and old assets go after it, so the folder always holds a whole game.
void writeFolder(const std::filesystem::path& folder, const Site& site, const std::string& page, Console& console) {
  const std::filesystem::path assets = folder / Site::kAssetFolder;
  Destinations::makeFolder(folder.string());
  console.files.check(os::pathText(folder / kIndexPage), FileKind::Page);
  for (const auto& [path, bytes] : site.assets) {
    if (!isExportedAsset(folder / path)) console.files.writeNew(os::pathText(folder / path), bytes);
  }
  console.files.write(os::pathText(folder / kIndexPage), FileKind::Page, page);
  std::error_code error;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(assets, error)) {
    const bool used = site.assets.contains(std::string(Site::kAssetFolder) + file.filename().string());
    if (!used && isExportedAsset(file)) remove(file, error);
  }
}

ExitStatus exportGame(const Arguments& arguments, Console& console) {
  const std::string output = arguments.text("--output"), lower = asciiLower(output);
  if (output.empty()) wrongCall("--output needs a name");
  const bool single = lower.ends_with(".html") || lower.ends_with(".htm") || output == "-";
  std::optional<Destinations::Reserved> file;
  if (single || lower.ends_with(".zip"))
    file = console.files.reserve(output, single ? FileKind::Page : FileKind::Archive);
  const WebRuntime runtime;
  Site site = exportedSite(arguments, console, single ? Site::Media::Inside : Site::Media::Beside);
  std::string page = runtime.page(site);
  if (!file) {
    writeFolder(output, site, page, console);
  } else if (single) {
    console.files.write(*file, page);
  } else {
    site.assets.emplace(kIndexPage, std::move(page));
    console.files.write(*file, zipped(site.assets));
  }
  return ExitStatus::Fine;
}

}  // namespace

Command exportCommand() {
  return {.name = "export",
          .summary = "Make a game into a web page",
          .description =
              "The page plays from a disk or from any web server, and holds none of the sources' text. A name that "
              "ends in .html gets one file with the art and sound inside. A .zip or a folder keeps those as files.",
          .parameters = {pathsParameter(),
                         {.name = "--output",
                          .value = "PATH",
                          .help = "FILE.html, FILE.zip or a folder",
                          .letter = "-o",
                          .required = true}},
          .examples = {{"fabula export game -o game.html", "Make one file to pass around"},
                       {"fabula export game -o game.zip", "Make an upload for itch.io"}},
          .run = exportGame};
}

}  // namespace fabula::cli
