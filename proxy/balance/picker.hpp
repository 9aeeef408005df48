#pragma once

#include <array>
#include <cstdint>

#include "balance/hash_slots.hpp"
#include "balance/roster.hpp"
#include "balance/settings.hpp"
#include "balance/tournament.hpp"
#include "base/random.hpp"

namespace sidestep::balance {

// The policies. Backends are kept ranked by standing, then by what speaks against using them now,
// then by load if the policy cares, then by turn. A turn moves on by the inverse of the backend's
// weight at each pick: evenly for a smooth rotation, or by an exponential draw for `random`.
class Picker {
 public:
  Picker(const Settings& settings, const Roster& roster, uint64_t seed)
      : settings_(settings), roster_(roster), random_(seed) {}

  // Follows any change of members or settings.
  void reset(HashTables tables);
  // Follows any change to what a backend's rank depends on.
  void rank(Backend& backend);

  // The backend that holds this request's state, unless that one is gone or has failed it.
  Backend* pinned(const Claim& claim) const;
  // The best of those that have not failed this request. It may be full.
  Backend* best(const Claim& claim);
  // `best`, or one with less load that has been stalled since `stalled_after` at the earliest.
  Backend& least_loaded(Backend& best, const Claim& claim, base::Time stalled_after);
  bool full(const Backend& backend) const {
    return settings_.max_in_flight != 0 && backend.in_flight >= settings_.max_in_flight;
  }

  // How many backends have the best standing, and how many of those have no obstacle.
  unsigned serving() const { return census().all; }
  unsigned open() const { return census().open; }

  // These two leave the ranking of `backend` to the caller.
  void take_turn(Backend& backend, base::Time now);
  // A backend that fails fast always looks idle, so after a failure it sits out a round or more.
  void bench(Backend& backend);
  // While all the others are silent, lets one off the bench now and then: it may have failed only
  // on one page, and no pick is coming that would end its rest.
  void relieve(base::Time now) {
    if (!bench_.empty()) try_relief(now);
  }

  void begin_slow_start(Backend& backend, base::Time now);
  // For backends that are not being picked. Returns when to call again.
  base::Time advance_slow_starts(base::Time now);

 private:
  void try_relief(base::Time now);
  void unbench_first();
  struct Census {
    unsigned all = 0;
    unsigned open = 0;
  };

  Census census() const;
  Obstacle obstacle_of(const Backend& backend) const;
  void recount(Backend& backend, Obstacle obstacle);
  Backend* leader() const;
  Backend* hashed(const Claim& claim) const;
  double next_step(const Backend& backend);
  void ramp_up(Backend& backend, base::Time now) const;

  const Settings& settings_;
  const Roster& roster_;
  base::Random random_;
  HashTables tables_;
  Tournament ranking_;
  Tournament bench_;  // By the pick at which each comes back.
  std::array<Census, static_cast<size_t>(Standing::out) + 1> census_{};
  bool by_load_ = true;
  double clock_ = 0;  // The latest turn taken.
  base::Time next_relief_{};
  base::Time next_ramp_ = base::never;
  uint64_t picks_ = 0;
  uint64_t total_weight_ = 0;
};

}  // namespace sidestep::balance
