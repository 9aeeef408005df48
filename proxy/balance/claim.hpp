#pragma once

#include <array>
#include <boost/intrusive/list_hook.hpp>
#include <cstdint>

#include "balance/demand.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

struct Backend;

// The pool's side of a lease. It is touched only with the pool locked, except that the owner may
// read `backend` and `held` once it has been told of a grant.
struct Claim {
  using Hook = boost::intrusive::list_member_hook<
      boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  enum class Phase : uint8_t {
    closed,
    queued,    // `backend` is the one it is pinned to, if any.
    refused,   // Out of the queue for the reason in `refusal`, which the owner has yet to poll.
    sent,      // Load on `backend`, with no final head yet.
    answered,  // Load on `backend` until its body ends.
    tunnel,
  };

  virtual void wake() = 0;

  Hook place;    // In a line of the queue, or among a backend's unanswered requests.
  Hook arrival;  // In the queue as a whole.
  Demand demand;
  Backend* backend = nullptr;
  base::Time since;  // When it was queued or sent.
  base::Duration held{};
  std::array<uint16_t, 8> tried{};  // Ids of the backends that have failed it.
  uint8_t tries = 0;
  Phase phase = Phase::closed;
  Verdict refusal = Verdict::no_backend;

 protected:
  ~Claim() = default;
};

}  // namespace sidestep::balance
