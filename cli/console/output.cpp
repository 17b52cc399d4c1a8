#include "cli/console/output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "compiler/source/utf8.hpp"
#include "compiler/system/files.hpp"
#include "compiler/system/terminal.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

constexpr std::size_t kBufferSize = std::size_t{64} << 10;

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::size_t cellsOf(std::string_view text) {
  std::size_t cells = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto [codePoint, length] = utf8::decode(text, at);
    at += std::max(length, 1U);
    cells += codePoint < 0x80 ? 1 : static_cast<std::size_t>(utf8::width(codePoint));
  }
  return cells;
}

}  // namespace

Output::Output(int descriptor, Output* results)
    : descriptor_(descriptor),
      results_(results),
      terminal_(os::isTerminal(descriptor)),
      escapes_(terminal_ && os::enableEscapes(descriptor)),
      colour_(escapes_ && environment("NO_COLOR").empty() && environment("TERM") != "dumb") {}

void Output::write(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= kBufferSize || results_ != nullptr || (terminal_ && text.ends_with('\n'))) flush();
}

void Output::line(std::string_view text) {
  buffer_ += text;
  write("\n");
}

void Output::flush() {
  if (results_ != nullptr) {
    results_->drain();
    drain();
  } else if (const int cause = drain(); cause != 0 && !std::exchange(reported_, true)) {
    // A reader that has gone, as `head` does, has had all that it wanted.
    wrongCall(cause == EPIPE ? "" : fmt::format("can't write the output: {}", std::strerror(cause)));
  }
}

int Output::drain() {
  send(buffer_);
  buffer_.clear();
  return failure_;
}

int Output::send(std::string_view bytes) { return terminal_ ? sendRaw(forTerminal(bytes)) : sendRaw(bytes); }

void Output::eraseLine() {
  flush();
  if (terminal_) sendRaw(escapes_ ? "\r\x1B[K" : "\n");
}

int Output::sendRaw(std::string_view bytes) {
  if (failure_ == 0 && !os::writeAll(descriptor_, bytes)) failure_ = errno;
  return failure_;
}

std::string Output::paint(std::string_view text, Style style) const {
  return colour_ ? styled(text, style) : std::string(text);
}

std::size_t Output::width() const {
  const std::size_t cells = terminal_ ? os::terminalWidth(descriptor_) : 0;
  return cells > 0 ? cells : 80;
}

void Console::error(std::string_view message) {
  err.line(fmt::format("{} {} {}", err.paint("fabula:", Style::Bold), err.paint("error:", Style::Red), message));
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string clipped(std::string_view text, std::string_view mark, std::size_t length) {
  const std::size_t cut = codePointOffset(text, length);
  return std::string(text.substr(0, cut)).append(cut < text.size() ? mark : "");
}

std::string wrapped(std::string_view text, std::size_t width, std::size_t column, std::size_t indent) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = std::min(text.find_first_not_of(' ', at), text.size());
    const std::size_t end = std::min(text.find_first_of(" \n", start), text.size());
    const std::size_t cells = cellsOf(text.substr(start, end - start));
    if (start > at && column > indent && column + (start - at) + cells > width) {
      result.append("\n").append(indent, ' ');
      column = indent;
      at = start;
    }
    result += text.substr(at, end - at);
    column += start - at + cells;
    at = end;
    if (at < text.size() && text[at] == '\n') {
      result.append("\n").append(indent, ' ');
      column = indent;
      ++at;
    }
  }
  return result;
}

}  // namespace fabula::cli
