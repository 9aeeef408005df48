#pragma once

#include <vector>

#include "daemon/handover.hpp"
#include "daemon/pools.hpp"

// What an upgrade carries over about backends.
namespace sidestep::daemon {

std::vector<Handover::Note> take_notes(const Pools& pools, base::Time now);

// Drains what was drained, and holds down what was down until it passes its checks. Throws if a
// backend has no address or instance here, unless it had none before.
void apply_notes(const std::vector<Handover::Note>& notes, const Pools& pools, base::Time now);

}  // namespace sidestep::daemon
