#include "balance/answer_time.hpp"

namespace sidestep::balance {

namespace {

constexpr base::Duration least_doubt = 1500us;
constexpr base::Duration least_stall = 12ms;
// Short blocks look like jitter, and must not be able to hide ever longer ones.
constexpr base::Duration most_jitter = 8ms;
constexpr int round_trips_when_cold = 3;

}  // namespace

void AnswerTime::on_probe(base::Duration took, bool stalled) {
  recent_[samples_++ % recent_.size()] = std::min(took, farthest);
  const auto known = std::min<size_t>(samples_, recent_.size());
  fastest_probe_ = *std::min_element(recent_.begin(), recent_.begin() + known);
  stalled_in_a_row_ = stalled ? stalled_in_a_row_ + 1 : 0;
  if (!stalled) jitter_ += (std::min(took - fastest_probe_, 2 * most_jitter) - jitter_) / 8;
  jitter_ = std::min(jitter_, most_jitter);
}

base::Duration AnswerTime::distance(bool cold) const {
  const base::Duration warm = samples_ < enough_samples ? round_trip() : fastest_probe_;
  return cold ? std::min(warm * round_trips_when_cold, warm + farthest) : warm;
}

base::Duration AnswerTime::doubt_after(bool cold) const {
  return least_doubt + distance(cold) * 5 / 4 + 2 * jitter_;
}

base::Duration AnswerTime::stall_after(bool cold) const {
  return least_stall + distance(cold) * 3 / 2 + 6 * jitter_;
}

}  // namespace sidestep::balance
