#pragma once

#include <array>
#include <cstdint>

#include "balance/learner.hpp"
#include "balance/ticker.hpp"

namespace sidestep::balance {

// Chooses which of the requests caught in a stall to send to a second backend. One of them may be
// the cause, and would stall that backend too. So requests are rescued in classes, by how they
// could have caused it, and a class whose copies keep being followed by stalls is paused.
class Rescue {
 public:
  Rescue(const Learner& learner, Ticker& ticker) : learner_(learner), ticker_(ticker) {}

  void on_request(unsigned in_flight) {
    credit_ = std::min(credit_ + share, std::max(credit_, least_savings + in_flight));
  }

  // Whether to rescue before a stall is certain.
  bool can_afford_haste() const { return credit_ >= least_savings / 2; }
  // A stall has just been found.
  void judge_copies(Backend& backend, base::Time now);
  // Wakes the owners of the requests worth rescuing.
  void offer(Backend& backend, base::Time now);
  // Whether the offer to `claim` still stands.
  bool wanted(const Claim& claim, base::Time now) const;
  void spend(Claim& caught, Claim& copy);

  uint64_t count() const { return count_; }

 private:
  struct Record {
    double strikes = 0;
    double pardon = 0;  // For each copy: only what is sent can show that the class is harmless.
    unsigned pauses = 0;
    base::Time paused_until;
  };

  static constexpr size_t classes = 3;
  static constexpr double share = 0.028;
  static constexpr double least_savings = 80;

  bool worthwhile(const Claim& claim, const Stall& stall) const;
  void strike(size_t index, double strikes, base::Time now);

  const Learner& learner_;
  Ticker& ticker_;
  std::array<Record, classes> records_{};  // By suspicion.
  double credit_ = least_savings / 2;
  uint64_t count_ = 0;
};

}  // namespace sidestep::balance
