#include <doctest/doctest.h>

#include <sstream>
#include <string>

#include "vm/text/locale.hpp"

namespace fabula {
namespace {

struct Samples {
  Counting counting;
  const char *tags, *category, *numbers;
};

constexpr Samples kSamples[] = {
#include "cldr_samples.def"
};

TEST_CASE("every language gives each of CLDR's sample values its category") {
  int tried = 0;
  for (const Samples& row : kSamples) {
    std::istringstream tags(row.tags);
    for (std::string tag; tags >> tag;) {
      const Locale locale(tag);
      std::istringstream numbers(row.numbers);
      for (std::string number; numbers >> number; ++tried) {
        INFO(tag, " ", number);
        CHECK(std::string(locale.category(row.counting, number)) == row.category);
      }
    }
  }
  MESSAGE(tried, " samples");
  CHECK(tried > 10'000);
}

TEST_CASE("a tag that CLDR lacks counts as its parent does, and numbers may be of any length") {
  CHECK(Locale("pl-Latn-PL").category(Counting::Cardinal, "-22") == std::string_view("few"));
  CHECK(Locale("pl").category(Counting::Cardinal, "1000000000000000000000000000001") == std::string_view("many"));
  CHECK(Locale("pt-BR").category(Counting::Cardinal, "0") == std::string_view("one"));
  CHECK(Locale("pt-PT").category(Counting::Cardinal, "0") == std::string_view("other"));
  CHECK(Locale("tlh").category(Counting::Cardinal, "1") == std::string_view("other"));
}

}  // namespace
}  // namespace fabula
