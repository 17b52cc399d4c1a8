#include "compiler/source/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "compiler/system/files.hpp"

namespace fabula {

std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit) {
  const os::Descriptor file = os::openToRead(path);
  std::optional<std::string> bytes = file ? os::readAll(*file, limit) : std::nullopt;
  if (!bytes) failure = fmt::format("can't read '{}': {}", path, std::strerror(errno));
  return bytes;
}

}  // namespace fabula
