#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "vm/support/id.hpp"

/// RFC 4180, as spreadsheets read and write it. A cell that one would take for a formula has an apostrophe before it
/// in the file.
namespace fabula::cli {

void appendCsvRow(std::string& out, std::initializer_list<std::string_view> cells);

struct CsvCell {
  std::string text;
  u32 begin = 0, end = 0;  ///< Its bytes in the file.
  bool unclosed = false;   ///< Its quote never ends.
};

class CsvReader {
 public:
  /// The text's lines end in LF, and it outlives the reader.
  CsvReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  bool padded = false;  ///< A space follows each separator, and is no part of the cell.

  /// Moves to the next row. False at the end.
  bool next();
  const std::vector<CsvCell>& cells() const { return cells_; }
  /// From 1, as a spreadsheet shows it.
  u32 number() const { return number_; }

 private:
  CsvCell cell();

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  u32 number_ = 0;
  std::vector<CsvCell> cells_;
};

}  // namespace fabula::cli
