#pragma once

#include <optional>
#include <string>

#include "cli/console/output.hpp"
#include "compiler/system/files.hpp"

namespace fabula::cli {

/// The framing that both of the editors' protocols have, on standard input and output: a `Content-Length` header, a
/// blank line, a body.
class Channel {
 public:
  explicit Channel(Output& out) : out_(out) {}

  static constexpr int kForEver = -1;

  /// The next body. Nothing at the input's end, or after so long a silence. Throws CommandError for a broken header,
  /// after which nothing can be told apart.
  std::optional<std::string> receive(int milliseconds);
  void send(std::string_view body);
  /// The input has ended, though `receive` may still have bodies to give.
  bool isClosed() const { return closed_; }

 private:
  std::optional<std::string> takeBody();

  Output& out_;
  os::Reader input_{os::kStandardInput};
  std::string unread_;
  bool closed_ = false;
};

}  // namespace fabula::cli
