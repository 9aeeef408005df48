#include "daemon/pool_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace sidestep::daemon {
namespace {

using balance::BackendState;

[[noreturn]] void refuse_unknown(std::string_view kind, const std::string& name,
                                 const std::set<std::string>& known) {
  constexpr size_t most_listed = 20;
  const auto last = std::next(known.begin(), std::min<ptrdiff_t>(std::ssize(known), most_listed));
  throw std::runtime_error(fmt::format("there is no {} \"{}\"{}{}{}", kind, base::printable(name),
                                       known.empty() ? "" : "; choose from ",
                                       fmt::join(known.begin(), last, ", "),
                                       last == known.end() ? "" : ", ..."));
}

bool has_usable_backend(const balance::PoolReport& report) {
  return std::ranges::any_of(report.backends, [](const auto& backend) {
    return backend.state == BackendState::up || backend.state == BackendState::stalled;
  });
}

}  // namespace

PoolCommands::PoolCommands(net::Loop& loop, const Pools& pools, const Upgrades& upgrades)
    : loop_(loop), pools_(pools), upgrades_(upgrades), timer_(loop, [this] { review_waits(); }) {}

std::vector<Pool*> PoolCommands::pools_named(const std::string& name) const {
  std::vector<Pool*> chosen;
  std::set<std::string> known;
  for (const auto& [each, pool] : pools_.by_name()) {
    if (name.empty() || name == each) chosen.push_back(pool.get());
    known.insert(each);
  }
  if (chosen.empty() && !name.empty()) refuse_unknown("pool", name, known);
  return chosen;
}

// Returns the names of the pools that have the backend.
std::vector<std::string> PoolCommands::set_drained(const std::string& backend,
                                                   const std::string& pool, bool drained) {
  std::vector<std::string> changed;
  std::set<std::string> known;
  for (Pool* const each : pools_named(pool)) {
    if (each->set_drained(backend, drained)) changed.push_back(each->settings().name);
    for (const balance::Member& member : each->members()) known.insert(member.target->name);
  }
  if (changed.empty()) refuse_unknown("backend", backend, known);
  return changed;
}

void PoolCommands::drain(const std::string& backend, const std::string& pool, bool wait,
                         const Control::Reply& reply) {
  auto changed = set_drained(backend, pool, true);
  std::string news;
  for (const std::string& name : changed) {
    const auto report = pools_.by_name().at(name)->balancer().report(loop_.now());
    news += fmt::format("{} is drained{} in pool {}{}\n", backend, wait ? " and idle" : "", name,
                        has_usable_backend(report) ? "" : ", which now has no backend that is up");
  }
  if (!wait) return reply.succeed(news);
  waits_.push_back({backend, std::move(changed), std::move(news), reply});
  review_waits();
}

void PoolCommands::resume(const std::string& backend, const std::string& pool,
                          const Control::Reply& reply) {
  std::string news;
  for (const std::string& name : set_drained(backend, pool, false)) {
    news += fmt::format("{} is resumed in pool {}\n", backend, name);
  }
  review_waits();
  reply.succeed(news);
}

void PoolCommands::review_waits() {
  std::erase_if(
      waits_, [this](const Wait& wait) { return !wait.reply.is_awaited() || try_to_answer(wait); });
  if (!waits_.empty()) timer_.start(std::chrono::milliseconds(20));
}

bool PoolCommands::try_to_answer(const Wait& wait) const {
  const auto give_up = [&](std::string_view fate) {
    wait.reply.fail(fmt::format("{} was {} before it was idle", wait.backend, fate));
    return true;
  };
  // A process that an upgrade replaced may still have requests there.
  bool idle = !upgrades_.has_elders();
  for (const std::string& name : wait.pools) {
    const auto pool = pools_.by_name().find(name);
    if (pool == pools_.by_name().end()) return give_up("removed");
    const auto backends = pool->second->balancer().report(loop_.now()).backends;
    const auto backend = std::ranges::find(backends, wait.backend, &balance::BackendReport::name);
    if (backend == backends.end()) return give_up("removed");
    if (backend->state != BackendState::drained) return give_up("resumed");
    idle = idle && backend->in_flight + backend->tunnels == 0;
  }
  if (idle) wait.reply.succeed(wait.news);
  return idle;
}

void PoolCommands::restart(const std::string& pool, const Control::Reply& reply) {
  auto chosen = pools_named(pool);
  std::erase_if(chosen, [](const Pool* each) { return !each->settings().spawn; });
  if (chosen.empty()) {
    throw std::runtime_error(pool.empty() ? "no pool has spawned instances"
                                          : "pool " + pool + " has no spawned instances");
  }
  struct Progress {
    size_t left;
    bool failed = false;
    std::vector<std::string> lines;
  };
  const auto progress = std::make_shared<Progress>(Progress{chosen.size()});
  for (const Pool* const each : chosen) {
    each->source().restart([progress, reply, name = each->settings().name](const auto& failure) {
      progress->failed |= !failure.empty();
      progress->lines.push_back(
          failure.empty() ? fmt::format("restarted pool {}", name)
                          : fmt::format("the restart of pool {} stopped: {}", name, failure));
      if (--progress->left > 0) return;
      const std::string news = fmt::format("{}", fmt::join(progress->lines, "\n"));
      progress->failed ? reply.fail(news) : reply.succeed(news);
    });
  }
}

}  // namespace sidestep::daemon
