#include "cli/rpc/channel.hpp"

#include <fmt/core.h>

#include <array>

#include "cli/console/quantities.hpp"
#include "cli/console/status.hpp"
#include "vm/support/text.hpp"

namespace fabula::cli {

std::optional<std::string> Channel::takeBody() {
  constexpr std::size_t kLongestHeader = 4096;
  constexpr i64 kLongestBody = 64 << 20;
  constexpr std::string_view kField = "content-length:";
  const std::size_t end = unread_.find("\r\n\r\n");
  if (end == std::string::npos && unread_.size() < kLongestHeader) return std::nullopt;
  const std::string header = asciiLower(std::string_view(unread_).substr(0, std::min(end, kLongestHeader))) + '\r';
  std::optional<i64> length;
  if (const std::size_t field = header.find(kField); field != std::string::npos && end != std::string::npos) {
    const std::size_t first = header.find_first_not_of(' ', field + kField.size());
    length = parseInteger(header.substr(first, header.find_first_of(" \r", first) - first));
  }
  if (!length || *length < 0 || *length > kLongestBody)
    wrongCall("a message from the editor lacks a fit Content-Length");
  const std::size_t start = end + 4;
  if (unread_.size() - start < static_cast<std::size_t>(*length)) return std::nullopt;
  std::string body = unread_.substr(start, *length);
  unread_.erase(0, start + *length);
  return body;
}

std::optional<std::string> Channel::receive(int milliseconds) {
  while (true) {
    if (std::optional<std::string> body = takeBody()) return body;
    if (closed_ || (milliseconds != kForEver && !input_.await(milliseconds))) return std::nullopt;
    std::array<char, 1 << 14> bytes{};
    const i64 count = input_.read(bytes);
    if (count > 0) unread_.append(bytes.data(), static_cast<std::size_t>(count));
    closed_ = count <= 0;
  }
}

void Channel::send(std::string_view body) {
  out_.write(fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
  out_.flush();
}

}  // namespace fabula::cli
