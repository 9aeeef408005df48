#pragma once

#include "balance/isolation.hpp"
#include "balance/queue.hpp"
#include "balance/watch.hpp"

namespace sidestep::balance {

// Decides whether a request goes to a backend now, waits or is refused, and serves the queue.
class Dispatcher {
 public:
  Dispatcher(const Settings& settings, const Roster& roster, Ticker& ticker, Picker& picker,
             Watch& watch, Isolation& isolation)
      : settings_(settings),
        roster_(roster),
        ticker_(ticker),
        picker_(picker),
        watch_(watch),
        isolation_(isolation) {}

  Verdict admit(Claim& claim, base::Time now);
  void grant(Claim& claim, Backend& backend, base::Time now);
  // Follows the end of a request that was granted `backend`.
  void release(Backend& backend, base::Time now);
  // Takes a claim out of the queue.
  void cancel(Claim& claim, base::Time now);

  // Follows anything that may let `backend` take a request that it could not before.
  void serve(Backend& backend, base::Time now) {
    if (queue_.size() > 0) serve_lines(backend, now);
  }
  // Follows a change in which backends there are to choose from.
  void review(base::Time now);
  // Deals with the waits whose time is up, and returns when the next one's is.
  base::Time expire(base::Time now);

  unsigned in_flight() const { return in_flight_; }
  unsigned queued() const { return queue_.size(); }

 private:
  Verdict place(Claim& claim, base::Time now);
  Verdict wait_for_room(Claim& claim, Backend* pinned, base::Time now);
  bool hold(Claim& claim, Backend& backend, base::Time now);
  bool wait(Claim& claim, Wait wait, Backend* backend, base::Time deadline, base::Time now);
  Backend* end_drain(Claim& claim);
  bool offer(Claim& claim, base::Time now);
  void serve_lines(Backend& backend, base::Time now);
  void serve_shared_lines(base::Time now);
  void pace_release(Backend& backend, base::Time now);

  const Settings& settings_;
  const Roster& roster_;
  Ticker& ticker_;
  Picker& picker_;
  Watch& watch_;
  Isolation& isolation_;
  Queue queue_;
  unsigned in_flight_ = 0;
  unsigned batches_ = 0;  // Released since the common line was last empty.
};

}  // namespace sidestep::balance
