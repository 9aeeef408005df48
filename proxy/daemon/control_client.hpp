#pragma once

#include <string>
#include <vector>

namespace sidestep::daemon {

// Which daemon a command is for. With neither, the only one that this user may control.
struct Addressee {
  std::string config_file;
  std::string socket;
};

struct Answer {
  bool succeeded;
  std::string text;
};

// Sends a command and waits for its outcome. Throws with the reason if no daemon answers.
Answer command_daemon(const Addressee& addressee, const std::vector<std::string>& words);

}  // namespace sidestep::daemon
