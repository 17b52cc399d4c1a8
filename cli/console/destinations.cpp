#include "cli/console/destinations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>

#include "cli/console/output.hpp"
#include "compiler/system/files.hpp"
#include "compiler/system/paths.hpp"
#include "compiler/system/process.hpp"
#include "compiler/system/terminal.hpp"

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

/// Of regular files alone: a terminal or `/dev/null` may well be named twice.
bool isSameFile(const std::optional<os::FileStatus>& file, const std::optional<os::FileStatus>& other) {
  return file && other && file->isRegular && other->isRegular && file->identity == other->identity;
}

bool holdsKind(const std::string& path, u64 size, FileKind kind) {
  const os::Descriptor reader = os::openToRead(path);
  const u64 length = std::min<u64>(size, kTellingBytes);
  const auto bytesAt = [&](u64 offset) {
    std::optional<std::string> bytes =
        reader && os::seekTo(*reader, offset) ? os::readAll(*reader, length) : std::nullopt;
    if (!bytes) failToWrite(path, errno);
    return std::move(*bytes);
  };
  return isOfKind(kind, bytesAt(0), bytesAt(size - length));
}

/// These two give the cause of a failure, or 0.
int append(int descriptor, std::string_view bytes) {
  if (const auto file = os::statusOf(descriptor); file && file->isRegular) os::seekTo(descriptor, file->size);
  return Output(descriptor).send(bytes);
}

int replaceWhole(const fs::path& path, std::string_view bytes, const std::optional<os::FileStatus>& old) {
  for (int attempt = 0;; ++attempt) {
    const fs::path temporary = path.parent_path() / fmt::format(".fabula-{}-{}.tmp", os::processId(), attempt);
    os::Descriptor file = os::createNew(temporary.string());
    if (!file && errno == EEXIST) continue;
    if (!file) return errno;
    if (old) os::setPermissions(*file, old->permissions);
    if (os::writeAll(*file, bytes) && os::syncToDisk(*file) && file.close() &&
        os::renameOver(temporary.string(), path.string()))
      return 0;
    const int cause = errno;
    std::error_code ignored;
    file.close();
    fs::remove(temporary, ignored);
    return cause;
  }
}

}  // namespace

struct Destinations::Target {
  fs::path path;
  bool replaces = false;  ///< Otherwise it is added to.
  int descriptor = -1;    ///< If it is open already.
  std::optional<os::FileStatus> old;
};

Destinations::Target Destinations::permit(const std::string& path, FileKind kind) const {
  if (path.empty() || path.find('\0') != std::string::npos) failToWrite(path, ENOENT);
  const os::LinkTarget resolved = os::followLinks(path);
  Target target{.path = resolved.path, .descriptor = resolved.descriptor};
  const auto& old = target.old = target.descriptor >= 0 ? os::statusOf(target.descriptor) : os::statusOf(path);
  if (!old && errno != ENOENT) failToWrite(path, errno);
  const bool regular = old && old->isRegular;
  const auto isOldFile = [&](const auto& place) { return regular && isSameFile(old, os::statusOf(place)); };
  if (std::ranges::any_of(inputs_, isOldFile) || isOldFile(os::kStandardInput))
    refuseToWrite(path, kind, "this command reads it");
  if (old && old->isFolder) refuseToWrite(path, kind, "it is a folder");
  // Replacing the file that a stream is redirected to would lose what the stream has written and will write.
  for (const int stream : {os::kStandardOutput, os::kStandardError}) {
    if (target.descriptor < 0 && isOldFile(stream)) target.descriptor = stream;
  }
  if (target.descriptor >= 0) {
    if (!os::mayWrite(target.descriptor)) failToWrite(path, errno);
    if ((kind == FileKind::Module || kind == FileKind::Save) && os::isTerminal(target.descriptor))
      throw WriteError(fmt::format("{} isn't text, so it won't be written to a terminal", nounOf(kind)), true);
    return target;
  }
  target.replaces = !resolved.isOpen && (regular || !old);
  if (target.replaces) {
    if (isNameTaken(kind, fs::path(path).filename().string()) || isNameTaken(kind, target.path.filename().string()))
      refuseToWrite(path, kind, "that is a name for a script, a manifest or a test");
    if (old && old->size > 0 && !holdsKind(path, old->size, kind))
      refuseToWrite(path, kind, fmt::format("it isn't {}; name another file, or remove that one", madeBy(kind)));
    if (!os::mayWrite(target.path.parent_path().string())) failToWrite(path, errno);
  }
  if ((old || !target.replaces) && !os::mayWrite(path)) failToWrite(path, errno);
  return target;
}

Destinations::Reserved Destinations::reserve(const std::string& path, FileKind kind) {
  Reserved wanted{path.empty() || path == "-" ? std::string(os::kStandardOutputPath) : path, kind};
  const Target target = permit(wanted.path, kind);
  for (const Reserved& earlier : reserved_) {
    const Target other = permit(earlier.path, earlier.kind);
    const bool same = target.path == other.path || isSameFile(target.old, other.old);
    if (same && (target.replaces || other.replaces)) refuseToWrite(path, kind, "another output is to go there");
  }
  return reserved_.emplace_back(std::move(wanted));
}

void Destinations::protect(const std::string& path) {
  if (!inputs_.insert(path).second) return;
  for (const Reserved& reserved : reserved_) {
    const auto file =
        reserved.path == os::kStandardOutputPath ? os::statusOf(os::kStandardOutput) : os::statusOf(reserved.path);
    if (file && file->isRegular && isSameFile(file, os::statusOf(path))) check(reserved.path, reserved.kind);
  }
}

void Destinations::check(const std::string& path, FileKind kind) const { permit(path, kind); }

void Destinations::write(const std::string& path, FileKind kind, std::string_view bytes) {
  const Target target = permit(path, kind);
  if (target.descriptor == os::kStandardOutput) return out_.write(bytes);
  out_.flush();
  int cause = 0;
  if (target.replaces) {
    cause = replaceWhole(target.path, bytes, target.old);
  } else if (target.descriptor >= 0) {
    cause = append(target.descriptor, bytes);
  } else {
    const os::Descriptor stream = os::openToAppend(path);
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
  const std::optional<os::FileStatus> file = os::statusOf(path);
  std::error_code ignored;
  return file && file->isRegular && holdsKind(path, file->size, kind) && permit(path, kind).replaces &&
         fs::remove(path, ignored);
}

}  // namespace fabula::cli
