#pragma once

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>

namespace fabula {

/// Reads the number that `rest` starts with, as std::from_chars does, and moves past it. False if there is none, or
/// if it is out of range.
template <class Number>
bool takeNumber(std::string_view& rest, Number& number) {
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return error == std::errc();
}

#ifdef __EMSCRIPTEN__
/// Its library has no from_chars for reals.
template <>
inline bool takeNumber(std::string_view& rest, double& number) {
  if (rest.empty() || rest[0] == '+' || rest[0] <= ' ') return false;
  std::string digits(rest.substr(0, rest.find_first_of("xX")));
  char* end = nullptr;
  number = std::strtod(digits.c_str(), &end);
  digits.resize(static_cast<std::size_t>(end - digits.c_str()));
  rest.remove_prefix(digits.size());
  const bool significant = digits.find_first_of("123456789") < digits.find_first_of("eE");
  return !digits.empty() && !(significant && (number == 0 || std::isinf(number)));
}
#endif

}  // namespace fabula
