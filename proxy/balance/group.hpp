#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "balance/units.hpp"

namespace sidestep::balance {

// How one request fared. Times are in seconds.
struct Observation {
  uint64_t client = 0;
  float waited = 0;    // In flight, less the stall it sat through.
  float blame = 0;     // Its share of that stall.
  float evidence = 0;  // The same, or 0 if it may have been there by chance.
  float blocked = 0;
  float lead = 0;
};

// What is known of the requests of one shape. Whether they block is put to a vote of the clients
// that send them, so that however much one client sends, it cannot overrule another.
class Group {
 public:
  void record(const Observation& seen, base::Time now);
  void record_upload(float seconds) { upload_ += (seconds - upload_) / 4; }

  bool blocking() const { return blocking_; }
  // Whether it has been seen often enough to speak for itself.
  bool established() const { return requests_ >= 8; }
  // Stalls caused for each second in flight, if one more request has so far been for `age`.
  float hazard(float age) const;
  float usual() const { return usual_; }
  float block() const { return block_; }
  float lead() const { return lead_; }
  float upload() const { return upload_; }

  bool used_only_by(uint64_t client) const;
  // How much would be lost by forgetting it.
  float worth(base::Time now) const;

  std::string name;  // Set when it first blocks.
  double stalls = 0;
  double blocked = 0;

 private:
  // Each of the first clients has one to itself, and further clients share them.
  struct Voter {
    uint32_t client = 0;
    float requests = 0;
    float evidence = 0;
    uint32_t second = 0;  // Of its last request.
  };

  Voter& voter(uint64_t client, uint32_t second);
  void count_votes(uint32_t second);

  base::Time used_;
  uint32_t requests_ = 0;
  bool blocking_ = false;
  float recent_blame_ = 0;
  float recent_waiting_ = 0;
  float evidence_ = 0;
  float usual_ = 0;
  float block_ = 0;
  float lead_ = 0;
  float upload_ = 0;
  std::array<Voter, 8> voters_{};
};

}  // namespace sidestep::balance
