#include "transport/watcher.hpp"

#include "base/log.hpp"
#include "net/crypto.hpp"

namespace sidestep::transport {
namespace {

// A probe waits out a stall, since its answer is what tells that the stall is over.
constexpr auto probe_timeout = std::chrono::seconds(60);

}  // namespace

Watcher::Watcher(Worker& main, const std::string& name, size_t workers)
    : main_(main),
      random_(net::random_seed()),
      timer_(main, [this] { tick(); }),
      pool_(std::make_shared<core::PoolState>(name, random_.next(), workers,
                                              [this] { main_.wake(*this); })) {}

Watcher::~Watcher() {
  main_.forget(*this);
}

void Watcher::configure(const core::PoolSettings& settings,
                        const std::vector<balance::Member>& members) {
  const bool retime = settings.health.interval != health_.interval;
  const bool checks_end = health_.enabled && !settings.health.enabled;
  health_ = settings.health;
  check_request_ = std::make_shared<Query::Request>(Query::Request::check(health_));
  const core::ProbeSettings& probe = settings.probe;
  probe_request_ = std::make_shared<Query::Request>(Query::Request{
      probe.method, probe.path, health_.host, probe.headers, core::Reuse::any, probe_timeout});

  auto before = std::exchange(watched_, {});
  for (const balance::Member& member : members) {
    auto& watched = watched_[member.target.get()];
    watched = std::move(before[member.target.get()]);
    const bool is_new = !watched;
    if (is_new) {
      watched = std::make_unique<Watched>(*this, std::static_pointer_cast<Backend>(member.target));
    }
    // First checks are spread over the interval, so that they never come all together.
    if ((is_new || retime) && !watched->check.is_busy()) schedule_check(*watched, 0, 1);
  }
  pool_->balancer.configure(settings.balance, members, main_.refresh());
  if (checks_end) pool_->balancer.forget_checks(main_.now());
  main_.wake(*this);
}

void Watcher::tick() {
  const base::Time next = pool_->balancer.tick(main_.refresh(), chores_);
  for (const auto& target : chores_.probes) {
    const auto found = watched_.find(target.get());
    if (found == watched_.end()) continue;
    Watched& watched = *found->second;
    (watched.probe.is_busy() ? watched.second_probe : watched.probe).ask(probe_request_);
  }
  for (const auto& line : chores_.log) base::log_line(line);
  chores_.probes.clear();
  chores_.log.clear();
  if (next == base::never) return timer_.stop();
  timer_.start(next - main_.now());
}

void Watcher::schedule_check(Watched& watched, double least_share, double most_share) {
  const double share = least_share + (most_share - least_share) * random_.unit();
  main_.set(watched, std::chrono::duration_cast<base::Duration>(health_.interval * share));
}

Watcher::Watched::Watched(Watcher& watcher, const std::shared_ptr<Backend>& backend)
    : watcher(watcher),
      check(watcher.main_, backend, [this](const Query::Result& result) { checked(result); }),
      probe(watcher.main_, backend, [this](const Query::Result& result) { probed(result); }),
      second_probe(watcher.main_, backend,
                   [this](const Query::Result& result) { probed(result); }) {}

void Watcher::Watched::expired() {
  if (watcher.health_.enabled && check.backend().destination()) {
    return check.ask(watcher.check_request_);
  }
  watcher.schedule_check(*this, 0.9, 1.1);
}

void Watcher::Watched::checked(const Query::Result& result) {
  using balance::CheckResult;
  watcher.schedule_check(*this, 0.9, 1.1);
  if (result.kind == Query::Result::Kind::not_tried) return;
  const std::string failure = check_failure(watcher.health_, result);
  watcher.pool_->balancer.checked(check.backend(),
                                  failure.empty() ? CheckResult::passed : CheckResult::failed,
                                  failure, result.started, watcher.main_.now());
}

void Watcher::Watched::probed(const Query::Result& result) {
  using balance::ProbeResult;
  const ProbeResult good = result.closing ? ProbeResult::answered_costly : ProbeResult::answered;
  watcher.pool_->balancer.probed(
      probe.backend(), result.kind == Query::Result::Kind::answered ? good : ProbeResult::failed,
      result.sent, watcher.main_.refresh());
}

}  // namespace sidestep::transport
