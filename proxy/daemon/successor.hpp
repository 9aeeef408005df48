#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "daemon/launch.hpp"
#include "net/loop.hpp"

namespace sidestep::daemon {

// The process that an upgrade starts, as the old daemon sees it. Destroying this before `let_go`
// kills that process.
class Successor {
 public:
  // `failure` is empty if it is ready. Fires once, from the loop, and may destroy this object.
  using Settled = std::function<void(const std::string& failure)>;

  // Throws with the cause if the program cannot be started.
  Successor(net::Loop& loop, const Launch& launch, Handover handover, base::Duration patience,
            Settled settled);
  ~Successor();

  pid_t pid() const { return pid_; }
  // Tells it to serve. The channel then stays open, so that its closing marks this process's exit.
  void let_go();

 private:
  void read_channel();
  void settle(const std::string& failure);
  int reap_starter();

  Settled settled_;
  base::Descriptor channel_;
  pid_t starter_ = 0;  // This process's child, which forks the real one and exits.
  pid_t pid_ = 0;
  bool ours_to_kill_ = true;
  std::string failure_;
  std::optional<net::Watch> watch_;
  net::Timer timer_;
};

}  // namespace sidestep::daemon
