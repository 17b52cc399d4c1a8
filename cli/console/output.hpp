#pragma once

#include <string>
#include <string_view>

#include "cli/console/status.hpp"

namespace fabula::cli {

enum class Style { Bold, Faint, Red, Green, Yellow, Cyan };

/// A buffered stream to a file descriptor.
class Output {
 public:
  /// With `results`, this is the stream for messages: it isn't buffered, flushes `results` first so that the two keep
  /// their order, and lets a failed write pass.
  explicit Output(int descriptor, Output* results = nullptr);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  /// These three throw CommandError at the first write that fails.
  void write(std::string_view text);
  void line(std::string_view text = {});
  void flush();

  bool isTerminal() const { return terminal_; }
  bool colour() const { return colour_; }
  /// The text in this style, if the stream has colour.
  std::string paint(std::string_view text, Style style) const;
  /// In cells: the terminal's, or else 80.
  std::size_t width() const;

 private:
  /// Gives the cause of a failure, or 0.
  int drain();

  int descriptor_;
  Output* results_;
  bool terminal_;
  bool colour_;
  int failure_ = 0;
  bool reported_ = false;
  std::string buffer_;
};

/// Results go to `out`, and everything else to `err`.
struct Console {
  Output out{1};
  Output err{2, &out};

  /// "fabula: error: MESSAGE".
  void error(std::string_view message);
  /// Writes a result whole: to the file, or to `out` if the path is empty or "-". Throws CommandError.
  void deliver(const std::string& path, std::string_view bytes);
};

/// "1 test", "2 tests".
std::string counted(std::size_t count, std::string_view noun);

/// Breaks lines between words, so that they fit `width` cells where they can. The text starts at the cell `column`, and
/// later lines are indented by `indent`.
std::string wrapped(std::string_view text, std::size_t width, std::size_t column = 0, std::size_t indent = 0);

}  // namespace fabula::cli
