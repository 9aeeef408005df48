#pragma once

#include <span>

#include "base/address.hpp"
#include "http/head.hpp"
#include "http/stream.hpp"

namespace sidestep::http {

// Who sent a request, as far as trusted proxies vouch for it.
struct Sender {
  base::Ip ip;
  bool https = false;
};

// Sets X-Forwarded-For, -Proto and -Host, building on the peer's own only if it is trusted.
Sender add_forwarding(Head& request, const Peer& peer, std::span<const base::Network> trusted);

}  // namespace sidestep::http
