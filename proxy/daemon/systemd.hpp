#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "daemon/sockets.hpp"
#include "transport/fleet.hpp"

// All of this does nothing unless systemd started the process.
namespace sidestep::daemon {

// `state` is as in sd_notify(3).
void notify_systemd(const std::string& state);
// So that the unit's own time limit does not cut short a start or a drain.
void ask_systemd_for(base::Duration time);

// Throws if one is not a listening stream socket.
void inherit_systemd_sockets(Sockets& sockets);

// Feeds systemd's watchdog for as long as this thread's loop and every worker's keep turning.
class Watchdog {
 public:
  Watchdog(net::Loop& loop, transport::Fleet& fleet);

 private:
  void feed();

  transport::Fleet& fleet_;
  base::Duration interval_{};
  // For each worker. Shared, since a stuck one may answer after this object is gone.
  const std::shared_ptr<std::vector<std::atomic<bool>>> owes_answer_;
  bool complained_ = false;
  net::Timer timer_;
};

}  // namespace sidestep::daemon
