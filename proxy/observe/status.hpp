#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "balance/report.hpp"
#include "observe/totals.hpp"

namespace sidestep::observe {

struct PoolStatus : balance::PoolReport {
  Totals traffic;
};

struct LogStatus {
  uint64_t written = 0;
  uint64_t dropped = 0;
};

// A copy of all that the daemon tells of itself, at one moment.
struct Status {
  std::string_view version;
  int pid = 0;
  size_t workers = 0;
  bool ready = false;
  bool stopping = false;
  base::Time now;
  double unix_time = 0;  // The same moment.
  base::Duration uptime{};
  double cpu_seconds = 0;
  uint64_t resident_bytes = 0;
  size_t connections = 0;
  uint64_t refused_connections = 0;
  std::optional<LogStatus> access_log;
  Totals unpooled;
  std::vector<PoolStatus> pools;
};

inline constexpr auto state_names =
    std::to_array<std::string_view>({"up", "stalled", "down", "drained", "absent"});
static_assert(state_names.size() == static_cast<size_t>(balance::BackendState::absent) + 1);

constexpr std::string_view name_of(balance::BackendState state) {
  return state_names[static_cast<size_t>(state)];
}

constexpr std::string_view name_of(balance::Policy policy) {
  return balance::policy_names[static_cast<size_t>(policy)];
}

// For a terminal.
std::string to_table(const Status& status);
// For scripts and the dashboard.
std::string to_json(const Status& status);
// In Prometheus's text format.
std::string to_metrics(const Status& status);

}  // namespace sidestep::observe
