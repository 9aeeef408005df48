#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(retries)

BOOST_AUTO_TEST_CASE(a_retry_tries_each_backend_once) {
  for (const Policy policy : {Policy::least_loaded, Policy::random, Policy::sticky, Policy::hash}) {
    Rig rig({.policy = policy});
    TestLease& lease = rig.ask({.hash = 1, .token = "token-b"});
    std::string tried = lease.target().name;
    while (lease.retry(Outcome::unreachable, rig.now) == Verdict::granted) {
      tried += lease.target().name;
    }
    std::ranges::sort(tried);
    BOOST_TEST(tried == "abc");
  }
}

BOOST_AUTO_TEST_CASE(after_a_stale_connection_a_pinned_or_lone_request_stays) {
  Rig sticky({.policy = Policy::sticky});
  Rig lone({}, {1});
  for (Rig* rig : {&sticky, &lone}) {
    TestLease& lease = rig->ask({.token = "token-a"});
    BOOST_REQUIRE(lease.retry(Outcome::stale, rig->now) == Verdict::granted);
    BOOST_TEST(lease.target().name == "a");
  }
}

BOOST_AUTO_TEST_CASE(the_budget_covers_all_that_was_in_flight_on_backends_that_die) {
  Rig rig;
  std::vector<TestLease*> leases;
  while (leases.size() < 900) leases.push_back(&rig.ask());
  for (const char* dead : {"a", "b"}) {
    for (TestLease* lease : leases) {
      if (lease->target().name != dead) continue;
      BOOST_REQUIRE(lease->retry(Outcome::broken, rig.now) == Verdict::granted);
    }
  }
  BOOST_TEST(rig.backend("c").in_flight == 900U);
}

BOOST_AUTO_TEST_CASE(the_budget_stops_a_storm) {
  Rig rig;
  for (int request = 0; request < 2000; ++request) {
    TestLease& lease = rig.ask();
    lease.retry(Outcome::broken, rig.now);
    lease.close(Outcome::broken, rig.now);
  }
  BOOST_TEST(rig.pool.report(rig.now).retries >= 400U);
  BOOST_TEST(rig.pool.report(rig.now).retries <= 430U);
}

BOOST_AUTO_TEST_SUITE_END()
