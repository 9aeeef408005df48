#include "daemon/backend_contexts.hpp"

namespace sidestep::daemon {

BackendContexts::BackendContexts(const std::vector<core::PoolSettings>& pools) {
  for (const auto& pool : pools) {
    for (const auto& backend : pool.backends) {
      if (!backend.tls || find(*backend.tls)) continue;
      contexts_.emplace_back(*backend.tls, std::make_shared<net::TlsContext>(*backend.tls));
    }
  }
}

std::shared_ptr<const net::TlsContext> BackendContexts::find(
    const base::BackendTls& settings) const {
  for (const auto& [known, context] : contexts_) {
    if (known == settings) return context;
  }
  return nullptr;
}

}  // namespace sidestep::daemon
