#include "daemon/pools.hpp"

#include <algorithm>

namespace sidestep::daemon {

Pools::Pools(transport::Worker& main, transport::Fleet& fleet, std::string secret)
    : secret_(std::move(secret)),
      names_(main,
             [this] {
               for (const auto& [name, pool] : pools_) pool->source().names_changed();
             }),
      surroundings_{main, fleet, names_, secret_},
      sweep_timer_(main, [this] { sweep(); }) {
  sweep();
}

void Pools::configure(const config::Config& config,
                      const std::shared_ptr<const BackendContexts>& contexts) {
  names_.use_servers(config.dns_servers);
  auto before = std::exchange(pools_, {});
  for (const core::PoolSettings& settings : config.pools) {
    auto& pool = pools_[settings.name];
    pool = std::move(before[settings.name]);
    if (!pool) pool = std::make_unique<Pool>(surroundings_, settings.name);
    pool->configure(settings, config.timeouts, contexts);
  }
  for (auto& [name, pool] : before) {
    if (pool)
      removed_.push_back({std::move(pool), surroundings_.main.now() + config.timeouts.drain});
  }
  surroundings_.fleet.close_retired();
}

void Pools::sweep() {
  for (const auto& [name, pool] : pools_) pool->sweep();
  std::erase_if(removed_, [this](const Removed& removed) {
    Pool& pool = *removed.pool;
    if (surroundings_.main.now() < removed.deadline && pool.is_busy()) return false;
    pool.stop();
    // Its balancer calls back into it for as long as any request's config has a route there.
    return pool.has_stopped() && pool.state().use_count() == 1;
  });
  sweep_timer_.start(std::chrono::seconds(1));
}

Source::Startup Pools::startup() const {
  Source::Startup all;
  for (const auto& [name, pool] : pools_) {
    const Source::Startup one = pool->source().startup();
    all.pending |= one.pending;
    all.resolving |= one.resolving;
    if (all.error.empty()) all.error = one.error;
  }
  return all;
}

void Pools::stop() {
  for (const auto& [name, pool] : pools_) pool->stop();
  for (const Removed& removed : removed_) removed.pool->stop();
}

bool Pools::have_stopped() const {
  return std::ranges::all_of(pools_,
                             [](const auto& named) { return named.second->has_stopped(); }) &&
         std::ranges::all_of(removed_, [](const auto& gone) { return gone.pool->has_stopped(); });
}

}  // namespace sidestep::daemon
