#include "daemon/listeners.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "net/acceptor.hpp"

namespace sidestep::daemon {

Listeners::Listeners(const std::vector<config::Listener>& settings, const Listeners& before,
                     Sockets& source) {
  for (const config::Listener& listener : settings) {
    auto entrance = std::make_shared<transport::Entrance>();
    entrance->proxy_protocol = listener.proxy_protocol;
    if (listener.tls) entrance->tls = std::make_shared<net::TlsContext>(*listener.tls);

    const base::Address wanted = net::local_address(listener.address).address();
    const auto kept = std::ranges::find_if(before.sockets_, [&](const auto& socket) {
      return !has(socket) && (socket->bound == wanted ||
                              socket->key == Sockets::key_of("listener", listener.address));
    });
    sockets_.push_back(kept != before.sockets_.end() ? *kept
                                                     : source.open("listener", listener.address));
    doors_.push_back({sockets_.back()->descriptor.get(), std::move(entrance)});
  }
}

bool Listeners::has(const Sockets::Shared& socket) const {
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
