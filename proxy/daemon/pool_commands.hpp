#pragma once

#include <string>
#include <vector>

#include "daemon/control.hpp"
#include "daemon/pools.hpp"
#include "daemon/upgrades.hpp"

namespace sidestep::daemon {

// `drain`, `resume` and `restart`. An empty `pool` stands for every pool that the command fits.
// Each throws with the reason if it changes nothing.
class PoolCommands {
 public:
  PoolCommands(net::Loop& loop, const Pools& pools, const Upgrades& upgrades);

  void drain(const std::string& backend, const std::string& pool, bool wait,
             const Control::Reply& reply);
  void resume(const std::string& backend, const std::string& pool, const Control::Reply& reply);
  void restart(const std::string& pool, const Control::Reply& reply);

  // Answers each `drain --wait` whose outcome is known.
  void review_waits();

 private:
  struct Wait {
    std::string backend;
    std::vector<std::string> pools;
    std::string news;
    Control::Reply reply;
  };

  std::vector<Pool*> pools_named(const std::string& name) const;
  std::vector<std::string> set_drained(const std::string& backend, const std::string& pool,
                                       bool drained);
  bool try_to_answer(const Wait& wait) const;

  net::Loop& loop_;
  const Pools& pools_;
  const Upgrades& upgrades_;
  std::vector<Wait> waits_;
  net::Timer timer_;
};

}  // namespace sidestep::daemon
