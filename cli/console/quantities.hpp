#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/support/value.hpp"

/// Numbers, durations and sizes as flags and play files spell them, whatever the locale.
namespace fabula::cli {

std::optional<i64> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

/// `1500ms`, `2.5 s`, `3min`, `1h`, `40us`, and `10 frames` if `frame` is given. In microseconds, rounded to the
/// nearest. Gives nothing, and says why, for anything else.
std::optional<i64> parseDuration(std::string_view text, i64 frame, std::string& why);

/// `4096`, `64k`, `512MiB`, `1G`. In bytes; each unit is 1024 of the one before.
std::optional<u64> parseSize(std::string_view text);

/// A time as JSON has it.
inline Value millisOf(i64 micros) {
  return micros % 1000 == 0 ? Value::ofInt(micros / 1000) : Value::ofReal(static_cast<double>(micros) / 1000);
}

}  // namespace fabula::cli
