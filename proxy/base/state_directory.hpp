#pragma once

#include <string>

namespace sidestep::base {

// Where files that outlive the process go: systemd's STATE_DIRECTORY, else `sidestep` in the XDG
// state folder, which is created for the owner only. Throws with the reason if there is none.
std::string state_directory();

}  // namespace sidestep::base
