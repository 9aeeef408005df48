#include "balance/supervisor.hpp"

#include <fmt/core.h>

#include <utility>

namespace sidestep::balance {

std::string_view Supervisor::why_down(const Backend& backend) const {
  if (!backend.health.up()) {
    return backend.health.cause().empty() ? std::string_view("checks fail")
                                          : backend.health.cause();
  }
  const bool hung = backend.pulse.liveness() == Liveness::hung;
  return hung && settings_.avoid_stalls == AvoidStalls::on ? "stalled for over 10 s" : "";
}

Standing Supervisor::standing_of(const Backend& backend) const {
  if (backend.drained || !backend.present || backend.weight == 0) return Standing::out;
  if (why_down(backend).empty()) return backend.backup ? Standing::backup : Standing::primary;
  return backend.backup ? Standing::down_backup : Standing::down_primary;
}

void Supervisor::reset() {
  ejections_.reset(roster_.members().size());
  for (const auto& backend : roster_.members()) {
    backend->standing = standing_of(*backend);
    ejections_.set(backend->index, backend->health.ejected_until());
  }
}

void Supervisor::restand(Backend& backend, base::Time now) {
  if (!backend.member) return;
  ejections_.set(backend.index, backend.health.ejected_until());
  ticker_.tick_by(backend.health.ejected_until());
  const Standing before = std::exchange(backend.standing, standing_of(backend));
  if (before == backend.standing) return;
  if (before != Standing::out && backend.standing != Standing::out) {
    if (backend.up()) picker_.begin_slow_start(backend, now);
    ticker_.say(fmt::format("backend {} is {}{}", backend.target->name,
                            backend.up() ? "up" : "down: ", why_down(backend)),
                now);
  }
  picker_.rank(backend);
  dispatcher_.review(now);
}

void Supervisor::expire(base::Time now) {
  while (ejections_.next() <= now) {
    Backend& backend = *roster_.members()[ejections_.next_index()];
    backend.health.end_ejection();
    restand(backend, now);
  }
}

void Supervisor::set_drained(Backend& backend, bool drained, base::Time now) {
  if (backend.drained == drained) return;
  roster_.set_availability(backend, backend.present, drained);
  ticker_.say("backend " + backend.target->name + (drained ? " is drained" : " is resumed"), now);
  restand(backend, now);
  // It may have been the last that the queue was waiting for.
  if (!backend.present) dispatcher_.review(now);
}

void Supervisor::set_present(Backend& backend, bool present, std::string_view cause,
                             base::Time now) {
  backend.absence = cause;
  if (backend.present == present) return;
  roster_.set_availability(backend, present, backend.drained);
  backend.health = Health(now);
  backend.failures_in_a_row = 0;
  restand(backend, now);
}

}  // namespace sidestep::balance
