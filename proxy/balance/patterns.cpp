#include "balance/patterns.hpp"

#include <algorithm>
#include <bit>

namespace sidestep::balance {

namespace {

// Fewer may well be so many endpoints, each of which the operator should hear of.
constexpr unsigned values_of_an_id = 5;
constexpr int most_folded = 2;

}  // namespace

void Patterns::on_blamed(const Shape& shape) {
  if (shape.depth() == 0 || match(shape).key != 0) return;
  std::array<uint8_t, 1 << Shape::most_segments> alike{};
  for (const Shape& other : blamed_) ++alike[shape.difference(other)];
  if (alike[0] > 0) return;
  blamed_[next_blamed_++ % blamed_.size()] = shape;
  for (unsigned mask = 1; mask < 1U << shape.depth(); ++mask) {
    const int folded = std::popcount(mask);
    const bool keeps_a_word = folded == 1 || folded < static_cast<int>(shape.depth());
    if (folded > most_folded || !keeps_a_word || alike[mask] + 1U < values_of_an_id) continue;
    const auto bits = static_cast<Shape::Mask>(mask);
    patterns_[found_++ % patterns_.size()] = {{shape.key(bits), bits}, shape.depth()};
    return;
  }
}

Patterns::Match Patterns::match(const Shape& shape) const {
  for (size_t index = 0; index < std::min<size_t>(found_, patterns_.size()); ++index) {
    const auto& [match, depth] = patterns_[index];
    if (depth == shape.depth() && shape.key(match.folded) == match.key) return match;
  }
  return {};
}

}  // namespace sidestep::balance
