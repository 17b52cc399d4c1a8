#include "vm/text/locale.hpp"

#include <span>

#include "vm/text/language_tag.hpp"

namespace fabula {

/// As UTS #35 names them: the whole part; how many decimals there are, with and without trailing zeros; and their
/// value, likewise.
struct Locale::Operands {
  u64 i, v, w, f, t;
};

namespace {

constexpr bool within(u64 number, u64 least, u64 most) { return least <= number && number <= most; }

struct PluralRow {
  Counting counting;
  std::string_view tags;
  const char* (*rule)(const Locale::Operands&);
};
struct SignRow {
  std::string_view sign, tags;
};

#define FABULA_PLURALS(counting, tags, choice) \
  {Counting::counting, tags, []([[maybe_unused]] const Locale::Operands& x) -> const char* { return choice; }},
#define FABULA_DECIMAL_SIGN(sign, tags)
constexpr PluralRow kPlurals[] = {
#include "vm/text/cldr.def"
};
#undef FABULA_PLURALS
#undef FABULA_DECIMAL_SIGN

#define FABULA_PLURALS(counting, tags, choice)
#define FABULA_DECIMAL_SIGN(sign, tags) {sign, tags},
constexpr SignRow kDecimalSigns[] = {
#include "vm/text/cldr.def"
    {".", "root"}};
#undef FABULA_PLURALS
#undef FABULA_DECIMAL_SIGN

bool listsTag(std::string_view tags, std::string_view tag) {
  for (std::size_t at = tags.find(tag); at != std::string_view::npos; at = tags.find(tag, at + 1)) {
    const std::size_t end = at + tag.size();
    if ((at == 0 || tags[at - 1] == ' ') && (end == tags.size() || tags[end] == ' ')) return true;
  }
  return false;
}

/// Each table has a row for `root`.
template <class Row, class Fits>
const Row& rowFor(std::span<const Row> rows, std::string_view tag, Fits fits) {
  for (;; tag = parentTag(tag)) {
    for (const Row& row : rows) {
      if (fits(row) && listsTag(row.tags, tag.empty() ? "root" : tag)) return row;
    }
  }
}

/// Of a longer number, the rules ask only for the last digits, and whether it is small.
u64 valueOfDigits(std::string_view digits) {
  constexpr u64 kHuge = 1'000'000'000'000'000;
  u64 value = 0;
  for (const char digit : digits) {
    value = value * 10 + static_cast<u64>(digit - '0');
    if (value >= kHuge) value = kHuge + value % kHuge;
  }
  return value;
}

}  // namespace

Locale::Locale(std::string_view tag) {
  const auto ruleFor = [&](Counting counting) {
    return rowFor<PluralRow>(kPlurals, tag, [&](const PluralRow& row) { return row.counting == counting; }).rule;
  };
  decimalSign = rowFor<SignRow>(kDecimalSigns, tag, [](const SignRow&) { return true; }).sign;
  cardinal_ = ruleFor(Counting::Cardinal);
  ordinal_ = ruleFor(Counting::Ordinal);
}

std::string_view Locale::category(Counting counting, std::string_view number) const {
  if (number.starts_with('-')) number.remove_prefix(1);
  if (number.find_first_not_of("0123456789.") != std::string_view::npos) return "other";
  const std::size_t point = number.find('.');
  const std::string_view decimals = point == std::string_view::npos ? "" : number.substr(point + 1);
  const std::string_view trimmed = decimals.substr(0, decimals.find_last_not_of('0') + 1);
  const Operands operands{valueOfDigits(number.substr(0, point)), decimals.size(), trimmed.size(),
                          valueOfDigits(decimals), valueOfDigits(trimmed)};
  return (counting == Counting::Cardinal ? cardinal_ : ordinal_)(operands);
}

}  // namespace fabula
