#pragma once

#include <string>
#include <string_view>

#include "cli/console/destinations.hpp"
#include "cli/console/status.hpp"
#include "compiler/source/render.hpp"

namespace fabula::cli {

/// A buffered stream to a file descriptor. All that the program writes goes through one, so this is where control codes
/// are kept from a terminal.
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
  /// Writes at once. Gives the cause of a failure, or 0.
  int send(std::string_view bytes);
  /// On a terminal, wipes the line that the cursor is in.
  void eraseLine();

  bool isTerminal() const { return terminal_; }
  bool colour() const { return colour_; }
  /// The text in this style, if the stream has colour.
  std::string paint(std::string_view text, Style style) const;
  /// In cells: the terminal's, or else 80.
  std::size_t width() const;

 private:
  /// These give the cause of a failure, or 0.
  int drain();
  int sendRaw(std::string_view bytes);

  int descriptor_;
  Output* results_;
  bool terminal_;
  bool escapes_;
  bool colour_;
  int failure_ = 0;
  bool reported_ = false;
  std::string buffer_;
};

/// Results go to `out`, and everything else to `err`.
struct Console {
  Output out{1};
  Output err{2, &out};
  Destinations files{out};

  /// "fabula: error: MESSAGE".
  void error(std::string_view message);
};

/// "1 test", "2 tests".
std::string counted(std::size_t count, std::string_view noun);

template <class Texts>
std::string joined(const Texts& texts, std::string_view gap) {
  std::string text;
  for (const std::string_view each : texts) text.append(text.empty() ? "" : gap).append(each);
  return text;
}

/// Of a long text only its start, and then `mark`.
std::string clipped(std::string_view text, std::string_view mark = "...", std::size_t length = 200);

/// Breaks lines between words, so that they fit `width` cells where they can. The text starts at the cell `column`, and
/// later lines are indented by `indent`.
std::string wrapped(std::string_view text, std::size_t width, std::size_t column = 0, std::size_t indent = 0);

}  // namespace fabula::cli
