#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace sidestep::balance {

// Limits how many delivered requests are sent again. Each runs up a debt that new requests and
// time pay off. The credit limit covers all that was in flight when the trouble began, so the death
// of a backend loses nothing, while a lasting fault adds only a fifth to the traffic.
class RetryBudget {
 public:
  void on_request(unsigned in_flight) {
    debt_ = std::max(0.0, debt_ - share);
    peak_in_flight_ = debt_ == 0 ? in_flight : std::max(peak_in_flight_, in_flight);
  }

  bool spend(base::Time now) {
    if (now > paid_until_) {
      debt_ = std::max(0.0, debt_ - per_second * base::seconds(now - paid_until_));
      paid_until_ = now;
    }
    if (debt_ >= least_credit + peak_in_flight_) return false;
    debt_ += 1;
    return true;
  }

 private:
  static constexpr double share = 0.2;
  static constexpr double per_second = 10;
  static constexpr double least_credit = 20;

  double debt_ = 0;
  unsigned peak_in_flight_ = 0;
  base::Time paid_until_;
};

}  // namespace sidestep::balance
