#pragma once

#include <algorithm>

#include "balance/units.hpp"

namespace sidestep::balance {

// Whether several processes share a backend's port. One event loop answers in the order of asking,
// so a probe that is overtaken, and stays unanswered, shows that only a part of the backend blocks.
class ClusterSense {
 public:
  bool clustered() const { return score_ >= 3; }

  // Whether a late probe should get a second one, on another connection, to overtake it.
  bool wants_second_probe() const { return score_ > 0 || in_order_ < 3 || unchecked_ >= 32; }
  void on_stall() { ++unchecked_; }

  // A request can also get ahead of a probe that had to connect, so it proves less.
  void overtaken_by_request(base::Time now) { overtaken(1, now); }
  void overtaken_by_probe(base::Time now) { overtaken(4, now); }
  // The first probe has been answered, while the second is out.
  void kept_order() {
    score_ = std::max(0, score_ - 1);
    ++in_order_;
    unchecked_ = 0;
  }

  // The first probe was still out at `now`.
  void weigh(base::Duration margin, base::Time now) {
    if (proof_ == 0 || now - overtaken_at_ < margin) return;
    score_ = std::min(score_ + proof_, 16);
    proof_ = 0;
    weighed_ = true;
  }
  void on_first_probe() {
    proof_ = 0;
    weighed_ = false;
  }

 private:
  void overtaken(int proof, base::Time now) {
    if (proof <= proof_ || (weighed_ && proof == 1)) return;
    proof_ = proof;
    overtaken_at_ = now;
  }

  int score_ = 0;
  int proof_ = 0;
  bool weighed_ = false;
  unsigned in_order_ = 0;
  unsigned unchecked_ = 0;
  base::Time overtaken_at_;
};

}  // namespace sidestep::balance
