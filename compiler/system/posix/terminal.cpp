#include "compiler/system/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace fabula::os {

bool isTerminal(int descriptor) { return ::isatty(descriptor) == 1; }

bool enableEscapes(int) { return true; }

std::size_t terminalWidth(int descriptor) {
  winsize size{};
  return ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

}  // namespace fabula::os
