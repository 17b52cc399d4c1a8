#include "compiler/source/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <utility>

namespace fabula {
namespace {

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    int cause = errno;
    close();
    errno = cause;
  }

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }
  bool close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

bool writeAll(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = ::write(*file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

std::string folderOf(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

/// Unlike realpath, it also follows a link whose target doesn't exist yet.
std::string followLinks(std::string path) {
  std::array<char, PATH_MAX> target{};
  for (int hops = 0; hops < 40; ++hops) {
    ssize_t length = ::readlink(path.c_str(), target.data(), target.size());
    if (length <= 0) break;
    path = (target[0] == '/' ? "" : folderOf(path)) + std::string(target.data(), static_cast<std::size_t>(length));
  }
  return path;
}

bool replaceFile(const std::string& path, std::string_view bytes, const struct stat* old) {
  for (int attempt = 0;; ++attempt) {
    std::string temporary = fmt::format("{}.fabula-{}-{}.tmp", folderOf(path), ::getpid(), attempt);
    Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file && errno == EEXIST) continue;
    if (!file) return false;
    // Some file systems have no permissions, which is no reason to fail.
    if (old != nullptr) ::fchmod(*file, old->st_mode & 07777);
    if (writeAll(file, bytes) && (::fsync(*file) == 0 || errno == EINVAL) && file.close() &&
        ::rename(temporary.c_str(), path.c_str()) == 0) {
      return true;
    }
    int cause = errno;
    ::unlink(temporary.c_str());
    errno = cause;
    return false;
  }
}

bool writeFile(const std::string& path, std::string_view bytes) {
  struct stat old {};
  if (::stat(path.c_str(), &old) != 0) return errno == ENOENT && replaceFile(followLinks(path), bytes, nullptr);
  if (S_ISREG(old.st_mode)) return ::access(path.c_str(), W_OK) == 0 && replaceFile(followLinks(path), bytes, &old);
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  return file && writeAll(file, bytes) && file.close();
}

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

std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  if (file && readAll(file, bytes, limit)) return bytes;
  failure = fmt::format("can't read '{}': {}", path, std::strerror(errno));
  return std::nullopt;
}

bool writeFileAtomically(const std::string& path, std::string_view bytes, std::string& failure) {
  if (writeFile(path, bytes)) return true;
  failure = fmt::format("can't write '{}': {}", path, std::strerror(errno));
  return false;
}

}  // namespace fabula
