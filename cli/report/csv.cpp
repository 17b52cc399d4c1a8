#include "cli/report/csv.hpp"

#include <algorithm>

namespace fabula::cli {
namespace {

/// Apostrophes that a text starts with don't count, so that taking one off is never wrong.
bool looksLikeFormula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

void appendCsvRow(std::string& out, std::initializer_list<std::string_view> cells) {
  for (const std::string_view& cell : cells) {
    if (&cell != cells.begin()) out += ',';
    // Where a spreadsheet splits at semicolons or tabs too, a bare one would start a cell that nothing guards.
    const bool quotes =
        cell.find_first_of(",;\t\"\n\r") != std::string_view::npos || cell.starts_with(' ') || cell.ends_with(' ');
    if (quotes) out += '"';
    if (looksLikeFormula(cell)) out += '\'';
    for (const char sign : cell) out.append(sign == '"' ? 2 : 1, sign);
    if (quotes) out += '"';
  }
  out += '\n';
}

CsvCell CsvReader::cell() {
  if (padded && !cells_.empty() && text_.substr(at_).starts_with(' ')) ++at_;
  CsvCell cell{.begin = static_cast<u32>(at_)};
  for (bool quoted = text_.substr(at_).starts_with('"'); quoted;) {
    const std::size_t close = text_.find('"', at_ + 1);
    cell.unclosed = close == std::string_view::npos;
    cell.text += text_.substr(at_ + 1, close - at_ - 1);
    at_ = cell.unclosed ? text_.size() : close + 1;
    quoted = text_.substr(at_).starts_with('"');
    if (quoted) cell.text += '"';
  }
  for (; at_ < text_.size() && text_[at_] != separator_ && text_[at_] != '\n'; ++at_) cell.text += text_[at_];
  cell.end = static_cast<u32>(at_);
  if (cell.text.starts_with('\'') && looksLikeFormula(cell.text)) cell.text.erase(0, 1);
  return cell;
}

bool CsvReader::next() {
  if (at_ >= text_.size()) return false;
  ++number_;
  cells_.clear();
  do cells_.push_back(cell());
  while (at_ < text_.size() && text_[at_++] == separator_);
  return true;
}

}  // namespace fabula::cli
