#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sim/scenario.hpp"

namespace sidestep::sim {

// A figure of the light requests' latency.
enum class Metric : uint8_t { none, p99, p999, over_100_ms };

// A scenario, and what sidestep must reach in it beside the peer. Every row must also do no harm.
struct Row {
  std::string name;
  Scenario scenario;
  Metric metric = Metric::none;
  double gain = 1;  // The peer's figure over ours.
  double probe_share = 0.15;
  std::string shortfall;  // What it is known to miss. docs/stalls.md says why.
};

// The benchmark's stall rows.
std::vector<Row> stall_rows();
// Other pool sizes, rates, block lengths, methods, id spellings, policies and machines.
std::vector<Row> variations();
// Busy pools, where steering has little to win and much to lose.
std::vector<Row> harm_rows();

}  // namespace sidestep::sim
