// Mends two faults of GCC 12's C++ library for MinGW, for all the code that is linked with this.

#include <cxxabi.h>

#include <cwchar>
#include <utility>

#include "compiler/system/windows/win32.hpp"

namespace fabula::os {
namespace {

/// A thread's end frees its thread_local objects, such as ANTLR's, before it destroys them, unless a destructor was
/// registered before any was made.
[[gnu::constructor(101)]] void destroyBeforeFreeing() {
  abi::__cxa_thread_atexit([](void*) {}, nullptr, nullptr);
}

}  // namespace

/// std::filesystem::path gives its text as UTF-8, but reads text with mbrtowc, which here knows no UTF-8. So the linker
/// puts this in its place. Each call must take a byte at least, so a character of four leaves one for its second half.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* unit, const char* bytes, std::size_t size, std::mbstate_t* secondHalf) {
  if (*secondHalf != 0) {
    *unit = static_cast<wchar_t>(std::exchange(*secondHalf, 0));
    return 1;
  }
  const auto first = static_cast<u8>(bytes[0]);
  const std::size_t length = first < 0xC0 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  wchar_t units[2] = {};
  const int count =
      length > size ? 0 : MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, static_cast<int>(length), units, 2);
  *unit = count > 0 ? units[0] : L'\uFFFD';
  if (count == 2) *secondHalf = units[1];
  return count == 2 ? length - 1 : count == 1 ? length : 1;
}

}  // namespace fabula::os
