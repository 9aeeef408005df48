#include "balance/watch.hpp"

namespace sidestep::balance {

namespace {

constexpr base::Duration stays_alert = 2min;
constexpr base::Duration stays_calm = 15min;
constexpr base::Duration timer_slack = 2ms;
constexpr base::Duration real_pause = 20ms;

}  // namespace

void Watch::reset(bool enabled, base::Time now) {
  enabled_ = enabled;
  dormant_from_ = now + stays_calm;
  timers_.reset(roster_.members().size());
  for (const auto& backend : roster_.members()) {
    backend->examine_at = base::never;
    arm(*backend);
  }
}

void Watch::advance(Backend& backend, base::Time due) {
  if (!enabled_ || !backend.member) return;
  // A verdict is not rounded, and nor is a challenge, which holds up the queue.
  const bool urgent = backend.pulse.liveness() != Liveness::alive && !backend.pulse.stalled();
  backend.examine_at = urgent ? due : due + (grain() - due.time_since_epoch() % grain());
  timers_.set(backend.index, backend.examine_at);
  ticker_.tick_by(backend.examine_at);
}

void Watch::on_stall(base::Time now) {
  alert_until_ = now + stays_alert;
  dormant_from_ = now + stays_calm;
  vigil_.alertness = Alertness::alert;
}

void Watch::begin_tick(base::Time promised, base::Time now) {
  // A real pause may have begun well before the tick was due. On a crowded machine every tick is a
  // little late, and allowing for that each time would put off every verdict for good.
  const base::Duration late = elapsed(promised, now);
  vigil_.lost += late > real_pause ? late + grain() : std::max(late, timer_slack) - timer_slack;
  vigil_.alertness = now < alert_until_    ? Alertness::alert
                     : now < dormant_from_ ? Alertness::calm
                                           : Alertness::dormant;
}

Backend* Watch::take_due(base::Time now) {
  if (timers_.next() > now) return nullptr;
  Backend& backend = *roster_.members()[timers_.next_index()];
  backend.examine_at = base::never;
  timers_.set(backend.index, base::never);
  return &backend;
}

void Watch::examine(Backend& backend, Chores& chores, base::Time now) {
  if (backend.pulse.examine(backend.busy(), vigil_, now)) {
    ++backend.probes;
    chores.probes.push_back(backend.target);
  }
  arm(backend);
}

}  // namespace sidestep::balance
