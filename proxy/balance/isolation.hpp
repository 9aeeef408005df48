#pragma once

#include "balance/learner.hpp"
#include "balance/picker.hpp"

namespace sidestep::balance {

// Keeps blocking requests and light ones on different backends, for as long as that pays.
class Isolation {
 public:
  Isolation(const Picker& picker, const Learner& learner) : picker_(picker), learner_(learner) {}

  // Sets whether a new, identified request is heavy, or spread.
  void classify(Claim& claim, base::Time now);

  // A backend that took such requests one at a time would idle while each waits, which a busy pool
  // cannot afford.
  bool blocks_late(const Claim& claim) const;
  // Whether a heavy request may take one more backend from the light ones right away.
  bool lane_free() const;
  // Otherwise, for how long it should wait for a backend that already serves heavy requests.
  base::Duration lane_patience(const Claim& claim, base::Time now) const;

  // Closes `backend` to light requests on behalf of `claim`, and returns for how long to let those
  // in flight finish. If none is worth waiting for, it returns zero and closes nothing.
  base::Duration begin_drain(Claim& claim, Backend& backend, base::Time now) const;
  static void end_drain(Backend& backend);

  // A heavy request has reached its backend, which stays closed until the block is over.
  void announce(Claim& claim, base::Time now) const;
  // The request is no longer unanswered. Unless `done`, the backend may yet block on it.
  static void withdraw(Claim& claim, bool done, base::Time now);
  static void on_sign_of_life(Backend& backend, base::Time now) {
    if (now <= backend.block_by) return;
    backend.block_by = base::never;
    ++backend.false_alarms;
  }
  void on_doubt(base::Time now) { doubts_.add(1, now); }

 private:
  struct Profile {
    float block;
    float lead;
    float upload;
  };

  Profile profile_of(const Claim& claim) const;
  unsigned kept() const;
  bool fits(base::Time now) const;
  bool meets_stalls_anyway(const Group* group, base::Time now) const;

  const Picker& picker_;
  const Learner& learner_;
  Rate doubts_;
  Rate light_;
  Rate heavy_;
  Rate heavy_work_;  // In backends.
};

}  // namespace sidestep::balance
