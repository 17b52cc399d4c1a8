#pragma once

#include <string>
#include <string_view>

#include "vm/bytecode/history.hpp"
#include "vm/support/checksum.hpp"

namespace fabula {

/// As in PNG, the magic shows a transfer that changed line ends or cut the eighth bit.
inline constexpr FileFormat kModuleFormat{
    .magic = "\211FBC\r\n\032\n", .noun = "module", .version = ModuleHistory::kPresent};

enum class SourceText : bool { Dropped, Kept };

/// The bytes of a `.fbc`. Equal modules give equal bytes, on every machine.
std::string writeModule(const Module& module, SourceText sources = SourceText::Dropped);

/// Reads and verifies. Throws FormatError.
Module readModule(std::string_view file);

}  // namespace fabula
