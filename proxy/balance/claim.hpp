#pragma once

#include <array>
#include <boost/intrusive/list_hook.hpp>
#include <boost/intrusive/set_hook.hpp>
#include <cstdint>

#include "balance/demand.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

struct Backend;

// Why a request is in the queue. The first is forced on it and may end in a refusal. The others
// are the pool's own choice, and end in a grant at the latest when their time is up.
enum class Wait : uint8_t {
  room,     // For a backend that is present and under its cap.
  wake_up,  // Every backend is stalled.
  lane,     // It blocks, and the backends that are left are kept for light requests.
  drain,    // It blocks, and light requests are still finishing on its backend.
};

// Where a caught request stands to the stall, which says how it could have caused it.
enum class Suspicion : uint8_t {
  blocks_later,    // The backend has given a sign of life since it was sent.
  blocks_at_once,  // It has not.
  came_after,      // A probe that was sent before it is unanswered too.
};

enum class RescueRole : uint8_t { none, offered, rescued, copy };

// The pool's side of a lease. It is touched only with the pool locked, except that the owner may
// read `backend` and `held` once it has been told of a grant.
struct Claim {
  using Unlinking = boost::intrusive::link_mode<boost::intrusive::auto_unlink>;
  using ListHook = boost::intrusive::list_member_hook<Unlinking>;
  using SetHook =
      boost::intrusive::set_member_hook<Unlinking, boost::intrusive::optimize_size<true>>;

  enum class Phase : uint8_t {
    closed,
    queued,    // `backend` is the one it waits for, if any.
    refused,   // Out of the queue for the reason in `refusal`, which the owner has yet to poll.
    sent,      // Load on `backend`, with no final head yet.
    answered,  // Load on `backend` until its body ends.
    tunnel,
  };

  // What belongs to one attempt on one backend. Times are in seconds.
  struct Attempt {
    float blame = 0;    // Its greatest share of the blame for a stall.
    float blocked = 0;  // How much of that stall it sat through,
    float lead = 0;     // and for how long it had been in flight before.
    bool ended_stall : 1 = false;
    bool pinned : 1 = false;
    bool announced : 1 = false;  // Its backend expects it to block.
    bool awaited : 1 = false;    // A blocking request is waiting for it to finish.
    RescueRole rescue = RescueRole::none;
    Suspicion suspicion = Suspicion::blocks_at_once;
  };

  virtual void wake() = 0;

  ListHook place;  // In a line of the queue, or among a backend's unanswered requests.
  SetHook timer;   // In the queue as a whole, by `deadline`.
  Demand demand;
  Backend* backend = nullptr;
  base::Time since;  // When it was queued, or sent whole.
  base::Time deadline;
  base::Duration held{};
  uint64_t group = 0;  // The keys of its group and of a wider one, or 0.
  uint64_t pattern = 0;
  std::array<uint16_t, 8> tried{};  // Ids of the backends that have failed it.
  Attempt attempt;
  uint8_t tries = 0;
  bool heavy = false;   // To be kept apart from light requests.
  bool spread = false;  // To go by load alone, past any short stall.
  Phase phase = Phase::closed;
  Wait wait = Wait::room;
  Verdict refusal = Verdict::no_backend;

 protected:
  ~Claim() = default;
};

}  // namespace sidestep::balance
