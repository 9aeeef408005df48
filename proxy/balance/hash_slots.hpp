#pragma once

#include <cstdint>
#include <vector>

#include "balance/target.hpp"

namespace sidestep::balance {

// Consistent hashing with one memory read for a look-up. Each backend throws darts at a fixed
// table, at a pace set by its weight and in an order set by its name, and a slot belongs to the
// first dart that hits it. So a backend that joins only takes slots, and one that leaves only gives
// up its own.
class HashSlots {
 public:
  HashSlots() = default;
  // Places either the backups among `members`, or the others.
  HashSlots(const std::vector<Member>& members, bool backups);

  bool empty() const { return owners_.empty(); }
  // An index into `members`.
  uint32_t owner(uint64_t hash) const { return owners_[hash % slots]; }

 private:
  static constexpr size_t slots = 1 << 17;

  std::vector<uint32_t> owners_;
};

struct HashTables {
  HashSlots primaries;
  HashSlots backups;
};

}  // namespace sidestep::balance
