#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace fabula::economy {

/// A stack of buffers that keep their memory from frame to frame, so that a steady game allocates nothing.
class Scratch {
 public:
  /// Gives back all that was taken since it was made.
  class Scope {
   public:
    explicit Scope(Scratch& scratch) : scratch_(scratch), used_(scratch.used_) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { scratch_.used_ = used_; }

   private:
    Scratch& scratch_;
    std::size_t used_;
  };

  /// The items are unset.
  template <class Item>
  std::span<Item> take(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<Item>);
    if (used_ == buffers_.size()) buffers_.emplace_back();
    Buffer& buffer = buffers_[used_++];
    if (const std::size_t wanted = count * sizeof(Item); buffer.size <= wanted) {
      buffer = {};
      buffer.bytes = std::make_unique_for_overwrite<std::byte[]>(wanted + wanted / 8 + 1);
      buffer.size = wanted + wanted / 8 + 1;
    }
    return {reinterpret_cast<Item*>(buffer.bytes.get()), count};
  }

  template <class Item>
  std::span<Item> filled(std::size_t count, Item value = {}) {
    const std::span<Item> items = take<Item>(count);
    std::fill(items.begin(), items.end(), value);
    return items;
  }

 private:
  struct Buffer {
    std::unique_ptr<std::byte[]> bytes;
    std::size_t size = 0;
  };
  std::vector<Buffer> buffers_;
  std::size_t used_ = 0;
};

}  // namespace fabula::economy
