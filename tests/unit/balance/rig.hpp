#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "balance/lease.hpp"
#include "balance/pool.hpp"
#include "balance/units.hpp"

BOOST_TEST_DONT_PRINT_LOG_VALUE(sidestep::balance::Verdict)
BOOST_TEST_DONT_PRINT_LOG_VALUE(sidestep::balance::BackendState)

namespace sidestep::balance {

struct TestLease final : Lease {
  void wake() override { ++wakes; }

  std::string path;
  Verdict verdict = Verdict::no_backend;
  unsigned wakes = 0;
};

// A pool in virtual time, whose backends are named a, b, c and so on. It ticks when asked to, and
// its backends answer probes at once unless they are frozen.
class Rig {
 public:
  explicit Rig(const Settings& settings = {}, const std::vector<unsigned>& weights = {1, 1, 1})
      : settings(settings) {
    for (const unsigned weight : weights) add(weight);
    configure();
  }
  ~Rig() {
    for (TestLease& lease : leases_) lease.close(Outcome::unused, now);
  }

  Member& add(unsigned weight = 1) {
    const std::string name =
        added_ < 26 ? std::string(1, "abcdefghijklmnopqrstuvwxyz"[added_]) : std::to_string(added_);
    ++added_;
    return members.emplace_back(Member{std::make_shared<Target>(name, "token-" + name), weight});
  }
  void configure() { pool.configure(settings, members, now); }
  Target& target(const std::string& name) { return *members.at(index_of(name)).target; }
  BackendReport backend(const std::string& name) {
    return pool.report(now).backends.at(index_of(name));
  }

  TestLease& idle_lease() { return leases_.emplace_back(); }
  TestLease& ask(Demand demand = {}) {
    TestLease& lease = idle_lease();
    demand.path = lease.path = demand.path;
    lease.verdict = lease.acquire(pool, demand, now);
    return lease;
  }
  // Asks until a request goes to `name`, and gives the others back.
  TestLease& ask_on(const std::string& name, const Demand& demand = {}) {
    std::vector<TestLease*> others;
    TestLease* lease = &ask(demand);
    for (; lease->verdict == Verdict::granted && lease->target().name != name;
         lease = &ask(demand)) {
      others.push_back(lease);
      BOOST_REQUIRE(others.size() < 10'000U);
    }
    BOOST_REQUIRE(lease->verdict == Verdict::granted);
    for (TestLease* other : others) other->close(Outcome::unused, now);
    return *lease;
  }
  // Returns the backend's name.
  std::string answer(TestLease& lease, unsigned status = 200) {
    std::string name = lease.target().name;
    lease.responded(status, now);
    lease.close(Outcome::completed, now);
    return name;
  }
  // The backends of `count` requests, one after another.
  std::string serve(size_t count, const Demand& demand = {}) {
    std::string names;
    for (size_t served = 0; served < count; ++served) {
      TestLease& lease = ask(demand);
      BOOST_REQUIRE(lease.verdict == Verdict::granted);
      names += answer(lease);
      leases_.pop_back();
    }
    return names;
  }

  void check(const std::string& name, CheckResult result, unsigned times) {
    while (times-- > 0) pool.checked(target(name), result, "status 500", now, now);
  }

  void pass(base::Duration time) {
    const base::Time end = now + time;
    for (answer_probes(); due_ <= end; answer_probes()) {
      now = std::max(now, due_);
      tick();
    }
    now = end;
  }
  void tick() {
    Chores chores;
    due_ = pool.tick(now, chores);
    ++ticks;
    for (const auto& target : chores.probes) probes.push_back({target, now});
    log.insert(log.end(), chores.log.begin(), chores.log.end());
  }
  size_t lines_with(std::string_view part) {
    pass(0s);
    return std::ranges::count_if(
        log, [&](const std::string& line) { return line.find(part) != std::string::npos; });
  }

  struct Probe {
    std::shared_ptr<Target> target;
    base::Time sent;
  };

  base::Time now{24h};
  Settings settings;
  std::vector<Member> members;
  Pool pool{"app", 1, [this] { due_ = now; }};
  std::set<std::string> frozen;
  std::vector<Probe> probes;  // Unanswered.
  std::vector<std::string> log;
  unsigned ticks = 0;

 private:
  size_t index_of(const std::string& name) const {
    const auto named = [&](const Member& member) { return member.target->name == name; };
    return std::ranges::find_if(members, named) - members.begin();
  }
  void answer_probes() {
    std::erase_if(probes, [this](const Probe& probe) {
      if (frozen.contains(probe.target->name)) return false;
      pool.probed(*probe.target, ProbeResult::answered, probe.sent, now);
      return true;
    });
  }

  std::deque<TestLease> leases_;
  base::Time due_ = base::never;
  size_t added_ = 0;
};

inline long count(const std::string& names, char name) {
  return std::ranges::count(names, name);
}

}  // namespace sidestep::balance
