#include "compiler/system/files.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <future>
#include <thread>

#include "compiler/system/terminal.hpp"
#include "compiler/system/windows/win32.hpp"

namespace fabula::os {
namespace {

constexpr std::size_t kMostAtOnce = std::size_t{1} << 24;

u64 joinedHalves(DWORD high, DWORD low) { return u64{high} << 32 | low; }

}  // namespace

Descriptor openShared(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags) {
  const HANDLE file = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  disposition, flags, nullptr);
  if (!succeeded(file != INVALID_HANDLE_VALUE)) return Descriptor();
  Descriptor descriptor(_open_osfhandle(reinterpret_cast<intptr_t>(file), _O_BINARY));
  if (!descriptor) CloseHandle(file);
  return descriptor;
}

bool Descriptor::close() { return number_ < 0 || _close(std::exchange(number_, -1)) == 0; }

Descriptor openToRead(const std::string& path) { return openShared(widened(path), GENERIC_READ, OPEN_EXISTING); }

Descriptor openToAppend(const std::string& path) { return openShared(widened(path), GENERIC_WRITE, OPEN_EXISTING); }

Descriptor createNew(const std::string& path) {
  return openShared(widened(path), GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
}

std::optional<FileStatus> statusOf(int descriptor) {
  const HANDLE handle = handleOf(descriptor);
  const DWORD type = GetFileType(handle);
  if (!succeeded(type != FILE_TYPE_UNKNOWN)) return std::nullopt;
  BY_HANDLE_FILE_INFORMATION file{};
  if (type != FILE_TYPE_DISK || GetFileInformationByHandle(handle, &file) == FALSE) return FileStatus{};
  const bool folder = (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const FILETIME changed = file.ftLastWriteTime;
  return FileStatus{.isRegular = !folder,
                    .isFolder = folder,
                    .size = joinedHalves(file.nFileSizeHigh, file.nFileSizeLow),
                    .changed = static_cast<i64>(joinedHalves(changed.dwHighDateTime, changed.dwLowDateTime)),
                    .identity = {file.dwVolumeSerialNumber, joinedHalves(file.nFileIndexHigh, file.nFileIndexLow)}};
}

std::optional<FileStatus> statusOf(const std::string& path) {
  const Descriptor file = openShared(widened(path), FILE_READ_ATTRIBUTES, OPEN_EXISTING);
  return file ? statusOf(*file) : std::nullopt;
}

i64 readSome(int descriptor, std::span<char> room) {
  if (isTerminal(descriptor)) return readTerminal(handleOf(descriptor), room);
  const auto size = static_cast<DWORD>(std::min(room.size(), kMostAtOnce));
  DWORD got = 0;
  if (succeeded(ReadFile(handleOf(descriptor), room.data(), size, &got, nullptr))) return got;
  const int cause = errno;
  if (cause == EPIPE) return 0;
  const std::optional<FileStatus> status = statusOf(descriptor);
  errno = status && status->isFolder ? EISDIR : cause;
  return -1;
}

bool writeAll(int descriptor, std::string_view bytes) {
  if (!bytes.empty() && isTerminal(descriptor)) return writeTerminal(handleOf(descriptor), bytes);
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    const auto size = static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce));
    if (!succeeded(WriteFile(handleOf(descriptor), bytes.data(), size, &written, nullptr))) return false;
  }
  return true;
}

bool seekTo(int descriptor, u64 offset) { return _lseeki64(descriptor, static_cast<i64>(offset), SEEK_SET) >= 0; }

bool mayWrite(int descriptor) { return statusOf(descriptor).has_value(); }

// FILE_WRITE_DATA is also the right to add a file to a folder.
bool mayWrite(const std::string& path) {
  const std::optional<FileStatus> status = statusOf(path);
  return status &&
         (!(status->isRegular || status->isFolder) || openShared(widened(path), FILE_WRITE_DATA, OPEN_EXISTING));
}

void setPermissions(int, u32) {}

bool syncToDisk(int descriptor) { return succeeded(FlushFileBuffers(handleOf(descriptor))); }

bool renameOver(const std::string& from, const std::string& to) {
  // A file that is open can't be replaced, and virus scanners and indexers open each new one for a moment.
  constexpr DWORD kLongestPauseMs = 512;
  for (DWORD pause = 1;; pause *= 2) {
    if (succeeded(MoveFileExW(widened(from).c_str(), widened(to).c_str(), MOVEFILE_REPLACE_EXISTING))) return true;
    if ((errno != EACCES && errno != EBUSY) || pause > kLongestPauseMs) return false;
    Sleep(pause);
  }
}

/// A read on a thread of its own, which nothing joins: it may never end.
struct Reader::Ahead {
  std::array<char, 16384> room;
  std::span<char> unread;
  int cause = 0;
  std::promise<void> done;
  std::future<void> awaited = done.get_future();
};

bool Reader::await(int milliseconds) {
  if (!ahead_) {
    if (statusOf(descriptor_).value_or(FileStatus{}).isRegular) return true;
    ahead_ = std::make_shared<Ahead>();
    std::thread([ahead = ahead_, descriptor = descriptor_] {
      const i64 got = readSome(descriptor, ahead->room);
      ahead->cause = got < 0 ? errno : 0;
      ahead->unread = std::span(ahead->room).first(std::max<i64>(got, 0));
      ahead->done.set_value();
    }).detach();
  }
  return ahead_->awaited.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
}

i64 Reader::read(std::span<char> room) {
  if (!ahead_) return readSome(descriptor_, room);
  ahead_->awaited.wait();
  const std::size_t size = std::min(room.size(), ahead_->unread.size());
  std::copy_n(ahead_->unread.begin(), size, room.begin());
  ahead_->unread = ahead_->unread.subspan(size);
  const int cause = ahead_->cause;
  if (ahead_->unread.empty()) ahead_.reset();
  errno = cause;
  return cause == 0 ? static_cast<i64>(size) : -1;
}

}  // namespace fabula::os
