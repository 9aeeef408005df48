#include "daemon/upgrades.hpp"

#include <sys/socket.h>

#include "base/log.hpp"
#include "daemon/backend_notes.hpp"
#include "daemon/systemd.hpp"

namespace sidestep::daemon {
namespace {

// An old daemon that has given up closes the channel instead.
bool wait_for_go(int channel) {
  auto answer = Packet::failed;
  if (!send_packet(channel, Packet::ready)) return false;
  while (recv(channel, &answer, 1, 0) < 0 && errno == EINTR) continue;
  return answer == Packet::go;
}

}  // namespace

base::Duration longest_start(const config::Config& config) {
  base::Duration longest = core::SpawnSettings().start_timeout;
  for (const auto& pool : config.pools) {
    if (pool.spawn) longest = std::max(longest, pool.spawn->start_timeout);
  }
  return longest + std::chrono::seconds(10);
}

Upgrades::Upgrades(net::Loop& loop, Launch& launch, const Pools& pools,
                   std::function<void()> replaced)
    : loop_(loop), launch_(launch), pools_(pools), on_replaced_(std::move(replaced)) {}

void Upgrades::take_over() {
  if (has_predecessor()) {
    apply_notes(std::exchange(launch_.notes, {}), pools_, loop_.refresh());
    if (!wait_for_go(launch_.predecessor.get())) {
      throw std::runtime_error("the old process gave up on the upgrade");
    }
    add_elder(std::move(launch_.predecessor));
    for (auto& channel : std::exchange(launch_.elders, {})) add_elder(std::move(channel));
  }
  launch_.sockets.take_over();
}

void Upgrades::add_elder(base::Descriptor channel) {
  const auto elder = elders_.emplace(elders_.end());
  elder->channel = std::move(channel);
  elder->watch.emplace(loop_, elder->channel.get(), net::Watch::For::reading,
                       [this, elder] { elders_.erase(elder); });
}

void Upgrades::begin(const config::Config& config, const Control::Reply& reply) {
  if (launch_.program.empty()) throw std::runtime_error("the demo cannot be upgraded");
  if (getpid() == 1) {
    throw std::runtime_error("the container would end with this process, so replace the container");
  }
  reply_ = reply;
  base::log("upgrading: starting {}", launch_.program);
  try {
    successor_.emplace(
        loop_, launch_, make_handover(), longest_start(config),
        [this](const std::string& failure) { failure.empty() ? succeed() : fail(failure); });
  } catch (const std::runtime_error& error) {
    fail(error.what());
  }
}

Handover Upgrades::make_handover() const {
  Handover handover{.notes = take_notes(pools_, loop_.now())};
  for (const Elder& elder : elders_) handover.elders.push_back(elder.channel.get());
  for (const auto& socket : launch_.sockets.all()) {
    handover.sockets.push_back({socket->descriptor.get(), socket->key,
                                socket->origin == ListeningSocket::Origin::systemd});
  }
  return handover;
}

void Upgrades::cancel(const std::string& reason) {
  if (is_under_way()) fail(reason);
}

void Upgrades::succeed() {
  replaced_ = true;
  const std::string news = fmt::format("upgraded: pid {} takes over", successor_->pid());
  base::log_line(news);
  notify_systemd(fmt::format("MAINPID={}", successor_->pid()));
  launch_.sockets.hand_over();
  successor_->let_go();
  on_replaced_();
  reply_.succeed(news);
}

void Upgrades::fail(const std::string& reason) {
  successor_.reset();
  reply_.fail_and_log("upgrade failed, the old process stays", reason);
}

}  // namespace sidestep::daemon
