#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>

#include "base/time.hpp"
#include "core/settings.hpp"

namespace sidestep::core {

// One route's rate limit, shared by all workers.
//
// Each sender has a time at which its requests so far will have been paid off, at the allowed
// rate. A request is let in unless that time is more than a burst away. The table has a fixed
// size: when a sender's row is full, the one who owes least is forgotten, so a flood of new
// senders does not free a heavy one.
class RateLimiter {
 public:
  // `seed` is secret, so that no client can choose its row.
  RateLimiter(const RateLimit& limit, uint64_t seed);

  // Zero if the request may pass; otherwise how long until one would.
  base::Duration admit(uint64_t sender, base::Time now);

 private:
  struct Entry {
    uint64_t sender;
    base::Duration::rep paid_off;
  };
  using Row = std::array<Entry, 16>;
  static constexpr size_t row_count = 16384;

  base::Duration cost_;
  base::Duration credit_;
  uint64_t seed_;
  // From calloc, so that rows take memory only once they are used.
  std::unique_ptr<Row[], decltype(&std::free)> rows_;
  std::array<std::mutex, 16> locks_;
};

}  // namespace sidestep::core
