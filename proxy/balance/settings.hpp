#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/time.hpp"

namespace sidestep::balance {

enum class Policy : uint8_t { least_loaded, round_robin, random, sticky, hash };
inline constexpr auto policy_names =
    std::to_array<std::string_view>({"least-loaded", "round-robin", "random", "sticky", "hash"});
static_assert(policy_names.size() == static_cast<size_t>(Policy::hash) + 1);

enum class AvoidStalls : uint8_t { on, off, observe };

// What a route declares of its requests.
enum class Blocking : uint8_t { learn, yes, no };

struct Settings {
  Policy policy = Policy::least_loaded;
  AvoidStalls avoid_stalls = AvoidStalls::on;

  // Requests in flight on one backend; 0 is no cap. Tunnels do not count.
  unsigned max_in_flight = 0;
  unsigned queue_size = 1000;
  base::Duration queue_timeout = std::chrono::seconds(5);

  // Checks in a row that bring a backend back, or take it out.
  unsigned rise = 2;
  unsigned fall = 3;
  base::Duration slow_start = std::chrono::seconds(10);
};

}  // namespace sidestep::balance
