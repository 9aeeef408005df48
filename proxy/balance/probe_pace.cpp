#include "balance/probe_pace.hpp"

#include <array>
#include <utility>

namespace sidestep::balance {

namespace {

struct Allowance {
  double per_request;
  double per_second;  // If that is more.
  double least_silence;
};

// By alertness.
constexpr std::array<Allowance, 3> allowances{{
    {0.12, 3.0, 0.003},
    {0.01, 2.5, 0.020},
    {0.001, 0.2, 0.050},
}};
constexpr double probes_per_doubling = 3;
constexpr double most_silence = 5;

}  // namespace

void ProbePace::charge(double probes, Alertness alertness, base::Time now) {
  const Allowance& allowance = allowances[static_cast<size_t>(alertness)];
  const double paid = std::max(allowance.per_request * std::exchange(requests_, 0),
                               allowance.per_second * seconds_between(settled_, now));
  const double most_debt = probes_per_doubling * std::log2(most_silence / allowance.least_silence);
  debt_ = std::min(std::max(0.0, debt_ - paid) + probes, most_debt);
  silence_ = from_seconds(allowance.least_silence * std::exp2(debt_ / probes_per_doubling));
  settled_ = std::max(settled_, now);
  alertness_ = alertness;
}

}  // namespace sidestep::balance
