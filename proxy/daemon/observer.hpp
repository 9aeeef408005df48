#pragma once

#include "daemon/access_logs.hpp"
#include "daemon/control.hpp"
#include "daemon/dashboard.hpp"
#include "daemon/pools.hpp"

namespace sidestep::daemon {

// All the ways to see what the daemon does: the access log, the dashboard and `sidestep status`.
class Observer final : observe::Subject {
 public:
  struct Opened {
    AccessLogs::Opened access_log;
    Dashboard::Opened dashboard;
  };

  Observer(transport::Worker& main, transport::Fleet& fleet, const Pools& pools, Control& control);

  // Does all that can fail, and changes nothing yet. Throws with the cause.
  Opened open(const config::Config& config, Sockets& sockets) const;
  void use(Opened opened);

  // /ready says 200 from now on.
  void start() { ready_ = true; }
  // The daemon has begun to stop, so /ready says 503 from now on.
  void stop() { stopping_ = true; }
  // Another process has taken over. The service goes on, so /ready stays as it is.
  void hand_over() { dashboard_.hand_over(); }

 private:
  observe::Status status() const override;
  observe::History::Reading traffic() const override;
  bool is_ready() const override { return ready_ && !stopping_; }
  observe::Totals unpooled() const;

  const transport::Fleet& fleet_;
  const Pools& pools_;
  const base::Time started_ = base::Clock::now();
  bool ready_ = false;
  bool stopping_ = false;
  AccessLogs access_logs_;
  Dashboard dashboard_;
};

}  // namespace sidestep::daemon
