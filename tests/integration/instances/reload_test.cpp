#include "instances/spawning.hpp"

using namespace harness;

namespace {

using Values = std::set<std::string>;

constexpr std::string_view all_replaced = "pool app: every instance is replaced";

std::string version(int number, int instances) {
  return fmt::format("{}, instances: {}, environment: {{VERSION: '{}'}}", express_app, instances,
                     number);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(reload)

BOOST_AUTO_TEST_CASE(a_new_count_starts_or_retires_only_the_difference) {
  const auto config = [](int count) {
    return spawning(fmt::format("{}, instances: {}", sample_app, count), "policy: round-robin");
  };
  Daemon daemon(config(1));
  const pid_t first = pid_in(daemon, "app-1");
  {
    const Load load(daemon.address());
    daemon.reload(config(3));
    pid_in(daemon, "app-2");
    const pid_t third = pid_in(daemon, "app-3");
    daemon.reload(config(2));
    BOOST_TEST(eventually([&] { return is_gone(third); }));
  }
  BOOST_TEST(values_of(daemon, "X-Instance") == (Values{"app-1", "app-2"}));
  BOOST_TEST(!is_gone(first));
}

BOOST_AUTO_TEST_CASE(new_settings_replace_instances_under_load_and_sticky_users_stay) {
  Daemon daemon(spawning(version(1, 2), "policy: sticky"));
  const Head first = fetch(daemon.address()).head;
  const auto cookie = first.fields["Set-Cookie"];
  const auto again = get("/", {{"Cookie", cookie.substr(0, cookie.find(';'))}});
  const Load load(daemon.address());
  daemon.reload(spawning(version(2, 2), "policy: sticky"));
  Client user(daemon.address());
  BOOST_TEST(eventually([&] {
    BOOST_REQUIRE(user.fetch(again).head.fields["X-Instance"] == first.fields["X-Instance"]);
    return contains(daemon.log(), all_replaced);
  }));
  BOOST_TEST(values_of(daemon, "X-Version") == Values{"2"});
  BOOST_TEST(is_gone(pid_of(first)));
}

BOOST_AUTO_TEST_CASE(an_old_instance_stays_for_its_requests_until_the_drain_deadline) {
  Daemon daemon(spawning(version(1, 1)));
  Stream finishing = Client(daemon.address()).send(get("/hold"));
  const pid_t old = pid_of(finishing.read_head());
  // The way to the old instance changes too, and its request came by the way before.
  daemon.reload(spawning(version(2, 1), "keep_alive: 3s"));
  pid_in(daemon, "app-1", 2);
  Stream endless = Client(daemon.address()).send(get("/hold"));
  BOOST_TEST(endless.read_head().fields["X-Version"] == "2");
  kill(old, SIGUSR2);
  BOOST_TEST(finishing.read_body() == "released");
  daemon.process().wait_for(all_replaced);
  BOOST_TEST(is_gone(old));

  daemon.reload(spawning(version(3, 1), {}, "timeouts: {drain: 100ms}"));
  daemon.process().wait_for(all_replaced, 2);
  BOOST_CHECK_THROW(endless.read_body(), StreamReset);
}

BOOST_AUTO_TEST_CASE(a_replacement_that_is_not_healthy_leaves_the_old_ones_serving) {
  Daemon daemon(spawning(sample_app + ", instances: 2"));
  const Load load(daemon.address());
  int nth = 0;
  for (const auto& [config, cause] : {
           std::pair{spawning("command: [no-such-program], instances: 2"), "command not found"},
           {spawning("command: ['false'], instances: 2"), "exited with status 1"},
           {spawning(sample_app + ", instances: 2, environment: {A: b}, start_timeout: 1s",
                     "health: {path: /missing, interval: 1h}"),
            "was not ready"},
       }) {
    daemon.reload(config);
    CHECK_CONTAINS(daemon.process().wait_for("instances stay as they are", ++nth), cause);
  }
  BOOST_TEST(!is_gone(pid_in(daemon, "app-1")));
  BOOST_TEST(!is_gone(pid_in(daemon, "app-2")));
}

BOOST_AUTO_TEST_CASE(instances_end_when_their_pool_stops_spawning) {
  Backend backend;
  Daemon daemon(spawning(sample_app + ", instances: 1"));
  const pid_t pid = pid_in(daemon, "app-1");
  daemon.reload(Config{.backends = {backend.address()}, .workers = 2}.yaml());
  BOOST_TEST(eventually([&] { return is_gone(pid); }));
  BOOST_TEST(fetch(daemon.address()).head.status == 200);
}

BOOST_AUTO_TEST_SUITE_END()
