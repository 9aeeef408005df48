#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "balance/settings.hpp"
#include "balance/target.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

class Pool;

// What balancing knows of a request. The views must stay valid until the lease is closed or
// becomes a tunnel.
struct Demand {
  std::string_view method;
  std::string_view path;  // Normalised, without its query.
  uint64_t client = 0;    // A hash of the client's address.
  Blocking blocking = Blocking::learn;
  std::optional<uint64_t> hash;  // For `hash`. Without one, the request goes to the least loaded.
  std::string_view token;        // For `sticky`: the cookie's value as the client sent it.
  bool uploading = false;        // Some of the body has yet to arrive.
  bool rescuable = false;        // It may be sent to a second backend.
};

// How one attempt on one backend ended.
enum class Outcome : uint8_t {
  completed,    // A whole response, of any status, or a tunnel that has closed.
  unreachable,  // No connection could be made, so nothing was sent.
  stale,        // A reused connection closed before any byte of a response.
  broken,       // The backend closed early, reset, or sent something that is not HTTP.
  timed_out,    // It did not answer in time, and may still be working.
  abandoned,    // The client left or a rescue won; the backend may still be working.
  unused,       // Given back with nothing sent, through no fault of the backend.
};

enum class Verdict : uint8_t {
  granted,     // Send the request to `target()`.
  waiting,     // `wake` will fire. Waits are bounded by the pool.
  queue_full,  // This and the rest are refusals, which leave the lease closed.
  queue_timeout,
  no_backend,   // The pool is empty or drained, or a retry has nowhere left to go.
  over_budget,  // Only for a retry or a rescue.
};

// One request's claim on a pool: first a place in the queue if need be, then load on a backend.
// It is used by one thread, does not move, and allocates nothing. The pool must outlive it.
class Lease {
 public:
  Lease() = default;
  Lease(const Lease&) = delete;

  Verdict acquire(Pool& pool, const Demand& demand, base::Time now);
  // After a wake while waiting. May well say `waiting` again.
  Verdict poll(base::Time now);
  // Ends the current attempt with `outcome`, and asks for another. An unpinned request moves to a
  // backend it has not tried. It stays only after `stale`, and then if pinned or there is no other.
  Verdict retry(Outcome outcome, base::Time now);

  // After a wake while granted: whether the pool thinks a second copy worth sending now.
  bool wants_rescue(base::Time now);
  // Claims another backend for the request that `caught` carries. Never says `waiting`.
  Verdict rescue(Lease& caught, base::Time now);

  // Valid from a grant until the next `retry` or `close`.
  Target& target() const;
  // How much of its wait the request spent held for isolation rather than queued.
  base::Duration held() const;

  // The last byte of a request that was `uploading` has gone out.
  void uploaded(base::Time now);
  // The final head has arrived.
  void responded(unsigned status, base::Time now);
  // The request has become a tunnel. Follows `responded`.
  void tunnel(base::Time now);
  // Leaves the queue or the backend. No wake fires once it has returned. Harmless when closed.
  void close(Outcome outcome, base::Time now);

 protected:
  // The lease must be closed by now.
  ~Lease() = default;

  // Called on any thread with the pool locked. It may only arrange for the owner's thread to call
  // `poll` or `wants_rescue` later.
  virtual void wake() = 0;
};

}  // namespace sidestep::balance
