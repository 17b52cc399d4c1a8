#pragma once

#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <cerrno>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/system/files.hpp"

/// What this folder's files share. They call the wide functions, since the compiler's DLL can't choose its host's code
/// page.
namespace fabula::os {

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

inline HANDLE handleOf(int descriptor) { return reinterpret_cast<HANDLE>(_get_osfhandle(descriptor)); }

inline std::wstring widened(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size));
  return wide;
}

inline std::string narrowed(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

/// Calls `fill(room, size)`, which gives the length of what it wrote, or at least `size` if that was too little.
template <class Fill>
std::wstring filledText(const Fill& fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(4 * text.size())) {
    if (const DWORD length = fill(text.data(), static_cast<DWORD>(text.size())); length < text.size())
      return text.substr(0, length);
  }
}

inline int errnoOf(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH: return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_ACCESS_DENIED: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EBUSY;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_PIPE_NOT_CONNECTED:
    case ERROR_NO_DATA: return EPIPE;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_INVALID_NAME: return EINVAL;
    default: return EIO;
  }
}

/// Passes a call's result on, and sets errno if it failed.
inline bool succeeded(BOOL result) {
  if (result == FALSE) errno = errnoOf(GetLastError());
  return result != FALSE;
}

/// Leaves others free to write, replace or remove the file, as an editor may want to.
Descriptor openShared(const std::wstring& path, DWORD access, DWORD disposition,
                      DWORD flags = FILE_FLAG_BACKUP_SEMANTICS);

i64 readTerminal(HANDLE terminal, std::span<char> room);
bool writeTerminal(HANDLE terminal, std::string_view text);

}  // namespace fabula::os
