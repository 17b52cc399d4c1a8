#include "compiler/system/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace fabula::os {
namespace {

FileStatus statusFrom(const struct stat& file) {
  return {.isRegular = S_ISREG(file.st_mode),
          .isFolder = S_ISDIR(file.st_mode),
          .size = static_cast<u64>(file.st_size),
          .changed = static_cast<i64>(static_cast<u64>(file.st_mtim.tv_sec) * 1'000'000'000 + file.st_mtim.tv_nsec),
          .permissions = file.st_mode & 07777,
          .identity = {file.st_dev, file.st_ino}};
}

bool becomesReady(int descriptor, short forWhat, int milliseconds = -1) {
  pollfd ready{descriptor, forWhat, 0};
  return ::poll(&ready, 1, milliseconds) > 0;
}

/// After a read or a write that failed. Whoever shares a stream may have made it one that doesn't wait.
bool mayRetry(int descriptor, short forWhat) {
  if (errno != EAGAIN) return errno == EINTR;
  becomesReady(descriptor, forWhat);
  return true;
}

}  // namespace

bool Descriptor::close() { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

Descriptor openToRead(const std::string& path) { return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); }

Descriptor openToAppend(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
}

Descriptor createNew(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
}

std::optional<FileStatus> statusOf(int descriptor) {
  struct stat file {};
  return ::fstat(descriptor, &file) == 0 ? std::optional(statusFrom(file)) : std::nullopt;
}

std::optional<FileStatus> statusOf(const std::string& path) {
  struct stat file {};
  return ::stat(path.c_str(), &file) == 0 ? std::optional(statusFrom(file)) : std::nullopt;
}

i64 readSome(int descriptor, std::span<char> room) {
  for (;;) {
    const ssize_t got = ::read(descriptor, room.data(), room.size());
    if (got >= 0 || !mayRetry(descriptor, POLLIN)) return got;
  }
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (!mayRetry(descriptor, POLLOUT)) {
      return false;
    }
  }
  return true;
}

bool seekTo(int descriptor, u64 offset) { return ::lseek(descriptor, static_cast<off_t>(offset), SEEK_SET) >= 0; }

bool mayWrite(int descriptor) {
  if ((::fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) return true;
  errno = EBADF;
  return false;
}

bool mayWrite(const std::string& path) {
  const std::optional<FileStatus> status = statusOf(path);
  return status && ::access(path.c_str(), status->isFolder ? W_OK | X_OK : W_OK) == 0;
}

void setPermissions(int descriptor, u32 permissions) { ::fchmod(descriptor, permissions); }

bool syncToDisk(int descriptor) { return ::fsync(descriptor) == 0 || errno == EINVAL; }

bool renameOver(const std::string& from, const std::string& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

bool Reader::await(int milliseconds) { return becomesReady(descriptor_, POLLIN, milliseconds); }

i64 Reader::read(std::span<char> room) { return readSome(descriptor_, room); }

}  // namespace fabula::os
