#pragma once

#include <cstdint>
#include <vector>

#include "sim/proxy.hpp"

namespace sidestep::sim {

// In milliseconds, from the time when each request was due.
class Latencies {
 public:
  void add(double latency) { values_.push_back(latency); }
  void add(const Latencies& more);

  double quantile(double share) const;
  double mean() const;
  double share_over(double bound) const;
  size_t count() const { return values_.size(); }

 private:
  std::vector<double> values_;
};

// All but the account's report and log leave out the warm-up.
struct Result {
  // Pools the figures of another run. Its report and log replace these.
  void add(const Result& more);
  double share(uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(requests);
  }

  Latencies all;
  Latencies light;
  Latencies heavy;
  uint64_t requests = 0;
  uint64_t failed = 0;   // Not counting those whose client left.
  uint64_t on_time = 0;  // Answered before the load stopped.
  uint64_t twice = 0;
  double backend_seconds = 0;
  Account account;
};

enum class Contender : uint8_t { sidestep, least_conn };

// The same seed gives each contender the same requests.
Result run(const Scenario& scenario, Contender contender, uint64_t seed);

}  // namespace sidestep::sim
