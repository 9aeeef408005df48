#pragma once

#include <unistd.h>

#include <string>
#include <vector>

#include "daemon/handover.hpp"
#include "daemon/sockets.hpp"

namespace sidestep::daemon {

// How this process was started, and what it was given by systemd or by the daemon it replaces.
struct Launch {
  // Call it before any thread starts: in an upgrade it returns in a new process.
  static Launch read(char** argv);

  std::string program;  // Empty if it cannot be started again.
  std::vector<std::string> arguments;
  Sockets sockets;
  bool has_terminal = isatty(STDERR_FILENO) != 0;

  base::Descriptor predecessor;  // The channel to it, until this process has taken over.
  std::vector<base::Descriptor> elders;
  std::vector<Handover::Note> notes;
};

}  // namespace sidestep::daemon
