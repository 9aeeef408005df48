#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "balance/report.hpp"
#include "balance/settings.hpp"
#include "balance/target.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

class Balancer;

// What a tick asks of its caller.
struct Chores {
  // Each gets exactly one `probed`. A backend has at most two out, each on its own connection.
  std::vector<std::shared_ptr<Target>> probes;
  std::vector<std::string> log;  // One line for each change of state.
};

enum class CheckResult : uint8_t { passed, failed };

enum class ProbeResult : uint8_t {
  answered,         // On a warm connection, which stays open.
  answered_costly,  // The backend closed the connection after it.
  failed,           // Refused, reset or given up on: no sign of life, and none of a stall.
};

// The one truth about a pool's backends, shared by all workers. Every call is thread-safe. Times
// come from several threads' cached clocks, so they may step back a little.
class Pool {
 public:
  // `hurry` fires, on any thread and with the pool locked, when `tick` is due sooner than it last
  // said. It may only arrange for that tick.
  Pool(std::string name, uint64_t seed, std::function<void()> hurry);
  ~Pool();

  // Requests in flight on a backend that is left out run to their end.
  void configure(const Settings& settings, const std::vector<Member>& members, base::Time now);

  // Does what is due, and returns when to call again: `base::never` if the pool is at rest.
  base::Time tick(base::Time now, Chores& chores);

  // There will be no more checks, so those that failed must not keep a backend down.
  void forget_checks(base::Time now);

  // These ignore a target that is no member.
  // `started` is when the check was sent, and `cause` is for the log.
  void checked(const Target& target, CheckResult result, std::string_view cause, base::Time started,
               base::Time now);
  // `sent` is when the probe was written, after any connecting.
  void probed(const Target& target, ProbeResult result, base::Time sent, base::Time now);
  // An operator's drain: no new request, whatever becomes of the other backends.
  void set_drained(const Target& target, bool drained, base::Time now);
  // Whether there is a process or an address to send to at all; true at first. While no backend
  // is present, requests wait in the queue. One that appears starts healthy and unstalled.
  void set_present(const Target& target, bool present, std::string_view cause, base::Time now);

  PoolReport report(base::Time now) const;

 private:
  friend class Lease;

  mutable std::mutex mutex_;
  const std::unique_ptr<Balancer> balancer_;
};

}  // namespace sidestep::balance
