#pragma once

#include <cstddef>

namespace fabula::os {

bool isTerminal(int descriptor);
/// Has a terminal obey escape codes, such as those for colours. False if it can't.
bool enableEscapes(int descriptor);
/// In cells, or 0 if that isn't known.
std::size_t terminalWidth(int descriptor);

}  // namespace fabula::os
