#include <fmt/core.h>

#include "vm/profile/profile.hpp"

namespace fabula::profile {
namespace {

std::string lineOf(const Module& module, Location place) {
  return place.file < module.files.size() ? fmt::format("{}:{}", module.files[place.file].path, place.line) : "";
}

double millis(u64 nanos) { return static_cast<double>(nanos) / 1e6; }

}  // namespace

std::string tableOf(const Module& module, const Profile& profile, std::size_t most) {
  u64 all = 0;
  for (const Profile::Row& row : profile.rows) all += row.own;
  const auto share = [&](const Profile::Row& row) { return all == 0 ? 0 : 100 * millis(row.own) / millis(all); };
  const auto rest = [&](std::size_t count) { return count > most ? fmt::format("and {} more\n", count - most) : ""; };
  std::string text = fmt::format("{:>10} {:>6} {:>10} {:>10}  {}\n", "own ms", "share", "total ms", "calls", "what");
  for (const Profile::Row& row : std::span(profile.rows).first(std::min(most, profile.rows.size()))) {
    const std::string place = lineOf(module, row.location);
    text += fmt::format("{:10.3f} {:5.1f}% {:10.3f} {:10}  {} {}{}{}\n", millis(row.own), share(row), millis(row.total),
                        row.calls, row.kind, row.name, place.empty() ? "" : " at ", place);
  }
  text += rest(profile.rows.size());
  if (!profile.lines.empty()) text += fmt::format("\n{:>10} {:>6} {:>21}  {}\n", "own ms", "share", "passes", "line");
  for (const Profile::Row& row : std::span(profile.lines).first(std::min(most, profile.lines.size()))) {
    text += fmt::format("{:10.3f} {:5.1f}% {:21}  {}\n", millis(row.own), share(row), row.calls,
                        lineOf(module, row.location));
  }
  return text + rest(profile.lines.size());
}

std::string speedscopeOf(const Module& module, const Profile& profile) {
  const auto add = [](std::string& list, const std::string& item) { list += (list.empty() ? "" : ",") + item; };
  std::string frames, samples, weights;
  for (const Profile::Row& row : profile.rows) {
    const Location at = row.location;
    add(frames, fmt::format("\n{{\"name\":{}{}}}", jsonString(row.name),
                            at.file < module.files.size() ? fmt::format(R"(,"file":{},"line":{})",
                                                                        jsonString(module.files[at.file].path), at.line)
                                                          : ""));
  }
  u64 all = 0;
  for (const Profile::Stack& stack : profile.stacks) {
    std::string chain;
    for (const u32 row : stack.rows) add(chain, std::to_string(row));
    add(samples, fmt::format("\n[{}]", chain));
    add(weights, std::to_string(stack.own));
    all += stack.own;
  }
  return fmt::format(R"({{"exporter":"fabula profile","$schema":"https://www.speedscope.app/file-format-schema.json",)"
                     R"("shared":{{"frames":[{}]}},"profiles":[{{"type":"sampled","name":"game","unit":"nanoseconds",)"
                     R"("startValue":0,"endValue":{},"samples":[{}],"weights":[{}]}}]}})"
                     "\n",
                     frames, all, samples, weights);
}

}  // namespace fabula::profile
