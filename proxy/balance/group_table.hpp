#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "balance/group.hpp"

namespace sidestep::balance {

// A fixed number of groups, in sets of eight. A client that invents paths gets half of each set at
// most, and after that only pushes out its own.
class GroupTable {
 public:
  // It takes no memory until it is opened.
  void open();
  bool is_open() const { return !keys_.empty(); }

  const Group* find(uint64_t key) const;
  Group* find(uint64_t key) { return const_cast<Group*>(std::as_const(*this).find(key)); }
  // Null if there is no room for it.
  Group* find_or_add(uint64_t key, const Observation& seen, base::Time now);

  const std::vector<Group>& groups() const { return groups_; }

 private:
  static constexpr size_t ways = 8;
  static constexpr size_t sets = 128;

  static size_t first_slot(uint64_t key) { return (key >> 32) % sets * ways; }

  std::vector<uint64_t> keys_;
  std::vector<Group> groups_;
};

}  // namespace sidestep::balance
