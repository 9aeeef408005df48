#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "balance/agenda.hpp"
#include "balance/picker.hpp"
#include "balance/pool.hpp"
#include "balance/retry_budget.hpp"
#include "balance/roster.hpp"

namespace sidestep::balance {

// What Pool and Lease do once they hold the lock. The calls mean what theirs do.
class Balancer {
 public:
  Balancer(std::string name, uint64_t seed, std::function<void()> hurry);

  void configure(const Settings& settings, const std::vector<Member>& members, HashTables tables,
                 base::Time now);
  base::Time tick(base::Time now, Chores& chores);
  Backends take_finished() { return roster_.take_finished(); }
  Backend* find(const Target& target) const { return roster_.find(target); }
  void checked(Backend& backend, bool passed, std::string_view cause, base::Time started,
               base::Time now);
  void set_drained(Backend& backend, bool drained, base::Time now);
  void set_present(Backend& backend, bool present, std::string_view cause, base::Time now);
  PoolReport report(base::Time now) const;

  Verdict acquire(Claim& claim, base::Time now);
  Verdict poll(Claim& claim, base::Time now);
  Verdict retry(Claim& claim, Outcome outcome, base::Time now);
  void responded(Claim& claim, unsigned status, base::Time now);
  void tunnel(Claim& claim, base::Time now);
  void close(Claim& claim, Outcome outcome, base::Time now);

 private:
  Verdict admit(Claim& claim, base::Time now);
  Verdict place(Claim& claim, base::Time now);
  void grant(Claim& claim, Backend& backend, base::Time now);
  void line_up(Claim& claim);
  bool offer(Claim& claim, base::Time now);
  void leave_queue(Claim& claim);
  void serve_queue(Backend& freed, base::Time now);
  void review_queue(base::Time now);
  void fail(Backend& backend);
  void restand(Backend& backend, base::Time now);

  Settings settings_;
  Agenda agenda_;
  Roster roster_;
  Picker picker_;
  RetryBudget budget_;
  Tournament ejections_;
  ClaimsBy<&Claim::arrival> queue_;
  Claims unpinned_;
  unsigned queued_ = 0;
  unsigned in_flight_ = 0;
  unsigned awaited_ = 0;
  uint64_t retries_ = 0;
};

}  // namespace sidestep::balance
