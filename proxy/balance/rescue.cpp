#include "balance/rescue.hpp"

#include <fmt/core.h>

namespace sidestep::balance {

namespace {

// A request that takes longer anyway gains little by starting again.
constexpr float longest_rescued = 0.5F;
constexpr double strikes_to_pause = 3;
constexpr double pardon_for_each_stall = 0.25;
constexpr base::Duration first_pause = 15s;
constexpr unsigned most_pause_doublings = 5;

struct ClassTraits {
  const char* sent;
  double strikes;  // For a copy that is followed by a stall, as its original was.
};

// By suspicion. Chance seldom puts a stall in the moment after a copy, so that proves more.
constexpr std::array<ClassTraits, 3> class_traits{{
    {"before a backend's last sign of life", 1},
    {"after a backend's last sign of life", 1.5},
    {"after a probe that went unanswered", 1},
}};

size_t slot(Suspicion suspicion) {
  return static_cast<size_t>(suspicion);
}

Suspicion suspicion_in_stall(const Claim& claim) {
  const Pulse& pulse = claim.backend->pulse;
  if (claim.since > pulse.stall().proven) return Suspicion::came_after;
  // The last sign of life may have left the backend before the request got there.
  const base::Time arrived = claim.since + pulse.round_trip() + 1ms;
  return arrived >= pulse.stall().last_sign ? Suspicion::blocks_at_once : Suspicion::blocks_later;
}

}  // namespace

void Rescue::judge_copies(Backend& backend, base::Time now) {
  // A culprit's copy stands to this stall as the culprit did to the first.
  std::array<bool, classes> alike{};
  std::array<bool, classes> unlike{};
  backend.each_recent([&](const Claim& claim) {
    if (claim.attempt.rescue != RescueRole::copy) return;
    const Suspicion suspicion = suspicion_in_stall(claim);
    if (suspicion == Suspicion::came_after) return;
    (suspicion == claim.attempt.suspicion ? alike : unlike)[slot(claim.attempt.suspicion)] = true;
  });
  // The class that explains the stall best takes the blame alone.
  for (const Suspicion suspicion : {Suspicion::blocks_at_once, Suspicion::blocks_later}) {
    if (alike[slot(suspicion)]) {
      return strike(slot(suspicion), class_traits[slot(suspicion)].strikes, now);
    }
  }
  for (size_t index = 0; index < classes; ++index) {
    if (unlike[index]) strike(index, 0.5, now);
  }
}

void Rescue::strike(size_t index, double strikes, base::Time now) {
  Record& record = records_[index];
  if (now < record.paused_until) return;
  record.strikes += strikes;
  if (record.strikes < strikes_to_pause) return;
  const base::Duration pause = first_pause * (1 << std::min(record.pauses++, most_pause_doublings));
  record.paused_until = now + pause;
  record.strikes = strikes_to_pause - 0.5;
  ticker_.say(fmt::format("rescue spreads stalls, so it leaves out requests sent {} for {} s",
                          class_traits[index].sent, pause / 1s),
              now);
}

bool Rescue::worthwhile(const Claim& claim, const Stall& stall) const {
  const Demand& demand = claim.demand;
  if (!demand.rescuable || demand.uploading || claim.attempt.pinned || claim.heavy) return false;
  if (seconds_between(claim.since, stall.last_sign) > longest_rescued) return false;
  const Group* const group = learner_.group_of(claim);
  return !group || (!group->blocking() && group->usual() <= longest_rescued);
}

void Rescue::offer(Backend& backend, base::Time now) {
  std::array<unsigned, classes> offered{};
  backend.each_recent([&](Claim& claim) {
    if (claim.attempt.rescue > RescueRole::offered) return;
    if (!worthwhile(claim, backend.pulse.stall())) return;
    claim.attempt.suspicion = suspicion_in_stall(claim);
    if (now < records_[slot(claim.attempt.suspicion)].paused_until) return;
    ++offered[slot(claim.attempt.suspicion)];
    claim.attempt.rescue = RescueRole::offered;
    claim.wake();
  });
  for (size_t index = 0; index < classes; ++index) {
    if (offered[index] > 0) records_[index].pardon = pardon_for_each_stall / offered[index];
  }
}

bool Rescue::wanted(const Claim& claim, base::Time now) const {
  return claim.phase == Claim::Phase::sent && claim.attempt.rescue == RescueRole::offered &&
         claim.backend->pulse.overdue() && credit_ >= 1 &&
         now >= records_[slot(claim.attempt.suspicion)].paused_until;
}

void Rescue::spend(Claim& caught, Claim& copy) {
  credit_ -= 1;
  ++count_;
  Record& record = records_[slot(caught.attempt.suspicion)];
  record.strikes = std::max(0.0, record.strikes - record.pardon);
  if (record.strikes == 0) record.pauses = 0;
  caught.attempt.rescue = RescueRole::rescued;
  copy.attempt.rescue = RescueRole::copy;
  copy.attempt.suspicion = caught.attempt.suspicion;
}

}  // namespace sidestep::balance
