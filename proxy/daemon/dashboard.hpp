#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "daemon/sockets.hpp"
#include "net/acceptor.hpp"
#include "observe/site.hpp"
#include "transport/worker.hpp"

namespace sidestep::daemon {

// Serves observe::Site on the main thread, so that it answers however busy the workers are.
class Dashboard {
 public:
  struct Opened {
    Sockets::Shared socket;  // Null if the dashboard is off.
    std::vector<std::string> hosts;
  };

  Dashboard(transport::Worker& main, const observe::Subject& subject);

  // Changes nothing yet. Throws with the cause.
  Opened open(const std::optional<config::Dashboard>& settings, Sockets& sockets) const;
  void use(Opened opened);
  // Leaves the socket to the process that took over, and sends open connections there too.
  void hand_over();

 private:
  void accept(base::Descriptor client, const base::Ip& ip);
  void sample();

  transport::Worker& main_;
  observe::Site site_;
  Sockets::Shared socket_;
  std::optional<net::Acceptor> acceptor_;
  net::Timer sample_timer_;
};

}  // namespace sidestep::daemon
