#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "balance/target.hpp"
#include "base/list.hpp"
#include "core/settings.hpp"
#include "net/socket_address.hpp"
#include "net/tls.hpp"

namespace sidestep::transport {

class Http1Backend;
class Http2Backend;

// How to connect to a backend.
struct Way {
  std::vector<net::SocketAddress> addresses;  // Of one server; tried in turn.
  std::string authority;                      // For checks, probes and requests without a Host.
  std::shared_ptr<const net::TlsContext> tls;
  std::string server_name;
  core::Protocol protocol = core::Protocol::http1;
  base::Duration connect_timeout{};
  base::Duration keep_alive{};

  bool operator==(const Way&) const = default;
};

// A Way in use. Each connection holds the one that it was made by.
struct Destination : Way {
  explicit Destination(Way way) : Way(std::move(way)) {}

  std::atomic<size_t> preferred = 0;  // The address that worked last.
  std::atomic<bool> retired = false;  // Its connections take no new request.
  // What its last HTTP/2 connection allowed. A new one must send before it is told.
  std::atomic<uint32_t> stream_limit = 100;
};

// A backend as workers see it: where it is now, and each worker's open connections to it.
class Backend final : public balance::Target, public std::enable_shared_from_this<Backend> {
 public:
  // Only its own worker touches one of these.
  struct alignas(64) Connections {
    base::List<Http1Backend> idle;  // The most recently used first.
    base::List<Http2Backend> shared;
  };

  Backend(std::string name, std::string token, size_t workers);
  ~Backend() override;

  // New requests go the new way; with no addresses, nowhere. The result expires once the last
  // connection made the old way has closed, which Fleet::close_retired hastens.
  std::weak_ptr<Destination> move_to(Way way);
  // Null while there is nowhere to go.
  std::shared_ptr<Destination> destination() const;
  core::Protocol protocol() const { return protocol_; }

  Connections& connections(size_t worker) { return connections_[worker]; }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<Destination> destination_;
  std::atomic<core::Protocol> protocol_ = core::Protocol::http1;  // To read without the lock.
  std::vector<Connections> connections_;
};

}  // namespace sidestep::transport
