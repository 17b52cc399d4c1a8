#include "cli/web/preview_server.hpp"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <fmt/core.h>

#include <csignal>
#include <memory>
#include <utility>

#include "cli/console/status.hpp"
#include "compiler/project/media.hpp"
#include "compiler/system/process.hpp"
#include "compiler/system/sockets.hpp"

namespace fabula::cli {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr std::string_view kEvents = "events";

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

Owned<evbuffer> bufferOf(std::string_view bytes) {
  Owned<evbuffer> buffer(evbuffer_new(), evbuffer_free);
  if (!buffer || evbuffer_add(buffer.get(), bytes.data(), bytes.size()) != 0) throw std::bad_alloc();
  return buffer;
}

void describeReply(evhttp_request* request, std::string_view type) {
  evkeyvalq* headers = evhttp_request_get_output_headers(request);
  evhttp_add_header(headers, "Content-Type", std::string(type).c_str());
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
}

void reply(evhttp_request* request, std::string_view type, std::string_view bytes) {
  describeReply(request, type);
  evhttp_send_reply(request, HTTP_OK, "OK", bufferOf(bytes).get());
}

/// Another site's page could otherwise read the game, by pointing its own name at this machine.
bool isAddressedToLoopback(evhttp_request* request) {
  const char* host = evhttp_request_get_host(request);
  return host != nullptr && (std::string_view(host) == kLoopback || asciiLower(host) == "localhost");
}

class PreviewServer {
 public:
  PreviewServer(const WebRuntime& runtime, const PreviewSetup& setup)
      : runtime_(runtime), setup_(setup), site_(setup.build()) {}

  void run() {
    constexpr timeval kBetweenLooks{.tv_usec = 200'000};
    constexpr int kLargestHeaders = 64 << 10;
    const Owned<evhttp> http(evhttp_new(loop_.get()), evhttp_free);
    evhttp_set_allowed_methods(http.get(), EVHTTP_REQ_GET);
    evhttp_set_max_headers_size(http.get(), kLargestHeaders);
    evhttp_set_max_body_size(http.get(), 0);
    evhttp_set_gencb(http.get(), onRequest, this);
    const u16 port = listen(http.get());

    const auto watch = [&](int signal, short kind, event_callback_fn callback, const timeval* period) {
      Owned<event> watched(event_new(loop_.get(), signal, kind, callback, this), event_free);
      event_add(watched.get(), period);
      return watched;
    };
    const Owned<event> looks = watch(-1, EV_PERSIST, onLook, &kBetweenLooks);
    const Owned<event> interrupt = watch(SIGINT, EV_SIGNAL, onStop, nullptr);
    const Owned<event> termination = watch(SIGTERM, EV_SIGNAL, onStop, nullptr);
    setup_.listening(fmt::format("http://{}:{}/", kLoopback, port));
    event_base_dispatch(loop_.get());
    while (!listeners_.empty()) onClose(listeners_.begin()->first, this);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  u16 listen(evhttp* http) const {
    event_set_log_callback([](int, const char*) {});
    evhttp_bound_socket* socket = evhttp_bind_socket_with_handle(http, kLoopback, setup_.port);
    if (socket == nullptr) {
      wrongCall(fmt::format("can't listen on {}:{}: {}; choose another --port", kLoopback, setup_.port,
                            evutil_socket_error_to_string(EVUTIL_SOCKET_ERROR())));
    }
    sockaddr_in address{};
    socklen_t size = sizeof address;
    getsockname(evhttp_bound_socket_get_fd(socket), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
  }

  /// No exception may pass through libevent.
  template <class Work>
  static void guarded(void* user, const Work& work) {
    auto& server = *static_cast<PreviewServer*>(user);
    try {
      work(server);
    } catch (...) {
      server.failure_ = std::current_exception();
      event_base_loopbreak(server.loop_.get());
    }
  }

  static void onRequest(evhttp_request* request, void* user) {
    guarded(user, [&](PreviewServer& server) { server.answer(request); });
  }

  static void onLook(evutil_socket_t, short, void* user) {
    guarded(user, [](PreviewServer& server) {
      if (!server.setup_.changed()) return;
      Site built = server.setup_.build();
      // An open page goes on with the game before an error, and so with its art.
      server.earlierAssets_.merge(server.site_.assets);
      if (!built.assets.empty()) server.earlierAssets_.clear();
      server.site_ = std::move(built);
      ++server.builds_;
      for (const auto& listener : server.listeners_) server.tell(listener.second);
    });
  }

  static void onStop(evutil_socket_t, short, void* user) {
    event_base_loopbreak(static_cast<PreviewServer*>(user)->loop_.get());
  }

  static void onClose(evhttp_connection* connection, void* user) {
    auto listener = static_cast<PreviewServer*>(user)->listeners_.extract(connection);
    evhttp_connection_set_closecb(connection, nullptr, nullptr);
    // A reply that libevent has cut off from its connection is left for its sender to free.
    if (listener && evhttp_request_get_connection(listener.mapped()) == nullptr)
      evhttp_send_reply_end(listener.mapped());
  }

  /// Tells one build from those before it, also of an earlier run of the program.
  std::string edition() const { return fmt::format("{}-{}", os::processId(), builds_); }

  void tell(evhttp_request* listener) const {
    evhttp_send_reply_chunk(listener,
                            bufferOf(fmt::format("id: {}\ndata: {{{}}}\n\n", edition(), site_.members)).get());
  }

  void subscribe(evhttp_request* request, const char* query) {
    describeReply(request, "text/event-stream");
    evhttp_send_reply_start(request, HTTP_OK, "OK");
    evhttp_connection* connection = evhttp_request_get_connection(request);
    evhttp_connection_set_closecb(connection, onClose, this);
    listeners_[connection] = request;
    const char* heard = evhttp_find_header(evhttp_request_get_input_headers(request), "Last-Event-ID");
    if (heard == nullptr) heard = query;
    if (heard == nullptr || heard != edition()) tell(request);
  }

  void answer(evhttp_request* request) {
    constexpr int kForbidden = 403;
    if (!isAddressedToLoopback(request)) return evhttp_send_error(request, kForbidden, "Forbidden");
    const evhttp_uri* uri = evhttp_request_get_evhttp_uri(request);
    std::string path = evhttp_uri_get_path(uri) != nullptr ? evhttp_uri_get_path(uri) : "";
    path.erase(0, 1);
    if (path == kEvents) return subscribe(request, evhttp_uri_get_query(uri));
    if (path.empty()) {
      return reply(request, "text/html; charset=utf-8", runtime_.page(site_, fmt::format("{}?{}", kEvents, edition())));
    }
    for (const auto* assets : {&site_.assets, &earlierAssets_}) {
      if (assets->contains(path)) return reply(request, mediumOf(path)->type, assets->at(path));
    }
    evhttp_send_error(request, HTTP_NOTFOUND, "Not Found");
  }

  const WebRuntime& runtime_;
  const PreviewSetup& setup_;
  Site site_;
  std::map<std::string, std::string> earlierAssets_;
  u64 builds_ = 0;
  std::map<evhttp_connection*, evhttp_request*> listeners_;
  std::exception_ptr failure_;
  Owned<event_base> loop_{event_base_new(), event_base_free};
};

}  // namespace

void servePreview(const WebRuntime& runtime, const PreviewSetup& setup) { PreviewServer(runtime, setup).run(); }

}  // namespace fabula::cli
