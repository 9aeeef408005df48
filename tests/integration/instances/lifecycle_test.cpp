#include <filesystem>

#include "instances/spawning.hpp"

using namespace harness;

namespace {

std::string proc_file(pid_t pid, std::string_view name) {
  return read_file(fmt::format("/proc/{}/{}", pid, name));
}

// Two instances under `npm start`. One has also started a process in a session of its own.
struct UnderNpm {
  TempDir project;
  std::string manifest = project.write(
      "package.json", fmt::format(R"({{"scripts": {{"start": "node '{}'"}}}})", app_script));
  Daemon daemon{
      spawning(fmt::format("command: [npm, start], instances: 2, directory: '{}'", project.path()),
               "policy: round-robin"),
      {"npm_config_update_notifier=false", "npm_config_cache=" + project.path()}};
};

std::vector<pid_t> family_of(Daemon& daemon) {
  std::vector<pid_t> family{pid_in(daemon, "app-1"), pid_in(daemon, "app-2"),
                            std::stoi(fetch(daemon.address(), get("/detach")).body)};
  for (const auto& pid : values_of(daemon, "X-Pid")) family.push_back(std::stoi(pid));
  BOOST_TEST(std::set(family.begin(), family.end()).size() == 5U);
  BOOST_TEST(std::ranges::none_of(family, is_gone));
  return family;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(lifecycle)

BOOST_AUTO_TEST_CASE(one_command_puts_an_express_app_behind_the_proxy) {
  const Daemon daemon(
      Daemon::Flags{{"--listen", "127.0.0.1:0", "--instances", "2", "--", "node", app_script}});
  BOOST_TEST(fetch(daemon.address()).body == "hello");
  BOOST_TEST(values_of(daemon, "X-Instance") == (std::set<std::string>{"app-1", "app-2"}));
}

BOOST_AUTO_TEST_CASE(socket_io_polls_and_upgrades_under_sticky) {
  const Daemon daemon(spawning(express_app + ", instances: 2", "policy: sticky"));
  const auto clients =
      run({"node", source_file("tests/integration/instances/socket_io_client.cjs"), daemon.url()});
  BOOST_TEST(clients.status == 0, clients.err);
  BOOST_TEST(std::ranges::count(clients.out, '\n') == 12);
  BOOST_TEST(!contains(clients.out, "+"), clients.out);
  for (const auto* seen : {"polling app-", "websocket app-", "app-1", "app-2"})
    CHECK_CONTAINS(clients.out, seen);
}

BOOST_AUTO_TEST_CASE(an_instance_gets_its_settings_and_nothing_of_the_daemons) {
  const TempDir folder;
  const auto config = folder.write(
      "config.yaml", spawning("command: [sleep, '600'], instances: 1, environment: {MINE: a b}"));
  // As a careless parent would start the daemon. Only root can hand down a capability.
  Strings command{"bash", "-c", R"(trap "" HUP USR1; exec "$@" 7</dev/null)", "-"};
  if (geteuid() == 0) {
    command.insert(command.end(),
                   {"setpriv", "--inh-caps=+net_bind_service", "--ambient-caps=+net_bind_service"});
  }
  command.insert(command.end(), {program("sidestep"), "run", "--config", config});
  Process daemon(command, {"NOTIFY_SOCKET=" + folder.path("notify"), "WATCHDOG_USEC=60000000",
                           "LISTEN_FDS=1", "LISTEN_PID=1", "KEPT=yes", "PORT=1",
                           "XDG_STATE_HOME=" + folder.path(), "XDG_RUNTIME_DIR=" + folder.path()});
  pid_t pid = 0;
  BOOST_REQUIRE(eventually([&] {
    const auto found = run({"pgrep", "--parent", std::to_string(daemon.pid())});
    if (found.status != 0) return false;
    const auto child = run({"pgrep", "--parent", std::to_string(std::stoi(found.out)), "sleep"});
    if (child.status == 0) pid = std::stoi(child.out);
    return pid != 0 && contains(proc_file(pid, "status"), "sleeping");
  }));

  std::string environment = '\n' + proc_file(pid, "environ");
  std::ranges::replace(environment, '\0', '\n');
  for (const auto* entry : {"\nMINE=a b\n", "\nKEPT=yes\n", "\nHOST=127.0.0.1\n", "\nPORT="})
    BOOST_TEST(contains(environment, entry), entry);
  for (const auto* entry : {"\nNOTIFY_SOCKET=", "\nWATCHDOG_", "\nLISTEN_", "\nPORT=1\n"}) {
    BOOST_TEST(!contains(environment, entry), entry);
  }
  for (const std::string set : {"SigBlk", "SigIgn", "CapInh", "CapAmb"}) {
    CHECK_CONTAINS(proc_file(pid, "status"), set + ":\t0000000000000000");
  }
  const std::filesystem::path proc = fmt::format("/proc/{}", pid);
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(proc / "fd"), {}) == 3);
  BOOST_TEST(std::filesystem::equivalent(proc / "cwd", folder.path()));
  BOOST_TEST(getpgid(pid) == pid);
}

BOOST_AUTO_TEST_CASE(output_is_passed_on_by_line_and_arguments_meet_no_shell) {
  Daemon daemon(spawning(R"(command: [printf, '%s\n\033[2Jlast', '$HOME; *'], instances: 1)"));
  CHECK_CONTAINS(daemon.log(), "[app-1] $HOME; *\n[app-1] \\x1b[2Jlast\n");
}

BOOST_AUTO_TEST_CASE(an_instance_that_keeps_dying_is_restarted_ever_later) {
  Daemon daemon(spawning("command: ['false'], instances: 1"));
  for (int nth = 1; const auto* delay : {"0.2s", "0.4s", "0.8s"}) {
    const auto* news =
        "instance app-1 exited with status 1 before it was ready; the next try is in ";
    BOOST_TEST(daemon.process().wait_for(news, nth++) == delay);
  }
}

BOOST_AUTO_TEST_CASE(a_command_that_cannot_run_ends_the_start) {
  const TempDir folder;
  const auto script = folder.write("script", "echo only a shell would run this\n");
  const auto fails_with = [&](const std::string& command, const std::string& cause) {
    const auto ended = run(
        {program("sidestep"), "run", "--listen", "127.0.0.1:0", "--instances", "1", "--", command},
        {"XDG_STATE_HOME=" + folder.path(), "XDG_RUNTIME_DIR=" + folder.path()});
    BOOST_TEST(ended.status == 1);
    CHECK_CONTAINS(ended.err, "sidestep: instance app-1 could not start: " + command + cause);
  };
  fails_with("no-such-program", ": command not found");
  fails_with(script, ": Permission denied");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  fails_with(script, ": Exec format error");
}

BOOST_AUTO_TEST_CASE(a_command_that_never_listens_is_told_where_it_should) {
  Daemon daemon(spawning("command: [sleep, '600'], instances: 1, start_timeout: 200ms"));
  CHECK_CONTAINS(
      daemon.process().wait_for("was not ready within 0.2s: it is not listening on 127.0.0.1:", 2),
      "$PORT");
}

BOOST_AUTO_TEST_CASE(requests_wait_until_an_instance_passes_its_check) {
  const TempDir folder;
  const auto sick = folder.path("sick");
  Daemon daemon(spawning(
      fmt::format("{}, instances: 1, environment: {{SICK_WHILE: '{}'}}", express_app, sick),
      "health: {path: /health}, queue_timeout: 20s"));
  folder.write("sick", "");
  kill(pid_in(daemon, "app-1"), SIGKILL);
  daemon.process().wait_for("instance app-1 was ended by signal 9");
  Stream request = Client(daemon.address()).send(get());
  daemon.process().wait_for("instance app-1 is failing its health check (status 500)");
  BOOST_TEST(!request.has_head());
  std::filesystem::remove(sick);
  BOOST_TEST(request.read().body == "hello");
}

BOOST_AUTO_TEST_CASE(killing_instances_under_load_costs_no_request) {
  Daemon daemon(spawning(sample_app + ", instances: 3"));
  Load load(daemon.address());
  for (const auto* slot : {"app-1", "app-2", "app-3"}) {
    const pid_t killed = pid_in(daemon, slot);
    kill(killed, SIGKILL);
    BOOST_TEST(pid_in(daemon, slot, 2) != killed);
    BOOST_TEST(is_gone(killed));
    load.keep_up();
  }
}

BOOST_AUTO_TEST_CASE(a_frozen_instance_is_restarted_and_one_that_only_waits_is_not) {
  Daemon daemon(spawning(express_app + ", instances: 2, stall_limit: 2s",
                         "policy: round-robin, avoid_stalls: false"));
  Stream waiting = Client(daemon.address()).send(get("/hold"));
  const Head head = waiting.read_head();
  const std::string other = head.fields["X-Instance"] == "app-1" ? "app-2" : "app-1";
  const Stream freezing = Client(daemon.address()).send(post("/freeze", ""));
  daemon.process().wait_for("instance " + other + " was stalled for 2s");
  pid_in(daemon, other, 2);
  kill(pid_of(head), SIGUSR2);
  BOOST_TEST(waiting.read_body() == "released");
}

BOOST_FIXTURE_TEST_CASE(a_stop_lets_grandchildren_finish_and_leaves_none, UnderNpm) {
  const auto family = family_of(daemon);
  fetch(daemon.address(), get("/tidy"));
  daemon.stop();
  CHECK_CONTAINS(daemon.log(), "] tidied up");
  BOOST_TEST(std::ranges::all_of(family, is_gone));
}

BOOST_FIXTURE_TEST_CASE(nothing_outlives_a_daemon_that_is_killed, UnderNpm) {
  const auto family = family_of(daemon);
  daemon.process().signal(SIGKILL);
  BOOST_TEST(eventually([&] { return std::ranges::all_of(family, is_gone); }));
  daemon.write_config(spawning(sample_app + ", instances: 1"));
  daemon.start();  // The harness expects a clean exit.
}

BOOST_AUTO_TEST_CASE(an_instance_that_ignores_sigterm_is_killed) {
  Daemon daemon(spawning(express_app + ", instances: 1", {}, "timeouts: {drain: 300ms}"));
  const pid_t pid = pid_of(fetch(daemon.address(), get("/linger")).head);
  daemon.stop();
  CHECK_CONTAINS(daemon.log(), "instance app-1 did not exit on SIGTERM");
  BOOST_TEST(is_gone(pid));
}

BOOST_AUTO_TEST_SUITE_END()
