#include "balance/pulse.hpp"

namespace sidestep::balance {

namespace {

constexpr base::Duration longest_backoff = 1s;
constexpr base::Duration cluster_patience = 1s;
constexpr base::Duration stays_warm = 3s;
// A probe that fails later than this was given up on, rather than refused.
constexpr base::Duration given_up_after = 1s;
constexpr base::Duration suspiciously_far = 20ms;
constexpr base::Duration overdue_after_doubt = 3ms;
constexpr double costly_probe = 5;

}  // namespace

void Pulse::sent(bool was_idle, const Vigil& vigil, base::Time now) {
  pace_.on_request();
  if (was_idle && liveness_ == Liveness::alive) {
    pace_.refresh(vigil.alertness, now);
    quiet_since_ = std::max(quiet_since_, now);
    lost_before_ = vigil.lost;
    probe_at_ = base::never;
  }
  fed(now);
  if (vigil.alertness == Alertness::alert && asked_ == base::Time()) probe_at_ = now;
}

void Pulse::hear(const Vigil& vigil, base::Time now) {
  quiet_since_ = std::max(quiet_since_, now);
  lost_before_ = vigil.lost;
  liveness_ = Liveness::alive;
  challenged_ = base::never;
  const base::Duration silence = pace_.silence();
  probe_at_ = now + std::min(silence * (1 << backoff_), std::max(silence, longest_backoff));
}

void Pulse::responded(base::Time sent, const Vigil& vigil, base::Time now) {
  answer_time_.on_response(elapsed(sent, now));
  if (probes_out_ > 0 && sent > asked_ + 1ms) cluster_.overtaken_by_request(now);
  // What looks like distance may be a backlog that has never been seen to clear. Such a backend
  // must not pass for free, or it would draw all the traffic and never recover.
  const bool behind = round_trip() > suspiciously_far && probes_out_ > 0 &&
                      now - asked_ > answer_time_.doubt_after(cold_);
  const base::Time challenged = behind ? asked_ : challenged_;
  hear(vigil, now);
  if (challenged != base::never && sent < challenged) challenge(challenged);
}

void Pulse::challenge(base::Time now) {
  if (overdue() || clustered()) return;
  liveness_ = Liveness::doubted;
  challenged_ = now;
  probe_at_ = now;
}

void Pulse::probed(ProbeResult result, base::Time sent, const Vigil& vigil, base::Time now) {
  if (probes_out_ == 0) return;
  const bool answered = result != ProbeResult::failed;
  const bool was_second = probes_out_ == 2 && sent >= asked_again_;
  const base::Duration out_for = elapsed(was_second ? asked_again_ : asked_, now);
  const bool found_stall = out_for >= answer_time_.stall_after(cold_) && stall_.proven >= asked_;
  cluster_.weigh(answer_time_.stall_after(false), now);
  if (was_second && answered) cluster_.overtaken_by_probe(now);
  if (--probes_out_ == 1 && !was_second) {
    if (answered) cluster_.kept_order();
    cluster_.on_first_probe();
    asked_ = asked_again_;
  }
  if (!answered && stalled() && out_for >= given_up_after) {
    probe_at_ = now;
    return;
  }

  // A second probe is only ever sent into a stall, which the first one's answer has just ended.
  const bool extra = was_second || (asked_ == asked_again_ && probes_out_ == 0);
  if (answered && !extra) answer_time_.on_probe(elapsed(sent, now), found_stall || stalled());
  const bool met_stall = found_stall || extra;
  // If every answer so far was slow, only a probe at rest can tell distance from blocks.
  const bool untypical = met_stall || round_trip() > suspiciously_far;
  sampling_ = result == ProbeResult::answered && untypical && answer_time_.wants_sample();
  warm_until_ = result == ProbeResult::answered ? now + stays_warm : base::Time();
  // A probe that finds a stall has paid for itself.
  const double cost = result == ProbeResult::answered ? 1 : costly_probe;
  pace_.charge(found_stall ? cost - 1 : cost, vigil.alertness, now);
  if (!found_stall && backoff_ < 10) ++backoff_;
  hear(vigil, now);
  if (sampling_ && met_stall) probe_at_ = now;
}

base::Time Pulse::unanswered_since(const Vigil& vigil) const {
  return std::max(asked_, quiet_since_) + (vigil.lost - lost_before_);
}

base::Time Pulse::next_verdict(const Vigil& vigil) const {
  if (liveness_ == Liveness::hung) return base::never;
  if (liveness_ == Liveness::stalled) return stall_.proven + hung_after;
  const base::Time since = unanswered_since(vigil);
  if (clustered()) return since + cluster_patience;
  if (liveness_ == Liveness::overdue) return since + answer_time_.stall_after(cold_);
  const base::Time doubt = since + answer_time_.doubt_after(cold_);
  return liveness_ == Liveness::alive ? doubt : doubt + overdue_after_doubt;
}

base::Time Pulse::second_probe_at(const Vigil& vigil) const {
  if (probes_out_ != 1 || !cluster_.wants_second_probe()) return base::never;
  const base::Duration wait = 2 * answer_time_.stall_after(cold_);
  // Once one has been tried, the first may be stuck for good, and the next take over from it.
  return unanswered_since(vigil) + (asked_again_ > asked_ ? std::max(wait, pace_.silence()) : wait);
}

base::Time Pulse::due(bool busy, const Vigil& vigil) const {
  const bool troubled = liveness_ != Liveness::alive;
  if (probes_out_ == 0) return busy || troubled || sampling_ ? probe_at_ : base::never;
  if (!busy && !troubled) return base::never;
  return std::min(next_verdict(vigil), second_probe_at(vigil));
}

void Pulse::ask(const Vigil& vigil, base::Time now) {
  probes_out_ = 1;
  asked_ = now;
  lost_before_ = vigil.lost;
  cold_ = now > warm_until_;
  sampling_ = false;
  cluster_.on_first_probe();
}

bool Pulse::examine(bool busy, const Vigil& vigil, base::Time now) {
  pace_.refresh(vigil.alertness, now);
  if (due(busy, vigil) > now) return false;
  if (probes_out_ == 0) {
    ask(vigil, now);
    return true;
  }
  cluster_.weigh(answer_time_.stall_after(false), now);
  if (next_verdict(vigil) <= now) {
    liveness_ = static_cast<Liveness>(static_cast<int>(liveness_) + 1);
    if (liveness_ == Liveness::overdue) {
      stall_ = {.last_sign = quiet_since_, .proven = std::max(asked_, quiet_since_)};
    }
    if (liveness_ == Liveness::stalled) cluster_.on_stall();
  }
  if (second_probe_at(vigil) > now) return false;
  probes_out_ = 2;
  asked_again_ = now;
  return true;
}

}  // namespace sidestep::balance
