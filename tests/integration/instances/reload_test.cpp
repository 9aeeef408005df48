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
  daemon.reload(spawning(version(1, 1), "keep_alive: 3s"));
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
  for (const auto& [config, cause] : {
           std::pair{spawning("command: [no-such-program], instances: 2"), "command not found"},
           {spawning("command: ['false'], instances: 2"), "exited with status 1"},
           {spawning(sample_app + ", instances: 2, environment: {A: b}, start_timeout: 1s",
                     "health: {path: /missing, interval: 1h}"),
            "was not ready"},
       }) {
    daemon.write_config(config);
    const Finished reload = daemon.command({"reload"});
    BOOST_TEST(reload.status != 0);
    CHECK_CONTAINS(reload.err, cause);
  }
  BOOST_TEST(!is_gone(pid_in(daemon, "app-1")));
  BOOST_TEST(!is_gone(pid_in(daemon, "app-2")));
}

BOOST_AUTO_TEST_CASE(a_pool_that_stops_spawning_lets_its_requests_end_first) {
  Backend backend;
  Daemon daemon(spawning(version(1, 1)));
  Stream held = Client(daemon.address()).send(get("/hold"));
  const pid_t pid = pid_of(held.read_head());
  daemon.reload(Config{.backends = {backend.address()}, .workers = 2}.yaml());
  BOOST_TEST(fetch(daemon.address()).body == "backend");
  std::this_thread::sleep_for(std::chrono::milliseconds(1200));  // Past a look at removed pools.
  kill(pid, SIGUSR2);
  BOOST_TEST(held.read_body() == "released");
  BOOST_TEST(eventually([&] { return is_gone(pid); }));
}

BOOST_AUTO_TEST_CASE(a_pool_that_begins_to_spawn_changes_only_once_its_instances_are_ready) {
  Backend backend;
  Daemon daemon(Config{.backends = {backend.address()}, .workers = 2});
  const Load load(daemon.address());
  daemon.write_config(spawning("command: [no-such-program], instances: 1"));
  BOOST_TEST(daemon.command({"reload"}).status != 0);
  BOOST_TEST(fetch(daemon.address()).body == "backend");
  daemon.write_config(spawning(version(1, 1), "queue_timeout: 1ms"));
  BOOST_TEST(daemon.command({"reload"}).status == 0);
  BOOST_TEST(values_of(daemon, "X-Version") == Values{"1"});
}

BOOST_AUTO_TEST_CASE(an_instance_that_stops_listening_is_replaced) {
  Daemon daemon(spawning(express_app + ", instances: 1, stall_limit: 2s"));
  const pid_t pid = pid_of(fetch(daemon.address(), get("/deafen")).head);
  BOOST_TEST(pid_in(daemon, "app-1", 2) != pid);
  CHECK_CONTAINS(daemon.log(), "was not listening for 2s");
}

BOOST_AUTO_TEST_CASE(a_drain_does_not_excuse_an_app_that_an_upgrade_cannot_start) {
  Daemon daemon(spawning(sample_app + ", instances: 1"));
  BOOST_TEST(daemon.command({"drain", "app-1"}).status == 0);
  daemon.write_config(spawning("command: ['false'], instances: 1"));
  CHECK_CONTAINS(daemon.command({"upgrade"}).err, "would be missing");
}

BOOST_AUTO_TEST_CASE(old_instances_keep_their_protocol_until_they_are_replaced) {
  const TempDir folder;
  const std::string http2_app = folder.write("app.cjs", R"(
    require('node:http2').createServer((_, response) => response.end('http2'))
      .listen(process.env.PORT, process.env.HOST))");
  Daemon daemon(spawning(version(1, 2)));
  const Load load(daemon.address());
  daemon.reload(
      spawning(fmt::format("command: [node, '{}'], instances: 2", http2_app), "protocol: http2"));
  daemon.process().wait_for(all_replaced);
  BOOST_TEST(fetch(daemon.address()).body == "http2");
}

BOOST_AUTO_TEST_CASE(signals_that_come_while_a_reload_waits_are_not_lost) {
  const TempDir folder;
  const std::string sick = folder.path("sick");
  const std::string log = folder.path("access.log");
  const auto config = [&](const std::string& environment, int instances) {
    return spawning(
        fmt::format("{}, instances: {}, environment: {{{}}}", express_app, instances, environment),
        "health: {path: /health}", fmt::format("access_log: '{}'", log));
  };
  const std::string changed = fmt::format("SICK_WHILE: '{}'", sick);
  for (const int signal : {SIGUSR1, SIGHUP}) {
    folder.write("sick", "");
    Daemon daemon(config("A: b", 1));
    daemon.write_config(config(changed, 1));
    daemon.process().signal(SIGHUP);
    BOOST_REQUIRE(eventually(
        [&] { return contains(daemon.command({"resume", "app-1"}).err, "reload is under way"); }));
    std::filesystem::rename(log, log + ".1");
    daemon.write_config(config(changed, 2));
    daemon.process().signal(signal);
    std::filesystem::remove(sick);
    daemon.process().wait_for("reloaded ", signal == SIGHUP ? 2 : 1);
    if (signal == SIGHUP) pid_in(daemon, "app-2");
    fetch(daemon.address(), get("/afterwards"));
    BOOST_TEST(eventually(
        [&] { return std::filesystem::exists(log) && contains(read_file(log), "/afterwards"); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
