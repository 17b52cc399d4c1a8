#include "vm/economy/workers.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace fabula::economy {
namespace {

/// The work that repays starting a thread, and the work that repays waking one, which has a cold cache.
constexpr u64 kNanosecondsToStart = 150'000, kNanosecondsToWake = 70'000;
constexpr u32 kMostThreads = 64;

}  // namespace

class Workers::Pool {
 public:
  ~Pool() {
    {
      const std::lock_guard lock(mutex_);
      closing_ = true;
    }
    wake_.notify_all();
    for (std::thread& thread : threads_) thread.join();
  }

  void run(u32 threads, u32 count, const void* task, Call call) {
    grow(threads - 1);
    {
      const std::lock_guard lock(mutex_);
      job_ = {task, call, count};
      next_ = 0;
      seats_ = threads - 1;
    }
    wake_.notify_all();
    work(0);
    // A thread that hasn't woken by now isn't waited for.
    std::unique_lock lock(mutex_);
    seats_ = 0;
    lock.unlock();
    for (int turn = 0; turn < kSpins && busy_ != 0; ++turn) std::this_thread::yield();
    lock.lock();
    idle_.wait(lock, [&] { return busy_ == 0; });
  }

 private:
  /// The last task usually ends sooner than a sleeper could be woken.
  static constexpr int kSpins = 200;

  struct Job {
    const void* task = nullptr;
    Call call = nullptr;
    u32 count = 0;
  };

  void grow(u32 helpers) {
    try {
      while (threads_.size() < helpers && !refused_) threads_.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      refused_ = true;  // Those that there are do all the work.
    }
  }

  void work(u32 worker) {
    for (u32 index = next_++; index < job_.count; index = next_++) job_.call(job_.task, index, worker);
  }

  void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      wake_.wait(lock, [&] { return closing_ || seats_ > 0; });
      if (closing_) return;
      const u32 worker = seats_--;
      ++busy_;
      lock.unlock();
      work(worker);
      lock.lock();
      seats_ = 0;
      if (--busy_ == 0) idle_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_, idle_;
  std::vector<std::thread> threads_;
  Job job_;
  std::atomic<u32> next_ = 0, busy_ = 0;
  u32 seats_ = 0;
  bool closing_ = false, refused_ = false;
};

Workers::Workers() = default;
Workers::~Workers() = default;

u32 Workers::worth(u64 nanoseconds) {
  const u64 wanted = nanoseconds / (pool_ ? kNanosecondsToWake : kNanosecondsToStart);
  if (wanted < 2) return 1;
  if (limit_ == 0) limit_ = std::max(1U, std::thread::hardware_concurrency());
  return static_cast<u32>(std::min<u64>({wanted, limit_, kMostThreads}));
}

void Workers::share(u32 threads, u32 count, const void* task, Call call) {
  if (!pool_) pool_ = std::make_unique<Pool>();
  pool_->run(std::min(threads, count), count, task, call);
}

}  // namespace fabula::economy
