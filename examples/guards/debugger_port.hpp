// Where `fabula dap` can attach. The runtime knows no sockets: an engine hands it any stream. These are POSIX's.
#pragma once

#include <arpa/inet.h>
#include <fabula/fabula.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

class DebuggerPort {
 public:
  /// On this machine alone, since whoever connects can read the game and stop it. With 0, the system picks the port.
  explicit DebuggerPort(uint16_t port) : listener_(socket(AF_INET, SOCK_STREAM, 0)) {
    const int on = 1;
    setsockopt(listener_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    if (bind(listener_, generic, size) != 0 || listen(listener_, 1) != 0 ||
        getsockname(listener_, generic, &size) != 0 || fcntl(listener_, F_SETFL, O_NONBLOCK) != 0) {
      throw std::system_error(errno, std::generic_category(), "can't listen for a debugger");
    }
    port_ = ntohs(address.sin_port);
  }
  DebuggerPort(const DebuggerPort&) = delete;
  ~DebuggerPort() {
    close(peer_);
    close(listener_);
  }

  uint16_t port() const { return port_; }

  /// Once in each frame.
  void poll(FabulaVM* vm) {
    const int caller = fabula_is_recording(vm) ? -1 : accept(listener_, nullptr, nullptr);
    if (caller < 0) return;
    close(peer_);
    peer_ = caller;
    unsent_.clear();
    const int on = 1;
    setsockopt(peer_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    fabula_attach(vm, gather, sendAndWait, this);
  }

 private:
  static bool gather(void* user, const void* bytes, size_t size) {
    static_cast<DebuggerPort*>(user)->unsent_.append(static_cast<const char*>(bytes), size);
    return true;
  }

  static int sendAndWait(void* user) {
    DebuggerPort& self = *static_cast<DebuggerPort*>(user);
    for (ssize_t sent = 0; !self.unsent_.empty(); self.unsent_.erase(0, sent)) {
      sent = send(self.peer_, self.unsent_.data(), self.unsent_.size(), MSG_NOSIGNAL);
      if (sent < 0) return -1;
    }
    unsigned char byte = 0;
    return recv(self.peer_, &byte, 1, 0) == 1 ? byte : -1;
  }

  int listener_, peer_ = -1;
  uint16_t port_ = 0;
  std::string unsent_;
};
