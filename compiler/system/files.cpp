#include "compiler/system/files.hpp"

#include <algorithm>
#include <cerrno>

namespace fabula::os {

Descriptor::~Descriptor() {
  const int cause = errno;
  close();
  errno = cause;
}

std::optional<std::string> readAll(int descriptor, u64 limit) {
  const std::optional<FileStatus> status = statusOf(descriptor);
  if (!status) return std::nullopt;
  // One byte more than is expected, to find the end without growing.
  std::string bytes(std::min(status->isRegular ? status->size + 1 : 4096, limit), '\0');
  std::size_t size = 0;
  while (size < limit) {
    if (size == bytes.size()) bytes.resize(std::min<u64>(size * 2, limit));
    const i64 got = readSome(descriptor, std::span(bytes).subspan(size));
    if (got < 0) return std::nullopt;
    if (got == 0) break;
    size += static_cast<std::size_t>(got);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace fabula::os
