#include "balance/stalls.hpp"

namespace sidestep::balance {

void Stalls::examine_due(Chores& chores, base::Time now) {
  while (Backend* const backend = watch_.take_due(now)) {
    const Liveness before = backend->pulse.liveness();
    watch_.examine(*backend, chores, now);
    const Liveness after = backend->pulse.liveness();
    if (after == before) continue;
    picker_.rank(*backend);
    if (after == Liveness::doubted && backend->announced == 0) isolation_.on_doubt(now);
    if (after == Liveness::overdue && rescue_.can_afford_haste()) offer_rescue(*backend, now);
    if (after == Liveness::stalled) begin(*backend, now);
    if (after == Liveness::hung) supervisor_.restand(*backend, now);
    dispatcher_.serve(*backend, now);
  }
}

void Stalls::begin(Backend& backend, base::Time now) {
  ++backend.stalls;
  backend.false_alarms = 0;
  backend.blamed = false;
  backend.culprit = 0;
  watch_.on_stall(now);
  learner_.on_stall(now);
  rescue_.judge_copies(backend, now);
  offer_rescue(backend, now);
}

void Stalls::offer_rescue(Backend& backend, base::Time now) {
  if (settings_.avoid_stalls == AvoidStalls::on && picker_.open() > 0) rescue_.offer(backend, now);
}

void Stalls::end(Backend& backend, Claim* first, base::Time now) {
  learner_.blame(backend, first, now);
  const base::Time start = backend.pulse.stall().start(now);
  backend.stalled += elapsed(start, now);
  past_.push_back({backend.target->name, start, elapsed(start, now), backend.culprit});
}

void Stalls::heard(Backend& backend, Liveness before, base::Time now) {
  const bool held_back = backend.obstacle != Obstacle::none || backend.orphans > 0;
  Isolation::on_sign_of_life(backend, now);
  if (backend.block_by == base::never) backend.orphans = 0;
  if (std::exchange(backend.unheard, 0) > 0 || held_back) picker_.rank(backend);
  if (before == Liveness::hung) supervisor_.restand(backend, now);
  watch_.arm(backend);
  if (held_back) dispatcher_.serve(backend, now);
}

void Stalls::probed(Backend& backend, ProbeResult result, base::Time sent, base::Time now) {
  const Liveness before = backend.pulse.liveness();
  backend.pulse.probed(result, sent, watch_.vigil(), now);
  if (backend.pulse.stalled()) return watch_.arm(backend);
  if (before >= Liveness::stalled) end(backend, nullptr, now);
  if (now <= backend.block_by && backend.block_by != base::never) {
    backend.pulse.expect_block(now + std::max<base::Duration>((backend.block_by - now) / 2, 10ms));
  }
  heard(backend, before, now);
}

void Stalls::responded(Claim& claim, base::Time now) {
  Backend& backend = *claim.backend;
  const Liveness before = backend.pulse.liveness();
  backend.pulse.responded(claim.since, watch_.vigil(), now);
  if (before >= Liveness::stalled) end(backend, &claim, now);
  claim.place.unlink();
  learner_.record(claim, now);
  Isolation::withdraw(claim, true, now);
  heard(backend, before, now);
}

void Stalls::left(Claim& claim, bool may_still_run, base::Time now) {
  Backend& backend = *claim.backend;
  const bool orphan = may_still_run && settings_.avoid_stalls != AvoidStalls::off;
  // Clients that always give up before the block ends must not keep it from being learned.
  if (orphan && backend.pulse.stalled() && claim.attempt.rescue != RescueRole::rescued) {
    if (!backend.blamed) learner_.blame(backend, nullptr, now);
    learner_.record(claim, now);
  }
  claim.place.unlink();
  Isolation::withdraw(claim, !orphan, now);
  backend.orphans += orphan;
}

void Stalls::forget(Backend& backend, base::Time now) {
  const Liveness before = backend.pulse.liveness();
  backend.pulse.restart(watch_.vigil(), now);
  if (before >= Liveness::stalled) end(backend, nullptr, now);
  backend.block_by = base::never;
  heard(backend, before, now);
}

std::vector<StallReport> Stalls::report() const {
  std::vector<StallReport> lines;
  lines.reserve(past_.size());
  for (const Past& stall : past_) {
    lines.push_back(
        {stall.backend, stall.start, stall.length, std::string(learner_.name_of(stall.culprit))});
  }
  std::ranges::sort(lines, {}, &StallReport::start);
  return lines;
}

}  // namespace sidestep::balance
