#include "compiler/system/process.hpp"

#include <array>
#include <atomic>

#include "compiler/system/paths.hpp"
#include "compiler/system/sockets.hpp"
#include "compiler/system/windows/win32.hpp"

namespace fabula::os {
namespace {

Descriptor scratchFile() {
  std::array<wchar_t, MAX_PATH + 1> name{};
  const std::wstring folder = filledText([](wchar_t* room, DWORD size) { return GetTempPathW(size, room); });
  if (!succeeded(GetTempFileNameW(folder.c_str(), L"fab", 0, name.data()) != 0)) return Descriptor();
  Descriptor file = openShared(name.data(), GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE);
  if (file) SetHandleInformation(handleOf(*file), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return file;
}

/// Left to itself, Windows would try the current folder first, which may be a stranger's game.
std::wstring findOnPath(const std::string& program) {
  const std::wstring folders =
      filledText([](wchar_t* room, DWORD size) { return GetEnvironmentVariableW(L"PATH", room, size); });
  if (folders.empty()) return {};
  return filledText([&](wchar_t* room, DWORD size) {
    return SearchPathW(folders.c_str(), widened(program).c_str(), L".exe", size, room, nullptr);
  });
}

/// Windows hands a handler nothing to find its owner by.
std::atomic<bool>& interrupted() {
  static std::atomic<bool> flag;
  return flag;
}

BOOL WINAPI noteInterrupt(DWORD event) {
  if (event == CTRL_C_EVENT) interrupted() = true;
  return event == CTRL_C_EVENT;
}

}  // namespace

// The streams need nothing: reads and writes go past the C library, which would change line ends.
void prepareProcess() {
  WSADATA ignored;
  WSAStartup(MAKEWORD(2, 2), &ignored);
}

int processId() { return static_cast<int>(GetCurrentProcessId()); }

std::string programFolder() {
  const std::string path =
      realPath(narrowed(filledText([](wchar_t* room, DWORD size) { return GetModuleFileNameW(nullptr, room, size); })));
  return path.substr(0, path.rfind('/') + 1);
}

std::optional<Filtered> runFilter(std::string program, std::string argument, std::string_view input) {
  const std::wstring path = findOnPath(program);
  errno = ENOENT;
  if (path.empty()) return std::nullopt;
  // Files stand in for pipes, so that neither side can wait for the other.
  const std::array streams = {scratchFile(), scratchFile(), scratchFile()};
  if (!streams[0] || !streams[1] || !streams[2] || !writeAll(*streams[0], input)) return std::nullopt;
  seekTo(*streams[0], 0);
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = handleOf(*streams[0]),
                     .hStdOutput = handleOf(*streams[1]),
                     .hStdError = handleOf(*streams[2])};
  PROCESS_INFORMATION child{};
  std::wstring words = widened(program + ' ' + argument);
  if (!succeeded(CreateProcessW(path.c_str(), words.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr, nullptr,
                                &start, &child)))
    return std::nullopt;
  const Handle process(child.hProcess), thread(child.hThread);
  DWORD status = 1;
  WaitForSingleObject(process.get(), INFINITE);
  GetExitCodeProcess(process.get(), &status);
  for (const Descriptor& stream : streams) seekTo(*stream, 0);
  return Filtered{status == 0, readAll(*streams[1]).value_or(""), readAll(*streams[2]).value_or("")};
}

struct Interrupts::State {};

Interrupts::Interrupts() { SetConsoleCtrlHandler(noteInterrupt, TRUE); }

Interrupts::~Interrupts() { SetConsoleCtrlHandler(noteInterrupt, FALSE); }

bool Interrupts::take() const { return interrupted().exchange(false); }

}  // namespace fabula::os
