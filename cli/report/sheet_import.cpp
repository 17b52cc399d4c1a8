#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "cli/report/csv.hpp"
#include "cli/report/sheet.hpp"
#include "compiler/source/names.hpp"
#include "compiler/source/utf8.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {
namespace {

/// What a spreadsheet leaves of a text that it took for a formula.
constexpr std::array<std::string_view, 6> kFormulaErrors = {"#NAME?",  "#VALUE!", "#REF!",
                                                            "#ERROR!", "Err:501", "Err:509"};

std::string_view withoutEdgeSpaces(std::string_view text) {
  std::size_t begin = text.size(), end = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto [sign, length] = utf8::decode(text, at);
    const std::size_t next = at + std::max(length, 1U);
    if (sign > ' ' && (sign < 0x80 || !utf8::isSpace(sign))) begin = std::min(begin, at), end = next;
    at = next;
  }
  return text.substr(begin, std::max(begin, end) - begin);
}

/// Without what a spreadsheet's corrections change: the kinds of spaces, quotes, dashes and dots.
std::string plainlyTyped(std::string_view written) {
  const std::string_view text = withoutEdgeSpaces(written);
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    const auto [sign, length] = utf8::decode(text, at);
    if (sign == U'…') {
      plain += "...";
    } else if (sign == '"' || utf8::isCurlyQuote(sign)) {
      plain += '\'';
    } else {
      utf8::append(plain, sign == U'–' || sign == U'—' ? '-' : sign >= 0x80 && utf8::isSpace(sign) ? ' ' : sign);
    }
    at += std::max(length, 1U);
  }
  return plain;
}

struct SheetColumns {
  std::size_t id = 0, text = 0, translation = 0, count = 0;
};

class SheetImporter {
 public:
  SheetImporter(const SourceFile& sheet, const ir::Program& program, lines::Catalog& catalog, Diagnostics& diagnostics)
      : sheet_(sheet), program_(program), catalog_(catalog), diagnostics_(diagnostics), rows_(sheet.text(), ',') {}

  SheetImport run() {
    if (!findHeader()) return {};
    for (const LineId id : program_.story) ids_.emplace(program_.module.wording.lines[id].id, id);
    for (const LineId id : program_.story) {
      if (!program_.lines[id].formerId.empty()) ids_.emplace(program_.lines[id].formerId, id);
    }
    while (rows_.next()) row();
    return std::move(result_);
  }

 private:
  Diagnostic& refuse(const CsvCell& cell, std::string_view why) {
    return diagnostics_.report(Code::BadTranslation, sheet_.span(cell.begin, cell.unclosed ? cell.begin + 1 : cell.end),
                               fmt::format("row {}: {}", rows_.number(), why));
  }

  /// Past the cells if there is none.
  std::size_t columnNamed(std::string_view name, std::size_t from = 0) const {
    const std::vector<CsvCell>& cells = rows_.cells();
    while (from < cells.size() && asciiLower(withoutEdgeSpaces(cells[from].text)) != name) ++from;
    return from;
  }
  bool isHeader() const { return std::max(columnNamed("id"), columnNamed("translation")) < rows_.cells().size(); }

  /// The separator is the one that gives a header.
  bool findHeader() {
    for (const char separator : {',', ';', '\t'}) {
      for (rows_ = CsvReader(sheet_.text(), separator); rows_.next();) {
        if (!isHeader()) continue;
        columns_ = {columnNamed("id"), columnNamed("text"), columnNamed("translation"), rows_.cells().size()};
        rows_.padded = std::all_of(rows_.cells().begin() + 1, rows_.cells().end(),
                                   [](const CsvCell& each) { return each.text.starts_with(' '); });
        const std::size_t second = columnNamed("translation", columns_.translation + 1);
        if (second < columns_.count)
          refuse(rows_.cells()[second], "there are two columns 'translation'").suggest("rename one of them");
        return second >= columns_.count;
      }
    }
    diagnostics_.report(Code::BadTranslation, sheet_.span(0, 0), "no row names the columns 'id' and 'translation'")
        .suggest("keep the header that 'fabula text sheet' writes, and save the sheet as CSV");
    return false;
  }

  const CsvCell& cell(std::size_t column) const {
    return column < std::min(columns_.count, rows_.cells().size()) ? rows_.cells()[column] : noCell_;
  }

  bool isWhole() {
    const std::vector<CsvCell>& cells = rows_.cells();
    if (cells.back().unclosed) {
      refuse(cells.back(), "this quote is never closed").suggest("the file may have been cut short");
      return false;
    }
    for (std::size_t at = columns_.count; at < cells.size(); ++at) {
      if (withoutEdgeSpaces(cells[at].text).empty()) continue;
      refuse(cells[at], "this row has more cells than the header")
          .suggest("put a text that holds a separator in quotes, or give this column a name");
      return false;
    }
    return true;
  }

  void row() {
    const CsvCell& translation = cell(columns_.translation);
    if (!isWhole() || withoutEdgeSpaces(translation.text).empty() || isHeader()) return;
    const std::string_view written = withoutEdgeSpaces(cell(columns_.id).text);
    const auto found = ids_.find(written);
    if (written.empty()) {
      refuse(translation, "this translation has no id");
    } else if (found == ids_.end()) {
      refuse(cell(columns_.id), fmt::format("the game has no line {}", quoted(written)))
          .suggest(std::ranges::binary_search(program_.retiredIds, written)
                       ? "it has been removed since: remove the row too"
                       : "an id must stay as the sheet had it");
    } else if (const auto [first, isNew] = seen_.try_emplace(found->second.index, rows_.number(), translation.text);
               isNew) {
      take(found->second, translation);
    } else if (first->second.second != translation.text) {
      refuse(translation,
             fmt::format("row {} has another translation of the line {}", first->second.first, quoted(written)));
    }
  }

  void take(LineId id, const CsvCell& translation) {
    const std::string &source = program_.lines[id].text, &text = cell(columns_.text).text;
    const bool current = catalog_.standing(id) == lines::Catalog::Standing::Translated;
    if (std::ranges::count(kFormulaErrors, translation.text) > 0 && translation.text != source) {
      refuse(translation, "the spreadsheet took this translation for a formula")
          .suggest("type it again, with an apostrophe before it");
    } else if (!text.empty() && text != source && plainlyTyped(text) != plainlyTyped(source)) {
      result_.outdatedRows.push_back(rows_.number());
      if (!current) catalog_.translate(id, translation.text, text);
    } else if (const auto fault = lines::compileTranslation(program_, id, translation.text).fault) {
      refuse(translation, fault->message).suggest(fault->suggestion);
    } else if (!current || catalog_.translation(id) != translation.text) {
      catalog_.translate(id, translation.text, source);
      ++result_.taken;
    }
  }

  const SourceFile& sheet_;
  const ir::Program& program_;
  lines::Catalog& catalog_;
  Diagnostics& diagnostics_;
  CsvReader rows_;
  SheetColumns columns_;
  const CsvCell noCell_;
  std::unordered_map<std::string_view, LineId> ids_;
  std::unordered_map<u32, std::pair<u32, std::string>> seen_;  ///< By line: its row and translation.
  SheetImport result_;
};

}  // namespace

SheetImport importSheet(const SourceFile& sheet, const ir::Program& program, lines::Catalog& catalog,
                        Diagnostics& diagnostics) {
  return SheetImporter(sheet, program, catalog, diagnostics).run();
}

}  // namespace fabula::cli
