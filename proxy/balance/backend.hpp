#pragma once

#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "balance/claim.hpp"
#include "balance/health.hpp"
#include "balance/target.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

template <Claim::Hook Claim::* hook>
using ClaimsBy =
    boost::intrusive::list<Claim, boost::intrusive::member_hook<Claim, Claim::Hook, hook>,
                           boost::intrusive::constant_time_size<false>>;
using Claims = ClaimsBy<&Claim::place>;

// Requests go to the backends of the best standing that any has. So those that are down are still
// tried when no other is left.
enum class Standing : uint8_t { primary, backup, down_primary, down_backup, out };

// All that a pool knows of one backend.
struct Backend {
  Backend(std::shared_ptr<Target> target, uint16_t id) : target(std::move(target)), id(id) {}

  bool up() const { return standing <= Standing::backup; }

  const std::shared_ptr<Target> target;
  const uint16_t id;
  uint32_t index = 0;  // Among the members.
  bool member = true;  // False while the last requests of a removed backend finish.
  bool backup = false;
  bool drained = false;
  bool present = true;
  Standing standing = Standing::primary;
  unsigned weight = 1;

  unsigned in_flight = 0;
  unsigned tunnels = 0;
  Claims pinned;  // Queued for this backend alone.

  // The picker's.
  double turn = -1;
  double stride = 1;  // The inverse of its weight, as slow start has it.
  base::Time returned = base::never;
  bool benched = false;

  Health health;
  std::string absence;
  unsigned failures_in_a_row = 0;
  uint64_t requests = 0;
  uint64_t failures = 0;
  base::Duration latency{};
};

using Backends = std::vector<std::unique_ptr<Backend>>;

}  // namespace sidestep::balance
