#include "cli/dap/places.hpp"

#include <algorithm>
#include <filesystem>

#include "cli/rpc/json.hpp"
#include "compiler/driver/module_sources.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {

void Places::agree(const Json& client) {
  lineShift_ = memberOf(client, "linesStartAt1") == false ? 1 : 0;
  columnShift_ = memberOf(client, "columnsStartAt1") == false ? 1 : 0;
  uris_ = memberOf(client, "pathFormat") == "uri";
}

std::string Places::pathOf(const std::string& written) {
  std::string path = pathOfUri(written).value_or(os::withSlashes(written));
  spellings_.learn(path);
  return path;
}

std::string Places::fileOf(const Json& source) {
  if (const u32 reference = countIn(source, "sourceReference"); reference - 1 < referenced_.size())
    return referenced_[reference - 1];
  const std::string path = pathOf(textIn(source, memberOf(source, "path").is_null() ? "name" : "path"));
  return os::isAbsolute(path) ? realPath(path) : path;
}

bool Places::isOnDisk(const ModuleFile& file) {
  if (file.library || file.checksum == 0) return !file.library;
  const auto [known, added] = onDisk_.try_emplace(file.path);
  if (added) known->second = readUnchanged(file.path, file).has_value();
  return known->second;
}

Json Places::sourceOf(const ModuleFile& file) {
  if (isOnDisk(file)) {
    const std::string path = spellings_.of(file.path);
    return {{"name", std::filesystem::path(path).filename().string()}, {"path", uris_ ? uriOfPath(path) : path}};
  }
  auto known = std::ranges::find(referenced_, file.path);
  if (known == referenced_.end()) known = referenced_.insert(known, file.path);
  return {{"name", file.path},
          {"sourceReference", known - referenced_.begin() + 1},
          {"presentationHint", file.text.empty() ? "deemphasize" : "normal"}};
}

Json Places::placeOf(const Module& module, Location location) {
  Json place{{"source", sourceOf(module.files[location.file])}, {"line", location.line - lineShift_}};
  if (location.column == 0) return place;
  // A module counts code points, of which those beyond the first plane are two units.
  std::string_view before = sourceLine(module, location);
  before = before.substr(0, codePointOffset(before, location.column - 1));
  place["column"] = location.column + countUnits(before, ColumnUnit::Utf16) - countCodePoints(before) - columnShift_;
  return place;
}

const std::string& Places::textOf(const Module& module, u32 reference) const {
  for (const ModuleFile& file : module.files) {
    if (reference - 1 >= referenced_.size() || file.path != referenced_[reference - 1]) continue;
    if (file.text.empty()) throw DebugError(whyNoSource(file));
    return file.text;
  }
  throw DebugError("there is no such source");
}

}  // namespace fabula::cli
