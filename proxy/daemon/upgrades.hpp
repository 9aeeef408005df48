#pragma once

#include <functional>
#include <list>
#include <optional>

#include "daemon/control.hpp"
#include "daemon/launch.hpp"
#include "daemon/pools.hpp"
#include "daemon/successor.hpp"

namespace sidestep::daemon {

// The longest that a daemon with this config can need to become ready.
base::Duration longest_start(const config::Config& config);

// This process's part in upgrades: as the new one when it starts, and later as the old one.
// daemon/handover.hpp has the steps.
class Upgrades {
 public:
  // `replaced` fires once a new process has taken over.
  Upgrades(net::Loop& loop, Launch& launch, const Pools& pools, std::function<void()> replaced);

  bool has_predecessor() const { return static_cast<bool>(launch_.predecessor); }
  // Once the pools have started, makes this process the daemon. Throws if it would serve worse than
  // its predecessor, or if that has given up on it.
  void take_over();
  // Whether processes that were replaced are still draining.
  bool has_elders() const { return !elders_.empty(); }

  // Throws with the reason if it cannot even be tried.
  void begin(const config::Config& config, const Control::Reply& reply);
  bool is_under_way() const { return successor_ && !replaced_; }
  bool is_replaced() const { return replaced_; }
  pid_t successor_pid() const { return successor_->pid(); }
  void cancel(const std::string& reason);

 private:
  struct Elder {
    base::Descriptor channel;
    std::optional<net::Watch> watch;
  };

  void add_elder(base::Descriptor channel);
  Handover make_handover() const;
  void succeed();
  void fail(const std::string& reason);

  net::Loop& loop_;
  Launch& launch_;
  const Pools& pools_;
  const std::function<void()> on_replaced_;
  std::list<Elder> elders_;
  std::optional<Successor> successor_;
  Control::Reply reply_;
  bool replaced_ = false;
};

}  // namespace sidestep::daemon
