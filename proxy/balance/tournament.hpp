#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace sidestep::balance {

// Keeps the entrant with the lowest rank at hand. A change costs one comparison for each level of
// a binary tree, and no branch.
class Tournament {
 public:
  static constexpr uint32_t absent = UINT32_MAX;

  // All start absent.
  void reset(size_t entrants) {
    entrants_ = entrants;
    nodes_.assign(std::max<size_t>(2, 2 * entrants), ~Key{0});
  }

  // Ranks compare by `major`, then by `minor`.
  void set(uint32_t entrant, uint32_t major, uint64_t minor) {
    Key best = Key{major} << 96 | Key{minor} << 32 | entrant;
    size_t node = entrants_ + entrant;
    for (; node > 1; node /= 2) {
      nodes_[node] = best;
      const Key rival = nodes_[node ^ 1];
      best = rival < best ? rival : best;
    }
    nodes_[node] = best;
  }
  void remove(uint32_t entrant) { set(entrant, absent, UINT64_MAX); }

  bool empty() const { return major() == absent; }
  // These three describe the winner.
  uint32_t winner() const { return static_cast<uint32_t>(nodes_[1]); }
  uint32_t major() const { return static_cast<uint32_t>(nodes_[1] >> 96); }
  uint64_t minor() const { return static_cast<uint64_t>(nodes_[1] >> 32); }

 private:
  using Key = __uint128_t;

  size_t entrants_ = 0;
  std::vector<Key> nodes_ = std::vector<Key>(2, ~Key{0});
};

}  // namespace sidestep::balance
