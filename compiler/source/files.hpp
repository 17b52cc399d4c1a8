#pragma once

#include <optional>
#include <string>

#include "vm/support/id.hpp"

namespace fabula {

/// Owns an open file, or none if the number is negative.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  /// Leaves errno as it is.
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }
  bool close();

 private:
  int number_;
};

/// A file's bytes, or the first `limit` of them. A failure reads like "can't read 'a.adv': No such file or directory".
std::optional<std::string> readFile(const std::string& path, std::string& failure, u64 limit = ~u64{0});

}  // namespace fabula
