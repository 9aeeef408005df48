#pragma once

#include <memory>

#include "config/config.hpp"
#include "core/plan.hpp"
#include "daemon/pools.hpp"

namespace sidestep::daemon {

// Joins the config's routes to the running pools. A rate limit that `before` has on the same
// match goes on counting.
std::shared_ptr<const core::Plan> make_plan(const config::Config& config, const Pools& pools,
                                            uint16_t https_port, const core::Plan* before);

}  // namespace sidestep::daemon
