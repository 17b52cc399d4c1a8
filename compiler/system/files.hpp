#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vm/support/id.hpp"

/// Files as bytes, by their descriptors: 0, 1 and 2 are the standard streams. What fails leaves its cause in errno.
namespace fabula::os {

inline constexpr int kStandardInput = 0;
inline constexpr int kStandardOutput = 1;
inline constexpr int kStandardError = 2;

/// Owns an open file, or none if the number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  /// Leaves errno as it is.
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }
  bool close();

 private:
  int number_;
};

Descriptor openToRead(const std::string& path);
Descriptor openToAppend(const std::string& path);
/// Fails with EEXIST if the name is taken.
Descriptor createNew(const std::string& path);

struct FileStatus {
  bool isRegular = false;
  bool isFolder = false;
  u64 size = 0;
  i64 changed = 0;  ///< In the system's own finest unit.
  u32 permissions = 0;
  std::pair<u64, u64> identity;  ///< The same by whichever name a regular file is reached.
};

std::optional<FileStatus> statusOf(int descriptor);
std::optional<FileStatus> statusOf(const std::string& path);

/// Waits for at least one byte. Gives how many it read: 0 at the end, and -1 if it failed.
i64 readSome(int descriptor, std::span<char> room);
/// All that is left, or the first `limit` bytes of it.
std::optional<std::string> readAll(int descriptor, u64 limit = ~u64{0});
/// A terminal takes UTF-8, in whole characters. Fails with EPIPE if the reader has gone.
bool writeAll(int descriptor, std::string_view bytes);
bool seekTo(int descriptor, u64 offset);

bool mayWrite(int descriptor);
/// To a folder, that is to make files in it.
bool mayWrite(const std::string& path);
/// Does nothing where there are no permissions.
void setPermissions(int descriptor, u32 permissions);
bool syncToDisk(int descriptor);
/// In one step: whoever opens `to` finds the old file or the new.
bool renameOver(const std::string& from, const std::string& to);

/// Reads a stream that may keep it waiting: a pipe or a terminal.
class Reader {
 public:
  explicit Reader(int descriptor) : descriptor_(descriptor) {}

  /// Whether `read` has something to give, be it the end, within so long.
  bool await(int milliseconds);
  /// As readSome.
  i64 read(std::span<char> room);

 private:
  int descriptor_;
  struct Ahead;
  std::shared_ptr<Ahead> ahead_;  ///< Where a system can only wait by reading.
};

}  // namespace fabula::os
