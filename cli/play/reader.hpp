#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cli/play/mistake.hpp"
#include "compiler/system/files.hpp"

namespace fabula::cli {

/// Gives the lines of a play file or a pipe, in whichever encoding and with whichever line ends they were saved. A
/// file is read and checked whole. Of a pipe it never waits for more than the line that it gives.
class PlayReader {
 public:
  /// "-" is standard input. Throws CommandError if it can't be read.
  explicit PlayReader(const std::string& path);
  PlayReader(std::string name, std::string bytes);
  PlayReader(const PlayReader&) = delete;
  PlayReader& operator=(const PlayReader&) = delete;

  /// Called before each read that may have to wait: the moment to flush what has been written.
  std::function<void()> beforeWaiting;

  /// Moves on to the next line; false at the end. Throws PlayError for what isn't text, after which no line follows,
  /// and CommandError if reading fails.
  bool next();
  /// Moves on past blank lines and comments, and then past the next line if it is wanted. Otherwise that isn't lost.
  bool nextIf(const std::function<bool(const std::string&)>& wanted);
  /// Likewise for a `roll`.
  std::optional<i64> nextRoll();
  /// The next line that isn't blank, without moving past it. Null at the end, and if a pipe's writer falls silent
  /// first: it may be waiting for this program.
  const std::string* peek();

  /// A pipe ends with the lines that have come by now, since its writer may be waiting for this program to end.
  void stopWaiting();

  const std::string& line() const { return line_; }
  u32 number() const { return number_; }
  const std::string& name() const { return name_; }
  bool isPipe() const { return pipe_.has_value(); }
  /// False only if it is certain that the text isn't there, in any letter case.
  bool mayHold(std::string_view lowerCase) const;

  /// For a mistake in the current line.
  std::string render(const PlayMistake& mistake, bool colour) const;

 private:
  void takeWhole(std::string bytes);
  bool readMore();
  /// Whether so many bytes that haven't been given yet are there, or come.
  bool has(std::size_t count);
  char32_t unitAt(std::size_t offset) const;
  /// Whether the next line, or the end, can be had with only a short wait.
  bool lineComes();
  bool nextOfPipe();
  bool nextOfFile();

  std::string name_;
  os::Descriptor file_;
  std::optional<os::Reader> pipe_;
  std::string bytes_;
  std::size_t at_ = 0;
  std::string byteOrderMark_;  ///< Of a pipe in UTF-16.
  bool afterReturn_ = false;
  bool ended_ = false;
  bool held_ = false;  ///< `next` gives the current line again.
  std::optional<PlayMistake> unreadable_;
  std::string line_;
  u32 number_ = 0;
};

}  // namespace fabula::cli
