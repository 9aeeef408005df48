#include "harness/tunnel.hpp"

namespace harness {
namespace {

Stream ask_held(Proxy& proxy, const std::string& target) {
  proxy.hold();
  return proxy.send(tunnel_request(target));
}

}  // namespace

Message tunnel_request(const std::string& target) {
  return get(target, {{"Connection", "keep-alive, Upgrade"},
                      {"Upgrade", "websocket"},
                      {"Sec-WebSocket-Version", "13"},
                      {"Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="}});
}

void grant_tunnel(Stream& served) {
  served.send_head(response(101, "", {{"Connection", "Upgrade"}, {"Upgrade", "websocket"}}).head);
}

Tunnel::Tunnel(Proxy& proxy, const std::string& target)
    : client(ask_held(proxy, target)), backend(proxy.next()) {
  grant_tunnel(backend);
  const int status = client.read_head().status;
  if (status != 101) {
    throw std::runtime_error("no tunnel, but a " + std::to_string(status));
  }
}

bool Tunnel::works() {
  client.send_data("ping");
  backend.send_data("pong");
  return backend.read_data(4) == "ping" && client.read_data(4) == "pong";
}

}  // namespace harness
