#include "compiler/source/parallel.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace fabula {
namespace {

/// Enough for the deepest nesting allowed, under the sanitizers too. std::thread can't choose it, and some systems give
/// a thread only 128 KiB.
constexpr std::size_t kStackBytes = std::size_t{16} << 20;
/// Each thread reserves address space for its stack and its heap, which may be capped.
constexpr std::size_t kMostThreads = 8;

struct Worker {
  std::function<void()> run;
  std::exception_ptr failure;
  pthread_t thread{};
  bool started = false;
};

void* runWorker(void* argument) {
  auto& worker = *static_cast<Worker*>(argument);
  try {
    worker.run();
  } catch (...) {
    worker.failure = std::current_exception();
  }
  return nullptr;
}

/// A thread that can't be had leaves its share to the others.
void start(Worker& worker) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return;
  worker.started = pthread_attr_setstacksize(&attributes, kStackBytes) == 0 &&
                   pthread_create(&worker.thread, &attributes, runWorker, &worker) == 0;
  pthread_attr_destroy(&attributes);
}

}  // namespace

std::size_t availableThreads() { return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, kMostThreads); }

void forEachInParallel(std::size_t count, std::size_t threads,
                       const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<Worker> workers(std::max<std::size_t>(threads, 1));
  for (std::size_t thread = 0; thread < workers.size(); ++thread) {
    workers[thread].run = [&, thread] {
      for (std::size_t index = next++; index < count; index = next++) work(index, thread);
    };
  }
  std::for_each(workers.begin() + 1, workers.end(), start);
  runWorker(workers.data());
  for (Worker& worker : workers) {
    if (worker.started) pthread_join(worker.thread, nullptr);
  }
  for (Worker& worker : workers) {
    if (worker.failure) std::rethrow_exception(worker.failure);
  }
}

}  // namespace fabula
