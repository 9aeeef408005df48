#pragma once

#include <array>
#include <cstdint>

#include "balance/shape.hpp"

namespace sidestep::balance {

// Finds the ids that look like words, such as user names and slugs: when the requests blamed for
// stalls keep differing in the same one or two segments, those segments are ids.
class Patterns {
 public:
  struct Match {
    uint64_t key = 0;  // 0 if there is none.
    Shape::Mask folded = 0;
  };

  void on_blamed(const Shape& shape);
  Match match(const Shape& shape) const;

 private:
  struct Pattern {
    Match match;
    unsigned depth = 0;
  };

  std::array<Shape, 48> blamed_{};
  unsigned next_blamed_ = 0;
  std::array<Pattern, 32> patterns_{};
  unsigned found_ = 0;
};

}  // namespace sidestep::balance
