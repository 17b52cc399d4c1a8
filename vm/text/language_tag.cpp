#include "vm/text/language_tag.hpp"

#include <algorithm>

#include "vm/support/text.hpp"

namespace fabula {

std::optional<std::string> languageTag(std::string_view written) {
  constexpr std::size_t kLongestTag = 64, kLongestSubtag = 8;
  if (written.size() > kLongestTag) return std::nullopt;
  const auto isLetter = [](char each) { return each >= 'a' && each <= 'z'; };
  const auto isLetterOrDigit = [&](char each) { return isLetter(each) || (each >= '0' && each <= '9'); };
  std::string tag = asciiLower(written);
  std::ranges::replace(tag, '_', '-');
  bool extension = false;
  for (std::size_t at = 0; at <= tag.size();) {
    const std::string_view subtag = std::string_view(tag).substr(at, tag.find('-', at) - at);
    const bool letters = std::ranges::all_of(subtag, isLetter);
    if (subtag.empty() || subtag.size() > kLongestSubtag || !std::ranges::all_of(subtag, isLetterOrDigit) ||
        (at == 0 && (!letters || subtag.size() < 2 || subtag.size() > 3))) {
      return std::nullopt;
    }
    extension |= subtag.size() == 1;
    // A region is in capitals, and a script starts with one.
    const std::size_t capitals = at == 0 || extension || !letters ? 0 : subtag.size() == 2 ? 2 : subtag.size() == 4;
    for (std::size_t letter = at; letter < at + capitals; ++letter) tag[letter] -= 'a' - 'A';
    at += subtag.size() + 1;
  }
  return tag;
}

std::string whyNoLanguageTag(std::string_view written) {
  return jsonString(written.substr(0, codePointOffset(written, 40))) + " is no language tag, such as de or pt-BR";
}

}  // namespace fabula
