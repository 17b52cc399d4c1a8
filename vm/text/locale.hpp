#pragma once

#include <string_view>

#include "vm/support/id.hpp"

namespace fabula {

enum class Counting : u8 { Cardinal, Ordinal };

/// How a language counts and writes numbers, by CLDR. A tag that CLDR lacks has its parent's ways.
class Locale {
 public:
  struct Operands;

  explicit Locale(std::string_view tag);

  /// `zero`, `one`, `two`, `few`, `many` or `other`, for a number that is written like `-12.50`.
  std::string_view category(Counting counting, std::string_view number) const;

  std::string_view decimalSign;

 private:
  using Rule = const char* (*)(const Operands&);
  Rule cardinal_, ordinal_;
};

}  // namespace fabula
