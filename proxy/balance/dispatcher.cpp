#include "balance/dispatcher.hpp"

namespace sidestep::balance {

namespace {

constexpr base::Duration longest_wait_for_wake_up = 1s;
constexpr base::Duration longest_wait_for_lane = 3s;
constexpr base::Duration short_stall = 250ms;

bool is_queued(const Claim& claim) {
  return claim.phase == Claim::Phase::queued;
}

}  // namespace

Verdict Dispatcher::admit(Claim& claim, base::Time now) {
  claim.since = now;
  claim.attempt = {};
  return place(claim, now);
}

Verdict Dispatcher::place(Claim& claim, base::Time now) {
  if (is_queued(claim)) {
    if (claim.wait >= Wait::lane) claim.held = elapsed(claim.since, now);
    if (Backend* const drained = end_drain(claim)) {
      grant(claim, *drained, now);
      return Verdict::granted;
    }
  }
  picker_.relieve(now);
  Backend* const pinned = picker_.pinned(claim);
  Backend* backend = pinned ? pinned : picker_.best(claim);
  if (!backend && !roster_.any_expected()) return Verdict::no_backend;
  if (!backend || picker_.full(*backend)) return wait_for_room(claim, pinned, now);
  if (!pinned && claim.spread) {
    backend = &picker_.least_loaded(*backend, claim, now - short_stall);
  } else if (!pinned && (claim.heavy || backend->silent())) {
    if (hold(claim, *backend, now)) return Verdict::waiting;
    if (backend->taken()) backend = &picker_.least_loaded(*backend, claim, base::Time());
  }
  claim.attempt.pinned = pinned != nullptr;
  grant(claim, *backend, now);
  return Verdict::granted;
}

Verdict Dispatcher::wait_for_room(Claim& claim, Backend* pinned, base::Time now) {
  if (!is_queued(claim) && queue_.forced() >= settings_.queue_size) return Verdict::queue_full;
  // The time-out runs from now if the wait so far was the pool's choice.
  const bool goes_on = is_queued(claim) && claim.wait == Wait::room;
  const base::Time deadline = goes_on ? claim.deadline : now + settings_.queue_timeout;
  return wait(claim, Wait::room, pinned, deadline, now) ? Verdict::waiting : Verdict::queue_timeout;
}

bool Dispatcher::hold(Claim& claim, Backend& backend, base::Time now) {
  if (settings_.avoid_stalls != AvoidStalls::on || picker_.serving() < 2) return false;
  if (!is_queued(claim) && queue_.chosen() >= settings_.queue_size) return false;
  const auto until = [&](base::Duration patience) {
    return claim.since + std::min(patience, settings_.queue_timeout);
  };
  // An open backend that was passed over is only full, and will have room sooner.
  const auto wake_up_patience =
      picker_.open() > 0 ? longest_wait_for_lane : longest_wait_for_wake_up;
  const base::Time wake_up_by = backend.taken() && !(claim.heavy && isolation_.blocks_late(claim))
                                    ? until(wake_up_patience)
                                    : claim.since;
  if (!claim.heavy) return wait(claim, Wait::wake_up, nullptr, wake_up_by, now);

  const bool open = backend.obstacle == Obstacle::none;
  if (open && !backend.single_file()) return false;
  if (!open || !isolation_.lane_free()) {
    const auto patience = std::min(isolation_.lane_patience(claim, now), longest_wait_for_lane);
    if (wait(claim, Wait::lane, nullptr, std::max(until(patience), wake_up_by), now)) return true;
  }
  if (!open || picker_.open() < 2) return false;
  if (now >= until(longest_wait_for_lane)) return false;
  const base::Duration drain = isolation_.begin_drain(claim, backend, now);
  picker_.rank(backend);
  return wait(claim, Wait::drain, &backend, now + drain, now);
}

bool Dispatcher::wait(Claim& claim, Wait wait, Backend* backend, base::Time deadline,
                      base::Time now) {
  if (deadline <= now) return false;
  queue_.put(claim, wait, backend, deadline);
  ticker_.tick_by(deadline);
  return true;
}

// Returns the backend that `claim` was draining, if that is still fit to take it.
Backend* Dispatcher::end_drain(Claim& claim) {
  if (claim.wait != Wait::drain) return nullptr;
  Backend& backend = *claim.backend;
  Isolation::end_drain(backend);
  picker_.rank(backend);
  queue_.put(claim, Wait::lane, nullptr, claim.deadline);
  return backend.up() && !backend.pulse.stalled() && !picker_.full(backend) ? &backend : nullptr;
}

void Dispatcher::grant(Claim& claim, Backend& backend, base::Time now) {
  if (is_queued(claim)) queue_.remove(claim);
  // A pinned request was not the policy's choice, so it takes no turn from newcomers.
  if (!claim.attempt.pinned) picker_.take_turn(backend, now);
  claim.backend = &backend;
  claim.phase = Claim::Phase::sent;
  claim.since = now;
  backend.pulse.sent(!backend.busy(), watch_.vigil(), now);
  backend.unanswered.push_back(claim);
  ++in_flight_;
  ++backend.in_flight;
  backend.unheard += watch_.vigil().alertness == Alertness::alert;
  ++backend.requests;
  if (claim.heavy) isolation_.announce(claim, now);
  picker_.rank(backend);
  watch_.arm(backend);
}

void Dispatcher::release(Backend& backend, base::Time now) {
  --in_flight_;
  --backend.in_flight;
  backend.unheard = std::min(backend.unheard, backend.in_flight);
  picker_.rank(backend);
  serve(backend, now);
}

void Dispatcher::cancel(Claim& claim, base::Time now) {
  const bool drained = claim.wait == Wait::drain;
  end_drain(claim);
  queue_.remove(claim);
  if (drained) serve_shared_lines(now);
}

// Returns whether the claim has left its line.
bool Dispatcher::offer(Claim& claim, base::Time now) {
  const Wait wait = claim.wait;
  const Backend* const awaited = claim.backend;
  const Verdict verdict = place(claim, now);
  if (verdict == Verdict::waiting) {
    return claim.backend != awaited || (claim.wait == Wait::lane) != (wait == Wait::lane);
  }
  if (verdict != Verdict::granted) {
    queue_.remove(claim);
    claim.phase = Claim::Phase::refused;
    claim.refusal = verdict;
  } else if (wait == Wait::wake_up) {
    pace_release(*claim.backend, now);
  }
  claim.wake();
  return true;
}

// Any of those that waited may block, so a backend that wakes gets them a batch at a time, and must
// answer a probe in between. The batches grow, so that the line is sure to end.
void Dispatcher::pace_release(Backend& backend, base::Time now) {
  if (queue_.common().empty()) batches_ = 0;
  if (queue_.common().empty() || backend.silent()) {
    backend.released = 0;
    return;
  }
  if (++backend.released < 1 + queue_.chosen() / 8 + batches_ / 2) return;
  backend.released = 0;
  ++batches_;
  backend.pulse.challenge(now);
  picker_.rank(backend);
  watch_.arm(backend);
}

void Dispatcher::serve_lines(Backend& backend, base::Time now) {
  if (backend.drainer && (backend.awaited == 0 || backend.pulse.stalled())) {
    offer(*backend.drainer, now);
  }
  const auto serve_pinned = [&](base::Time arrived_by) {
    while (!backend.pinned.empty() && backend.pinned.front().since <= arrived_by &&
           offer(backend.pinned.front(), now)) {
    }
  };
  if (!queue_.common().empty()) serve_pinned(queue_.common().front().since);
  serve_shared_lines(now);
  serve_pinned(base::never);
}

void Dispatcher::serve_shared_lines(base::Time now) {
  for (Claims* const line : {&queue_.common(), &queue_.heavy()}) {
    for (auto next = line->begin(); next != line->end();) {
      Claim& claim = *next++;
      // A retry cannot use every backend, so it says nothing of the chances of those behind it.
      if (!offer(claim, now) && claim.tries == 0) break;
    }
  }
}

void Dispatcher::review(base::Time now) {
  if (queue_.size() == 0) return;
  queue_.unpin_all();
  for (Claims* const line : {&queue_.common(), &queue_.heavy()}) {
    for (auto next = line->begin(); next != line->end();) offer(*next++, now);
  }
}

base::Time Dispatcher::expire(base::Time now) {
  while (Claim* const claim = queue_.soonest()) {
    if (claim->deadline > now) return claim->deadline;
    offer(*claim, now);
  }
  return base::never;
}

}  // namespace sidestep::balance
