#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "balance/settings.hpp"
#include "base/time.hpp"

// A copy of a pool's state at one moment, for status, metrics and the dashboard.
namespace sidestep::balance {

enum class BackendState : uint8_t { up, stalled, down, drained, absent };

struct BackendReport {
  std::string name;
  BackendState state = BackendState::up;
  std::string cause;  // Why it is not simply up.
  unsigned weight = 1;
  bool backup = false;
  unsigned in_flight = 0;
  unsigned tunnels = 0;
  uint64_t requests = 0;
  uint64_t failures = 0;
  uint64_t probes = 0;
  uint64_t stalls = 0;
  base::Duration latency{};      // Recent mean time to a response's head.
  base::Duration stalled{};      // In total.
  base::Duration stalled_now{};  // The length so far of a stall that is going on.
};

// Requests of one method and path shape that block.
struct GroupReport {
  std::string name;  // Such as `GET /api/reports/{id}/export`.
  uint64_t stalls = 0;
  base::Duration blocked{};  // In total.
};

struct StallReport {
  std::string backend;
  base::Time start;
  base::Duration length{};
  std::string blamed;  // A group's name, or empty.
};

struct PoolReport {
  std::string name;
  Policy policy = Policy::least_loaded;
  unsigned queued = 0;
  uint64_t retries = 0;
  uint64_t rescues = 0;
  std::vector<BackendReport> backends;
  std::vector<GroupReport> groups;  // The most time blocked first.
  std::vector<StallReport> stalls;  // The latest few hundred, oldest first.
};

}  // namespace sidestep::balance
