#pragma once

#include <atomic>

#include "core/proxy.hpp"
#include "net/loop.hpp"
#include "transport/backend_connection.hpp"
#include "transport/client_connection.hpp"

namespace sidestep::transport {

// How much an HTTP/2 connection writes at a time.
inline constexpr size_t round_size = size_t{128} * 1024;

// An event loop and the connections on it. But for `client_count`, only its thread may touch it.
class Worker final : public net::Loop, public core::Connector {
 public:
  // How long a draining worker waits for a request that may be on its way.
  static constexpr base::Duration drain_grace = std::chrono::milliseconds(500);

  Worker(size_t index, Timers timers) : Loop(timers), index(index) {}
  ~Worker() override { close_all(); }

  http::Stream& connect(balance::Target& target, http::Stream& listener, const http::Head& request,
                        core::Reuse reuse) override;

  // Has each client's connection close as soon as no request would be lost by it.
  void drain();
  bool is_draining() const { return draining_; }
  // Closes the idle connections to where backends no longer are.
  void close_retired();
  void close_all();

  const size_t index;
  http::Service* service = nullptr;
  core::Timeouts timeouts;
  // Whoever hands over a client adds one; the connection takes it off when it goes.
  std::atomic<size_t> client_count = 0;

 private:
  friend class BackendConnection;
  friend class ClientConnection;

  base::List<ClientConnection> clients_;
  base::List<BackendConnection> backend_connections_;
  bool draining_ = false;
};

}  // namespace sidestep::transport
