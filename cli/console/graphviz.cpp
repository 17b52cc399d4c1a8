#include "cli/console/graphviz.hpp"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "cli/console/file_kinds.hpp"
#include "cli/console/status.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// Files without names stand in for pipes, so that neither side can wait for the other.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view bytes = "") : file_(std::tmpfile()) {
    if (!file_ || std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
        std::fflush(file_.get()) != 0) {
      wrongCall(fmt::format("can't write a temporary file for Graphviz: {}", std::strerror(errno)));
    }
    ::lseek(descriptor(), 0, SEEK_SET);
  }

  int descriptor() const { return ::fileno(file_.get()); }

  std::string contents() const {
    std::string bytes;
    std::array<char, 16384> block{};
    for (ssize_t got = 0;
         (got = ::pread(descriptor(), block.data(), block.size(), static_cast<off_t>(bytes.size()))) > 0;) {
      bytes.append(block.data(), static_cast<std::size_t>(got));
    }
    return bytes;
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Closer> file_;
};

pid_t spawnDot(std::string_view format, const std::array<ScratchFile, 3>& streams) {
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  int number = 0;
  for (const ScratchFile& stream : streams) ::posix_spawn_file_actions_adddup2(&actions, stream.descriptor(), number++);
  std::string program = "dot";
  std::string flag = fmt::format("-T{}", format);
  const std::array<char*, 3> arguments = {program.data(), flag.data(), nullptr};
  pid_t child = 0;
  const int cause = ::posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  ::posix_spawn_file_actions_destroy(&actions);
  if (cause == ENOENT) {
    wrongCall(
        "a picture needs Graphviz, and its program 'dot' isn't on PATH: install the package 'graphviz', or use "
        "--format dot");
  }
  if (cause != 0) wrongCall(fmt::format("can't run Graphviz's 'dot': {}", std::strerror(cause)));
  return child;
}

}  // namespace

std::string dotString(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    if (letter == '&') {
      quoted += "&amp;";
    } else if (letter == '\n') {
      quoted += "\\n";
    } else {
      quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return quoted + '"';
}

std::string pictureFormatOf(std::string_view path) {
  for (std::string format : {"svg", "png", "jpg", "jpeg", "gif", "pdf"}) {
    if (asciiLower(path).ends_with('.' + format)) return format;
  }
  return {};
}

std::string runGraphviz(std::string_view dot, std::string_view format) {
  const std::array<ScratchFile, 3> streams = {ScratchFile(dot), ScratchFile(), ScratchFile()};
  const pid_t child = spawnDot(format, streams);
  int status = 0;
  while (::waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFEXITED(status) && WEXITSTATUS(status) == 0) return markedAsDiagram(streams[1].contents());
  const std::string complaint = streams[2].contents();
  wrongCall(fmt::format("Graphviz's 'dot' failed{}{}", complaint.empty() ? "" : ": ",
                        complaint.substr(0, complaint.find('\n'))));
}

}  // namespace fabula::cli
