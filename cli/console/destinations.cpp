#include "cli/console/destinations.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>

#include "cli/console/output.hpp"
#include "cli/console/quantities.hpp"
#include "compiler/source/files.hpp"

namespace fabula::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void failToWrite(const std::string& path, int cause) {
  throw WriteError(fmt::format("can't write '{}': {}", path, std::strerror(cause)), false);
}

[[noreturn]] void refuseToWrite(const std::string& path, FileKind kind, std::string_view why) {
  throw WriteError(fmt::format("{} won't be written over '{}': {}", nounOf(kind), path, why), true);
}

std::string_view madeBy(FileKind kind) {
  if (kind == FileKind::Diagram) return "one that Fabula drew";
  if (kind == FileKind::Page || kind == FileKind::Archive) return "one that Fabula exported";
  return kind == FileKind::Walkthrough ? "one that verify wrote" : nounOf(kind);
}

/// Where a path leads, also by a link whose target doesn't exist yet. It stops at a link that stands for a descriptor.
struct Resolved {
  fs::path path;
  bool isOpen = false;  ///< A descriptor of this process or another.
  int descriptor = -1;  ///< If it is this one's.
};

Resolved resolve(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int hops = 0; hops < kMostLinks; ++hops) {
    fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
    if (folder != "/dev/fd") folder = fs::canonical(folder, error);
    if (error) break;
    path = folder / path.filename();
    const std::string place = folder.string();
    const std::optional<i64> number = parseInteger(path.filename().string());
    if (number && (place == "/dev/fd" || (place.starts_with("/proc/") && place.ends_with("/fd")))) {
      const bool own = place == "/dev/fd" || place.starts_with(fs::canonical("/proc/self", error).string() + '/');
      return {path, true, own ? static_cast<int>(*number) : -1};
    }
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = folder / target;
  }
  return {path};
}

bool isSameFile(const struct stat& file, const struct stat& other) {
  return file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

bool isOpenAs(const struct stat& file, int descriptor) {
  struct stat other {};
  return ::fstat(descriptor, &other) == 0 && isSameFile(file, other);
}

/// Of regular files alone: a terminal or `/dev/null` may well be named twice.
bool isAlsoAt(const struct stat& file, const std::string& path) {
  struct stat other {};
  return S_ISREG(file.st_mode) && ::stat(path.c_str(), &other) == 0 && isSameFile(file, other);
}

bool holdsKind(const std::string& path, const struct stat& file, FileKind kind) {
  const Descriptor reader(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const off_t length = std::min<off_t>(file.st_size, kTellingBytes);
  const auto bytesAt = [&](off_t offset) {
    std::string bytes(static_cast<std::size_t>(length), '\0');
    if (!reader || ::pread(*reader, bytes.data(), bytes.size(), offset) < 0) failToWrite(path, errno);
    return bytes;
  };
  return isOfKind(kind, bytesAt(0), bytesAt(file.st_size - length));
}

/// These two give the cause of a failure, or 0.
int append(int descriptor, std::string_view bytes) {
  struct stat file {};
  if (::fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) ::lseek(descriptor, 0, SEEK_END);
  return Output(descriptor).send(bytes);
}

int replaceWhole(const fs::path& path, std::string_view bytes, std::optional<mode_t> mode) {
  for (int attempt = 0;; ++attempt) {
    const fs::path temporary = path.parent_path() / fmt::format(".fabula-{}-{}.tmp", ::getpid(), attempt);
    Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file && errno == EEXIST) continue;
    if (!file) return errno;
    // Some file systems have no permissions, which is no reason to fail.
    if (mode) ::fchmod(*file, *mode);
    int cause = Output(*file).send(bytes);
    if (cause == 0) {
      if ((::fsync(*file) == 0 || errno == EINVAL) && file.close() && ::rename(temporary.c_str(), path.c_str()) == 0)
        return 0;
      cause = errno;
    }
    ::unlink(temporary.c_str());
    return cause;
  }
}

}  // namespace

struct Destinations::Target {
  fs::path path;
  bool replaces = false;  ///< Otherwise it is added to.
  int descriptor = -1;    ///< If it is open already.
  std::optional<struct stat> old;
};

Destinations::Target Destinations::permit(const std::string& path, FileKind kind) const {
  if (path.empty() || path.find('\0') != std::string::npos) failToWrite(path, ENOENT);
  const Resolved resolved = resolve(path);
  Target target{.path = resolved.path, .descriptor = resolved.descriptor};
  struct stat old {};
  if ((target.descriptor >= 0 ? ::fstat(target.descriptor, &old) : ::stat(path.c_str(), &old)) == 0) {
    target.old = old;
  } else if (errno != ENOENT) {
    failToWrite(path, errno);
  }
  const bool regular = S_ISREG(old.st_mode);
  if (std::ranges::any_of(inputs_, [&](const std::string& input) { return isAlsoAt(old, input); }) ||
      (regular && isOpenAs(old, STDIN_FILENO))) {
    refuseToWrite(path, kind, "this command reads it");
  }
  if (S_ISDIR(old.st_mode)) refuseToWrite(path, kind, "it is a folder");
  // Replacing the file that a stream is redirected to would lose what the stream has written and will write.
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (target.descriptor < 0 && regular && isOpenAs(old, stream)) target.descriptor = stream;
  }
  if (target.descriptor >= 0) {
    if ((::fcntl(target.descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) failToWrite(path, EBADF);
    if ((kind == FileKind::Module || kind == FileKind::Save) && ::isatty(target.descriptor) == 1)
      throw WriteError(fmt::format("{} isn't text, so it won't be written to a terminal", nounOf(kind)), true);
    return target;
  }
  target.replaces = !resolved.isOpen && (regular || !target.old);
  if (target.replaces) {
    if (isNameTaken(kind, fs::path(path).filename().string()) || isNameTaken(kind, target.path.filename().string()))
      refuseToWrite(path, kind, "that is a name for a script, a manifest or a test");
    if (old.st_size > 0 && !holdsKind(path, old, kind))
      refuseToWrite(path, kind, fmt::format("it isn't {}; name another file, or remove that one", madeBy(kind)));
    if (::access(target.path.parent_path().c_str(), W_OK | X_OK) != 0) failToWrite(path, errno);
  }
  if ((target.old || !target.replaces) && ::access(path.c_str(), W_OK) != 0) failToWrite(path, errno);
  return target;
}

Destinations::Reserved Destinations::reserve(const std::string& path, FileKind kind) {
  Reserved wanted{path.empty() || path == "-" ? "/dev/fd/1" : path, kind};
  const Target target = permit(wanted.path, kind);
  for (const Reserved& earlier : reserved_) {
    const Target other = permit(earlier.path, earlier.kind);
    const bool same = target.path == other.path || (target.old && other.old && isSameFile(*target.old, *other.old));
    if (same && (target.replaces || other.replaces)) refuseToWrite(path, kind, "another output is to go there");
  }
  return reserved_.emplace_back(std::move(wanted));
}

void Destinations::protect(const std::string& path) {
  if (!inputs_.insert(path).second) return;
  for (const Reserved& reserved : reserved_) {
    struct stat file {};
    if (::stat(reserved.path.c_str(), &file) == 0 && isAlsoAt(file, path)) check(reserved.path, reserved.kind);
  }
}

void Destinations::check(const std::string& path, FileKind kind) const { permit(path, kind); }

void Destinations::write(const std::string& path, FileKind kind, std::string_view bytes) {
  const Target target = permit(path, kind);
  if (target.descriptor == STDOUT_FILENO) return out_.write(bytes);
  out_.flush();
  int cause = 0;
  if (target.replaces) {
    cause = replaceWhole(target.path, bytes, target.old ? std::optional(target.old->st_mode & 07777) : std::nullopt);
  } else if (target.descriptor >= 0) {
    cause = append(target.descriptor, bytes);
  } else {
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
    cause = stream ? append(*stream, bytes) : errno;
  }
  if (cause != 0) failToWrite(path, cause);
}

void Destinations::writeNew(const std::string& path, std::string_view bytes) {
  makeFolder(fs::path(path).parent_path().string());
  write(path, FileKind::Starter, bytes);
}

void Destinations::makeFolder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw WriteError(fmt::format("can't make the folder '{}': {}", path, error.message()), false);
}

void Destinations::requireNewFolder(const std::string& path) {
  std::error_code error;
  if (fs::exists(path, error) && !(fs::is_directory(path, error) && fs::is_empty(path, error)))
    throw WriteError(fmt::format("'{}' exists already, and isn't an empty folder", path), true);
}

bool Destinations::remove(const std::string& path, FileKind kind) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode) || !holdsKind(path, file, kind)) return false;
  return permit(path, kind).replaces && ::unlink(path.c_str()) == 0;
}

}  // namespace fabula::cli
