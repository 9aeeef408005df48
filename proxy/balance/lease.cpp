#include "balance/lease.hpp"

#include <mutex>

#include "balance/balancer.hpp"
#include "balance/pool.hpp"

namespace sidestep::balance {

Verdict Lease::settle(Verdict verdict) {
  if (verdict != Verdict::granted && verdict != Verdict::waiting) pool_ = nullptr;
  return verdict;
}

Verdict Lease::acquire(Pool& pool, const Demand& demand, base::Time now) {
  pool_ = &pool;
  claim_.demand = demand;
  const std::lock_guard lock(pool.mutex_);
  return settle(pool.balancer_->acquire(claim_, now));
}

Verdict Lease::poll(base::Time) {
  const std::lock_guard lock(pool_->mutex_);
  if (claim_.phase == Claim::Phase::queued) return Verdict::waiting;
  if (claim_.phase != Claim::Phase::refused) return Verdict::granted;
  claim_.phase = Claim::Phase::closed;
  return settle(claim_.refusal);
}

Verdict Lease::retry(Outcome outcome, base::Time now) {
  const std::lock_guard lock(pool_->mutex_);
  return settle(pool_->balancer_->retry(claim_, outcome, now));
}

bool Lease::wants_rescue(base::Time now) {
  if (!pool_) return false;
  const std::lock_guard lock(pool_->mutex_);
  return pool_->balancer_->wants_rescue(claim_, now);
}

Verdict Lease::rescue(Lease& caught, base::Time now) {
  pool_ = caught.pool_;
  const std::lock_guard lock(pool_->mutex_);
  return settle(pool_->balancer_->rescue(claim_, caught.claim_, now));
}

Target& Lease::target() const {
  return *claim_.backend->target;
}

base::Duration Lease::held() const {
  return claim_.held;
}

void Lease::uploaded(base::Time now) {
  if (!pool_) return;
  const std::lock_guard lock(pool_->mutex_);
  pool_->balancer_->uploaded(claim_, now);
}

void Lease::responded(unsigned status, base::Time now) {
  const std::lock_guard lock(pool_->mutex_);
  pool_->balancer_->responded(claim_, status, now);
}

void Lease::tunnel(base::Time now) {
  const std::lock_guard lock(pool_->mutex_);
  pool_->balancer_->tunnel(claim_, now);
}

void Lease::close(Outcome outcome, base::Time now) {
  if (!pool_) return;
  const std::lock_guard lock(pool_->mutex_);
  std::exchange(pool_, nullptr)->balancer_->close(claim_, outcome, now);
}

}  // namespace sidestep::balance
