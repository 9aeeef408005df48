#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "net/keeper.hpp"
#include "net/loop.hpp"

namespace sidestep::net {

// A running command and all that it starts. None of it outlives this object, or this process;
// net/keeper.hpp says how. The program's `main` must call `run_keeper` when named `keeper_name`.
class ChildProcess {
 public:
  // `how` is a phrase such as "exited with status 1".
  using Ended = std::function<void(const std::string& how)>;

  // `started` fires once `pid` is known, which may be after the command has begun its work.
  // `ended` fires once, from the loop, when all of it is gone, and may destroy this object. A
  // command that cannot be run is reported there. This throws only when out of resources.
  ChildProcess(Loop& loop, const Command& command, std::function<void()> started, Ended ended);
  ~ChildProcess();

  // SIGTERM to its process group.
  void terminate() const;
  // SIGKILL to all of it.
  void kill() const;
  // 0 until it has started, and for good if it could not.
  pid_t pid() const { return pid_.value_or(0); }

 private:
  void read_lifeline();
  void reap_keeper();

  std::function<void()> started_;
  Ended ended_;
  base::Descriptor lifeline_;
  std::optional<Watch> watch_;
  pid_t keeper_ = 0;
  std::optional<pid_t> pid_;
  std::string how_;
};

}  // namespace sidestep::net
