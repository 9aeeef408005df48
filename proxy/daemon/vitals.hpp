#pragma once

#include <functional>
#include <memory>
#include <string>

#include "daemon/pool.hpp"
#include "transport/query.hpp"

namespace sidestep::daemon {

// Tells when a spawned instance has become ready, and when it is past hope. It asks for itself
// rather than the balancer, which knows nothing of an instance that has no slot yet, and does not
// probe one that is idle or whose pool has `avoid_stalls: false`.
class Vitals {
 public:
  // Neither may destroy this object. `hopeless` is the last to fire.
  struct Callbacks {
    std::function<void()> ready;
    std::function<void(const std::string& why)> hopeless;
  };

  // It is ready once it has passed `passes` of the pool's checks in a row.
  Vitals(Pool& pool, const std::string& name, const transport::Way& way, unsigned passes,
         const core::SpawnSettings& limits, Callbacks callbacks);
  ~Vitals();

  void set_limits(const core::SpawnSettings& limits);

 private:
  void ask();
  void checked(const transport::Query::Result& result);
  void probed(const transport::Query::Result& result);

  Pool& pool_;
  const Callbacks callbacks_;
  const unsigned passes_needed_;
  const base::Time started_;
  base::Duration start_timeout_{};
  base::Duration stall_limit_{};
  unsigned passes_ = 0;
  bool hinted_ = false;
  base::Time silent_since_ = base::never;
  transport::Query query_;
  net::Timer timer_;
};

}  // namespace sidestep::daemon
