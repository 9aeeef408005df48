#pragma once

#include <cstddef>
#include <cstdint>

#include "balance/tournament.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

// One deadline for each backend, by its index.
class Timers {
 public:
  void reset(size_t backends) { order_.reset(backends); }
  void set(uint32_t index, base::Time when) {
    order_.set(index, 0, static_cast<uint64_t>(when.time_since_epoch().count()));
  }

  base::Time next() const {
    return order_.empty() ? base::never : base::Time(base::Duration(order_.minor()));
  }
  uint32_t next_index() const { return order_.winner(); }

 private:
  Tournament order_;
};

}  // namespace sidestep::balance
