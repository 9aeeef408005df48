#pragma once

#include <cstdint>

namespace sidestep::daemon {

// Runs conf/demo.yaml until it is interrupted, with its ports moved to start at `port`. For 0
// they stay where they are, or move on to the first ports that are free. Throws with the cause.
void run_demo(uint16_t port);

}  // namespace sidestep::daemon
