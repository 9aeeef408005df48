#pragma once

#include <array>
#include <cstdint>

#include "balance/agenda.hpp"
#include "balance/learner.hpp"

namespace sidestep::balance {

// Chooses which of the requests caught in a stall to send to a second backend. One of them may be
// the cause, and would stall that backend too. So requests are rescued in two classes, by how they
// could have caused it, and a class whose copies keep being followed by stalls is paused.
class Rescue {
 public:
  Rescue(const Learner& learner, Agenda& agenda) : learner_(learner), agenda_(agenda) {}

  void on_request(unsigned in_flight) {
    credit_ = std::min(credit_ + share, std::max(credit_, least_savings + in_flight));
  }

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
    unsigned pauses = 0;
    base::Time paused_until;
  };

  static constexpr double share = 0.025;
  static constexpr double least_savings = 80;

  bool worthwhile(const Claim& claim, const Stall& stall) const;
  void strike(Suspicion suspicion, double strikes, base::Time now);

  const Learner& learner_;
  Agenda& agenda_;
  std::array<Record, 2> records_{};  // By suspicion.
  double credit_ = 20;
  uint64_t count_ = 0;
};

}  // namespace sidestep::balance
