#pragma once

#include <array>

#include "balance/units.hpp"

namespace sidestep::balance {

// How long one backend normally takes to answer a probe, and so how long is too long.
class AnswerTime {
 public:
  void on_response(base::Duration took) { fastest_response_ = std::min(fastest_response_, took); }
  void on_probe(base::Duration took, bool stalled);

  // Probes are mostly sent when something is wrong, so some must be sent just to see it right.
  bool wants_sample() const { return samples_ < enough_samples || stalled_in_a_row_ >= 4; }

  // A `cold` probe has to connect first.
  base::Duration doubt_after(bool cold) const;
  base::Duration stall_after(bool cold) const;
  // For how long a sign of life may have been on its way.
  base::Duration round_trip() const { return std::min(fastest_probe_, fastest_response_); }

 private:
  static constexpr unsigned enough_samples = 2;
  static constexpr base::Duration farthest = 250ms;

  base::Duration distance(bool cold) const;

  std::array<base::Duration, 16> recent_{};
  unsigned samples_ = 0;
  unsigned stalled_in_a_row_ = 0;
  base::Duration fastest_probe_ = farthest;
  base::Duration fastest_response_ = farthest;
  base::Duration jitter_{};
};

}  // namespace sidestep::balance
