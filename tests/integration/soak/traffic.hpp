#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "harness/client.hpp"

namespace soak {

// What became of all clients' requests.
struct Tally {
  std::atomic<uint64_t> sent = 0;
  std::atomic<uint64_t> whole = 0;
  std::atomic<uint64_t> refused = 0;
  std::atomic<uint64_t> cut = 0;
  std::atomic<uint64_t> abandoned = 0;
  std::atomic<uint64_t> tunnels = 0;

  std::mutex mutex;
  std::vector<std::string> wrongs;
};

// Makes one connection, sends it a few paced bursts of requests, and checks every byte of what
// comes back. Some requests ask backend.mjs for a fault, and some are abandoned midway.
void visit(const std::string& address, harness::Protocol protocol, uint64_t seed, Tally& tally);

}  // namespace soak
