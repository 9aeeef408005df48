#include "harness/harness.hpp"

using namespace harness;
using std::ranges::count;

BOOST_AUTO_TEST_SUITE(health)

Config checked_by(const std::string& settings, const std::string& slow_start = "0s") {
  return {.pool = fmt::format("policy: round-robin, avoid_stalls: false, slow_start: {}, "
                              "health: {{interval: 10ms, {}}}",
                              slow_start, settings),
          .workers = 2};
}

bool comes_to_serve(const Proxy& proxy, long share_of_four) {
  return eventually([&] { return count(answerers(proxy.daemon, 4), 'a') == share_of_four; });
}

// Returns once `checks` more have been both begun and judged.
void await_checks(const Backend& backend, size_t checks) {
  const size_t goal = backend.checks().size() + checks + 1;
  BOOST_REQUIRE(eventually([&] { return backend.checks().size() >= goal; }));
}

BACKEND_TEST(checks_take_a_backend_out_and_bring_it_back) {
  Proxy proxy(pairing, checked_by("path: /health, host: app.test, headers: {X-Token: t}"), 2);
  proxy.backend.set_health(500);
  BOOST_TEST(comes_to_serve(proxy, 0));
  const Head check = proxy.backend.checks().at(0);
  BOOST_TEST(check.method == "GET");
  BOOST_TEST(check.fields["host"] == "app.test");
  BOOST_TEST(check.fields["x-token"] == "t");
  proxy.backend.set_health(204);
  BOOST_TEST(comes_to_serve(proxy, 2));
}

BOOST_AUTO_TEST_CASE(expected_statuses_replace_the_default) {
  Proxy proxy(checked_by("path: /health, statuses: [401]"), 2);
  proxy.backends[1].set_health(401);
  BOOST_TEST(comes_to_serve(proxy, 0));
}

BOOST_AUTO_TEST_CASE(fewer_failures_than_fall_leave_a_backend_in) {
  Proxy proxy(checked_by("path: /health, fall: 100"), 2);
  proxy.backend.set_health(500);
  await_checks(proxy.backend, 5);
  BOOST_TEST(count(answerers(proxy.daemon, 4), 'a') == 2);
}

BOOST_AUTO_TEST_CASE(fewer_passes_than_rise_leave_a_backend_out) {
  Proxy proxy(checked_by("path: /health, rise: 100"), 2);
  proxy.backend.set_health(500);
  BOOST_TEST(comes_to_serve(proxy, 0));
  proxy.backend.set_health(200);
  await_checks(proxy.backend, 5);
  BOOST_TEST(answerers(proxy.daemon, 4) == "bbbb");
}

BOOST_AUTO_TEST_CASE(a_check_that_gets_no_answer_fails) {
  Proxy proxy(checked_by("path: /health, timeout: 100ms, fall: 1"), 2);
  proxy.backend.set_frozen(true);
  BOOST_CHECK_NO_THROW(proxy.daemon.process().wait_for(proxy.backend.address() + " is down"));
}

BOOST_AUTO_TEST_CASE(without_a_path_a_check_only_connects) {
  Proxy proxy(checked_by(""), 2);
  proxy.backend.stop();
  proxy.daemon.process().wait_for(proxy.backend.address() + " is down");
  proxy.backend.start();
  proxy.daemon.process().wait_for(proxy.backend.address() + " is up");
  BOOST_TEST(proxy.delivered() == 0U);
  BOOST_TEST(comes_to_serve(proxy, 2));
}

BOOST_AUTO_TEST_CASE(failed_connections_eject_a_backend_without_checks) {
  Proxy proxy({.pool = "policy: round-robin, health: off", .workers = 2}, 2);
  proxy.backend.stop();
  BOOST_TEST(answerers(proxy.daemon, 10) == "bbbbbbbbbb");
  BOOST_CHECK_NO_THROW(proxy.daemon.process().wait_for(proxy.backend.address() + " is down"));
}

BOOST_AUTO_TEST_CASE(a_backend_that_returns_starts_slowly) {
  Proxy proxy(checked_by("path: /health", "1h"), 2);
  proxy.backend.set_health(500);
  BOOST_TEST(comes_to_serve(proxy, 0));
  proxy.backend.set_health(200);
  BOOST_TEST(eventually([&] { return proxy.fetch().body == "a"; }));
  BOOST_TEST(count(answerers(proxy.daemon, 40), 'a') < 10);
}

BOOST_AUTO_TEST_CASE(requests_are_still_tried_when_every_check_fails) {
  Proxy proxy(checked_by("path: /health"), 2);
  for (auto& backend : proxy.backends) backend.set_health(500);
  for (auto& backend : proxy.backends) await_checks(backend, 3);
  BOOST_TEST(count(answerers(proxy.daemon, 4), 'a') == 2);
}

BOOST_AUTO_TEST_CASE(turning_checks_off_lifts_their_verdict) {
  Proxy proxy(checked_by("path: /health"), 2);
  proxy.backend.set_health(500);
  BOOST_TEST(comes_to_serve(proxy, 0));
  proxy.config.pool = "policy: round-robin, slow_start: 0s, health: off";
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(comes_to_serve(proxy, 2));
}

BACKEND_TEST(checks_leave_no_connection_open) {
  Proxy proxy(pairing, {.pool = "health: {path: /health, interval: 10ms}, keep_alive: 1h"});
  const size_t before = open_descriptors(proxy.daemon.pid());
  BOOST_REQUIRE(eventually([&] { return proxy.backend.checks().size() >= 12; }));
  BOOST_TEST(open_descriptors(proxy.daemon.pid()) < before + 4);
}

BOOST_AUTO_TEST_SUITE_END()
