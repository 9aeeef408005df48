#pragma once

#include <cstdint>

#include "balance/answer_time.hpp"
#include "balance/cluster_sense.hpp"
#include "balance/pool.hpp"
#include "balance/probe_pace.hpp"

namespace sidestep::balance {

enum class Liveness : uint8_t {
  alive,
  doubted,  // A probe is late. Worth steering by, but too short to count.
  overdue,  // Worth a rescue, which costs little if it was needless.
  stalled,
  hung,  // Stalled for so long that it is as good as down.
};

// What the pool as a whole knows when it looks at a backend.
struct Vigil {
  Alertness alertness = Alertness::calm;
  base::Duration lost{};  // All the time for which the proxy itself has not been running.
};

struct Stall {
  base::Time last_sign;  // It began after this,
  base::Time proven;     // and by this.

  // The unproven part counts only in proportion, as a backend may just have been waiting.
  base::Time start(base::Time now) const {
    return proven - std::min(elapsed(last_sign, proven), elapsed(proven, now)) / 2;
  }
};

// Tells a blocked backend from a waiting one. While it has work, a silence brings a probe. For as
// long as that is out and nothing else is heard, the backend goes from alive step by step to hung.
// Any response or answer takes it back.
class Pulse {
 public:
  static constexpr base::Duration hung_after = 10s;

  Liveness liveness() const { return liveness_; }
  bool overdue() const { return liveness_ >= Liveness::overdue; }
  bool stalled() const { return liveness_ >= Liveness::stalled; }
  bool clustered() const { return cluster_.clustered(); }
  // Valid while it is overdue, and until it next is.
  const Stall& stall() const { return stall_; }
  base::Duration round_trip() const { return answer_time_.round_trip(); }

  void sent(bool was_idle, const Vigil& vigil, base::Time now);
  // The end of a request has gone out, which may set off a block as its beginning may.
  void fed(base::Time now) {
    backoff_ = 0;
    probe_at_ = std::min(probe_at_, now + pace_.silence());
  }
  void responded(base::Time sent, const Vigil& vigil, base::Time now);
  void probed(ProbeResult result, base::Time sent, const Vigil& vigil, base::Time now);
  // Looks as soon as a block is expected to have begun.
  void expect_block(base::Time when) { probe_at_ = std::min(probe_at_, when); }
  // Doubts the backend until it shows that it has got past what it was sent so far.
  void challenge(base::Time now);
  // The process is a new one.
  void restart(const Vigil& vigil, base::Time now) { hear(vigil, now); }

  // When `examine` next has something to do.
  base::Time due(bool busy, const Vigil& vigil) const;
  // Returns whether to send a probe.
  bool examine(bool busy, const Vigil& vigil, base::Time now);

 private:
  void hear(const Vigil& vigil, base::Time now);
  void ask(const Vigil& vigil, base::Time now);
  base::Time unanswered_since(const Vigil& vigil) const;
  base::Time next_verdict(const Vigil& vigil) const;
  base::Time second_probe_at(const Vigil& vigil) const;

  Liveness liveness_ = Liveness::alive;
  uint8_t probes_out_ = 0;
  uint8_t backoff_ = 0;  // Doublings of the silence since the last request was sent.
  bool cold_ = true;
  bool sampling_ = false;  // Probe even if there is no work.
  base::Time quiet_since_;
  base::Time probe_at_;
  base::Time challenged_ = base::never;
  base::Time asked_;
  base::Time asked_again_;
  base::Time warm_until_;
  base::Duration lost_before_{};
  Stall stall_;
  ProbePace pace_;
  AnswerTime answer_time_;
  ClusterSense cluster_;
};

}  // namespace sidestep::balance
