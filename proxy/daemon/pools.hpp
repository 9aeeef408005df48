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

  void configure(const config::Config& config,
                 const std::shared_ptr<const BackendContexts>& contexts);
  // Of all the pools together.
  Source::Startup startup() const;
  void stop();
  bool have_stopped() const;

  const ByName& by_name() const { return pools_; }

 private:
  struct Removed {
    std::unique_ptr<Pool> pool;
    base::Time deadline;
  };

  void sweep();

  const std::string secret_;
  Names names_;
  const Surroundings surroundings_;
  ByName pools_;
  std::vector<Removed> removed_;
  net::Timer sweep_timer_;
};

}  // namespace sidestep::daemon
