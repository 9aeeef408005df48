#include "balance/hash_slots.hpp"

#include <cmath>

#include "base/random.hpp"

namespace sidestep::balance {

HashSlots::HashSlots(const std::vector<Member>& members, bool backups) {
  struct Thrower {
    uint32_t member;
    base::Random aim;
    double pace;
    double next;
  };
  std::vector<Thrower> throwers;
  double total_weight = 0;
  for (uint32_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    if (member.backup != backups || member.weight == 0) continue;
    base::Random aim(base::stable_hash(member.target->name));
    const double pace = 1.0 / member.weight;
    const double first = aim.unit() * pace;
    throwers.push_back({index, aim, pace, first});
    total_weight += member.weight;
  }
  if (throwers.empty()) return;

  owners_.resize(slots);
  std::vector<double> first_hit(slots, HUGE_VAL);
  size_t unhit = slots;
  for (unsigned round = 1; unhit > 0; ++round) {
    const double horizon = round * (slots / total_weight);
    for (Thrower& thrower : throwers) {
      for (; thrower.next < horizon; thrower.next += thrower.pace) {
        const size_t slot = thrower.aim.next() % slots;
        if (thrower.next >= first_hit[slot]) continue;
        if (first_hit[slot] == HUGE_VAL) --unhit;
        first_hit[slot] = thrower.next;
        owners_[slot] = thrower.member;
      }
    }
  }
}

}  // namespace sidestep::balance
