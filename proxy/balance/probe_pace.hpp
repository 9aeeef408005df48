#pragma once

#include <cstdint>

#include "balance/units.hpp"

namespace sidestep::balance {

// How lately the pool has seen a stall.
enum class Alertness : uint8_t { alert, calm, dormant };

// How long a backend may be silent before it is probed. Each probe that finds nothing runs up a
// debt that stretches the silence, and requests and time pay it off. So the silence settles at the
// shortest that the allowance for probes can buy.
class ProbePace {
 public:
  base::Duration silence() const { return silence_; }

  void on_request() { ++requests_; }
  void charge(double probes, Alertness alertness, base::Time now);
  // Cheap, and to be called often.
  void refresh(Alertness alertness, base::Time now) {
    if (alertness != alertness_ || now - settled_ > 250ms) charge(0, alertness, now);
  }

 private:
  base::Duration silence_ = 20ms;
  unsigned requests_ = 0;
  Alertness alertness_ = Alertness::calm;
  double debt_ = 0;
  base::Time settled_;
};

}  // namespace sidestep::balance
