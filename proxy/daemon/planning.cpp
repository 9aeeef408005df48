#include "daemon/planning.hpp"

#include <fmt/ranges.h>

#include <map>

#include "net/crypto.hpp"

namespace sidestep::daemon {
namespace {

std::string identity_of(const core::Match& match) {
  return fmt::format("{} {} {}", match.hosts, match.methods, match.path_prefix);
}

}  // namespace

std::shared_ptr<const core::Plan> make_plan(const config::Config& config, const Pools& pools,
                                            uint16_t https_port, const core::Plan* before) {
  std::map<std::string, const core::Route*> limited;
  for (size_t i = 0; before && i < before->routes.size(); ++i) {
    const core::Route& route = before->routes[i];
    if (route.limiter) limited[identity_of(route.settings.match)] = &route;
  }

  std::vector<core::Route> routes;
  for (const core::RouteSettings& settings : config.routes) {
    core::Route& route = routes.emplace_back(core::Route{.settings = settings});
    if (const auto& limit = settings.rate_limit) {
      const core::Route* const old = limited[identity_of(settings.match)];
      route.limiter = old && old->settings.rate_limit == limit
                          ? old->limiter
                          : std::make_shared<core::RateLimiter>(*limit, net::random_seed());
    }
    if (settings.pool.empty()) continue;
    const Pool& pool = *pools.by_name().at(settings.pool);
    route.pool = pool.state();
    const balance::Policy policy = pool.settings().balance.policy;
    if (policy == balance::Policy::sticky) route.sticky_cookie = pool.settings().sticky_cookie;
    if (policy == balance::Policy::hash) route.hash_by = pool.settings().hash_by;
  }
  return std::make_shared<core::Plan>(std::move(routes), config.trusted_proxies, https_port);
}

}  // namespace sidestep::daemon
