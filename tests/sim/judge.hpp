#pragma once

#include <cstdint>
#include <string>

#include "sim/catalogue.hpp"
#include "sim/run.hpp"

namespace sidestep::sim {

struct Comparison {
  Result ours;
  Result peer;
};

// Pools the runs with `seeds` seeds from `first_seed` on.
Comparison compare(const Scenario& scenario, uint64_t first_seed, unsigned seeds);
double figure(const Result& result, Metric metric);
// The names of the targets that were missed, each after a space.
std::string misses(const Row& row, const Comparison& comparison);

}  // namespace sidestep::sim
