#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(health)

BOOST_AUTO_TEST_CASE(slow_start_ends_for_a_backend_that_is_not_being_picked) {
  Rig rig({.avoid_stalls = AvoidStalls::off}, {1, 1});
  rig.check("b", CheckResult::failed, 3);
  for (int stream = 0; stream < 3; ++stream) rig.ask();
  rig.check("b", CheckResult::passed, 2);
  rig.ask_on("b");
  rig.pass(11s);
  BOOST_TEST(rig.serve(4) == "bbbb");
}

BOOST_AUTO_TEST_CASE(checks_count_in_a_row) {
  Rig rig;
  rig.check("a", CheckResult::failed, 2);
  rig.check("a", CheckResult::passed, 1);
  rig.check("a", CheckResult::failed, 2);
  BOOST_TEST(rig.backend("a").state == BackendState::up);
  rig.check("a", CheckResult::failed, 1);
  rig.check("a", CheckResult::passed, 1);
  BOOST_TEST(rig.backend("a").cause == "status 500");
  BOOST_TEST(count(rig.serve(6), 'a') == 0);
  rig.check("a", CheckResult::passed, 1);
  BOOST_TEST(rig.lines_with("pool app: backend a is down: status 500") == 1U);
  BOOST_TEST(rig.lines_with("pool app: backend a is up") == 1U);
}

BOOST_AUTO_TEST_CASE(the_end_of_checks_brings_backends_back) {
  Rig rig;
  rig.check("a", CheckResult::failed, 3);
  rig.pool.forget_checks(rig.now);
  BOOST_TEST(count(rig.serve(6), 'a') > 0);
}

BOOST_AUTO_TEST_CASE(a_backend_returns_slowly) {
  Rig rig({.policy = Policy::round_robin}, {1, 1});
  rig.check("a", CheckResult::failed, 3);
  rig.serve(100);
  rig.check("a", CheckResult::passed, 2);
  BOOST_TEST(std::abs(count(rig.serve(110), 'a') - 10) <= 1);
  rig.pass(10s);
  BOOST_TEST(count(rig.serve(100), 'a') >= 45);
}

BOOST_AUTO_TEST_CASE(failed_connections_eject_for_longer_each_time) {
  Rig rig({.policy = Policy::round_robin});
  const auto refuse = [&] { rig.ask_on("a").close(Outcome::unreachable, rig.now); };
  for (int times = 0; times < 3; ++times) {
    BOOST_TEST(rig.backend("a").state == BackendState::up);
    refuse();
  }
  BOOST_TEST(rig.backend("a").state == BackendState::down);
  rig.pass(3s);
  refuse();
  rig.pass(5s);
  BOOST_TEST(rig.backend("a").state == BackendState::down);
  rig.pass(1s);
  BOOST_TEST(rig.backend("a").state == BackendState::up);
}

BOOST_AUTO_TEST_CASE(error_statuses_eject_nothing) {
  Rig rig({.policy = Policy::round_robin});
  for (int times = 0; times < 30; ++times) rig.answer(rig.ask_on("a"), 500);
  BOOST_TEST(rig.backend("a").state == BackendState::up);
  BOOST_TEST(rig.backend("a").failures == 30U);
}

BOOST_AUTO_TEST_CASE(when_all_are_down_they_are_tried_unless_drained) {
  Rig rig({}, {1, 1});
  rig.check("a", CheckResult::failed, 3);
  rig.check("b", CheckResult::failed, 3);
  BOOST_TEST(rig.serve(4) == "abab");
  rig.pool.set_drained(rig.target("a"), true, rig.now);
  rig.configure();
  BOOST_TEST(rig.serve(2) == "bb");
  rig.pool.set_drained(rig.target("b"), true, rig.now);
  BOOST_TEST(rig.ask().verdict == Verdict::no_backend);
}

BOOST_AUTO_TEST_CASE(requests_wait_for_an_absent_backend_which_starts_afresh) {
  Rig rig({}, {1});
  rig.check("a", CheckResult::failed, 3);
  rig.pool.set_present(rig.target("a"), false, "starting", rig.now);
  TestLease& lease = rig.ask();
  BOOST_TEST(lease.verdict == Verdict::waiting);
  BOOST_TEST(rig.backend("a").cause == "starting");
  rig.pool.set_present(rig.target("a"), true, "", rig.now);
  BOOST_TEST(lease.poll(rig.now) == Verdict::granted);
  BOOST_TEST(rig.backend("a").state == BackendState::up);
}

BOOST_AUTO_TEST_SUITE_END()
