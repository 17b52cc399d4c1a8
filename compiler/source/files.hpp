#pragma once

#include <optional>
#include <string>

#include "vm/support/id.hpp"

namespace fabula {

/// A file's bytes, or the first `limit` of them. A failure reads like "can't read 'a.adv': No such file or directory".
std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit = ~u64{0});

}  // namespace fabula
