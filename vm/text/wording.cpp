#include "vm/text/wording.hpp"

#include <algorithm>
#include <utility>

#include "vm/text/language_tag.hpp"

namespace fabula {

LineId Wording::shownAt(u32 function, u32 pc) const {
  const auto placeOf = [](const Showing& showing) { return std::pair(showing.function, showing.pc); };
  const auto found = std::ranges::lower_bound(showings, std::pair(function, pc), {}, placeOf);
  return found != showings.end() && placeOf(*found) == std::pair(function, pc) ? found->line : LineId();
}

Localizer::Localizer(const Wording& wording, std::string_view tag)
    : source_(wording.language), language_(wording.language) {
  // A text counts as its own language does, but its numbers are written as the player's region has them.
  const std::string_view decimalSign = Locale(tag).decimalSign;
  for (std::string_view each = tag; !each.empty(); each = parentTag(each)) {
    const auto found = std::ranges::find(wording.translations, each, &Translation::language);
    if (found != wording.translations.end()) {
      translations_.push_back({&*found, Locale(each)});
      translations_.back().locale.decimalSign = decimalSign;
    } else if (each == tag && tag.ends_with("-XA")) {
      pseudo_ = true;
      language_ = tag;
      return;
    }
    if (each != wording.language) continue;
    source_.decimalSign = decimalSign;
    break;
  }
  if (!translations_.empty()) language_ = translations_[0].translation->language;
}

void Localizer::render(const Line& line, LineId id, std::span<const Filler> fillers, std::size_t limit,
                       std::string& out) const {
  for (const auto& [translation, locale] : translations_) {
    if (translation->patterns.has(id) && !translation->patterns[id].empty())
      return fabula::render(translation->patterns[id], {locale, fillers, false, limit}, out);
  }
  fabula::render(line.pattern, {source_, fillers, pseudo_ && !line.id.empty(), limit}, out);
}

}  // namespace fabula
