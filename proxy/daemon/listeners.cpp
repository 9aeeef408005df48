#include "daemon/listeners.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "net/socket_address.hpp"

namespace sidestep::daemon {

Listeners::Listeners(const std::vector<config::Listener>& settings, const Listeners& before) {
  for (const config::Listener& listener : settings) {
    auto entrance = std::make_shared<transport::Entrance>();
    entrance->proxy_protocol = listener.proxy_protocol;
    if (listener.tls) entrance->tls = std::make_shared<net::TlsContext>(*listener.tls);

    const auto kept = std::ranges::find_if(before.sockets_, [&](const auto& socket) {
      return socket->configured == listener.address && !has(socket);
    });
    if (kept != before.sockets_.end()) {
      sockets_.push_back(*kept);
    } else {
      auto descriptor = net::listen_on(listener.address);
      const auto bound = net::SocketAddress::of(descriptor.get()).address();
      sockets_.push_back(
          std::make_shared<Socket>(Socket{listener.address, bound, std::move(descriptor)}));
    }
    doors_.push_back({sockets_.back()->descriptor.get(), std::move(entrance)});
  }
}

bool Listeners::has(const std::shared_ptr<Socket>& socket) const {
  return std::ranges::find(sockets_, socket) != sockets_.end();
}

uint16_t Listeners::https_port() const {
  for (size_t i = 0; i < doors_.size(); ++i) {
    if (doors_[i].entrance->tls) return sockets_[i]->bound.port;
  }
  return 0;
}

void Listeners::log_changes_since(const Listeners& before) const {
  for (const auto& socket : before.sockets_) {
    if (!has(socket)) base::log("closed the listener {}", socket->bound.text());
  }
  for (const auto& socket : sockets_) {
    if (!before.has(socket)) base::log("listening on {}", socket->bound.text());
  }
}

}  // namespace sidestep::daemon
