#pragma once

#include <string>
#include <string_view>

namespace sidestep::base {

// Empty unless the variable holds an absolute path, as the XDG specification asks.
std::string_view absolute_path_in(const char* variable);

// Where files that outlive the process go: systemd's STATE_DIRECTORY, else `sidestep` in the XDG
// state folder, which is created for the owner only. Throws with the reason if there is none.
std::string state_directory();

}  // namespace sidestep::base
