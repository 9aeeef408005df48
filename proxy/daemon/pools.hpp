#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "daemon/pool.hpp"

namespace sidestep::daemon {

// The daemon's pools by name, and those that a reload has removed but requests may still use.
class Pools {
 public:
  using ByName = std::map<std::string, std::unique_ptr<Pool>>;

  Pools(transport::Worker& main, transport::Fleet& fleet, std::string secret);

  // Starts what `config` would spawn anew, without giving it requests: a new pool's instances, or
  // one on trial where a pool's command changes. `configure` or `unstage` follows.
  void stage(const config::Config& config, const std::shared_ptr<const BackendContexts>& contexts);
  Source::Startup staged_startup() const { return startup_of(staged_); }
  void unstage();

  void configure(const config::Config& config,
                 const std::shared_ptr<const BackendContexts>& contexts);
  // Of all the pools together.
  Source::Startup startup() const { return startup_of(pools_); }
  void stop();
  bool have_stopped() const;

  const ByName& by_name() const { return pools_; }

 private:
  struct Removed {
    std::unique_ptr<Pool> pool;
    base::Time deadline;
  };

  static Source::Startup startup_of(const ByName& pools);
  void remove(ByName pools, base::Duration patience);
  void sweep();

  const std::string secret_;
  Names names_;
  const Surroundings surroundings_;
  ByName pools_;
  ByName staged_;
  std::vector<Removed> removed_;
  net::Timer sweep_timer_;
};

}  // namespace sidestep::daemon
