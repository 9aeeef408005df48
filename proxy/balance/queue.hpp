#pragma once

#include <boost/intrusive/set.hpp>

#include "balance/backend.hpp"

namespace sidestep::balance {

// The requests that wait. Each stands in one line, first come first served, and has a deadline at
// which its case is looked at again. A drainer's line is its backend's `drainer`.
class Queue {
 public:
  unsigned size() const { return forced_ + chosen_; }
  // Counted apart, so that the pool's own choices never get another request refused.
  unsigned forced() const { return forced_; }
  unsigned chosen() const { return chosen_; }

  Claims& common() { return common_; }
  Claims& heavy() { return heavy_; }
  Claim* soonest() { return by_deadline_.empty() ? nullptr : &*by_deadline_.begin(); }

  // Adds the claim or changes its wait. It keeps its place unless its line changes.
  void put(Claim& claim, Wait wait, Backend* backend, base::Time deadline);
  void remove(Claim& claim);
  // Moves those that wait for one backend to the common line, in the order of their arrival.
  void unpin_all();

 private:
  struct Deadline {
    using type = base::Time;
    const type& operator()(const Claim& claim) const { return claim.deadline; }
  };

  Claims* line_of(const Claim& claim);
  unsigned& count_of(const Claim& claim) { return claim.wait == Wait::room ? forced_ : chosen_; }

  boost::intrusive::multiset<
      Claim, boost::intrusive::member_hook<Claim, Claim::SetHook, &Claim::timer>,
      boost::intrusive::key_of_value<Deadline>, boost::intrusive::constant_time_size<false>>
      by_deadline_;
  Claims common_;
  Claims heavy_;
  unsigned forced_ = 0;
  unsigned chosen_ = 0;
};

}  // namespace sidestep::balance
