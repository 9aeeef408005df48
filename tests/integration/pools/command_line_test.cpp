// `sidestep run` and `sidestep check`. The config's own unit tests cover each kind of mistake.
#include <csignal>

#include "harness/harness.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(command_line)

Finished sidestep(Strings arguments) {
  const TempDir home;
  arguments.insert(arguments.begin(), program("sidestep"));
  return run(arguments, {"XDG_STATE_HOME=" + home.path(), "XDG_RUNTIME_DIR=" + home.path()});
}

void check_fails_in_one_line(const Strings& arguments, const Strings& parts) {
  const Finished done = sidestep(arguments);
  BOOST_TEST(done.status == 1);
  BOOST_TEST(std::ranges::count(done.err, '\n') == 1, done.err);
  for (const auto& part : parts) CHECK_CONTAINS(done.err, part);
}

BOOST_AUTO_TEST_CASE(flags_are_enough_to_run) {
  const Backend first({.name = "a"});
  const Backend second({.name = "b"});
  const Daemon daemon(
      Daemon::Flags{{"--listen", "127.0.0.1:0", "--backend", first.address(), "--backend",
                     "http://" + second.address() + "/", "--policy", "Sticky"}});
  BOOST_TEST(cookie_set_by(fetch(daemon.address())) != "");
  BOOST_TEST(eventually([&] { return fetch(daemon.address()).body == "a"; }));
  BOOST_TEST(eventually([&] { return fetch(daemon.address()).body == "b"; }));
}

BOOST_AUTO_TEST_CASE(a_bom_crlf_and_merge_keys_simply_work) {
  const Backend backend;
  const Daemon daemon(fmt::format(
      "\xef\xbb\xbflisteners: [127.0.0.1:0]\r\npools:\r\n  base: &base\r\n    backends: [{}]\r\n"
      "  app:\r\n    <<: *base\r\n    policy: Round-Robin\r\nroutes:\r\n  - pool: app\r\n",
      backend.address()));
  BOOST_TEST(fetch(daemon.address()).body == "backend");
}

BOOST_AUTO_TEST_CASE(check_passes_the_config_of_a_running_daemon) {
  const ReservedAddress address;
  const Proxy proxy({.address = address.text()});
  const Finished check =
      proxy.daemon.command({"check", "--config", proxy.daemon.folder().path("sidestep.yaml")});
  BOOST_TEST(check.status == 0, check.err);
}

BOOST_AUTO_TEST_CASE(check_and_run_report_every_mistake_with_its_place) {
  const TempDir folder;
  const std::string file = folder.write("bad.yaml", R"(listeners: [127.0.0.1:0]
pools:
  app:
    polcy: random
    backends: [127.0.0.1:1]
    backends: [127.0.0.1:2]
    health: {interval: 5}
routes:
  - pool: app
  - {match: {path_prefix: /a}, pool: app}
  - {match: {path_prefix: /b}, pool: ap}
)");
  for (const char* verb : {"check", "run"}) {
    Process process({program("sidestep"), verb, "--config", file});
    BOOST_TEST(process.wait() == 1);
    for (const auto& [place, complaint] : Fields{{":4:5: ", "policy"},
                                                 {":6:5: ", "backends"},
                                                 {":7:24: ", "unit"},
                                                 {":10:5: ", "never match"},
                                                 {":11:38: ", "no pool"}}) {
      CHECK_CONTAINS(process.wait_for(file + place), complaint);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_port_in_use_is_one_clear_line) {
  const Backend occupant;
  check_fails_in_one_line({"run", "--listen", occupant.address(), "--backend", "127.0.0.1:1"},
                          {occupant.address(), "in use"});
}

BOOST_AUTO_TEST_CASE(a_second_daemon_cannot_take_the_firsts_address) {
  const TempDir folder;
  for (const std::string& address : {std::string("127.0.0.1:0"), "unix:" + folder.path("socket")}) {
    const Proxy proxy({.address = address});
    check_fails_in_one_line({"run", "--listen", proxy.daemon.address(), "--backend", "127.0.0.1:1"},
                            {"in use"});
    BOOST_TEST(proxy.fetch().body == "a");
  }
}

BOOST_AUTO_TEST_CASE(an_unreadable_file_is_one_clear_line) {
  const TempDir folder;
  for (const char* verb : {"check", "run"}) {
    check_fails_in_one_line({verb, "--config", folder.path("absent.yaml")},
                            {"absent.yaml", "No such file"});
    check_fails_in_one_line({verb, "--config", folder.path()}, {folder.path(), "directory"});
  }
}

BOOST_AUTO_TEST_CASE(wrong_flags_are_named) {
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"run", "--listen", "127.0.0.1:0"}, "--backend"},
      {{"run", "--listen", "127.0.0.1:99999", "--backend", "127.0.0.1:1"}, "99999"},
      {{"run", "--listen", "127.0.0.1:0", "--backend", "127.0.0.1:1", "--policy", "stiky"},
       "sticky"},
      {{"run", "--config", "a.yaml", "--backend", "127.0.0.1:1"}, "--config"},
      {{"run", "--bakend", "127.0.0.1:1"}, "--bakend"},
      {{"serve"}, "serve"},
  };
  for (const auto& [arguments, named] : cases) {
    const Finished done = sidestep(arguments);
    BOOST_TEST(done.status == 2);
    CHECK_CONTAINS(done.err, named);
  }
}

BOOST_AUTO_TEST_CASE(help_lists_the_verbs) {
  const Finished help = sidestep({"--help"});
  BOOST_TEST(help.status == 0);
  for (const char* verb : {"run", "check"}) CHECK_CONTAINS(help.out, verb);
}

BOOST_AUTO_TEST_CASE(connections_are_spread_evenly_over_workers) {
  // Each worker keeps its own connections to a backend, so their number shows how many took part.
  const Proxy proxy({.pool = "keep_alive: 1h, avoid_stalls: false", .workers = 4});
  std::vector<Client> clients;
  while (clients.size() < 4) {
    clients.push_back(proxy.client());
    clients.back().fetch(get());
  }
  BOOST_TEST(proxy.backend.connections() == 4U);
}

BOOST_AUTO_TEST_CASE(a_killed_daemons_addresses_are_free_at_once) {
  const TempDir folder;
  const ReservedAddress port;
  const Backend backend;
  for (const std::string& address : {port.text(), "unix:" + folder.path("socket")}) {
    const Config config{.backends = {backend.address()}, .address = address};
    Process killed({program("sidestep"), "run", "--config", folder.write("a.yaml", config.yaml())},
                   {"XDG_STATE_HOME=" + folder.path(), "XDG_RUNTIME_DIR=" + folder.path()});
    killed.wait_for("ready");
    Client client(address);
    client.fetch(get());
    killed.signal(SIGKILL);
    killed.wait();
    BOOST_TEST(fetch(Daemon(config).address()).body == "backend");
  }
}

BOOST_AUTO_TEST_SUITE_END()
