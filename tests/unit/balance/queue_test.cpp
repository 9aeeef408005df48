#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(queueing)

BOOST_AUTO_TEST_CASE(the_queue_is_bounded_and_served_in_order) {
  Rig rig({.max_in_flight = 1, .queue_size = 2}, {1});
  TestLease& running = rig.ask();
  TestLease& first = rig.ask();
  TestLease& second = rig.ask();
  BOOST_TEST(rig.ask().verdict == Verdict::queue_full);
  rig.answer(running);
  BOOST_TEST(first.wakes == 1U);
  BOOST_TEST(first.poll(rig.now) == Verdict::granted);
  BOOST_TEST(second.poll(rig.now) == Verdict::waiting);
  rig.pass(5s);
  BOOST_TEST(second.wakes == 1U);
  BOOST_TEST(second.poll(rig.now) == Verdict::queue_timeout);
  BOOST_TEST(rig.pool.report(rig.now).queued == 0U);
}

BOOST_AUTO_TEST_CASE(a_waiter_that_leaves_passes_its_grant_on) {
  Rig rig({.max_in_flight = 1}, {1});
  TestLease& running = rig.ask();
  TestLease& leaving = rig.ask();
  TestLease& next = rig.ask();
  rig.answer(running);
  leaving.close(Outcome::abandoned, rig.now);
  BOOST_TEST(next.poll(rig.now) == Verdict::granted);
}

BOOST_AUTO_TEST_CASE(a_pinned_request_waits_for_its_own_backend_and_holds_up_no_other) {
  Rig rig({.policy = Policy::sticky, .max_in_flight = 1}, {1, 1});
  const Demand user{.token = "token-a"};
  TestLease& running = rig.ask(user);
  TestLease& pinned = rig.ask(user);
  TestLease& elsewhere = rig.ask();
  TestLease& newcomer = rig.ask();
  rig.answer(elsewhere);
  BOOST_TEST(pinned.poll(rig.now) == Verdict::waiting);
  BOOST_TEST(newcomer.poll(rig.now) == Verdict::granted);
  rig.answer(running);
  BOOST_REQUIRE(pinned.poll(rig.now) == Verdict::granted);
  BOOST_TEST(pinned.target().name == "a");
}

BOOST_AUTO_TEST_CASE(a_reload_that_makes_room_serves_the_queue) {
  Rig rig({.max_in_flight = 1}, {1});
  rig.ask();
  TestLease& waiting = rig.ask();
  rig.add();
  rig.configure();
  BOOST_TEST(waiting.poll(rig.now) == Verdict::granted);
}

BOOST_AUTO_TEST_SUITE_END()
