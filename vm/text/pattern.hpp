#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/support/fields.hpp"
#include "vm/text/locale.hpp"

namespace fabula {

struct PatternPart {
  /// A Plural, an Ordinal or a Select holds Branches, and those hold parts again. A Count is `#`.
  enum class Kind : u8 { Text, Value, Number, Plural, Ordinal, Select, Branch, Count };
  Kind kind = Kind::Text;
  u8 leastDecimals = 0, mostDecimals = 0;  ///< A Number's.
  u8 offset = 0;                           ///< What a Plural or an Ordinal takes from its number.
  u32 placeholder = 0;
  u32 size = 0;      ///< How many of the parts after it lie inside it.
  std::string text;  ///< A Text's, or a Branch's key: `few`, `=0`, `Calm`.
  FABULA_FIELDS(kind, leastDecimals, mostDecimals, offset, placeholder, size, text)
};

/// A line in one language. Any parts at all can be rendered, so a module's need no verifying.
using Pattern = std::vector<PatternPart>;

inline constexpr u32 kDeepestPattern = 256;

/// The value of a placeholder.
struct Filler {
  enum class Kind : u8 { Int, Real, Text };
  Kind kind = Kind::Text;
  i64 integer = 0;
  double real = 0;
  std::string_view text;
};

struct Rendering {
  const Locale& locale;
  std::span<const Filler> fillers;
  bool pseudo = false;                  ///< With accents, in brackets, and as long as a wordy language would make it.
  std::size_t limit = ~std::size_t{0};  ///< It stops once the text is longer.
};

/// Appends to `out`.
void render(const Pattern& pattern, const Rendering& how, std::string& out);

/// The fewest digits that read back equal, without an exponent.
std::string plainDigits(double number);

}  // namespace fabula
