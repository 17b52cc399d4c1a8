#include "cli/play/mistake.hpp"

#include <algorithm>

#include "compiler/source/render.hpp"
#include "compiler/source/source.hpp"

namespace fabula::cli {

void refuse(Piece where, std::string message, std::string suggestion) {
  throw PlayError({std::move(message), std::move(suggestion), where.at, where.end()});
}

void reject(Code code, Piece where, std::string message, std::string suggestion) {
  throw PlayError({std::move(message), std::move(suggestion), where.at, where.end(), code});
}

std::string render(const PlayMistake& mistake, const std::string& file, u32 line, std::string_view text, bool colour) {
  // A pipe's earlier lines are gone, so blank ones stand in for them.
  const u32 before = std::max(line, 1U) - 1;
  SourceSet sources;
  Diagnostics ignored;
  const SourceId id = sources.add(file, std::string(before, '\n').append(text), ignored);
  const auto size = static_cast<u32>(sources[id].text().size());
  const Diagnostic diagnostic{
      .code = mistake.code.value_or(Code::Syntax),
      .span = {id, std::min(before + mistake.begin, size), std::min(before + mistake.end, size)},
      .message = mistake.message,
      .suggestion = mistake.suggestion};
  return mistake.code ? renderText(diagnostic, sources, colour) : renderUncoded(diagnostic, sources, colour);
}

}  // namespace fabula::cli
