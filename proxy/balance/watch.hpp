#pragma once

#include "balance/roster.hpp"
#include "balance/ticker.hpp"
#include "balance/timers.hpp"

namespace sidestep::balance {

// Gets each backend's pulse examined in time, with few ticks. A timer is only ever moved earlier
// by a request, which is rare; one that fires too soon is simply set again.
class Watch {
 public:
  Watch(const Roster& roster, Ticker& ticker) : roster_(roster), ticker_(ticker) {}

  const Vigil& vigil() const { return vigil_; }

  // Follows any change of members or settings.
  void reset(bool enabled, base::Time now);
  // Follows any change to a backend's pulse or work.
  void arm(Backend& backend) {
    const base::Time due = backend.pulse.due(backend.busy(), vigil_);
    if (due < backend.examine_at - grain()) advance(backend, due);
  }
  void on_stall(base::Time now);

  // `promised` is when this tick was due.
  void begin_tick(base::Time promised, base::Time now);
  Backend* take_due(base::Time now);
  void examine(Backend& backend, Chores& chores, base::Time now);
  base::Time next() const { return timers_.next(); }

 private:
  // Deadlines are rounded up to this, so that one tick serves many backends.
  base::Duration grain() const { return vigil_.alertness == Alertness::alert ? 1ms : 10ms; }
  void advance(Backend& backend, base::Time due);

  const Roster& roster_;
  Ticker& ticker_;
  Timers timers_;
  Vigil vigil_;
  bool enabled_ = false;
  base::Time alert_until_;
  base::Time dormant_from_;
};

}  // namespace sidestep::balance
