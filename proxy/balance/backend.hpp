#pragma once

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "balance/claim.hpp"
#include "balance/health.hpp"
#include "balance/pulse.hpp"
#include "balance/target.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

using Claims =
    boost::intrusive::list<Claim,
                           boost::intrusive::member_hook<Claim, Claim::ListHook, &Claim::place>,
                           boost::intrusive::constant_time_size<false>>;

// Requests go to the backends of the best standing that any has. So those that are down are still
// tried when no other is left.
enum class Standing : uint8_t { primary, backup, down_primary, down_backup, out };

// What speaks against sending a request to a backend now, from the least to the most.
enum class Obstacle : uint8_t { none, draining, expecting, doubted, stalled, failing };

// All that a pool knows of one backend. What every request touches comes first.
struct Backend {
  Backend(std::shared_ptr<Target> target, uint16_t id) : target(std::move(target)), id(id) {}

  bool up() const { return standing <= Standing::backup; }
  bool busy() const { return in_flight + orphans > 0; }
  bool unused() const { return in_flight + tunnels == 0 && !drainer; }
  bool silent() const { return obstacle == Obstacle::doubted || obstacle == Obstacle::stalled; }

  bool taken() const { return silent() || obstacle == Obstacle::expecting; }
  // Whether a request that blocks is to be expected to hold up all of it.
  bool single_file() const { return false_alarms < 4 && !pulse.clustered(); }

  // Calls `visit` on the unanswered requests, newest first. Where thousands of long polls are open,
  // the oldest are left out: they have least to do with what happens now.
  template <typename Visit>
  void each_recent(Visit visit) {
    unsigned left = 256;
    for (auto claim = unanswered.rbegin(); claim != unanswered.rend() && left-- > 0; ++claim) {
      visit(*claim);
    }
  }

  const std::shared_ptr<Target> target;
  const uint16_t id;
  bool member = true;  // False while the last requests of a removed backend finish.
  bool backup = false;
  uint32_t index = 0;  // Among the members.
  unsigned weight = 1;
  Standing standing = Standing::primary;

  // The picker's.
  Standing counted_as = Standing::out;
  Obstacle obstacle = Obstacle::none;
  bool benched = false;
  double turn = -1;
  double stride = 1;  // The inverse of its weight, as slow start has it.
  base::Time returned = base::never;

  unsigned in_flight = 0;
  unsigned tunnels = 0;
  unsigned orphans = 0;  // Requests that nobody waits for, but that it may be working on.
  unsigned unheard = 0;  // Requests sent since its last sign of life.
  unsigned failures_in_a_row = 0;
  Claims unanswered;  // Oldest first.
  uint64_t requests = 0;
  base::Duration latency{};

  // Isolation's.
  Claim* drainer = nullptr;           // The blocking request that goes here next.
  unsigned awaited = 0;               // The light ones that it waits for.
  unsigned false_alarms = 0;          // Expected blocks that did not come, since its last stall.
  unsigned announced = 0;             // Blocking requests in flight.
  base::Time block_by = base::never;  // If it is heard from later, the block is not coming.

  base::Time examine_at = base::never;
  Pulse pulse;
  Health health;

  Claims pinned;          // Queued for this backend alone.
  unsigned released = 0;  // From the queue, since it last proved to be awake.
  bool drained = false;
  bool present = true;
  bool blamed = false;  // For the stall that is going on.
  uint64_t culprit = 0;
  std::string absence;
  uint64_t failures = 0;
  uint64_t probes = 0;
  uint64_t stalls = 0;
  base::Duration stalled{};
};

using Backends = std::vector<std::unique_ptr<Backend>>;

}  // namespace sidestep::balance
