#include "operating.hpp"

using namespace harness;

namespace {

// A daemon started with flags, through a link that the test can point elsewhere.
struct Installed {
  std::string link_to(const std::string& target) const {
    std::filesystem::remove(folder.path("sidestep"));
    std::filesystem::create_symlink(target, folder.path("sidestep"));
    return folder.path("sidestep");
  }
  void put_script(const std::string& commands) const {
    const std::string script = folder.write("script", "#!/bin/sh\n" + commands);
    std::filesystem::permissions(script, std::filesystem::perms::owner_all);
    link_to(script);
  }

  TempDir folder;
  Backend backend;
  Daemon daemon{Daemon::Flags{{"--listen", "127.0.0.1:0", "--backend", backend.address()},
                              link_to(program("sidestep"))}};
};

}  // namespace

BOOST_AUTO_TEST_SUITE(upgrade)

BOOST_AUTO_TEST_CASE(no_request_fails_and_the_old_processes_go) {
  Daemon daemon(spawning(sample_app + ", instances: 2"));
  Load load(daemon.address());
  for (int round = 1; round <= 3; ++round) {
    const pid_t old = daemon.pid();
    daemon.upgrade();
    load.keep_up();
    BOOST_TEST(eventually([&] { return has_exited(old); }));
    BOOST_TEST(is_gone(pid_in(daemon, "app-1", round)));
  }
}

BOOST_AUTO_TEST_CASE(every_socket_is_passed_on_and_only_the_last_stop_removes_files) {
  const std::string yaml = R"({listeners: ['127.0.0.1:0', 'unix:a.sock', '127.0.0.1:0'],
    dashboard: '127.0.0.1:0', control_socket: c.sock, routes: [{respond: 204}]})";
  Daemon daemon(yaml);
  const std::string dashboard = daemon.process().wait_for("dashboard at http://");
  const size_t descriptors = open_descriptors(daemon.pid());
  for (int round = 0; round < 3; ++round) daemon.upgrade();
  BOOST_TEST(eventually([&] { return open_descriptors(daemon.pid()) == descriptors; }));
  for (size_t i = 0; i < 3; ++i) BOOST_TEST(fetch(daemon.address(i), get()).head.status == 204);
  BOOST_TEST(fetch(dashboard, get("/ready")).head.status == 200);
  done(daemon, {"reload"});
  daemon.stop();
  BOOST_TEST(sockets_in(daemon.folder()) == 0U);
}

BOOST_AUTO_TEST_CASE(it_changes_what_a_reload_cannot) {
  Daemon daemon(
      "{listeners: ['127.0.0.1:0', 'unix:a.sock'], workers: 1, routes: [{respond: 204}]}");
  daemon.write_config(responding("new", "workers: 2, control_socket: c.sock"));
  daemon.upgrade();
  BOOST_TEST(fetch(daemon.address(), get()).body == "new");
  done(daemon, {"reload"});
  BOOST_TEST(!std::filesystem::exists(daemon.folder().path("a.sock")));
}

BOOST_AUTO_TEST_CASE(a_tunnel_stays_on_the_old_process_and_a_stop_waits_for_it) {
  Proxy proxy;
  Tunnel tunnel(proxy);
  proxy.daemon.upgrade();
  proxy.daemon.upgrade();
  kill(proxy.daemon.pid(), SIGTERM);
  proxy.daemon.process().wait_for("waiting for older processes");
  BOOST_TEST(tunnel.works());
  BOOST_TEST(!has_exited(proxy.daemon.pid()));
  tunnel.client.close_connection();
  tunnel.backend.close_connection();
  BOOST_TEST(eventually([&] { return has_exited(proxy.daemon.pid()); }));
}

BOOST_AUTO_TEST_CASE(a_backend_that_was_down_stays_down) {
  Proxy proxy({.pool = "health: {path: /health, interval: 20ms, rise: 1000}"}, 2);
  proxy.backend.set_health(500);
  proxy.daemon.process().wait_for("is down");
  proxy.backend.set_health(200);
  proxy.daemon.upgrade();
  BOOST_TEST(answerers(proxy.daemon, 6) == "bbbbbb");
}

BOOST_AUTO_TEST_CASE(a_bad_config_leaves_the_old_process_and_its_files) {
  Daemon daemon(responding("old"));
  const Backend squatter;
  daemon.write_config(responding("new", "polcy: x"));
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "unknown key \"polcy\"");
  daemon.write_config(responding("new", fmt::format("dashboard: '{}'", squatter.address())));
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "cannot listen on");
  BOOST_TEST(fetch(daemon.address(), get()).body == "old");
  daemon.write_config(responding("new"));
  daemon.upgrade();
  BOOST_TEST(fetch(daemon.address(), get()).body == "new");
}

BOOST_AUTO_TEST_CASE(names_are_resolved_before_the_new_process_serves) {
  const Backend backend;
  Config config{.backends = {"localhost:" + port_of(backend.address())}};
  Daemon daemon(config);
  daemon.upgrade();
  const ReservedAddress no_server;
  config.backends = {"app.test:1"};
  config.top = fmt::format("dns_servers: ['{}']", no_server.text());
  daemon.write_config(config.yaml());
  const std::string reason = refused(daemon, {"upgrade"});
  CHECK_CONTAINS(reason, "app.test:1 of pool app would be missing");
  BOOST_TEST(!contains(reason, "being resolved"));
  BOOST_TEST(fetch(daemon.address(), get()).body == "backend");
}

BOOST_FIXTURE_TEST_CASE(the_program_is_found_again_by_its_path, Installed) {
  CHECK_CONTAINS(refused(daemon, {"reload"}), "without a config file");
  link_to("missing");
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "No such file");
  put_script("exit 7");
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "exited with status 7");
  BOOST_TEST(read_file(fmt::format("/proc/{0}/task/{0}/children", daemon.pid())) == "");

  put_script(fmt::format("echo the new version >&2; exec '{}' \"$@\"", program("sidestep")));
  daemon.upgrade();
  CHECK_CONTAINS(daemon.log(), "the new version");
  BOOST_TEST(fetch(daemon.address(), get()).body == "backend");
}

BOOST_FIXTURE_TEST_CASE(while_the_new_process_hangs_the_old_one_serves_and_can_stop, Installed) {
  put_script("echo hanging as $$ >&2; exec sleep 600");
  Process command = begin_command(daemon, {"upgrade"});
  const pid_t hanging = std::stoi(daemon.process().wait_for("hanging as "));
  BOOST_TEST(fetch(daemon.address(), get()).body == "backend");
  CHECK_CONTAINS(refused(daemon, {"upgrade"}), "an upgrade is under way");
  CHECK_CONTAINS(refused(daemon, {"drain", backend.address()}), "an upgrade is under way");
  daemon.stop();
  BOOST_TEST(command.wait() == 1);
  BOOST_TEST(is_gone(hanging));
}

BOOST_AUTO_TEST_SUITE_END()
