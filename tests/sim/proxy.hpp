#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "balance/report.hpp"
#include "sim/server.hpp"

namespace sidestep::sim {

// Everything around a proxy.
struct World {
  // `action`, put off for as long as the proxy is paused. Whatever is `urgent` runs first after
  // that.
  Action in_proxy(Action action, bool urgent = false) {
    return [this, urgent, action = std::move(action)] {
      if (timeline.now() >= paused_until) return action();
      timeline.at(paused_until + (urgent ? 0us : 1us), action);
    };
  }

  const Scenario& scenario;
  Timeline timeline;
  std::deque<Server> servers;
  base::Time paused_until;
};

// What a proxy has to say for itself after a run.
struct Account {
  balance::PoolReport report;
  std::vector<std::string> log;
  uint64_t probes = 0;  // Counted after the warm-up, as wake-ups are.
  uint64_t wake_ups = 0;
};

class Proxy {
 public:
  virtual ~Proxy() = default;
  // Sets the request's `answered`, unless it fails.
  virtual void serve(Request& request) = 0;
  virtual Account account() const { return {}; }
};

// The peer: the fewest open requests, with ties taken in turn.
std::unique_ptr<Proxy> make_least_conn(World& world);
// The real balancer, driven as the daemon drives it.
std::unique_ptr<Proxy> make_sidestep(World& world, uint64_t seed);

}  // namespace sidestep::sim
