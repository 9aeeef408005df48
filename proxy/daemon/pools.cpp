#include "daemon/pools.hpp"

#include <algorithm>

#include "daemon/instance.hpp"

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

void Pools::stage(const config::Config& config,
                  const std::shared_ptr<const BackendContexts>& contexts) {
  for (const core::PoolSettings& wanted : config.pools) {
    if (!wanted.spawn) continue;
    core::PoolSettings settings = wanted;
    const auto known = pools_.find(settings.name);
    if (known != pools_.end() && known->second->settings().spawn) {
      if (start_alike(*known->second->settings().spawn, *settings.spawn)) continue;
      settings.name += ":trial";  // No pool of a config can be called so.
      settings.spawn->instances = 1;
    }
    auto& pool = staged_[settings.name] = std::make_unique<Pool>(surroundings_, settings.name);
    pool->configure(settings, config.timeouts, contexts);
  }
}

void Pools::unstage() {
  for (const auto& [name, pool] : staged_) {
    if (pool) pool->source().stop();
  }
  remove(std::exchange(staged_, {}), {});
}

void Pools::configure(const config::Config& config,
                      const std::shared_ptr<const BackendContexts>& contexts) {
  names_.use_servers(config.dns_servers);
  auto before = std::exchange(pools_, {});
  for (const core::PoolSettings& settings : config.pools) {
    auto& old = before[settings.name];
    const bool stays = old && old->settings().spawn.has_value() == settings.spawn.has_value();
    auto& pool = pools_[settings.name] = std::move(stays ? old : staged_[settings.name]);
    if (!pool) pool = std::make_unique<Pool>(surroundings_, settings.name);
    pool->configure(settings, config.timeouts, contexts);
  }
  unstage();
  remove(std::move(before), config.timeouts.drain);
  surroundings_.fleet.close_retired();
}

void Pools::remove(ByName pools, base::Duration patience) {
  for (auto& [name, pool] : pools) {
    if (pool) removed_.push_back({std::move(pool), surroundings_.main.now() + patience});
  }
}

void Pools::sweep() {
  std::erase_if(removed_, [this](const Removed& removed) {
    Pool& pool = *removed.pool;
    if (surroundings_.main.now() < removed.deadline && pool.is_busy()) return false;
    pool.source().stop();
    // Its balancer calls back into it for as long as any request's config has a route there.
    return pool.source().has_stopped() && pool.state().use_count() == 1;
  });
  sweep_timer_.start(std::chrono::seconds(1));
}

Source::Startup Pools::startup_of(const ByName& pools) {
  Source::Startup all;
  for (const auto& [name, pool] : pools) {
    const Source::Startup one = pool->source().startup();
    all.pending |= one.pending;
    all.resolving |= one.resolving;
    if (all.error.empty()) all.error = one.error;
    if (all.failure.empty()) all.failure = one.failure;
  }
  return all;
}

void Pools::stop() {
  for (const auto& [name, pool] : pools_) pool->source().stop();
  for (const Removed& removed : removed_) removed.pool->source().stop();
}

bool Pools::have_stopped() const {
  return std::ranges::all_of(
             pools_, [](const auto& named) { return named.second->source().has_stopped(); }) &&
         std::ranges::all_of(removed_,
                             [](const auto& gone) { return gone.pool->source().has_stopped(); });
}

}  // namespace sidestep::daemon
