#include "vm/support/letters.hpp"

#include <algorithm>
#include <span>

namespace fabula {
namespace {

struct CaseRun {
  char32_t first, last, stride;
  int shift;
};

#define FABULA_UPPER(...) {__VA_ARGS__},
#define FABULA_LOWER(...)
constexpr CaseRun kToUpper[] = {
#include "vm/support/letter_case.def"
};
#undef FABULA_UPPER
#undef FABULA_LOWER

#define FABULA_UPPER(...)
#define FABULA_LOWER(...) {__VA_ARGS__},
constexpr CaseRun kToLower[] = {
#include "vm/support/letter_case.def"
};
#undef FABULA_UPPER
#undef FABULA_LOWER

char32_t inCase(std::span<const CaseRun> runs, char32_t codePoint) {
  const auto run = codePoint < 0x80 ? runs.begin() : std::ranges::lower_bound(runs, codePoint, {}, &CaseRun::last);
  const bool listed = run != runs.end() && codePoint >= run->first && codePoint <= run->last &&
                      (codePoint - run->first) % run->stride == 0;
  return listed ? codePoint + static_cast<char32_t>(run->shift) : codePoint;
}

}  // namespace

char32_t takeCodePoint(std::string_view& text) {
  const std::size_t size = std::min(codePointSize(text[0]), text.size());
  char32_t codePoint = static_cast<unsigned char>(text[0]) & (size == 1 ? 0x7FU : 0xFFU >> (size + 1));
  for (const char byte : text.substr(1, size - 1)) codePoint = codePoint << 6 | (byte & 0x3F);
  text.remove_prefix(size);
  return codePoint;
}

void appendCodePoint(std::string& text, char32_t codePoint) {
  int more = codePoint < 0x80 ? 0 : codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
  text += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | codePoint >> (6 * more));
  while (more-- > 0) text += static_cast<char>(0x80 | (codePoint >> (6 * more) & 0x3F));
}

char32_t upperCase(char32_t codePoint) { return inCase(kToUpper, codePoint); }
char32_t lowerCase(char32_t codePoint) { return inCase(kToLower, codePoint); }

bool isWhiteSpace(char32_t codePoint) {
  constexpr std::u32string_view kSingles = U" \x85\xA0\x1680\x2028\x2029\x202F\x205F\x3000";
  return (codePoint >= 9 && codePoint <= 13) || (codePoint >= 0x2000 && codePoint <= 0x200A) ||
         kSingles.find(codePoint) != std::u32string_view::npos;
}

}  // namespace fabula
