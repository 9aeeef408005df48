#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "balance/pool.hpp"
#include "core/rate_limiter.hpp"
#include "core/record.hpp"
#include "core/router.hpp"
#include "core/settings.hpp"

namespace sidestep::core {

// The part of a pool that lasts from one config to the next.
struct PoolState {
  PoolState(const std::string& name, uint64_t seed, size_t workers, std::function<void()> hurry)
      : name(name), balancer(name, seed, std::move(hurry)), traffic(workers) {}

  const std::string name;
  balance::Pool balancer;
  std::vector<Traffic> traffic;  // For each worker.
};

struct Route {
  RouteSettings settings;
  std::shared_ptr<RateLimiter> limiter;

  // For a route that leads to a pool.
  std::shared_ptr<PoolState> pool;
  std::string sticky_cookie;   // Empty unless the policy is `sticky`.
  std::optional<Key> hash_by;  // Set only if it is `hash`.
};

// All that one config says about requests. Immutable: a reload makes another.
class Plan {
 public:
  struct Found {
    const Route* route = nullptr;
    std::string_view path;  // Normalised. It lasts as long as the request's head.
    Failure failure = Failure::none;
    // A later route with `allow` that the request would fall to if its path were taken literally.
    const Route* guard = nullptr;
  };

  // `https_port` is that of the first TLS listener, or 0.
  Plan(std::vector<Route> routes, std::vector<base::Network> trusted_proxies, uint16_t https_port);

  Found find(http::Head& request, bool https) const;

  const std::vector<Route> routes;
  const std::vector<base::Network> trusted_proxies;
  const uint16_t https_port;

 private:
  struct Table {
    std::vector<const Route*> routes;
    Router router;
  };
  Table make_table(bool (*wanted)(const RouteSettings&)) const;

  Table plain_;
  Table secure_;  // Without `redirect: https`, which would send these requests in a circle.
  Table guarded_;
};

}  // namespace sidestep::core
