#pragma once

#include "vm/bytecode/module.hpp"
#include "vm/support/history.hpp"

namespace fabula {

/// Always held the sources' text, and so no checksums.
struct ModuleVersion1 {
  static void fields(ModuleFile& file, auto visit) { visit(file.path, file.text, file.library); }
  static void upgrade(Module& module) {
    for (ModuleFile& file : module.files) file.checksum = sourceChecksum(file.text);
  }
};

using ModuleHistory = History<ModuleVersion1>;

}  // namespace fabula
