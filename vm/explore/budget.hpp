#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "vm/support/id.hpp"

namespace fabula::explore {

/// Ends a search before it has an answer.
struct Stop {
  enum class Cause : u8 {
    Exhausted,  ///< The time or the memory: nothing more is tried.
    TooLarge,   ///< For this kind of search.
    Unsuited,   ///< Strict timing may do better.
    Needless,   ///< Another has the answer.
  };
  Cause cause;
  std::string reason;
};

[[noreturn]] inline void unsuited(std::string reason) { throw Stop{Stop::Cause::Unsuited, std::move(reason)}; }

struct Progress {
  u64 positions = 0;  ///< Those that a search has visited one by one.
  u64 movesRun = 0;
  u64 bytes = 0;
  bool overtime = false;  ///< The search has been stopped, and only looks for plays.
};

inline constexpr i64 kMillisecondOfWork = 100'000;

/// The time and memory of one verification.
class Budget {
 public:
  Budget(std::function<bool(const Progress&)> proceed, u64 maxBytes)
      : proceed_(std::move(proceed)), maxBytes_(maxBytes) {}

  /// Counts work, in units of about 10 ns. Throws Stop.
  void spend(i64 work) {
    if ((untilCheck_ -= work) < 0) check();
  }
  i64 worked() const { return allowed_ - untilCheck_; }
  /// A search calls this where another could run. Throws Stop.
  void pause() {
    if (whilePaused && !overtime_ && worked() >= nextPause_) {
      nextPause_ = worked() + kMillisecondOfWork;
      // It may replace itself.
      const std::function<void()> call = whilePaused;
      call();
    }
  }
  /// Before so much more memory is taken. Some is kept for the overtime. Throws Stop.
  void require(u64 bytes) const {
    if (progress.bytes + bytes <= usable() - (overtime_ ? 0 : std::min(maxBytes_ / 4, kOvertimeBytes))) return;
    const std::string size =
        maxBytes_ >> 20 != 0 ? std::to_string(maxBytes_ >> 20) + " MiB" : std::to_string(maxBytes_) + " bytes";
    throw Stop{Stop::Cause::Exhausted, "the search needs more than its " + size + " of memory"};
  }
  u64 maxBytes() const { return maxBytes_; }
  u64 bytesLeft() const { return usable() - progress.bytes; }
  /// After a Stop, allows a little more work, to write down what has been found.
  void allowOvertime() {
    overtime_ = true;
    overtimeEnds_ = worked() + kOvertime;
    allow(kBetweenChecks);
  }

  /// For work that is no part of the search, and may go on for a little while after it.
  bool hasOvertimeLeft() const {
    return !proceed_ || proceed_({progress.positions, progress.movesRun, progress.bytes, true});
  }

  Progress progress;
  std::function<void()> whilePaused;

 private:
  static constexpr i64 kBetweenChecks = 200'000, kOvertime = 80'000'000;
  static constexpr u64 kProgramBytes = 16 << 20, kOvertimeBytes = 256 << 20;

  u64 usable() const { return maxBytes_ - std::min(maxBytes_ / 8, kProgramBytes); }
  void allow(i64 work) {
    allowed_ = worked() + work;
    untilCheck_ = work;
  }
  void check() {
    const bool goesOn = overtime_ ? worked() < overtimeEnds_ && hasOvertimeLeft() : !proceed_ || proceed_(progress);
    allow(goesOn || !overtime_ ? kBetweenChecks : 0);
    if (!goesOn) throw Stop{Stop::Cause::Exhausted, "the time ran out"};
  }

  std::function<bool(const Progress&)> proceed_;
  u64 maxBytes_;
  i64 allowed_ = 0, untilCheck_ = 0, nextPause_ = 0, overtimeEnds_ = 0;
  bool overtime_ = false;
};

/// Memory that counts against a budget for as long as its holder lives.
class Account {
 public:
  explicit Account(Budget& budget) : budget_(budget) {}
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;
  ~Account() { budget_.progress.bytes -= bytes_; }

  /// While a table grows, its old self is there too, and takes `briefly` more. Throws Stop.
  void take(u64 bytes, u64 briefly = 0) {
    budget_.require(bytes + briefly);
    bytes_ += bytes;
    budget_.progress.bytes += bytes;
  }
  /// Makes room for so many more items.
  template <class Vector>
  void reserve(Vector& items, std::size_t more) {
    if (items.size() + more <= items.capacity()) return;
    const std::size_t capacity = items.size() + items.size() / 2 + more + 64;
    take((capacity - items.capacity()) * sizeof(items[0]), items.size() / 2 * sizeof(items[0]));
    items.reserve(capacity);
  }

 private:
  Budget& budget_;
  u64 bytes_ = 0;
};

inline u64 mixHash(u64 hash, u64 word) {
  hash = (hash ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

}  // namespace fabula::explore
