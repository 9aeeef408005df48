#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/time.hpp"

namespace sidestep::balance {

using namespace std::chrono_literals;

inline base::Duration from_seconds(double seconds) {
  return base::Duration(static_cast<base::Duration::rep>(seconds * 1e9));
}

// Never negative, though the two times may come from different threads' clocks.
inline base::Duration elapsed(base::Time from, base::Time to) {
  return std::max(to - from, base::Duration());
}

inline float seconds_between(base::Time from, base::Time to) {
  return static_cast<float>(base::seconds(elapsed(from, to)));
}

// An amount for each second, over about the last `window` seconds.
class Rate {
 public:
  void add(double amount, base::Time now, double window = 5) {
    if (now - faded_ > 50ms) {
      rate_ = get(now);
      faded_ = now;
    }
    window_ = window;
    rate_ += amount / window;
  }
  double get(base::Time now) const {
    return rate_ * std::exp(-seconds_between(faded_, now) / window_);
  }

 private:
  double rate_ = 0;
  double window_ = 1;
  base::Time faded_;
};

}  // namespace sidestep::balance
