#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "config/config.hpp"
#include "observe/access_log.hpp"
#include "observe/status.hpp"
#include "transport/fleet.hpp"

namespace sidestep::daemon {

// The access log that the workers write to, and those before it that are still being written out.
class AccessLogs {
 public:
  struct Opened {
    std::optional<config::AccessLog> settings;
    std::unique_ptr<observe::AccessLog> log;  // Null if the log is off.
  };

  AccessLogs(net::Loop& main, transport::Fleet& fleet);
  // Writes what is left.
  ~AccessLogs();

  // Changes nothing yet. Throws with the cause.
  Opened open(const std::optional<config::AccessLog>& settings) const;
  // The file may have been rotated since `open`, while instances were starting.
  void use(Opened opened);

  std::optional<observe::LogStatus> status() const;

 private:
  void install(Opened opened);
  void reopen();
  void review();

  transport::Fleet& fleet_;
  const std::shared_ptr<observe::LogTally> tally_ = std::make_shared<observe::LogTally>();
  Opened current_;
  std::vector<std::unique_ptr<observe::AccessLog>> closing_;
  observe::LogStatus reviewed_;
  uint64_t reported_drops_ = 0;
  net::Timer review_timer_;
  net::Signal reopen_signal_;
};

}  // namespace sidestep::daemon
