#pragma once

#include <functional>
#include <utility>

#include "vm/support/id.hpp"

namespace fabula {

/// Counts the work of a long computation, in units of a few nanoseconds, and lets its owner stop it on the way.
class Effort {
 public:
  /// Is told the work so far. It stops the computation by throwing.
  using Check = std::function<void(u64)>;

  Effort() = default;
  explicit Effort(Check check) : check_(std::move(check)) {}

  u64 total() const { return total_; }
  void operator+=(u64 work) { total_ += work; }
  void restart() { total_ = checked_ = 0; }

  /// For the places at which the computation can be left. It checks about once a millisecond.
  void poll() {
    if (total_ - checked_ < kBetweenChecks) return;
    checked_ = total_;
    if (check_) check_(total_);
  }

  /// For work that can be stopped like this one, but doesn't count. This one must outlive it.
  Effort uncounted() const {
    return check_ ? Effort([this](u64) { check_(total_); }) : Effort();
  }

 private:
  static constexpr u64 kBetweenChecks = 200'000;

  Check check_;
  u64 total_ = 0, checked_ = 0;
};

}  // namespace fabula
