#pragma once

#include "balance/claim.hpp"
#include "balance/demand.hpp"
#include "balance/target.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

class Pool;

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

 private:
  // A member rather than a base, so that its names stay out of the owner's scope.
  struct OwnClaim final : Claim {
    explicit OwnClaim(Lease& lease) : lease(lease) {}
    void wake() override { lease.wake(); }
    Lease& lease;
  };

  Verdict settle(Verdict verdict);

  OwnClaim claim_{*this};
  Pool* pool_ = nullptr;  // Null while closed.
};

}  // namespace sidestep::balance
