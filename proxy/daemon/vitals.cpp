#include "daemon/vitals.hpp"

#include <algorithm>

#include "base/log.hpp"

namespace sidestep::daemon {
namespace {

using transport::Query;

constexpr base::Duration shortest_check_gap = std::chrono::milliseconds(10);
constexpr base::Duration longest_check_gap = std::chrono::milliseconds(250);
// The usual mistake is an app that ignores PORT. Its author should not wait a minute to hear it.
constexpr auto hint_after = std::chrono::seconds(5);
constexpr int probes_per_stall_limit = 10;

}  // namespace

Vitals::Vitals(Pool& pool, const std::string& name, const transport::Way& way, unsigned passes,
               const core::SpawnSettings& limits, Callbacks callbacks)
    : pool_(pool),
      callbacks_(std::move(callbacks)),
      passes_needed_(passes),
      started_(pool.surroundings.main.refresh()),
      query_(pool.surroundings.main, pool.make_backend(name),
             [this](const Query::Result& result) {
               passes_ < passes_needed_ ? checked(result) : probed(result);
             }),
      timer_(pool.surroundings.main, [this] { ask(); }) {
  set_limits(limits);
  query_.backend().move_to(way);
  timer_.start(shortest_check_gap);
}

// An idle connection of ours would hold up a server that waits for its clients before it exits.
Vitals::~Vitals() {
  query_.backend().move_to({});
}

void Vitals::set_limits(const core::SpawnSettings& limits) {
  start_timeout_ = limits.start_timeout;
  stall_limit_ = limits.stall_limit;
}

void Vitals::ask() {
  const core::PoolSettings& settings = pool_.settings();
  auto request = Query::Request::check(settings.health);
  if (passes_ < passes_needed_) {
    if (!settings.health.enabled) request.path.clear();
    request.timeout = std::min(request.timeout, start_timeout_);
  } else {
    request.method = settings.probe.method;
    request.path = settings.probe.path;
    request.headers = settings.probe.headers;
    request.timeout = stall_limit_;
  }
  query_.ask(std::make_shared<Query::Request>(std::move(request)));
}

void Vitals::checked(const Query::Result& result) {
  const std::string failure = transport::check_failure(pool_.settings().health, result);
  passes_ = failure.empty() ? passes_ + 1 : 0;
  if (passes_ > 0) {
    timer_.start(longest_check_gap);
    if (passes_ == passes_needed_) callbacks_.ready();
    return;
  }
  const auto age = pool_.surroundings.main.refresh() - started_;
  const std::string& address = query_.backend().destination()->authority;
  const std::string problem =
      result.kind == Query::Result::Kind::failed
          ? fmt::format("is not listening on {} ({}); it must use the port in $PORT", address,
                        failure)
          : fmt::format("is failing its health check ({})", failure);
  if (age >= start_timeout_) {
    return callbacks_.hopeless(
        fmt::format("was not ready within {:g}s: it {}", base::seconds(start_timeout_), problem));
  }
  if (age >= hint_after && !std::exchange(hinted_, true)) {
    base::log("instance {} {}", query_.backend().name, problem);
  }
  timer_.start(std::clamp(age / 10, shortest_check_gap, longest_check_gap));
}

void Vitals::probed(const Query::Result& result) {
  const base::Time now = pool_.surroundings.main.refresh();
  const bool silent = result.kind == Query::Result::Kind::timed_out || result.unreachable;
  silent_since_ = silent ? std::min(silent_since_, result.started) : base::never;
  if (silent && now - silent_since_ >= stall_limit_) {
    // Once a frozen process's backlog is full, probes time out as they connect.
    const bool refused = result.unreachable &&
                         now - result.started < query_.backend().destination()->connect_timeout / 2;
    return callbacks_.hopeless(fmt::format("{} for {:g}s",
                                           refused ? "was not listening" : "was stalled",
                                           base::seconds(stall_limit_)));
  }
  timer_.start(stall_limit_ / probes_per_stall_limit);
}

}  // namespace sidestep::daemon
