#include <fmt/core.h>

#include <charconv>

#include "cli/console/command.hpp"
#include "cli/console/quantities.hpp"
#include "compiler/source/names.hpp"

namespace fabula::cli {

void Arguments::add(std::string_view name, std::string value) { given_[std::string(name)].push_back(std::move(value)); }

const std::vector<std::string>& Arguments::list(std::string_view name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? found->second : none_;
}

std::string Arguments::text(std::string_view name) const {
  if (has(name)) return list(name).back();
  for (const Parameter& parameter : parameters_) {
    if (parameter.name == name) return std::string(parameter.fallback);
  }
  return {};
}

u64 Arguments::number(std::string_view name, u64 least, u64 most) const {
  const std::string given = text(name);
  u64 number = 0;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), number);
  if (error == std::errc() && end == given.data() + given.size() && number >= least && number <= most) return number;
  const bool bounded = most != std::numeric_limits<u64>::max() || error == std::errc::result_out_of_range;
  wrongCall(fmt::format("{} takes a whole number from {} {}, not {}", name, least,
                        bounded ? fmt::format("to {}", most) : "up", quoted(given)));
}

i64 Arguments::duration(std::string_view name, i64 frame) const {
  std::string why;
  if (const std::optional<i64> micros = parseDuration(text(name), frame, why)) return *micros;
  wrongCall(fmt::format("{}: {}", name, why));
}

u64 Arguments::size(std::string_view name) const {
  if (const std::optional<u64> bytes = parseSize(text(name))) return *bytes;
  wrongCall(fmt::format("{}: {} isn't a size such as '64MiB' or '2GiB'", name, quoted(text(name))));
}

}  // namespace fabula::cli
