#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <utility>

#include "balance/units.hpp"
#include "base/random.hpp"
#include "base/time.hpp"

namespace sidestep::sim {

using namespace std::chrono_literals;
using Action = std::function<void()>;

// Virtual time. Actions for the same moment run in the order in which they were added.
class Timeline {
 public:
  static constexpr base::Time start{24h};

  base::Time now() const { return now_; }
  void at(base::Time when, Action action) {
    actions_.emplace(std::max(when, now_), std::move(action));
  }
  void after(base::Duration delay, Action action) { at(now_ + delay, std::move(action)); }

  void run_until(base::Time end) {
    while (!actions_.empty() && actions_.begin()->first <= end) {
      const auto next = actions_.extract(actions_.begin());
      now_ = next.key();
      next.mapped()();
    }
    now_ = end;
  }

 private:
  base::Time now_ = start;
  std::multimap<base::Time, Action> actions_;
};

inline base::Duration exponential(base::Random& random, base::Duration mean) {
  return balance::from_seconds(-std::log(1 - random.unit()) * base::seconds(mean));
}

}  // namespace sidestep::sim
