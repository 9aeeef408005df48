#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(stalls)

TestLease& stall(Rig& rig, const std::string& name, const Demand& demand = {}) {
  TestLease& lease = rig.ask_on(name, demand);
  rig.frozen.insert(name);
  rig.pass(200ms);
  BOOST_REQUIRE(rig.backend(name).state == BackendState::stalled);
  return lease;
}

// Its backends are known to be near.
struct WarmRig : Rig {
  explicit WarmRig(const Settings& settings = {}, size_t backends = 3)
      : Rig(settings, std::vector<unsigned>(backends, 1)) {
    serve(20);
  }
};

BOOST_AUTO_TEST_CASE(a_stalled_backend_gets_nothing_until_it_answers) {
  for (const Policy policy : {Policy::least_loaded, Policy::round_robin, Policy::random}) {
    WarmRig rig({.policy = policy});
    stall(rig, "a");
    for (int held = 0; held < 30; ++held) BOOST_TEST(rig.ask().target().name != "a");
    rig.frozen.clear();
    rig.pass(1ms);
    BOOST_TEST(count(rig.serve(30), 'a') > 0);
    const PoolReport report = rig.pool.report(rig.now);
    BOOST_REQUIRE(report.stalls.size() == 1U);
    BOOST_TEST(std::chrono::abs(report.stalls[0].length - 200ms).count() < (30ms / 1ns));
  }
}

BOOST_AUTO_TEST_CASE(a_waiting_backend_is_not_stalled_and_is_seldom_probed) {
  WarmRig rig;
  rig.ask_on("a");
  rig.pass(60s);
  BOOST_TEST(rig.backend("a").stalls == 0U);
  BOOST_TEST(rig.backend("a").probes > 0U);
  BOOST_TEST(rig.backend("a").probes < 70U);
  BOOST_TEST(rig.backend("b").probes == 0U);
}

BOOST_AUTO_TEST_CASE(a_busy_pool_ticks_seldom_and_an_idle_one_never) {
  WarmRig rig;
  for (int step = 0; step < 10'000; ++step) {
    TestLease& lease = rig.ask();
    rig.pass(100us);
    rig.answer(lease);
  }
  BOOST_TEST(rig.ticks < 300U);
  rig.pass(1s);
  rig.ticks = 0;
  rig.pass(1h);
  BOOST_TEST(rig.ticks == 0U);
}

BOOST_AUTO_TEST_CASE(off_sends_no_probe_and_observe_does_not_steer) {
  WarmRig off({.policy = Policy::round_robin, .avoid_stalls = AvoidStalls::off});
  off.ask();
  off.pass(5s);
  for (const char* name : {"a", "b", "c"}) BOOST_TEST(off.backend(name).probes == 0U);

  WarmRig observing({.policy = Policy::round_robin, .avoid_stalls = AvoidStalls::observe});
  stall(observing, "a");
  for (int held = 0; held < 9; ++held) observing.ask();
  BOOST_TEST(observing.backend("a").in_flight == 4U);
}

BOOST_AUTO_TEST_CASE(a_sticky_user_stays_through_ten_seconds_of_stall) {
  WarmRig rig({.policy = Policy::sticky});
  const Demand user{.token = "token-a"};
  stall(rig, "a", user);
  rig.pass(9s);
  for (int times = 0; times < 5; ++times) rig.ask(user).close(Outcome::unreachable, rig.now);
  BOOST_TEST(rig.ask(user).target().name == "a");
  rig.pass(1s);
  BOOST_TEST(rig.ask(user).target().name != "a");
  BOOST_TEST(rig.lines_with("backend a is down: stalled") == 1U);
}

BOOST_AUTO_TEST_CASE(a_stall_outlasts_its_client_and_its_probes) {
  WarmRig rig;
  rig.ask_on("a").close(Outcome::abandoned, rig.now);
  rig.frozen.insert("a");
  rig.pass(60s);
  for (const auto& probe : std::exchange(rig.probes, {})) {
    rig.pool.probed(*probe.target, ProbeResult::failed, probe.sent, rig.now);
  }
  rig.pass(10s);
  BOOST_TEST(rig.backend("a").stalled_now / 1s >= 69);
  rig.pool.set_present(rig.target("a"), false, "restarting", rig.now);
  rig.pool.set_present(rig.target("a"), true, "", rig.now);
  BOOST_TEST(rig.backend("a").state == BackendState::up);
}

BOOST_AUTO_TEST_CASE(a_pause_of_the_proxy_is_no_stall) {
  WarmRig rig;
  rig.ask_on("a");
  rig.frozen.insert("a");
  while (rig.probes.empty()) rig.pass(100us);
  rig.now += 500ms;
  rig.tick();
  rig.tick();
  BOOST_TEST(rig.backend("a").stalls == 0U);
}

BOOST_AUTO_TEST_CASE(when_all_are_stalled_requests_wait_and_are_released_gradually) {
  WarmRig rig({}, 2);
  TestLease& culprit = stall(rig, "a");
  stall(rig, "b");
  for (int waiting = 0; waiting < 100; ++waiting) BOOST_TEST(rig.ask().verdict == Verdict::waiting);
  rig.answer(culprit);
  BOOST_TEST(rig.backend("a").in_flight > 0U);
  BOOST_TEST(rig.backend("a").in_flight < 20U);
  rig.frozen.erase("a");
  rig.pass(20ms);
  BOOST_TEST(rig.backend("a").in_flight == 100U);
}

BOOST_AUTO_TEST_CASE(a_few_errors_do_not_make_a_stalled_backend_the_better_one) {
  WarmRig rig({}, 2);
  stall(rig, "a");
  for (int error = 0; error < 4; ++error) rig.answer(rig.ask(), 500);
  BOOST_TEST(rig.serve(5) == "bbbbb");
}

BOOST_AUTO_TEST_CASE(a_full_backend_is_waited_for_rather_than_a_stalled_one) {
  WarmRig rig({.max_in_flight = 2}, 2);
  stall(rig, "a");
  TestLease& first = rig.ask();
  rig.ask();
  TestLease& waiting = rig.ask();
  rig.pass(2s);
  BOOST_TEST(waiting.poll(rig.now) == Verdict::waiting);
  rig.answer(first);
  BOOST_REQUIRE(waiting.poll(rig.now) == Verdict::granted);
  BOOST_TEST(waiting.target().name == "b");
}

BOOST_AUTO_TEST_CASE(a_backend_whose_every_request_blocks_is_not_taken_for_a_distant_one) {
  Rig rig({}, {1});
  for (int request = 0; request < 4; ++request) {
    TestLease& lease = rig.ask();
    rig.frozen.insert("a");
    rig.pass(200ms);
    rig.frozen.clear();
    rig.answer(lease);
    rig.pass(100ms);
  }
  BOOST_TEST(rig.backend("a").stalls >= 3U);
}

BOOST_AUTO_TEST_CASE(a_stall_of_all_refuses_nothing) {
  WarmRig rig({.queue_size = 1}, 2);
  stall(rig, "a");
  stall(rig, "b");
  TestLease& waiting = rig.ask();
  BOOST_TEST(waiting.verdict == Verdict::waiting);
  BOOST_TEST(rig.ask().verdict == Verdict::granted);
  rig.pass(1s);
  BOOST_TEST(waiting.poll(rig.now) == Verdict::granted);
  BOOST_TEST(rig.backend("a").in_flight == 2U);
}

const Demand declared{.method = "GET", .path = "/export", .blocking = Blocking::yes};

BOOST_AUTO_TEST_CASE(a_blocking_request_waits_a_bounded_time_for_light_ones_to_finish) {
  for (const bool they_finish : {true, false}) {
    WarmRig rig({}, 2);
    TestLease& on_a = rig.ask_on("a");
    rig.ask_on("b");
    rig.ask_on("b");
    TestLease& heavy = rig.ask(declared);
    BOOST_TEST(heavy.verdict == Verdict::waiting);
    BOOST_TEST(rig.serve(3) == "bbb");
    rig.pass(they_finish ? 5ms : 50ms);
    if (they_finish) rig.answer(on_a);
    BOOST_REQUIRE(heavy.poll(rig.now) == Verdict::granted);
    BOOST_TEST(heavy.target().name == "a");
    BOOST_TEST(std::lround(base::seconds(heavy.held()) * 1000) == (they_finish ? 5 : 50));
  }
}

BOOST_AUTO_TEST_CASE(uploads_and_streams_are_not_waited_for) {
  WarmRig rig({}, 2);
  for (const char* name : {"a", "b"}) {
    rig.ask_on(name, {.uploading = true});
    rig.ask_on(name).responded(200, rig.now);
  }
  BOOST_TEST(rig.ask(declared).verdict == Verdict::granted);
}

BOOST_AUTO_TEST_CASE(a_backend_opens_again_if_the_block_does_not_come) {
  WarmRig rig({.policy = Policy::round_robin}, 2);
  const char taken = rig.ask(declared).target().name[0];
  BOOST_TEST(count(rig.serve(4), taken) == 0);
  rig.pass(200ms);
  BOOST_TEST(count(rig.serve(4), taken) >= 2);
}

BOOST_AUTO_TEST_CASE(only_what_may_be_rescued_is_offered_a_rescue_and_only_once) {
  WarmRig rig;
  TestLease& other = rig.ask_on("a");
  TestLease& caught = stall(rig, "a", {.rescuable = true});
  BOOST_TEST(other.wakes == 0U);
  BOOST_TEST(caught.wakes > 0U);
  BOOST_REQUIRE(caught.wants_rescue(rig.now));
  TestLease& copy = rig.idle_lease();
  BOOST_REQUIRE(copy.rescue(caught, rig.now) == Verdict::granted);
  BOOST_TEST(!caught.wants_rescue(rig.now));
  BOOST_TEST(copy.target().name != "a");
  rig.frozen.insert(copy.target().name);
  rig.pass(200ms);
  BOOST_TEST(copy.wakes == 0U);
}

BOOST_AUTO_TEST_CASE(a_class_of_requests_whose_copies_stall_backends_is_left_out) {
  WarmRig rig;
  const auto spreads = [&] {
    TestLease& caught = stall(rig, "a", {.rescuable = true});
    TestLease& copy = rig.idle_lease();
    const bool rescued = copy.rescue(caught, rig.now) == Verdict::granted;
    if (rescued) rig.frozen.insert(copy.target().name);
    rig.pass(200ms);
    rig.frozen.clear();
    rig.pass(1ms);
    for (TestLease* lease : {&caught, &copy}) lease->close(Outcome::completed, rig.now);
    return rescued;
  };
  int spread = 0;
  while (spread < 10 && spreads()) ++spread;
  BOOST_TEST((spread >= 2 && spread <= 3), spread);
  rig.pass(15s);
  BOOST_TEST(spreads());
}

BOOST_AUTO_TEST_SUITE_END()
