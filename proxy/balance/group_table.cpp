#include "balance/group_table.hpp"

namespace sidestep::balance {

namespace {

// The worth below which a group makes way for a newcomer, and for one that caused a stall.
constexpr float hardly_used = 2;
constexpr float never_blamed = 101;

struct Cheapest {
  void consider(size_t candidate, float its_worth) {
    ++count;
    if (its_worth >= worth) return;
    slot = candidate;
    worth = its_worth;
  }

  size_t slot = 0;
  float worth = HUGE_VALF;
  size_t count = 0;
};

}  // namespace

void GroupTable::open() {
  keys_.resize(sets * ways);
  groups_.resize(sets * ways);
}

const Group* GroupTable::find(uint64_t key) const {
  if (key == 0) return nullptr;
  const size_t first = first_slot(key);
  for (size_t slot = first; slot < first + ways; ++slot) {
    if (keys_[slot] == key) return &groups_[slot];
  }
  return nullptr;
}

Group* GroupTable::find_or_add(uint64_t key, const Observation& seen, base::Time now) {
  if (Group* const known = find(key)) return known;
  Cheapest own;
  Cheapest any;
  const size_t first = first_slot(key);
  for (size_t slot = first; slot < first + ways; ++slot) {
    const float worth = groups_[slot].worth(now);
    any.consider(slot, worth);
    if (keys_[slot] != 0 && groups_[slot].used_only_by(seen.client)) own.consider(slot, worth);
  }
  const Cheapest& victim = own.count >= ways / 2 ? own : any;
  const bool may_push = &victim == &own || seen.evidence >= 0.5F;
  if (victim.worth >= (may_push ? never_blamed : hardly_used)) return nullptr;
  keys_[victim.slot] = key;
  return &(groups_[victim.slot] = Group());
}

}  // namespace sidestep::balance
