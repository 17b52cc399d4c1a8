#pragma once

#include "compiler/text/catalog.hpp"

/// A game's lines as a table, for actors and translators.
namespace fabula::cli {

/// The catalog gives the column `translation`, in which a stale one is left out: whatever comes back there is in use.
std::string sheetAsCsv(const Analysis& analysis, const lines::Catalog& catalog);
std::string sheetAsHtml(const Analysis& analysis, const lines::Catalog& catalog);

struct SheetImport {
  std::size_t taken = 0;
  std::vector<u32> outdatedRows;  ///< Those whose line has been reworded since the sheet was made.
};

/// Puts a sheet's translations into the catalog. Reports each row that doesn't fit.
SheetImport importSheet(const SourceFile& sheet, const ir::Program& program, lines::Catalog& catalog,
                        Diagnostics& diagnostics);

}  // namespace fabula::cli
