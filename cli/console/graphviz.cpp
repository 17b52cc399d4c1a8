#include "cli/console/graphviz.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "cli/console/file_kinds.hpp"
#include "cli/console/status.hpp"
#include "compiler/system/process.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {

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
  const std::optional<os::Filtered> run = os::runFilter("dot", fmt::format("-T{}", format), dot);
  if (!run && errno == ENOENT) {
    wrongCall(
        "a picture needs Graphviz, and its program 'dot' isn't on PATH: install the package 'graphviz', or use "
        "--format dot");
  }
  if (!run) wrongCall(fmt::format("can't run Graphviz's 'dot': {}", std::strerror(errno)));
  if (run->succeeded) return markedAsDiagram(run->output);
  const std::string& complaint = run->complaints;
  wrongCall(fmt::format("Graphviz's 'dot' failed{}{}", complaint.empty() ? "" : ": ",
                        complaint.substr(0, complaint.find_first_of("\r\n"))));
}

}  // namespace fabula::cli
