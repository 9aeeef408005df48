#include "balance/balancer.hpp"

#include <algorithm>

namespace sidestep::balance {
namespace {

using Phase = Claim::Phase;

Standing standing_of(const Backend& backend) {
  if (!backend.member || backend.drained || !backend.present || backend.weight == 0) {
    return Standing::out;
  }
  if (backend.health.up()) return backend.backup ? Standing::backup : Standing::primary;
  return backend.backup ? Standing::down_backup : Standing::down_primary;
}

}  // namespace

Balancer::Balancer(std::string name, uint64_t seed, std::function<void()> hurry)
    : agenda_(std::move(name), std::move(hurry)), picker_(settings_, roster_, seed) {}

void Balancer::configure(const Settings& settings, const std::vector<Member>& members,
                         HashTables tables, base::Time now) {
  settings_ = settings;
  roster_.assign(members);
  ejections_.reset(members.size());
  awaited_ = 0;
  for (const auto& backend : roster_.members()) {
    backend->standing = standing_of(*backend);
    awaited_ += !backend->present && !backend->drained;
    ejections_.set(backend->index, 0, backend->health.ejected_until().time_since_epoch().count());
  }
  picker_.reset(std::move(tables));
  review_queue(now);
  agenda_.tick_by(now);
}

base::Time Balancer::tick(base::Time now, Chores& chores) {
  agenda_.begin_tick();
  const auto next_return = [&] {
    return ejections_.empty() ? base::never : base::Time(base::Duration(ejections_.minor()));
  };
  while (next_return() <= now) {
    Backend& backend = *roster_.members()[ejections_.winner()];
    backend.health.end_ejection();
    restand(backend, now);
  }
  while (!queue_.empty() && queue_.front().since + settings_.queue_timeout <= now) {
    Claim& claim = queue_.front();
    leave_queue(claim);
    claim.phase = Phase::refused;
    claim.refusal = Verdict::queue_timeout;
    claim.wake();
  }
  const auto expiry = queue_.empty() ? base::never : queue_.front().since + settings_.queue_timeout;
  return agenda_.end_tick(std::min(expiry, next_return()), chores);
}

void Balancer::restand(Backend& backend, base::Time now) {
  if (!backend.member) return;
  ejections_.set(backend.index, 0, backend.health.ejected_until().time_since_epoch().count());
  agenda_.tick_by(backend.health.ejected_until());
  const Standing before = std::exchange(backend.standing, standing_of(backend));
  if (before == backend.standing) return;
  if (before != Standing::out && backend.standing != Standing::out) {
    if (backend.up()) backend.returned = now;
    agenda_.say("backend " + backend.target->name +
                    (backend.up() ? " is up" : " is down: " + backend.health.cause()),
                now);
  }
  picker_.rank(backend);
  review_queue(now);
}

void Balancer::checked(Backend& backend, bool passed, std::string_view cause, base::Time started,
                       base::Time now) {
  backend.health.checked(passed, cause, started, now, settings_);
  restand(backend, now);
}

void Balancer::set_drained(Backend& backend, bool drained, base::Time now) {
  if (std::exchange(backend.drained, drained) == drained) return;
  if (!backend.present) awaited_ += drained ? -1 : 1;
  agenda_.say("backend " + backend.target->name + (drained ? " is drained" : " is resumed"), now);
  restand(backend, now);
  review_queue(now);
}

void Balancer::set_present(Backend& backend, bool present, std::string_view cause, base::Time now) {
  backend.absence = cause;
  if (std::exchange(backend.present, present) == present) return;
  if (!backend.drained) awaited_ += present ? -1 : 1;
  if (present) backend.health = Health(now);
  restand(backend, now);
}

PoolReport Balancer::report(base::Time) const {
  PoolReport report{
      .name = agenda_.pool(), .policy = settings_.policy, .queued = queued_, .retries = retries_};
  for (const auto& backend : roster_.members()) {
    BackendReport& line =
        report.backends.emplace_back(BackendReport{.name = backend->target->name,
                                                   .weight = backend->weight,
                                                   .backup = backend->backup,
                                                   .in_flight = backend->in_flight,
                                                   .tunnels = backend->tunnels,
                                                   .requests = backend->requests,
                                                   .failures = backend->failures,
                                                   .latency = backend->latency});
    if (backend->drained) {
      line.state = BackendState::drained;
    } else if (!backend->present) {
      line.state = BackendState::absent;
      line.cause = backend->absence;
    } else if (!backend->health.up()) {
      line.state = BackendState::down;
      line.cause = backend->health.cause();
    }
  }
  return report;
}

Verdict Balancer::acquire(Claim& claim, base::Time now) {
  claim.tries = 0;
  claim.held = {};
  budget_.on_request(in_flight_ + 1);
  return admit(claim, now);
}

Verdict Balancer::admit(Claim& claim, base::Time now) {
  const Verdict verdict = place(claim, now);
  if (verdict != Verdict::waiting) return verdict;
  if (queued_ >= settings_.queue_size) return Verdict::queue_full;
  ++queued_;
  claim.phase = Phase::queued;
  claim.since = now;
  queue_.push_back(claim);
  line_up(claim);
  agenda_.tick_by(now + settings_.queue_timeout);
  return verdict;
}

Verdict Balancer::place(Claim& claim, base::Time now) {
  claim.backend = picker_.pinned(claim);
  Backend* const backend = claim.backend ? claim.backend : picker_.best(claim);
  if (!backend) return awaited_ > 0 ? Verdict::waiting : Verdict::no_backend;
  if (picker_.full(*backend)) return Verdict::waiting;
  grant(claim, *backend, now);
  return Verdict::granted;
}

void Balancer::grant(Claim& claim, Backend& backend, base::Time now) {
  if (claim.phase == Phase::queued) leave_queue(claim);
  // A pinned request was not the policy's choice, so it takes no turn from newcomers.
  if (!claim.backend) picker_.take_turn(backend, now);
  claim.backend = &backend;
  claim.phase = Phase::sent;
  claim.since = now;
  ++in_flight_;
  ++backend.in_flight;
  ++backend.requests;
  picker_.rank(backend);
}

void Balancer::line_up(Claim& claim) {
  claim.place.unlink();
  (claim.backend ? claim.backend->pinned : unpinned_).push_back(claim);
}

void Balancer::leave_queue(Claim& claim) {
  claim.place.unlink();
  claim.arrival.unlink();
  --queued_;
}

bool Balancer::offer(Claim& claim, base::Time now) {
  const Verdict verdict = place(claim, now);
  if (verdict == Verdict::waiting) return false;
  if (verdict != Verdict::granted) {
    leave_queue(claim);
    claim.phase = Phase::refused;
    claim.refusal = verdict;
  }
  claim.wake();
  return true;
}

void Balancer::serve_queue(Backend& freed, base::Time now) {
  if (queued_ == 0) return;
  for (auto next = unpinned_.begin(); next != unpinned_.end();) {
    Claim& claim = *next++;
    if (!freed.pinned.empty() && freed.pinned.front().since <= claim.since) {
      offer(freed.pinned.front(), now);
    }
    if (!offer(claim, now) && claim.tries == 0) break;
  }
  if (!freed.pinned.empty()) offer(freed.pinned.front(), now);
}

void Balancer::review_queue(base::Time now) {
  for (auto next = queue_.begin(); next != queue_.end();) {
    Claim& claim = *next++;
    if (!offer(claim, now)) line_up(claim);
  }
}

Verdict Balancer::poll(Claim& claim, base::Time) {
  if (claim.phase == Phase::queued) return Verdict::waiting;
  if (claim.phase != Phase::refused) return Verdict::granted;
  claim.phase = Phase::closed;
  return claim.refusal;
}

Verdict Balancer::retry(Claim& claim, Outcome outcome, base::Time now) {
  Backend& last = *claim.backend;
  const bool pinned = picker_.pinned(claim) == &last;
  close(claim, outcome, now);
  const bool delivered =
      outcome != Outcome::unreachable && outcome != Outcome::stale && outcome != Outcome::unused;
  if (delivered && !budget_.spend(now)) return Verdict::over_budget;
  if (claim.tries == claim.tried.size()) return Verdict::no_backend;
  claim.tried[claim.tries++] = last.id;
  if (outcome == Outcome::stale) {
    const Backend* const other = picker_.best(claim);
    if (pinned || !other || other->standing > last.standing) --claim.tries;
  }
  const Verdict verdict = admit(claim, now);
  retries_ += verdict == Verdict::granted || verdict == Verdict::waiting;
  return verdict;
}

void Balancer::fail(Backend& backend) {
  ++backend.failures;
  ++backend.failures_in_a_row;
  picker_.bench(backend);
  picker_.rank(backend);
}

void Balancer::responded(Claim& claim, unsigned status, base::Time now) {
  Backend& backend = *claim.backend;
  claim.phase = Phase::answered;
  backend.latency += (std::max(now - claim.since, base::Duration()) - backend.latency) / 16;
  backend.health.answered();
  if (status >= 500) return fail(backend);
  backend.failures_in_a_row = 0;
}

void Balancer::tunnel(Claim& claim, base::Time now) {
  ++claim.backend->tunnels;
  close(claim, Outcome::completed, now);
  claim.phase = Phase::tunnel;
}

void Balancer::close(Claim& claim, Outcome outcome, base::Time now) {
  const Phase phase = std::exchange(claim.phase, Phase::closed);
  if (phase == Phase::closed || phase == Phase::refused) return;
  if (phase == Phase::queued) return leave_queue(claim);
  Backend& backend = *claim.backend;
  if (phase == Phase::tunnel) {
    --backend.tunnels;
  } else {
    --in_flight_;
    --backend.in_flight;
    picker_.rank(backend);
    if (outcome == Outcome::unreachable || outcome == Outcome::broken ||
        outcome == Outcome::timed_out) {
      fail(backend);
      if (outcome == Outcome::unreachable) backend.health.unreachable(now, settings_);
      if (outcome == Outcome::broken && phase == Phase::sent) backend.health.broke(now, settings_);
      restand(backend, now);
    }
    serve_queue(backend, now);
  }
  if (!backend.member && backend.in_flight + backend.tunnels == 0) agenda_.tick_by(now);
}

}  // namespace sidestep::balance
