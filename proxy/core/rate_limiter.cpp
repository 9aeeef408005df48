#include "core/rate_limiter.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace sidestep::core {

RateLimiter::RateLimiter(const RateLimit& limit, uint64_t seed)
    : cost_(limit.per / limit.requests),
      // Kept far from overflow, however large the burst.
      credit_(cost_ * std::min<int64_t>(limit.burst - 1, INT64_MAX / 4 / (cost_.count() + 1))),
      seed_(seed),
      rows_(static_cast<Row*>(std::calloc(row_count, sizeof(Row))), &std::free) {
  if (!rows_) throw std::bad_alloc();
}

base::Duration RateLimiter::admit(uint64_t sender, base::Time now) {
  const size_t index = base::mix(sender ^ seed_) % row_count;
  const std::lock_guard lock(locks_[index % locks_.size()]);
  Row& row = rows_[index];
  auto* entry = std::ranges::find(row, sender, &Entry::sender);
  if (entry == row.end()) {
    entry = std::ranges::min_element(row, {}, &Entry::paid_off);
    *entry = {sender, 0};
  }
  const auto owed = std::max(base::Duration(entry->paid_off) - now.time_since_epoch(), {});
  // Workers' clocks differ a little, which must not cost a sender the last request of its burst.
  if (owed > credit_ + std::min<base::Duration>(cost_ / 2, std::chrono::milliseconds(50))) {
    return owed - credit_;
  }
  entry->paid_off = (now.time_since_epoch() + owed + cost_).count();
  return {};
}

}  // namespace sidestep::core
