#include "daemon/observer.hpp"

#include <ctime>
#include <fstream>

namespace sidestep::daemon {
namespace {

uint64_t resident_bytes() {
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * getpagesize();
}

}  // namespace

Observer::Observer(transport::Worker& main, transport::Fleet& fleet, const Pools& pools,
                   Control& control)
    : fleet_(fleet), pools_(pools), access_logs_(main, fleet), dashboard_(main, *this) {
  control.add("status", [this](const Words& words, const Control::Reply& reply) {
    reply.succeed(words == Words{"json"} ? to_json(status()) : to_table(status()));
  });
}

Observer::Opened Observer::open(const config::Config& config, Sockets& sockets) const {
  Opened opened{.dashboard = dashboard_.open(config.dashboard, sockets)};
  opened.access_log = access_logs_.open(config.access_log);
  return opened;
}

void Observer::use(Opened opened) {
  access_logs_.use(std::move(opened.access_log));
  dashboard_.use(std::move(opened.dashboard));
}

observe::Status Observer::status() const {
  const base::Time now = base::Clock::now();
  observe::Status status{
      .version = SIDESTEP_VERSION,
      .pid = getpid(),
      .workers = fleet_.size(),
      .ready = is_ready(),
      .stopping = stopping_,
      .now = now,
      .unix_time = base::seconds(std::chrono::system_clock::now().time_since_epoch()),
      .uptime = now - started_,
      .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC,
      .resident_bytes = resident_bytes(),
      .connections = fleet_.client_count(),
      .refused_connections = fleet_.refused_count(),
      .access_log = access_logs_.status(),
      .unpooled = unpooled()};
  for (const auto& [name, pool] : pools_.by_name()) {
    status.pools.push_back(
        {pool->balancer().report(now), observe::Totals::of(pool->state()->traffic)});
  }
  return status;
}

observe::History::Reading Observer::traffic() const {
  observe::History::Reading reading{{"", unpooled()}};
  for (const auto& [name, pool] : pools_.by_name()) {
    reading[name] = observe::Totals::of(pool->state()->traffic);
  }
  return reading;
}

observe::Totals Observer::unpooled() const {
  observe::Totals totals;
  for (size_t worker = 0; worker < fleet_.size(); ++worker) totals.add(fleet_.unpooled(worker));
  return totals;
}

}  // namespace sidestep::daemon
