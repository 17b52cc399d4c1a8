#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fabula::fuzz {

/// Something that reads untrusted bytes. Whatever they are, `run` returns; it aborts if a promise is broken.
struct Target {
  std::string_view name;
  void (*run)(std::string_view bytes);
  /// Sound inputs to start from, made from the samples.
  std::vector<std::string> (*seeds)();
};

std::span<const Target> targets();
const Target& target(std::string_view name);

}  // namespace fabula::fuzz
