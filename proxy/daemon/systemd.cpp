#include "daemon/systemd.hpp"

#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include <algorithm>

#include "base/log.hpp"

namespace sidestep::daemon {

void notify_systemd(const std::string& state) {
  sd_notify(0, state.c_str());
}

void ask_systemd_for(base::Duration time) {
  notify_systemd(fmt::format("EXTEND_TIMEOUT_USEC={}", time / std::chrono::microseconds(1)));
}

void inherit_systemd_sockets(Sockets& sockets) {
  const int end = SD_LISTEN_FDS_START + sd_listen_fds(1);
  for (int fd = SD_LISTEN_FDS_START; fd < end; ++fd) {
    if (sd_is_socket(fd, AF_UNSPEC, SOCK_STREAM, 1) <= 0) {
      throw std::runtime_error("the socket unit may have only ListenStream=, and needs Accept=no");
    }
    sockets.inherit({}, base::Descriptor(fd), ListeningSocket::Origin::systemd);
  }
}

Watchdog::Watchdog(net::Loop& loop, transport::Fleet& fleet)
    : fleet_(fleet),
      owes_answer_(std::make_shared<std::vector<std::atomic<bool>>>(fleet.size())),
      timer_(loop, [this] { feed(); }) {
  uint64_t limit = 0;
  if (sd_watchdog_enabled(0, &limit) <= 0) return;
  interval_ = std::chrono::microseconds(limit / 4);
  feed();
}

void Watchdog::feed() {
  timer_.start(interval_);
  auto& owes = *owes_answer_;
  const auto stuck = std::ranges::find_if(owes, [](const auto& flag) { return flag.load(); });
  if (stuck != owes.end()) {
    if (!std::exchange(complained_, true)) {
      base::log("worker {} is stuck, so the watchdog is not fed", stuck - owes.begin());
    }
    return;
  }
  if (std::exchange(complained_, false)) base::log("every worker answers again");
  notify_systemd("WATCHDOG=1");
  for (auto& flag : owes) flag = true;
  fleet_.post([owes = owes_answer_](transport::Worker& worker) { (*owes)[worker.index] = false; });
}

}  // namespace sidestep::daemon
