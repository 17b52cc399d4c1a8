#include "compiler/system/terminal.hpp"

#include <algorithm>

#include "compiler/system/windows/win32.hpp"

// A console is read and written in UTF-16, which works under any code page and leaves the user's as it is.
namespace fabula::os {

bool isTerminal(int descriptor) {
  DWORD mode = 0;
  return GetFileType(handleOf(descriptor)) == FILE_TYPE_CHAR && GetConsoleMode(handleOf(descriptor), &mode) != FALSE;
}

bool enableEscapes(int descriptor) {
  DWORD mode = 0;
  return GetConsoleMode(handleOf(descriptor), &mode) != FALSE &&
         SetConsoleMode(handleOf(descriptor), mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING) !=
             FALSE;
}

std::size_t terminalWidth(int descriptor) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(handleOf(descriptor), &screen) == FALSE) return 0;
  return static_cast<std::size_t>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

i64 readTerminal(HANDLE terminal, std::span<char> room) {
  constexpr wchar_t kControlZ = 0x1A;
  // A unit takes up to three bytes, and one more may be needed to complete a pair.
  std::wstring typed(room.size() / 3, L'\0');
  DWORD got = 0;
  do {
    SetLastError(0);
    if (!succeeded(ReadConsoleW(terminal, typed.data(), static_cast<DWORD>(typed.size() - 1), &got, nullptr)))
      return -1;
  } while (got == 0 && GetLastError() == ERROR_OPERATION_ABORTED);  // By Ctrl-C.
  if (got == 0 || typed[0] == kControlZ) return 0;
  if (DWORD more = 0;
      IS_HIGH_SURROGATE(typed[got - 1]) && ReadConsoleW(terminal, &typed[got], 1, &more, nullptr) != FALSE)
    got += more;
  return std::ranges::copy(narrowed({typed.data(), got}), room.begin()).out - room.begin();
}

bool writeTerminal(HANDLE terminal, std::string_view text) {
  const std::wstring wide = widened(text);
  DWORD written = 0;
  for (std::wstring_view rest = wide; !rest.empty(); rest.remove_prefix(written)) {
    if (!succeeded(WriteConsoleW(terminal, rest.data(), static_cast<DWORD>(rest.size()), &written, nullptr)))
      return false;
  }
  return true;
}

}  // namespace fabula::os
