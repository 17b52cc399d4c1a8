#include "cli/play/transcript.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/play/trace.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {
namespace {

/// Beyond this the oldest lines are forgotten, so that a game may be played through a pipe for ever.
constexpr std::size_t kMostBytes = std::size_t{128} << 20;
constexpr std::size_t kMostQuoted = 3;

}  // namespace

void Transcript::hear(const Effect& effect) {
  const EffectKind kind = kindOf(effect);
  if (kind != EffectKind::Log && kind != EffectKind::Line) return;
  lines_.push_back({textOf(effect), kind == EffectKind::Line ? toText(effect.arguments[0]).size() + 2 : 0});
  bytes_ += sizeof(Line) + lines_.back().text.size();
  while (bytes_ > kMostBytes && lines_.size() > 1) {
    bytes_ -= sizeof(Line) + lines_.front().text.size();
    lines_.pop_front();
  }
}

bool Transcript::match(std::string_view text) {
  const std::string wanted = normalize(text);
  const auto found = std::find_if(lines_.begin(), lines_.end(), [&](const Line& line) {
    const std::string_view whole = line.text;
    return normalize(whole.substr(line.words)).find(wanted) != std::string::npos ||
           (text.size() >= line.words && normalize(whole).starts_with(wanted));
  });
  if (found == lines_.end()) return false;
  for (auto count = found - lines_.begin() + 1; count > 0; --count) {
    bytes_ -= sizeof(Line) + lines_.front().text.size();
    lines_.pop_front();
  }
  matched_ = true;
  return true;
}

std::string Transcript::summary(std::string_view wanted) const {
  const std::string_view since = matched_ ? " since the line last matched" : "";
  if (lines_.empty()) return fmt::format("nothing has been logged or said{}", since);
  const std::string folded = foldCase(wanted);
  for (const Line& line : lines_) {
    if (foldCase(line.text.substr(line.words)).find(folded) == std::string::npos) continue;
    return fmt::format("the letter case differs in {}", quoted(line.text));
  }
  const std::size_t shown = std::min(lines_.size(), kMostQuoted);
  std::string text = fmt::format("the output{} {} ", since, shown < lines_.size() ? "ends with" : "is");
  for (std::size_t at = lines_.size() - shown; at < lines_.size(); ++at) {
    text += quoted(lines_[at].text) + (at + 1 < lines_.size() ? ", " : "");
  }
  return text;
}

}  // namespace fabula::cli
