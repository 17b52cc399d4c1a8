#include "cli/console/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "compiler/source/names.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// About 30,000 years, which leaves room for sums.
constexpr i64 kLongestDuration = 1'000'000'000'000'000'000;

struct Unit {
  std::string_view name;
  i64 size;
};

constexpr i64 kSecond = 1'000'000;
constexpr std::array<Unit, 14> kTimeUnits = {{{"us", 1},
                                              {"µs", 1},
                                              {"ms", 1000},
                                              {"s", kSecond},
                                              {"sec", kSecond},
                                              {"second", kSecond},
                                              {"seconds", kSecond},
                                              {"m", 60 * kSecond},
                                              {"min", 60 * kSecond},
                                              {"minute", 60 * kSecond},
                                              {"minutes", 60 * kSecond},
                                              {"h", 3600 * kSecond},
                                              {"hour", 3600 * kSecond},
                                              {"hours", 3600 * kSecond}}};

template <class Number>
std::optional<Number> parseAll(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

struct Quantity {
  std::string_view whole, fraction;
  std::string unit;
};

std::optional<Quantity> split(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string_view number = text.substr(0, end);
  if (number.empty() || number == "." || std::count(number.begin(), number.end(), '.') > 1) return std::nullopt;
  const std::size_t point = std::min(number.find('.'), end);
  return Quantity{number.substr(0, point), number.substr(std::min(point + 1, end)),
                  asciiLower(text.substr(std::min(text.find_first_not_of(' ', end), text.size())))};
}

/// In whole numbers, so that a half rounds up wherever it is written. Nothing if it is too large.
std::optional<i64> scale(const Quantity& quantity, i64 unit) {
  const std::optional<i64> whole = quantity.whole.empty() ? 0 : parseAll<i64>(quantity.whole);
  if (!whole || *whole > kLongestDuration / unit) return std::nullopt;
  u64 tenths = 0;
  for (auto digit = quantity.fraction.rbegin(); digit != quantity.fraction.rend(); ++digit) {
    tenths = tenths / 10 + static_cast<u64>(*digit - '0') * static_cast<u64>(unit);
  }
  return *whole * unit + static_cast<i64>((tenths + 5) / 10);
}

}  // namespace

std::optional<i64> parseInteger(std::string_view text) { return parseAll<i64>(text); }

std::optional<double> parseReal(std::string_view text) {
  const std::optional<double> number = parseAll<double>(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<i64> parseDuration(std::string_view text, i64 frame, std::string& why) {
  const std::optional<Quantity> quantity = split(text);
  i64 unit = 0;
  if (quantity) {
    for (const Unit& known : kTimeUnits) unit = known.name == quantity->unit ? known.size : unit;
    if (quantity->unit == "frame" || quantity->unit == "frames") unit = frame;
  }
  if (text == "0") return 0;
  if (unit != 0) {
    if (const std::optional<i64> micros = scale(*quantity, unit)) return micros;
    why = fmt::format("{} is too long a time", quoted(text));
  } else if (text.starts_with('-')) {
    why = fmt::format("{} is negative, and time only goes forward", quoted(text));
  } else if (quantity && quantity->unit.empty()) {
    why = fmt::format("{} needs a unit, as in {} or {}", quoted(text), quoted(std::string(text) + "ms"),
                      quoted(std::string(text) + "s"));
  } else {
    why = fmt::format("{} isn't a duration such as '1500ms'{}", quoted(text),
                      frame != 0 ? ", '2s' or '10 frames'" : " or '2s'");
  }
  return std::nullopt;
}

std::optional<u64> parseSize(std::string_view text) {
  const std::optional<Quantity> quantity = split(text);
  if (!quantity) return std::nullopt;
  std::string_view unit = quantity->unit;
  const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
  if (power > 0) unit.remove_prefix(1);
  if (!unit.empty() && unit != "b" && (unit != "ib" || power == 0)) return std::nullopt;
  return scale(*quantity, i64{1} << (10 * power));
}

}  // namespace fabula::cli
