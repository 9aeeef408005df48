#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/settings.hpp"
#include "net/tls.hpp"

namespace sidestep::daemon {

// The TLS contexts for one config's backends, made before the config is put to use.
class BackendContexts {
 public:
  // Throws if a file cannot be used.
  explicit BackendContexts(const std::vector<core::PoolSettings>& pools);
  std::shared_ptr<const net::TlsContext> find(const base::BackendTls& settings) const;

 private:
  std::vector<std::pair<base::BackendTls, std::shared_ptr<const net::TlsContext>>> contexts_;
};

}  // namespace sidestep::daemon
