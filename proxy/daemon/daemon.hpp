#pragma once

#include <functional>
#include <memory>

#include "config/config.hpp"
#include "daemon/control.hpp"
#include "daemon/listeners.hpp"
#include "daemon/observer.hpp"
#include "daemon/pool_commands.hpp"
#include "daemon/pools.hpp"
#include "daemon/systemd.hpp"
#include "daemon/upgrades.hpp"
#include "transport/fleet.hpp"

namespace sidestep::daemon {

// Reads and checks a config file, its certificates included. Throws config::Invalid.
config::Config load_config(const std::string& path);

// The running proxy, as its main thread sees it.
class Daemon {
 public:
  // Binds the listeners and starts serving. Throws with the cause if it cannot.
  Daemon(config::Config config, Launch& launch);
  ~Daemon();

  // Returns once a `stop` has run its course. `ready` fires when every spawned instance has become
  // ready or failed to. Throws if a pool's command cannot be run at all.
  void run(const std::function<void()>& ready = [] {});

 private:
  // A config, with all of it done that can fail and nothing yet changed.
  struct Prepared {
    config::Config config;
    std::shared_ptr<const BackendContexts> contexts;
    Listeners listeners;
    Observer::Opened observed;
  };

  Prepared prepare(config::Config config);
  void apply(Prepared prepared);
  void open_doors();
  // False while something is still starting.
  bool try_to_become_ready();
  void add_commands();
  void require_steady() const;
  void hung_up();
  void reload_when_steady();
  void reload(const Control::Reply& reply);
  // Waits for the instances that the new config starts.
  void continue_reloading();
  void abandon_reload(std::string_view reason);
  // Stops accepting, lets requests end until the drain deadline, and then stops the pools.
  void stop();
  void continue_stopping();

  const bool had_terminal_;
  config::Config config_;
  transport::Worker main_;
  transport::Fleet fleet_;
  Pools pools_;
  Sockets& sockets_;
  // Connections to an inherited socket can wait in its queue until the pools are ready.
  bool accepting_ = sockets_.all().empty();
  Control control_;
  Observer observer_{main_, fleet_, pools_, control_};
  Observer::Opened observed_;  // From `apply` until the doors open.
  Upgrades upgrades_;
  PoolCommands pool_commands_{main_, pools_, upgrades_};
  std::optional<Watchdog> watchdog_;
  Listeners listeners_;
  std::shared_ptr<const core::Plan> plan_;
  std::optional<Prepared> reloading_;
  Control::Reply reload_reply_;
  net::Timer reload_timer_{main_, [this] { continue_reloading(); }};
  bool reload_wanted_ = false;
  net::Timer wanted_reload_timer_{main_, [this] { reload_when_steady(); }};
  base::Time stop_deadline_ = base::never;
  bool drained_ = false;
  net::Timer stop_timer_;
  net::Signal hang_up_;
  net::Signal terminate_;
  net::Signal interrupt_;
};

}  // namespace sidestep::daemon
