#include "base/random.hpp"
#include "unit/balance/rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(chaos)

// Does to a pool, at random, all that its callers may.
class Monkey {
 public:
  explicit Monkey(uint64_t seed) : random_(seed) { reload(); }

  void act() {
    const uint64_t choice = random_.below(100);
    if (choice < 30) {
      ask();
    } else if (choice < 75 && !open_.empty()) {
      advance(open_[random_.below(open_.size())]);
    } else if (choice < 94) {
      rig_.pass(random_.below(40) == 0 ? 2s : 1ms * random_.below(30));
    } else if (choice < 99) {
      disturb(*rig_.members[random_.below(rig_.members.size())].target);
    } else {
      reload();
    }
    for (Open& open : open_) notice_wake(open);
    std::erase_if(open_, [](const Open& open) { return open.stage == Stage::closed; });
  }

  // No lease is lost, and nothing that was held back stays so.
  void check_rest() {
    for (const Open& open : open_) open.lease->close(Outcome::abandoned, rig_.now);
    rig_.frozen.clear();
    rig_.settings = {};
    for (Member& member : rig_.members) {
      member = {member.target};
      rig_.pool.set_drained(*member.target, false, rig_.now);
      rig_.pool.set_present(*member.target, true, "", rig_.now);
      rig_.check(member.target->name, CheckResult::passed, 2);
    }
    rig_.configure();
    rig_.pass(60s);
    const PoolReport report = rig_.pool.report(rig_.now);
    BOOST_TEST(report.queued == 0U);
    for (size_t held = 0; held < 10 * report.backends.size(); ++held) rig_.ask();
    for (const BackendReport& backend : report.backends) {
      BOOST_TEST(backend.in_flight + backend.tunnels == 0U);
      BOOST_TEST(backend.state == BackendState::up);
      BOOST_TEST(rig_.backend(backend.name).in_flight >= 8U);
    }
  }

 private:
  enum class Stage : uint8_t { waiting, sent, answered, tunnel, closed };
  struct Open {
    TestLease* lease;
    Stage stage = Stage::closed;
    base::Time since;
  };

  template <typename Enum>
  Enum any_up_to(Enum last) {
    return static_cast<Enum>(random_.below(static_cast<uint64_t>(last) + 1));
  }
  bool one_in(uint64_t odds) { return random_.below(odds) == 0; }

  void follow(Open& open, Verdict verdict) {
    if (open.stage != Stage::waiting) open.since = rig_.now;
    open.stage = verdict == Verdict::granted   ? Stage::sent
                 : verdict == Verdict::waiting ? Stage::waiting
                                               : Stage::closed;
  }

  void ask() {
    const auto& token = rig_.members[random_.below(rig_.members.size())].target->token;
    TestLease& lease = rig_.ask({.method = "GET",
                                 .path = one_in(3) ? "/export/1" : "/users/1",
                                 .client = random_.below(12),
                                 .blocking = any_up_to(Blocking::no),
                                 .hash = one_in(2) ? std::optional(random_.next()) : std::nullopt,
                                 .token = one_in(2) ? *tokens_.insert(token).first : no_token_,
                                 .uploading = one_in(5),
                                 .rescuable = one_in(2)});
    follow(open_.emplace_back(Open{&lease}), lease.verdict);
  }

  void notice_wake(Open& open) {
    if (open.stage != Stage::waiting) return;
    if (std::exchange(open.lease->wakes, 0) > 0) return follow(open, open.lease->poll(rig_.now));
    // No starvation: the longest hold, and then the queue's time-out.
    if (rig_.now - open.since > 9s) BOOST_FAIL("a request waits on and on");
  }

  void advance(Open& open) {
    TestLease& lease = *open.lease;
    if (open.stage == Stage::sent && lease.wants_rescue(rig_.now)) {
      TestLease& copy = rig_.idle_lease();
      follow(open_.emplace_back(Open{&copy}), copy.rescue(lease, rig_.now));
    } else if (open.stage == Stage::sent && one_in(6)) {
      follow(open, lease.retry(any_up_to(Outcome::broken), rig_.now));
    } else if (open.stage == Stage::sent && one_in(6)) {
      lease.uploaded(rig_.now);
    } else if (open.stage == Stage::sent && !one_in(6)) {
      if (rig_.frozen.contains(lease.target().name)) return;
      lease.responded(one_in(5) ? 500 : 200, rig_.now - 1ms * random_.below(3));
      open.stage = Stage::answered;
    } else if (open.stage == Stage::answered && one_in(6)) {
      lease.tunnel(rig_.now);
      open.stage = Stage::tunnel;
    } else if (open.stage != Stage::waiting || one_in(4)) {
      lease.close(any_up_to(Outcome::unused), rig_.now);
      open.stage = Stage::closed;
    }
  }

  void disturb(const Target& target) {
    switch (random_.below(8)) {
      case 0: return rig_.pool.set_drained(target, one_in(3), rig_.now);
      case 1: return rig_.pool.set_present(target, !one_in(3), "gone", rig_.now);
      case 2:
        return rig_.check(target.name, one_in(3) ? CheckResult::failed : CheckResult::passed, 3);
      case 3:
        for (const auto& probe : std::exchange(rig_.probes, {})) {
          rig_.pool.probed(*probe.target, any_up_to(ProbeResult::failed), probe.sent, rig_.now);
        }
        return;
      default:
        if (rig_.frozen.erase(target.name) == 0) rig_.frozen.insert(target.name);
    }
  }

  void reload() {
    rig_.settings = {.policy = any_up_to(Policy::sticky),
                     .avoid_stalls = one_in(3) ? any_up_to(AvoidStalls::observe) : AvoidStalls::on,
                     .max_in_flight = static_cast<unsigned>(random_.below(4)),
                     .queue_size = one_in(4) ? 2U : 100U};
    // Its tables are slow to build.
    if (one_in(100)) rig_.settings.policy = Policy::hash;
    if (one_in(2)) rig_.add(1 + random_.below(3)).backup = one_in(4);
    if (one_in(2) && rig_.members.size() > 1) rig_.members.erase(rig_.members.begin());
    rig_.configure();
  }

  base::Random random_;
  std::set<std::string> tokens_;
  const std::string no_token_;
  Rig rig_;
  std::vector<Open> open_;
};

BOOST_AUTO_TEST_CASE(no_lease_is_lost_or_starved_whatever_happens) {
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      Monkey monkey(seed);
      for (int step = 0; step < 3000; ++step) monkey.act();
      monkey.check_rest();
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
