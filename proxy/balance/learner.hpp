#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "balance/group_table.hpp"
#include "balance/patterns.hpp"
#include "balance/report.hpp"
#include "balance/roster.hpp"
#include "balance/ticker.hpp"

namespace sidestep::balance {

// Learns which groups of requests block. Each stall is one unit of blame, shared among the requests
// that were in flight when it began, by how many stalls their groups have caused for their time in
// flight. So a known culprit clears the bystanders, and a long poll earns next to nothing.
// Until the pool's first stall it does nothing, and costs nothing.
class Learner {
 public:
  Learner(const Roster& roster, Ticker& ticker, uint64_t seed)
      : roster_(roster), ticker_(ticker), seed_(seed) {}

  bool active() const { return table_.is_open(); }
  void activate();

  // Sets the claim's keys.
  void identify(Claim& claim) const;
  // What best describes an identified request, if anything is known.
  const Group* group_of(const Claim& claim) const;

  void on_stall(base::Time now);
  // Shares out the blame for the backend's stall, unless that is done, and notes its length so far.
  // `first` is the request whose response ended it, if one did.
  void blame(Backend& backend, Claim* first, base::Time now);
  void record(const Claim& claim, base::Time now);
  void record_upload(const Claim& claim, base::Time now);

  // Empty unless the group is known to block.
  std::string_view name_of(uint64_t key) const;
  std::vector<GroupReport> report() const;

 private:
  Shape shape_of(const Claim& claim) const;
  uint64_t key_of(const Claim& claim) const;
  float suspicion_of(const Claim& claim, const Stall& stall, const Claim* first) const;
  Observation observe(const Claim& claim, base::Time now) const;
  void announce(Group& group, const Claim& claim, Shape::Mask folded, base::Time now);

  const Roster& roster_;
  Ticker& ticker_;
  const uint64_t seed_;
  GroupTable table_;
  std::unique_ptr<Patterns> patterns_;
  Rate stalls_;
};

}  // namespace sidestep::balance
