#include "rig.hpp"

using namespace sidestep;
using namespace sidestep::balance;

BOOST_AUTO_TEST_SUITE(policies)

BOOST_AUTO_TEST_CASE(round_robin_is_smooth_under_weights) {
  Rig rig({.policy = Policy::round_robin}, {5, 1, 1});
  const std::string names = rig.serve(700);
  BOOST_TEST(std::abs(count(names, 'a') - 500) <= 1);
  BOOST_TEST(std::abs(count(names, 'b') - 100) <= 1);
  BOOST_TEST(names.find("aaaaa") == std::string::npos);
}

BOOST_AUTO_TEST_CASE(round_robin_ignores_load) {
  Rig rig({.policy = Policy::round_robin});
  rig.ask();
  BOOST_TEST(rig.serve(6) == "bcabca");
}

BOOST_AUTO_TEST_CASE(random_follows_weights_in_no_order) {
  Rig rig({.policy = Policy::random}, {3, 1});
  const std::string names = rig.serve(8000);
  BOOST_TEST(std::abs(count(names, 'b') - 2000) < 150);
  BOOST_TEST(names.find("bbb") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(least_loaded_shares_ties_and_avoids_load) {
  Rig rig;
  BOOST_TEST(rig.serve(6) == "abcabc");
  rig.ask_on("b");
  const std::string names = rig.serve(10);
  BOOST_TEST(count(names, 'a') == 5);
  BOOST_TEST(count(names, 'c') == 5);
}

BOOST_AUTO_TEST_CASE(least_loaded_weighs_load_and_ties) {
  Rig rig({}, {3, 1});
  BOOST_TEST(std::abs(count(rig.serve(400), 'a') - 300) <= 1);
  for (int held = 0; held < 40; ++held) rig.ask();
  BOOST_TEST(rig.backend("a").in_flight == 30U);
}

BOOST_AUTO_TEST_CASE(a_backend_that_fails_fast_gets_no_more_than_its_share) {
  for (const unsigned fails_one_in : {1U, 2U}) {
    Rig rig;
    unsigned failed = 0;
    for (unsigned request = 0; request < 300; ++request) {
      TestLease& lease = rig.ask();
      if (lease.target().name != "a" || rig.backend("a").requests % fails_one_in != 0) continue;
      rig.answer(lease, 500);
      ++failed;
    }
    BOOST_TEST(failed > 0U);
    BOOST_TEST(failed <= 100U);
  }
}

BOOST_AUTO_TEST_CASE(tunnels_are_no_load) {
  Rig rig({.max_in_flight = 1}, {1, 1});
  TestLease& lease = rig.ask_on("a");
  lease.responded(101, rig.now);
  lease.tunnel(rig.now);
  BOOST_TEST(count(rig.serve(10), 'a') == 5);
  BOOST_TEST(rig.backend("a").tunnels == 1U);
  lease.close(Outcome::completed, rig.now);
  BOOST_TEST(rig.backend("a").tunnels == 0U);
}

BOOST_AUTO_TEST_CASE(sticky_users_stay_until_their_backend_is_gone) {
  Rig rig({.policy = Policy::sticky});
  const Demand user{.token = "token-b"};
  rig.ask(user);
  rig.add();
  rig.members.erase(rig.members.begin());
  rig.configure();
  BOOST_TEST(rig.serve(3, user) == "bbb");
  BOOST_TEST(count(rig.serve(6, {.token = "forged"}), 'b') == 0);
  rig.pool.set_drained(rig.target("b"), true, rig.now);
  BOOST_TEST(count(rig.serve(6, user), 'b') == 0);
}

std::string owners(Rig& rig) {
  std::string names;
  for (uint64_t key = 0; key < 4000; ++key) names += rig.serve(1, {.hash = key});
  return names;
}

BOOST_AUTO_TEST_CASE(hash_follows_weights_and_moves_only_what_it_must) {
  Rig rig({.policy = Policy::hash}, {2, 1, 1});
  const std::string before = owners(rig);
  BOOST_TEST(std::abs(count(before, 'a') - 2000) < 150);
  const auto only_changes = [&](char name) {
    return std::ranges::equal(before, owners(rig), [&](char was, char is) {
      return was == is || was == name || is == name;
    });
  };

  rig.check("b", CheckResult::failed, 3);
  BOOST_TEST(count(owners(rig), 'b') == 0);
  BOOST_TEST(only_changes('b'));
  rig.check("b", CheckResult::passed, 2);
  rig.add();
  std::ranges::reverse(rig.members);
  rig.configure();
  BOOST_TEST(std::abs(count(owners(rig), 'd') - 800) < 100);
  BOOST_TEST(only_changes('d'));
}

BOOST_AUTO_TEST_CASE(backups_serve_only_while_no_other_is_up) {
  for (const Policy policy :
       {Policy::least_loaded, Policy::round_robin, Policy::random, Policy::sticky, Policy::hash}) {
    Rig rig({.policy = policy}, {1, 1});
    rig.members[0].backup = true;
    rig.configure();
    BOOST_TEST(rig.serve(4, {.hash = 7}) == "bbbb");
    rig.check("b", CheckResult::failed, 3);
    BOOST_TEST(rig.serve(4, {.hash = 7}) == "aaaa");
    rig.check("b", CheckResult::passed, 2);
    BOOST_TEST(rig.serve(4, {.hash = 7}) == "bbbb");
  }
}

BOOST_AUTO_TEST_CASE(each_of_a_thousand_backends_gets_its_turn) {
  Rig rig({}, std::vector<unsigned>(1000, 1));
  rig.serve(2000);
  const auto served_twice = [](const BackendReport& backend) { return backend.requests == 2; };
  BOOST_TEST(std::ranges::all_of(rig.pool.report(rig.now).backends, served_twice));
}

BOOST_AUTO_TEST_CASE(a_removed_backend_lasts_as_long_as_its_requests) {
  Rig rig;
  TestLease& lease = rig.ask_on("a");
  const std::weak_ptr<Target> removed = rig.members[0].target;
  rig.members.erase(rig.members.begin());
  rig.configure();
  rig.pass(1s);
  BOOST_TEST(count(rig.serve(4), 'a') == 0);
  BOOST_TEST(rig.answer(lease) == "a");
  rig.pass(0s);
  BOOST_TEST(removed.expired());
}

BOOST_AUTO_TEST_SUITE_END()
