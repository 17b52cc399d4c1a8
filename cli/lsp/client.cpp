#include "cli/lsp/client.hpp"

#include <algorithm>

#include "compiler/syntax/parse.hpp"

namespace fabula::lsp {

using cli::ColumnUnit;

void Client::agree(const Json& parameters) {
  parameters_ = parameters;
  for (const Json& offered : said("/capabilities/general/positionEncodings")) {
    if (offered != "utf-8" && offered != "utf-16" && offered != "utf-32") continue;
    unit_ = offered == "utf-8" ? ColumnUnit::Utf8 : offered == "utf-16" ? ColumnUnit::Utf16 : ColumnUnit::Utf32;
    break;
  }
}

const Json& Client::said(std::string_view pointer) const {
  const Json* part = &parameters_;
  while (!pointer.empty()) {
    const std::string key(pointer.substr(1, pointer.find('/', 1) - 1));
    part = &cli::memberOf(*part, key.c_str());
    pointer.remove_prefix(key.size() + 1);
  }
  return *part;
}

bool Client::lists(const std::string& capability, const char* item) const {
  const Json& items = said("/capabilities/" + capability);
  return std::find(items.begin(), items.end(), item) != items.end();
}

std::string_view Client::encoding() const {
  return unit_ == ColumnUnit::Utf8 ? "utf-8" : unit_ == ColumnUnit::Utf16 ? "utf-16" : "utf-32";
}

std::string Client::pathOf(const std::string& uri) const {
  if (const auto known = paths_.find(uri); known != paths_.end()) return known->second;
  const std::optional<std::string> path = cli::pathOfUri(uri);
  return path ? cli::realPath(*path) : "unsaved " + uri;
}

std::string Client::adopt(const std::string& uri, const std::string& language) {
  paths_.erase(uri);
  std::string path = pathOf(uri);
  if (const std::optional<std::string> written = cli::pathOfUri(uri)) {
    spellings_.learn(*written);
  } else if (!languageOfPath(path)) {
    const std::string name = language.substr(language.rfind('-') + 1);
    path += name == "carl" || name == "rea" || name == "scriptarin" || name == "play" ? '.' + name : ".adv";
  }
  uris_[path] = uri;
  return paths_[uri] = path;
}

std::string Client::uriOf(const std::string& path) const {
  if (const auto known = uris_.find(path); known != uris_.end()) return known->second;
  if (!path.starts_with('<')) return cli::uriOfPath(spellings_.of(path));
  if (said("/initializationOptions/showsLibraries") != true) return {};
  std::string name = path.substr(1);
  std::erase(name, '>');
  return std::string(kLibraryScheme) + name;
}

u32 Client::offsetOf(std::string_view text, const Json& position) const {
  if (!position.is_object()) throw RequestError(ErrorCode::InvalidParams, "a position is missing");
  std::size_t feed = text.find('\n');  // The next, which lines that end in CR alone may be far from.
  const auto lineEnd = [&](std::size_t from) {
    if (feed < from) feed = text.find('\n', from);
    return std::min({text.substr(0, feed).find('\r', from), feed, text.size()});
  };
  std::size_t start = 0;
  for (u32 line = cli::countIn(position, "line"); line > 0 && start < text.size(); --line) {
    start = lineEnd(start);
    start = std::min(start + (text.substr(start, 2) == "\r\n" ? 2 : 1), text.size());
  }
  const std::string_view line = text.substr(start, lineEnd(start) - start);
  return static_cast<u32>(start + cli::offsetOfUnits(line, cli::countIn(position, "character"), unit_));
}

LineColumn Ruler::locate(SourceId id, u32 offset) {
  const SourceFile& file = sources_[id];
  offset = std::min(offset, static_cast<u32>(file.text().size()));
  const u32 line = file.lineOf(offset), start = file.lineStart(line);
  if (measured_.file != id || measured_.begin != start) {
    measured_ = {id, start, start};
    units_ = 0;
  }
  const auto [low, high] = std::minmax(offset, measured_.end);
  const u32 between = cli::countUnits(file.text().substr(low, high - low), unit_);
  units_ = offset < measured_.end ? units_ - between : units_ + between;
  measured_.end = offset;
  return {line - 1, units_};
}

Json Ruler::rangeOf(Span span) {
  Json range;
  for (const auto& [key, offset] : {std::pair{"start", span.begin}, {"end", span.end}}) {
    const LineColumn place = locate(span.file, offset);
    range[key]["line"] = place.line;
    range[key]["character"] = place.column;
  }
  return range;
}

}  // namespace fabula::lsp
