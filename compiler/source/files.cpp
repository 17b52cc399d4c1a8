#include "compiler/source/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace fabula {
namespace {

bool readAll(const Descriptor& file, std::string& bytes, u64 limit) {
  struct stat status {};
  if (::fstat(*file, &status) != 0) return false;
  // One byte more than is expected, to find the end without growing.
  bytes.resize(std::min(S_ISREG(status.st_mode) ? static_cast<u64>(status.st_size) + 1 : 4096, limit));
  std::size_t size = 0;
  while (size < limit) {
    if (size == bytes.size()) bytes.resize(std::min<u64>(size * 2, limit));
    ssize_t got = ::read(*file, bytes.data() + size, bytes.size() - size);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return false;
    if (got > 0) size += static_cast<std::size_t>(got);
  }
  bytes.resize(size);
  return true;
}

}  // namespace

Descriptor::~Descriptor() {
  const int cause = errno;
  close();
  errno = cause;
}

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  if (file && readAll(file, bytes, limit)) return bytes;
  failure = fmt::format("can't read '{}': {}", path, std::strerror(errno));
  return std::nullopt;
}

}  // namespace fabula
