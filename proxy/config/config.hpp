#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/address.hpp"
#include "base/tls_settings.hpp"
#include "core/settings.hpp"

namespace sidestep::config {

struct Listener {
  base::Address address;  // Port 0 takes a free one.
  std::optional<base::ListenerTls> tls;
  bool proxy_protocol = false;
};

struct AccessLog {
  enum class Format : uint8_t { json, combined };
  std::string path;  // Absolute, or empty for standard output.
  Format format = Format::json;
  bool operator==(const AccessLog&) const = default;
};

// Serves the dashboard, /metrics and /ready.
struct Dashboard {
  base::Address address;
  std::vector<std::string> hosts;  // Names accepted in `Host`, besides localhost and IP addresses.
};

// A whole, checked config. Every path in it is absolute.
struct Config {
  std::string file;      // Empty if it came from the command line.
  unsigned workers = 0;  // 0 is `auto`.
  std::optional<AccessLog> access_log;
  std::optional<Dashboard> dashboard;
  std::string control_socket;    // Empty: one in the runtime directory.
  std::string sticky_secret;     // Given, or read from `sticky_secret_file`. Empty: a kept one.
  unsigned max_connections = 0;  // 0 is `auto`: what the descriptor limit allows.
  std::vector<base::Network> trusted_proxies;
  std::vector<base::Address> dns_servers;  // Empty: the system's.
  core::Timeouts timeouts;
  std::vector<Listener> listeners;
  std::vector<core::PoolSettings> pools;
  std::vector<core::RouteSettings> routes;
};

}  // namespace sidestep::config
