#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "balance/retry_budget.hpp"
#include "balance/stalls.hpp"

namespace sidestep::balance {

// What Pool and Lease do once they hold the lock: it owns a pool's parts, and takes each request
// through them. The calls mean what theirs do.
class Balancer {
 public:
  Balancer(std::string name, uint64_t seed, std::function<void()> hurry);

  void configure(const Settings& settings, const std::vector<Member>& members, HashTables tables,
                 base::Time now);
  base::Time tick(base::Time now, Chores& chores);
  Backends take_finished() { return roster_.take_finished(); }
  void forget_checks(base::Time now);
  void checked(const Target& target, bool passed, std::string_view cause, base::Time started,
               base::Time now);
  void probed(const Target& target, ProbeResult result, base::Time sent, base::Time now);
  void set_drained(const Target& target, bool drained, base::Time now);
  void set_present(const Target& target, bool present, std::string_view cause, base::Time now);
  PoolReport report(base::Time now) const;

  Verdict acquire(Claim& claim, base::Time now);
  Verdict retry(Claim& claim, Outcome outcome, base::Time now);
  bool wants_rescue(const Claim& claim, base::Time now) const;
  Verdict rescue(Claim& copy, Claim& caught, base::Time now);
  void uploaded(Claim& claim, base::Time now);
  void responded(Claim& claim, unsigned status, base::Time now);
  void tunnel(Claim& claim, base::Time now);
  void close(Claim& claim, Outcome outcome, base::Time now);

 private:
  void release(Claim& claim, Outcome outcome, base::Time now);
  void fail(Backend& backend);
  BackendReport report(const Backend& backend, base::Time now) const;

  Settings settings_;
  Ticker ticker_;
  Roster roster_;
  Picker picker_;
  Learner learner_;
  Watch watch_{roster_, ticker_};
  Isolation isolation_{picker_, learner_};
  Rescue rescue_{learner_, ticker_};
  Dispatcher dispatcher_{settings_, roster_, ticker_, picker_, watch_, isolation_};
  Supervisor supervisor_{settings_, roster_, ticker_, picker_, dispatcher_};
  Stalls stalls_{settings_,  picker_, watch_,      learner_,
                 isolation_, rescue_, dispatcher_, supervisor_};
  RetryBudget budget_;
  uint64_t retries_ = 0;
};

}  // namespace sidestep::balance
