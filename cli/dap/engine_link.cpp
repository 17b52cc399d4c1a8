#include "cli/dap/engine_link.hpp"

#include <event2/util.h>
#include <fmt/core.h>

#include "cli/debugger/expressions.hpp"
#include "compiler/system/sockets.hpp"

namespace fabula::cli {
namespace {

class Connection final : public EngineLink {
 public:
  Connection() : socket_(static_cast<evutil_socket_t>(::socket(AF_INET, SOCK_STREAM, 0))) {}
  Connection(const Connection&) = delete;
  ~Connection() override { evutil_closesocket(socket_); }

  void open(u16 port) const {
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw DebugError(
          fmt::format("no engine listens at port {}: {}", port, evutil_socket_error_to_string(EVUTIL_SOCKET_ERROR())));
    const int on = 1;  // The engine waits for each single byte.
    ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, reinterpret_cast<const char*>(&on), sizeof on);
  }

  std::optional<std::string> receive(int milliseconds) override {
    constexpr int kMostBytes = 1 << 16;
    fd_set ready;
    FD_ZERO(&ready);
    FD_SET(socket_, &ready);
    timeval patience{.tv_usec = milliseconds * 1000L};
    if (::select(static_cast<int>(socket_ + 1), &ready, nullptr, nullptr, &patience) <= 0) return "";
    std::string bytes(kMostBytes, '\0');
    const auto count = ::recv(socket_, bytes.data(), kMostBytes, 0);
    if (count <= 0) return std::nullopt;
    bytes.resize(count);
    return bytes;
  }

  void release() override { ::send(socket_, "\n", 1, 0); }

 private:
  evutil_socket_t socket_;
};

}  // namespace

std::unique_ptr<EngineLink> connectToEngine(u16 port) {
  auto connection = std::make_unique<Connection>();
  connection->open(port);
  return connection;
}

}  // namespace fabula::cli
