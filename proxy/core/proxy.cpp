#include "core/proxy.hpp"

#include "core/exchange.hpp"

namespace sidestep::core {

void Proxy::use(std::shared_ptr<const Plan> plan) {
  // Requests count their references on a line that no other worker writes to.
  struct alignas(64) Holder {
    std::shared_ptr<const Plan> plan;
  };
  const auto holder = std::make_shared<Holder>(Holder{std::move(plan)});
  plan_ = {holder, holder->plan.get()};
}

http::Responder& Proxy::open(http::Stream& client, const http::Peer& peer) {
  return *new Exchange(*this, plan_, client, peer);
}

}  // namespace sidestep::core
