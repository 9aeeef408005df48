#pragma once

#include <boost/circular_buffer.hpp>
#include <vector>

#include "balance/rescue.hpp"
#include "balance/supervisor.hpp"

namespace sidestep::balance {

// Passes what is heard from backends to their pulses, and draws the consequences when a stall
// begins or ends: for ranking, learning, rescue and the record.
class Stalls {
 public:
  Stalls(const Settings& settings, Picker& picker, Watch& watch, Learner& learner,
         Isolation& isolation, Rescue& rescue, Dispatcher& dispatcher, Supervisor& supervisor)
      : settings_(settings),
        picker_(picker),
        watch_(watch),
        learner_(learner),
        isolation_(isolation),
        rescue_(rescue),
        dispatcher_(dispatcher),
        supervisor_(supervisor) {}

  void examine_due(Chores& chores, base::Time now);
  void probed(Backend& backend, ProbeResult result, base::Time sent, base::Time now);
  // These two take an unanswered request off its backend's list.
  void responded(Claim& claim, base::Time now);
  void left(Claim& claim, bool may_still_run, base::Time now);
  // Ends whatever was suspected of a backend that is replaced, or no longer watched.
  void forget(Backend& backend, base::Time now);

  std::vector<StallReport> report() const;

 private:
  struct Past {
    std::string backend;
    base::Time start;
    base::Duration length;
    uint64_t culprit;
  };

  void begin(Backend& backend, base::Time now);
  void offer_rescue(Backend& backend, base::Time now);
  void end(Backend& backend, Claim* first, base::Time now);
  void heard(Backend& backend, Liveness before, base::Time now);

  const Settings& settings_;
  Picker& picker_;
  Watch& watch_;
  Learner& learner_;
  Isolation& isolation_;
  Rescue& rescue_;
  Dispatcher& dispatcher_;
  Supervisor& supervisor_;
  boost::circular_buffer<Past> past_{256};
};

}  // namespace sidestep::balance
