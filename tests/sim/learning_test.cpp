#include <boost/test/unit_test.hpp>

#include "sim/run.hpp"

using namespace sidestep;
using namespace sidestep::sim;

BOOST_AUTO_TEST_SUITE(learning)

const Kind users{"/api/users/{number}", 200, {.wait = 20ms}};
const Kind exports{"/api/reports/{number}/export", 3, {.block = 300ms}};
const std::string exports_name = "GET /api/reports/{id}/export";

Account account_of(const Scenario& scenario) {
  return run(scenario, Contender::sidestep, 1).account;
}

std::string blocking_groups(const Scenario& scenario) {
  std::string names;
  for (const auto& group : account_of(scenario).report.groups) names += group.name;
  return names;
}

uint64_t stalls_in(const Scenario& scenario) {
  uint64_t stalls = 0;
  for (const auto& backend : account_of(scenario).report.backends) stalls += backend.stalls;
  return stalls;
}

Kind from_client(Kind kind, unsigned client) {
  kind.first_client = client;
  return kind;
}

BOOST_AUTO_TEST_CASE(a_group_is_logged_once_and_without_its_ids) {
  for (const std::string id : {"number", "uuid", "token", "word", "name"}) {
    Kind heavy = exports;
    heavy.path = "/api/reports/{" + id + "}/export";
    const Account account = account_of({{users, heavy}});
    BOOST_REQUIRE(account.log.size() == 1U);
    BOOST_TEST(account.log[0].starts_with("pool sim: " + exports_name + " blocks"), account.log[0]);
    BOOST_TEST(account.report.stalls.back().blamed == exports_name);
  }
}

BOOST_AUTO_TEST_CASE(observing_learns_too) {
  const balance::Settings observe{.avoid_stalls = balance::AvoidStalls::observe};
  BOOST_TEST(blocking_groups({.kinds = {users, exports}, .settings = observe}) == exports_name);
}

BOOST_AUTO_TEST_CASE(long_polls_are_not_blamed) {
  const Kind hidden{users.path, 4, exports.work};
  for (const double rate : {1, 20}) {
    const Kind polls{"/events", rate, {.wait = 1500ms}};
    BOOST_TEST(blocking_groups({{users, exports, polls}}) == exports_name);
    BOOST_TEST(blocking_groups({{users, hidden, polls}}) == "");
    BOOST_TEST(blocking_groups({.kinds = {users, polls}, .machine = {.pauses = {200ms, 2s}}}) ==
               "");
  }
}

BOOST_AUTO_TEST_CASE(a_few_costly_queries_do_not_condemn_their_path) {
  BOOST_TEST(blocking_groups({{{"/graphql", 30, users.work}, {"/graphql", 3, exports.work}}}) ==
             "");
}

BOOST_AUTO_TEST_CASE(one_client_cannot_overrule_another) {
  const Kind seldom{users.path, 1, users.work};
  Kind costly{users.path, 4, exports.work};
  costly.from = 3s;
  Kind cheap{exports.path, 200};
  cheap.from = 3s;
  const Kind invented{"/{word}/{word}/{word}", 500};
  BOOST_TEST(blocking_groups({{seldom, exports, from_client(costly, 1), from_client(cheap, 1),
                               from_client(invented, 1)}}) == exports_name);
}

BOOST_AUTO_TEST_CASE(a_group_that_stops_blocking_is_forgotten) {
  Kind before = exports;
  before.until = 8s;
  const Kind after{.path = exports.path, .rate = 3, .from = 8s};
  const Account account = account_of({{users, before, after}});
  BOOST_TEST(account.log.size() == 1U);
  BOOST_TEST(account.report.groups.empty());
}

BOOST_AUTO_TEST_CASE(a_page_that_mostly_waits_is_not_held) {
  const Kind page{"/products/{number}", 20, {200ms, 30ms}};
  BOOST_TEST(run({{users, page}}, Contender::sidestep, 1).heavy.quantile(0.5) < 235);
}

BOOST_AUTO_TEST_CASE(distance_crowding_and_pauses_of_the_proxy_are_no_stalls) {
  const Kind uneven{.path = users.path, .rate = 200, .work = users.work, .varies = true};
  BOOST_TEST(stalls_in({.kinds = {uneven}, .machine = {.delay = 60ms}}) == 0U);
  BOOST_TEST(stalls_in({.kinds = {uneven}, .machine = {.crowding = 3ms}}) <= 2U);
  BOOST_TEST(stalls_in({.kinds = {uneven}, .proxy_pauses = {100ms, 300ms}}) == 0U);
}

BOOST_AUTO_TEST_CASE(a_cluster_is_soon_told_from_one_process) {
  const Scenario cluster{{users, {exports.path, 1, exports.work}}, 2, {Model::cluster, 4}};
  BOOST_TEST(stalls_in(cluster) <= 4U);
  BOOST_TEST(stalls_in({cluster.kinds, 2}) >= 15U);
}

BOOST_AUTO_TEST_CASE(costly_probes_are_sent_less) {
  const Kind uneven{.path = users.path, .rate = 200, .work = users.work, .varies = true};
  BOOST_TEST(3 * account_of({.kinds = {uneven}, .machine = {.closes_after_probe = true}}).probes <
             account_of({{uneven}}).probes);
}

BOOST_AUTO_TEST_SUITE_END()
