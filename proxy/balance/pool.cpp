#include "balance/pool.hpp"

#include <utility>

#include "balance/balancer.hpp"

namespace sidestep::balance {

Pool::Pool(std::string name, uint64_t seed, std::function<void()> hurry)
    : balancer_(std::make_unique<Balancer>(std::move(name), seed, std::move(hurry))) {}

Pool::~Pool() = default;

void Pool::configure(const Settings& settings, const std::vector<Member>& members, base::Time now) {
  // This takes milliseconds, for which no worker should have to wait.
  HashTables tables;
  if (settings.policy == Policy::hash) tables = {{members, false}, {members, true}};
  const std::lock_guard lock(mutex_);
  balancer_->configure(settings, members, std::move(tables), now);
}

base::Time Pool::tick(base::Time now, Chores& chores) {
  Backends finished;  // Outlives the lock, as a Target's destructor is the caller's code.
  const std::lock_guard lock(mutex_);
  finished = balancer_->take_finished();
  return balancer_->tick(now, chores);
}

void Pool::forget_checks(base::Time now) {
  const std::lock_guard lock(mutex_);
  balancer_->forget_checks(now);
}

void Pool::checked(const Target& target, CheckResult result, std::string_view cause,
                   base::Time started, base::Time now) {
  const std::lock_guard lock(mutex_);
  balancer_->checked(target, result == CheckResult::passed, cause, started, now);
}

void Pool::probed(const Target& target, ProbeResult result, base::Time sent, base::Time now) {
  const std::lock_guard lock(mutex_);
  balancer_->probed(target, result, sent, now);
}

void Pool::set_drained(const Target& target, bool drained, base::Time now) {
  const std::lock_guard lock(mutex_);
  balancer_->set_drained(target, drained, now);
}

void Pool::set_present(const Target& target, bool present, std::string_view cause, base::Time now) {
  const std::lock_guard lock(mutex_);
  balancer_->set_present(target, present, cause, now);
}

PoolReport Pool::report(base::Time now) const {
  const std::lock_guard lock(mutex_);
  return balancer_->report(now);
}

}  // namespace sidestep::balance
