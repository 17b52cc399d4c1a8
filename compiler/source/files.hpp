#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/support/id.hpp"

namespace fabula {

/// A file's bytes, or the first `limit` of them. A failure reads like "can't read 'a.adv': No such file or directory".
std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit = ~u64{0});

/// Replaces the file whole or not at all, keeping its permissions and following links. A device or a pipe is written
/// in place.
bool writeFileAtomically(const std::string& path, std::string_view bytes, std::string& failure);

}  // namespace fabula
