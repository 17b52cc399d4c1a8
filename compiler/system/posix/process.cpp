#include "compiler/system/process.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "compiler/system/files.hpp"

namespace fabula::os {
namespace {

Descriptor scratchFile() {
  std::FILE* file = std::tmpfile();
  if (file == nullptr) return Descriptor();
  Descriptor copy(::dup(::fileno(file)));
  std::fclose(file);
  return copy;
}

}  // namespace

void prepareProcess() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

int processId() { return ::getpid(); }

std::string programFolder() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::optional<Filtered> runFilter(std::string program, std::string argument, std::string_view input) {
  // Files without names stand in for pipes, so that neither side can wait for the other.
  const std::array streams = {scratchFile(), scratchFile(), scratchFile()};
  if (!streams[0] || !streams[1] || !streams[2] || !writeAll(*streams[0], input)) return std::nullopt;
  seekTo(*streams[0], 0);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const Descriptor& stream : streams) ::posix_spawn_file_actions_adddup2(&actions, *stream, number++);
  const std::array<char*, 3> words = {program.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int cause = ::posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  errno = cause;
  if (cause != 0) return std::nullopt;
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  for (const Descriptor& stream : streams) seekTo(*stream, 0);
  return Filtered{WIFEXITED(status) && WEXITSTATUS(status) == 0, readAll(*streams[1]).value_or(""),
                  readAll(*streams[2]).value_or("")};
}

struct Interrupts::State {
  sigset_t only, before;
};

Interrupts::Interrupts() : state_(std::make_unique<State>()) {
  sigemptyset(&state_->only);
  sigaddset(&state_->only, SIGINT);
  pthread_sigmask(SIG_BLOCK, &state_->only, &state_->before);
}

Interrupts::~Interrupts() {
  take();
  pthread_sigmask(SIG_SETMASK, &state_->before, nullptr);
}

bool Interrupts::take() const {
  sigset_t pending;
  int signal = 0;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1 && sigwait(&state_->only, &signal) == 0;
}

}  // namespace fabula::os
