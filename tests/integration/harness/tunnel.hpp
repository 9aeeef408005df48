#pragma once

#include "harness/pairing.hpp"

namespace harness {

// The two halves of a WebSocket handshake, which only HTTP/1.1 carries.
Message tunnel_request(const std::string& target = "/");
void grant_tunnel(Stream& served);

// The two ends of a tunnel through the proxy.
struct Tunnel {
  // Leaves the backends holding requests.
  explicit Tunnel(Proxy& proxy, const std::string& target = "/");
  // Whether bytes pass in both directions.
  bool works();

  Stream client;
  Stream backend;
};

}  // namespace harness
