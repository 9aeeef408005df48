#pragma once

#include <string>

#include "config/config.hpp"

namespace sidestep::daemon {

// The secret that sticky cookies are made from: the configured one, or else a random one that is
// kept in the state directory. Throws if a sticky pool needs it kept and it cannot be.
std::string sticky_secret(const config::Config& config);

}  // namespace sidestep::daemon
