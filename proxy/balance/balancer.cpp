#include "balance/balancer.hpp"

#include <algorithm>
#include <utility>

namespace sidestep::balance {

using Phase = Claim::Phase;

Balancer::Balancer(std::string name, uint64_t seed, std::function<void()> hurry)
    : ticker_(std::move(name), std::move(hurry)),
      picker_(settings_, roster_, seed),
      learner_(roster_, ticker_, base::mix(~seed)) {}

void Balancer::configure(const Settings& settings, const std::vector<Member>& members,
                         HashTables tables, base::Time now) {
  const bool watched = settings.avoid_stalls != AvoidStalls::off;
  settings_ = settings;
  roster_.assign(members);
  supervisor_.reset();
  picker_.reset(std::move(tables));
  watch_.reset(watched, now);
  dispatcher_.review(now);
  if (!watched) {
    for (const auto& backend : roster_.members()) stalls_.forget(*backend, now);
  }
  ticker_.tick_by(now);
}

base::Time Balancer::tick(base::Time now, Chores& chores) {
  watch_.begin_tick(ticker_.begin_tick(), now);
  supervisor_.expire(now);
  stalls_.examine_due(chores, now);
  const base::Time ramp = picker_.advance_slow_starts(now);
  const base::Time queue = dispatcher_.expire(now);
  return ticker_.end_tick(std::min({queue, ramp, supervisor_.next(), watch_.next()}), chores);
}

void Balancer::forget_checks(base::Time now) {
  for (const auto& backend : roster_.members()) {
    backend->health = Health(now);
    supervisor_.restand(*backend, now);
  }
}

void Balancer::checked(const Target& target, bool passed, std::string_view cause,
                       base::Time started, base::Time now) {
  Backend* const backend = roster_.find(target);
  if (!backend) return;
  backend->health.checked(passed, cause, started, now, settings_);
  supervisor_.restand(*backend, now);
}

void Balancer::probed(const Target& target, ProbeResult result, base::Time sent, base::Time now) {
  if (Backend* const backend = roster_.find(target)) stalls_.probed(*backend, result, sent, now);
}

void Balancer::set_drained(const Target& target, bool drained, base::Time now) {
  if (Backend* const backend = roster_.find(target))
    supervisor_.set_drained(*backend, drained, now);
}

void Balancer::set_present(const Target& target, bool present, std::string_view cause,
                           base::Time now) {
  Backend* const backend = roster_.find(target);
  if (!backend) return;
  const bool changed = backend->present != present;
  supervisor_.set_present(*backend, present, cause, now);
  if (changed) stalls_.forget(*backend, now);
}

BackendReport Balancer::report(const Backend& backend, base::Time now) const {
  BackendReport line{.name = backend.target->name,
                     .weight = backend.weight,
                     .backup = backend.backup,
                     .in_flight = backend.in_flight,
                     .tunnels = backend.tunnels,
                     .requests = backend.requests,
                     .failures = backend.failures,
                     .probes = backend.probes,
                     .stalls = backend.stalls,
                     .latency = backend.latency};
  if (backend.pulse.stalled()) line.stalled_now = elapsed(backend.pulse.stall().start(now), now);
  line.stalled = backend.stalled + line.stalled_now;
  if (backend.drained) {
    line.state = BackendState::drained;
  } else if (!backend.present) {
    line.state = BackendState::absent;
    line.cause = backend.absence;
  } else if (const auto cause = supervisor_.why_down(backend); !cause.empty()) {
    line.state = BackendState::down;
    line.cause = cause;
  } else if (backend.pulse.stalled()) {
    line.state = BackendState::stalled;
    line.cause = "a probe is unanswered";
  }
  return line;
}

PoolReport Balancer::report(base::Time now) const {
  PoolReport pool{.name = ticker_.pool(),
                  .policy = settings_.policy,
                  .queued = dispatcher_.queued(),
                  .retries = retries_,
                  .rescues = rescue_.count(),
                  .groups = learner_.report(),
                  .stalls = stalls_.report()};
  pool.backends.reserve(roster_.members().size());
  for (const auto& backend : roster_.members()) pool.backends.push_back(report(*backend, now));
  // One that was removed and added again still has the requests from before.
  for (const auto& former : roster_.removed()) {
    const Backend* const successor = roster_.find(former->target->token);
    if (!successor) continue;
    pool.backends[successor->index].in_flight += former->in_flight;
    pool.backends[successor->index].tunnels += former->tunnels;
  }
  return pool;
}

Verdict Balancer::acquire(Claim& claim, base::Time now) {
  claim.tries = 0;
  claim.held = {};
  claim.group = claim.pattern = 0;
  claim.heavy = claim.spread = false;
  budget_.on_request(dispatcher_.in_flight() + 1);
  if (claim.demand.rescuable) rescue_.on_request(dispatcher_.in_flight());
  if (settings_.avoid_stalls != AvoidStalls::off) {
    if (claim.demand.blocking == Blocking::yes) learner_.activate();
    if (learner_.active()) {
      learner_.identify(claim);
      if (settings_.avoid_stalls == AvoidStalls::on) isolation_.classify(claim, now);
    }
  }
  return dispatcher_.admit(claim, now);
}

Verdict Balancer::retry(Claim& claim, Outcome outcome, base::Time now) {
  const Backend& last = *claim.backend;
  const bool pinned = picker_.pinned(claim) == &last;
  close(claim, outcome, now);
  const bool free =
      outcome == Outcome::unreachable || outcome == Outcome::stale || outcome == Outcome::unused;
  if (claim.tries == claim.tried.size()) return Verdict::no_backend;
  claim.tried[claim.tries++] = last.id;
  if (outcome == Outcome::stale) {
    const Backend* const other = picker_.best(claim);
    if (pinned || !other || other->standing > last.standing) --claim.tries;
  }
  if (!free && !budget_.spend(now)) return Verdict::over_budget;
  const Verdict verdict = dispatcher_.admit(claim, now);
  retries_ += verdict == Verdict::granted || verdict == Verdict::waiting;
  return verdict;
}

bool Balancer::wants_rescue(const Claim& claim, base::Time now) const {
  return rescue_.wanted(claim, now) && picker_.open() > 0;
}

Verdict Balancer::rescue(Claim& copy, Claim& caught, base::Time now) {
  if (!rescue_.wanted(caught, now)) return Verdict::over_budget;
  if (caught.tries == caught.tried.size()) return Verdict::no_backend;
  copy.demand = caught.demand;
  copy.group = caught.group;
  copy.pattern = caught.pattern;
  copy.held = caught.held;
  copy.heavy = copy.spread = false;
  copy.attempt = {};
  copy.tried = caught.tried;
  copy.tries = caught.tries;
  copy.tried[copy.tries++] = caught.backend->id;
  Backend* const other = picker_.best(copy);
  if (!other || !other->up() || other->obstacle != Obstacle::none || picker_.full(*other)) {
    return Verdict::no_backend;
  }
  rescue_.spend(caught, copy);
  dispatcher_.grant(copy, *other, now);
  return Verdict::granted;
}

void Balancer::uploaded(Claim& claim, base::Time now) {
  if (!std::exchange(claim.demand.uploading, false) || claim.phase != Phase::sent) return;
  Backend& backend = *claim.backend;
  learner_.record_upload(claim, now);
  claim.since = now;
  claim.place.unlink();
  backend.unanswered.push_back(claim);
  backend.pulse.fed(now);
  if (claim.heavy) {
    isolation_.announce(claim, now);
    picker_.rank(backend);
  }
  watch_.arm(backend);
}

void Balancer::fail(Backend& backend) {
  ++backend.failures;
  ++backend.failures_in_a_row;
  picker_.bench(backend);
  picker_.rank(backend);
}

void Balancer::responded(Claim& claim, unsigned status, base::Time now) {
  if (claim.phase != Phase::sent) return;
  Backend& backend = *claim.backend;
  claim.phase = Phase::answered;
  const base::Duration took = elapsed(claim.since, now);
  backend.latency += backend.latency == base::Duration() ? took : (took - backend.latency) / 16;
  backend.health.answered();
  if (status >= 500) {
    fail(backend);
  } else {
    backend.failures_in_a_row = 0;
  }
  stalls_.responded(claim, now);
}

void Balancer::tunnel(Claim& claim, base::Time now) {
  ++claim.backend->tunnels;
  release(claim, Outcome::completed, now);
  claim.phase = Phase::tunnel;
}

void Balancer::release(Claim& claim, Outcome outcome, base::Time now) {
  Backend& backend = *claim.backend;
  const bool unanswered = std::exchange(claim.phase, Phase::closed) == Phase::sent;
  if (unanswered) {
    stalls_.left(claim, outcome == Outcome::abandoned || outcome == Outcome::timed_out, now);
  }
  if (outcome == Outcome::unreachable || outcome == Outcome::broken ||
      outcome == Outcome::timed_out) {
    fail(backend);
    // A blocked process stops accepting once its backlog is full, but it is not down.
    if (outcome == Outcome::unreachable && backend.pulse.liveness() != Liveness::stalled) {
      backend.health.unreachable(now, settings_);
    }
    if (outcome == Outcome::broken && unanswered) backend.health.broke(now, settings_);
    supervisor_.restand(backend, now);
  }
  dispatcher_.release(backend, now);
}

void Balancer::close(Claim& claim, Outcome outcome, base::Time now) {
  if (claim.phase == Phase::queued) return dispatcher_.cancel(claim, now);
  if (claim.phase == Phase::sent || claim.phase == Phase::answered) {
    release(claim, outcome, now);
  } else if (std::exchange(claim.phase, Phase::closed) == Phase::tunnel) {
    --claim.backend->tunnels;
  } else {
    return;
  }
  if (!claim.backend->member && claim.backend->unused()) ticker_.tick_by(now);
}

}  // namespace sidestep::balance
