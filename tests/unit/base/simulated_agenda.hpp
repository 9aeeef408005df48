#pragma once

#include "base/agenda.hpp"

namespace sidestep::test {

// An agenda whose time moves only when told to.
class SimulatedAgenda final : public base::Agenda {
 public:
  SimulatedAgenda() : Agenda(base::Time(std::chrono::hours(1))) {}

  // Stops at each deadline on the way, as a loop that is never busy would.
  void pass(base::Duration duration = {}) {
    const base::Time end = now() + duration;
    do {
      jump(std::clamp(next_deadline(), now(), end) - now());
    } while (now() < end);
  }
  // As a loop that was held up for this long.
  void jump(base::Duration duration) {
    run_wakeups();
    set_now(now() + duration);
    run_deadlines();
    run_tasks();
  }

  int interrupts = 0;

 private:
  void interrupt() override { ++interrupts; }
};

}  // namespace sidestep::test
