#include "base/log.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>

#include "base/text.hpp"

namespace sidestep::base {

void log_line(std::string_view line) {
  static std::atomic<uint64_t> dropped = 0;
  // A reader that has stopped must not stop the daemon. It is waited for once, and briefly.
  pollfd output{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&output, 1, dropped > 0 ? 0 : 250) == 0) {
    ++dropped;
    return;
  }
  const uint64_t missed = dropped.exchange(0);
  const auto notice = missed > 0 ? fmt::format("{} log lines were dropped\n", missed) : "";
  std::fputs((notice + printable(line) + '\n').c_str(), stderr);
}

}  // namespace sidestep::base
