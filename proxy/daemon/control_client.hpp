#pragma once

#include <string>
#include <vector>

namespace sidestep::daemon {

// Which daemon a command is for. With neither, the only one that this user may control.
struct Addressee {
  std::string config_file;
  std::string socket;
};

// Sends a command, waits for its reply and prints it. Throws with the reason if it fails.
void command_daemon(const Addressee& addressee, const std::vector<std::string>& words);

}  // namespace sidestep::daemon
