#include "operating.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(drain)

BOOST_AUTO_TEST_CASE(it_lasts_through_reloads_and_upgrades_until_resume) {
  Proxy proxy({.pool = "policy: round-robin, slow_start: 0"}, 2);
  done(proxy.daemon, {"drain", proxy.backend.address()});
  BOOST_TEST(answerers(proxy.daemon, 4) == "bbbb");
  proxy.daemon.reload(proxy.config.yaml());
  BOOST_TEST(answerers(proxy.daemon, 4) == "bbbb");
  proxy.daemon.upgrade();
  proxy.daemon.upgrade();
  BOOST_TEST(answerers(proxy.daemon, 4) == "bbbb");
  done(proxy.daemon, {"resume", proxy.backend.address()});
  CHECK_CONTAINS(answerers(proxy.daemon, 4), "a");
}

BOOST_AUTO_TEST_CASE(wait_returns_when_the_backend_is_idle_in_old_processes_too) {
  for (const bool upgrade : {false, true}) {
    Proxy proxy;
    proxy.hold();
    Stream waiting = proxy.send();
    Stream served = proxy.next();
    if (upgrade) proxy.daemon.upgrade();
    Process command = begin_command(proxy.daemon, {"drain", "--wait", proxy.backend.address()});
    proxy.daemon.process().wait_for("is drained");
    done(proxy.daemon, {"reload"});
    BOOST_TEST(command.running());
    served.send(response(200));
    BOOST_TEST(waiting.read().head.status == 200);
    waiting.close_connection();
    BOOST_TEST(command.wait() == 0);
    CHECK_CONTAINS(command.out(), "drained and idle in pool app, which now has no backend");
  }
}

BOOST_AUTO_TEST_CASE(wait_fails_if_the_backend_is_resumed_first) {
  Proxy proxy;
  Tunnel tunnel(proxy);
  Process command = begin_command(proxy.daemon, {"drain", "--wait", proxy.backend.address()});
  proxy.daemon.process().wait_for("is drained");
  BOOST_TEST(tunnel.works());
  done(proxy.daemon, {"resume", proxy.backend.address()});
  BOOST_TEST(command.wait() == 1);
  CHECK_CONTAINS(command.err(), "was resumed before it was idle");
}

BOOST_AUTO_TEST_CASE(it_covers_one_pool_or_all) {
  const Backend a({.name = "a"});
  const Backend b({.name = "b"});
  const Daemon daemon(fmt::format(R"({{
    listeners: ['127.0.0.1:0'],
    pools: {{one: &both {{backends: ['{}', {{address: '{}', backup: true}}]}}, two: *both}},
    routes: [{{match: {{path_prefix: /one}}, pool: one}}, {{pool: two}}]}})",
                                  a.address(), b.address()));
  const auto answers = [&] { return answerers(daemon, 1, get("/one")) + answerers(daemon, 1); };
  done(daemon, {"drain", a.address(), "--pool", "two"});
  BOOST_TEST(answers() == "ab");
  done(daemon, {"drain", a.address()});
  BOOST_TEST(answers() == "bb");
  done(daemon, {"resume", "--pool", "two", a.address()});
  BOOST_TEST(answers() == "ba");

  CHECK_CONTAINS(refused(daemon, {"drain", "nobody:1"}), b.address());
  CHECK_CONTAINS(refused(daemon, {"drain", a.address(), "--pool", "x"}), "choose from one, two");
  CHECK_CONTAINS(refused(daemon, {"restart"}), "no pool has spawned instances");
}

BOOST_AUTO_TEST_CASE(wait_counts_requests_from_before_the_backend_was_removed_and_added_again) {
  Proxy proxy;
  proxy.hold();
  Stream waiting = proxy.send();
  Stream served = proxy.next();
  const Backend other;
  proxy.daemon.reload(Config{.backends = {other.address()}}.yaml());
  proxy.daemon.reload(proxy.config.yaml());
  Process command = begin_command(proxy.daemon, {"drain", "--wait", proxy.backend.address()});
  proxy.daemon.process().wait_for("is drained");
  CHECK_CONTAINS(proxy.daemon.status_json(), "\"in_flight\":1");
  BOOST_TEST(command.running());
  served.send(response(200));
  BOOST_TEST(command.wait() == 0);
}

BOOST_AUTO_TEST_CASE(a_stopping_daemon_gives_its_status_until_another_has_started) {
  Proxy proxy;
  proxy.hold();
  Stream waiting = proxy.send();
  Stream served = proxy.next();
  proxy.daemon.process().signal(SIGTERM);
  BOOST_TEST(proxy.daemon.process().wait_for("stopping: draining ") == "1 connection");
  CHECK_CONTAINS(done(proxy.daemon, {"status"}), "stopping");
  Process next =
      begin_command(proxy.daemon, {"run", "--config", proxy.daemon.folder().path("sidestep.yaml")});
  next.wait_for("ready");
  CHECK_CONTAINS(proxy.daemon.status_json(), fmt::format("\"pid\":{}", next.pid()));
  served.send(response(200));
  BOOST_TEST(waiting.read().head.status == 200);
  waiting.close_connection();
  BOOST_TEST(proxy.daemon.process().wait() == 0);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(restart)

BOOST_AUTO_TEST_CASE(every_instance_is_replaced_without_a_failed_request) {
  Daemon daemon(spawning(sample_app + ", instances: 2"));
  Load load(daemon.address());
  CHECK_CONTAINS(done(daemon, {"restart", "app"}), "restarted pool app");
  BOOST_TEST(is_gone(pid_in(daemon, "app-1")));
  BOOST_TEST(is_gone(pid_in(daemon, "app-2")));
  load.keep_up();
}

BOOST_AUTO_TEST_CASE(a_broken_app_stops_a_restart_and_an_upgrade) {
  const TempDir folder;
  const std::string app = folder.path("app");
  std::filesystem::create_symlink(program("sidestep-blocking"), app);
  Daemon daemon(spawning(fmt::format("command: ['{}'], instances: 2", app)));
  Load load(daemon.address());
  std::filesystem::remove(app);
  std::filesystem::create_symlink("/bin/false", app);
  CHECK_CONTAINS(refused(daemon, {"restart"}), "app-1 exited with status 1");
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "app-1 of pool app would be missing");
  BOOST_TEST(!is_gone(pid_in(daemon, "app-1")));
  load.keep_up();
}

BOOST_AUTO_TEST_SUITE_END()
