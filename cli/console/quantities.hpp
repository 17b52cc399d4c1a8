#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/support/id.hpp"

/// Numbers, durations and sizes as flags and play files spell them, whatever the locale.
namespace fabula::cli {

std::optional<i64> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

/// `1500ms`, `2.5 s`, `3min`, `1h`, `40us`, and `10 frames` if `frame` is given. In microseconds, rounded to the
/// nearest. Gives nothing, and says why, for anything else.
std::optional<i64> parseDuration(std::string_view text, i64 frame, std::string& why);

/// `4096`, `64k`, `512MiB`, `1G`. In bytes; each unit is 1024 of the one before.
std::optional<u64> parseSize(std::string_view text);

/// Microseconds as milliseconds, exactly: `2500`, `16.667`.
std::string formatMillis(i64 micros);

}  // namespace fabula::cli
