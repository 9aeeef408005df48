#include "balance/queue.hpp"

namespace sidestep::balance {

Claims* Queue::line_of(const Claim& claim) {
  if (claim.phase != Claim::Phase::queued || claim.wait == Wait::drain) return nullptr;
  if (claim.backend) return &claim.backend->pinned;
  return claim.wait == Wait::lane ? &heavy_ : &common_;
}

void Queue::put(Claim& claim, Wait wait, Backend* backend, base::Time deadline) {
  const Claims* const before = line_of(claim);
  if (claim.phase == Claim::Phase::queued) --count_of(claim);
  claim.phase = Claim::Phase::queued;
  claim.wait = wait;
  claim.backend = backend;
  ++count_of(claim);
  if (Claims* const line = line_of(claim); line != before) {
    claim.place.unlink();
    if (line) line->push_back(claim);
  }
  if (claim.timer.is_linked() && claim.deadline == deadline) return;
  claim.timer.unlink();
  claim.deadline = deadline;
  by_deadline_.insert(claim);
}

void Queue::remove(Claim& claim) {
  claim.place.unlink();
  claim.timer.unlink();
  --count_of(claim);
  claim.phase = Claim::Phase::closed;
}

void Queue::unpin_all() {
  for (Claim& claim : by_deadline_) {
    if (claim.backend && claim.wait == Wait::room) put(claim, Wait::room, nullptr, claim.deadline);
  }
  common_.sort([](const Claim& a, const Claim& b) { return a.since < b.since; });
}

}  // namespace sidestep::balance
