#pragma once

#include <cstddef>
#include <functional>

namespace fabula {

std::size_t availableThreads();

/// Calls `work(index, thread)` for each index below `count`, on up to `threads` threads, the caller's among them. If a
/// call throws, so does this, once all have stopped.
void forEachInParallel(std::size_t count, std::size_t threads,
                       const std::function<void(std::size_t, std::size_t)>& work);

}  // namespace fabula
