#pragma once

#include <memory>

#include "vm/support/id.hpp"

namespace fabula::economy {

/// Threads that share out independent tasks. None exists until there has been enough work to repay waking it.
class Workers {
 public:
  Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers();

  /// Zero for one a core.
  void setLimit(u32 threads) { limit_ = threads; }

  /// How many threads, the caller's included, are worth using on work of about so many nanoseconds.
  u32 worth(u64 nanoseconds);

  /// Calls `task(index, worker)` for each index below `count`, with `worker` below `threads`. Tasks don't throw.
  template <class Task>
  void run(u32 threads, u32 count, const Task& task) {
    if (threads > 1 && count > 1) {
      share(threads, count, &task,
            [](const void* erased, u32 index, u32 worker) { (*static_cast<const Task*>(erased))(index, worker); });
    } else {
      for (u32 index = 0; index < count; ++index) task(index, 0);
    }
  }

  /// Calls `task(begin, end)` on runs of the indexes below `count`, each of which takes about so many nanoseconds.
  template <class Task>
  void runOver(std::size_t count, u64 nanosecondsEach, const Task& task) {
    const u32 threads = worth(count * nanosecondsEach), runs = threads > 1 ? 4 * threads : 1;
    run(threads, runs, [&](u32 index, u32) { task(count * index / runs, count * (index + 1) / runs); });
  }

 private:
  using Call = void (*)(const void* task, u32 index, u32 worker);
  class Pool;

  void share(u32 threads, u32 count, const void* task, Call call);

  u32 limit_ = 0;
  std::unique_ptr<Pool> pool_;
};

}  // namespace fabula::economy
