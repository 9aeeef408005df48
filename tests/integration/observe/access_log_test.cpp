#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "observe/observed.hpp"

using namespace harness;
namespace fs = std::filesystem;

BOOST_AUTO_TEST_SUITE(access_log)

BOOST_FIXTURE_TEST_CASE(a_line_tells_of_the_request_and_shares_its_id_with_the_backend, Observed) {
  Client(daemon.address(), Protocol::http2)
      .fetch(post("/a?b=%22", "12345", {{"user-agent", "x\"\\\t\xff"}}));
  const Json line = log_line(1);
  CHECK_JSON(line["client"], "127.0.0.1");
  CHECK_JSON(line["method"], "POST");
  CHECK_JSON(line["target"], "/a?b=%22");
  CHECK_JSON(line["protocol"], "HTTP/2.0");
  CHECK_JSON(line["status"], 200);
  CHECK_JSON(line["bytes_in"], 5);
  CHECK_JSON(line["bytes_out"], backend.name().size());
  CHECK_JSON(line["user_agent"], "x\"\\\t\u00ff");
  CHECK_JSON(line["backend"], backend.address());
  CHECK_JSON(line["request_id"], backend.requests().at(0).fields["x-request-id"]);
  BOOST_TEST(line["request_id"].get<std::string>().size() == 32U);
  BOOST_TEST(!line.contains("error"));
  const auto mode = fs::status(daemon.folder().path("access.log")).permissions();
  BOOST_TEST(((mode & fs::perms::others_all) == fs::perms::none));
}

BOOST_AUTO_TEST_CASE(a_line_gives_retries_and_the_cause_of_an_error) {
  const ReservedAddress dead;
  Observed observed({.backends = {dead.text()}, .pool = "health: off"});
  observed.backend.stop();
  fetch(observed.daemon.address());
  const Json failed = observed.log_line(1);
  CHECK_JSON(failed["error"], "unreachable");
  CHECK_JSON(failed["detail"], "Connection refused");
  BOOST_TEST(failed["retries"].get<int>() >= 1);

  Socket(observed.daemon.address()).send("nonsense\r\n\r\n");
  CHECK_JSON(observed.log_line(2)["error"], "bad_request");
}

BOOST_AUTO_TEST_CASE(a_line_gives_the_time_queued) {
  Observed observed({.pool = "max_in_flight: 1, queue_timeout: 50ms"});
  observed.backend.hold();
  Client first(observed.daemon.address());
  first.send(get());
  Stream held = observed.backend.next();
  fetch(observed.daemon.address());
  CHECK_JSON(observed.log_line(1)["error"], "queue_timeout");
  BOOST_TEST(observed.log_line(1)["queued_ms"].get<double>() >= 25);
  held.send(response(200));
}

BOOST_FIXTURE_TEST_CASE(a_reload_changes_the_file_and_format_or_turns_the_log_off, Observed) {
  fetch(daemon.address(), get("/first"));
  reload_with("access_log: {path: other.log, format: combined}");
  fetch(daemon.address(), get("/second"));
  reload_with("access_log: stdout");
  fetch(daemon.address(), get("/third"));
  reload_with("access_log: off");
  fetch(daemon.address(), get("/fourth"));
  daemon.stop();
  CHECK_JSON(Json::parse(read_file(daemon.folder().path("access.log")))["target"], "/first");
  BOOST_REQUIRE(logged("other.log").size() == 1U);
  CHECK_CONTAINS(logged("other.log")[0], R"( +0000] "GET /second HTTP/1.1" 200 7 "-" "-" )");
  CHECK_JSON(Json::parse(daemon.process().out())["target"], "/third");
}

BOOST_AUTO_TEST_CASE(no_line_is_lost_across_rotations_reloads_and_a_stop) {
  Observed observed({.workers = 2});
  Daemon& daemon = observed.daemon;
  std::atomic<size_t> sent = 0;
  const auto send = [&](const std::stop_token& stop) {
    Client client(daemon.address());
    while (!stop.stop_requested()) client.fetch(get(fmt::format("/{}", ++sent)));
  };
  Strings files{"access.log"};
  {
    const std::array clients{std::jthread(send), std::jthread(send)};
    for (int round = 1; round <= 8; ++round) {
      BOOST_REQUIRE(eventually([&, before = sent.load()] { return sent > before + 20; }));
      files.push_back(fmt::format("access.log.{}", round));
      fs::rename(daemon.folder().path("access.log"), daemon.folder().path(files.back()));
      if (round % 2 == 1) {
        daemon.reload(observed.config.yaml());
      } else {
        daemon.process().signal(SIGUSR1);
        daemon.process().wait_for("reopened the access log", round / 2);
      }
    }
  }
  daemon.stop();
  std::multiset<std::string> targets;
  for (const std::string& file : files) {
    for (const std::string& line : observed.logged(file)) {
      targets.insert(Json::parse(line)["target"].get<std::string>());
    }
  }
  BOOST_TEST(targets.size() == sent);
  BOOST_TEST(std::set(targets.begin(), targets.end()).size() == sent);
}

BOOST_FIXTURE_TEST_CASE(a_file_that_cannot_be_opened_changes_nothing, Observed) {
  const std::string path = daemon.folder().path("access.log");
  fs::rename(path, path + ".1");
  fs::create_directory(path);
  daemon.process().signal(SIGUSR1);
  CHECK_CONTAINS(daemon.process().wait_for("stays in its old file"), "Is a directory");

  config.routes = {"respond: {status: 418}, match: {path_prefix: /new}"};
  daemon.write_config(config.yaml());
  const Finished reload = daemon.command({"reload"});
  BOOST_TEST(reload.status == 1);
  CHECK_CONTAINS(reload.err, path);
  BOOST_TEST(fetch(daemon.address(), get("/new")).head.status == 200);
  CHECK_JSON(log_line(1, "access.log.1")["target"], "/new");

  daemon.stop();
  const Finished start = daemon.command({"run", "--config", daemon.folder().path("sidestep.yaml")});
  BOOST_TEST(start.status == 1);
  CHECK_CONTAINS(start.err, path);
}

BOOST_FIXTURE_TEST_CASE(a_full_disk_costs_lines_and_the_daemon_says_so, Observed) {
  reload_with("dashboard: '127.0.0.1:0', access_log: /dev/full");
  for (int i = 0; i < 3; ++i) BOOST_TEST(fetch(daemon.address()).head.status == 200);
  BOOST_TEST(daemon.process().wait_for("is dropping lines: ") == "No space left on device");
  BOOST_TEST(eventually([&] { return metric("sidestep_access_log_dropped_lines_total") == "3"; }));

  reload_with("access_log: access.log");
  BOOST_TEST(eventually([&] {
    fetch(daemon.address());
    return contains(daemon.log(), "works again, after dropping 3 lines");
  }));
}

BOOST_AUTO_TEST_CASE(a_blocked_standard_output_stops_neither_requests_nor_the_exit) {
  const Backend backend;
  const TempDir folder;
  const std::string fifo = folder.path("fifo");
  checked(mkfifo(fifo.c_str(), 0600), "mkfifo");
  const Descriptor never_read(open(fifo.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const Config config{.backends = {backend.address()}, .top = "access_log: stdout"};
  Process daemon({"sh", "-c", R"(exec "$0" run --config "$1" >"$2")", program("sidestep"),
                  folder.write("sidestep.yaml", config.yaml()), fifo},
                 {"RUNTIME_DIRECTORY=" + folder.path(), "XDG_STATE_HOME=" + folder.path()});
  Client client(daemon.wait_for("listening on "));
  for (int i = 0; i < 100; ++i) {
    BOOST_TEST(client.fetch(get('/' + std::string(6000, 'x'))).head.status == 200);
  }
  client.close();
  daemon.signal(SIGTERM);
  BOOST_TEST(daemon.wait() == 0);
  CHECK_CONTAINS(daemon.err(), "the access log dropped");
}

BOOST_FIXTURE_TEST_CASE(a_fifo_with_no_reader_is_refused_and_not_waited_for, Observed) {
  checked(mkfifo(daemon.folder().path("fifo").c_str(), 0600), "mkfifo");
  config.top = "access_log: fifo";
  daemon.write_config(config.yaml());
  CHECK_CONTAINS(daemon.command({"reload"}).err, "cannot open the access log");
}

BOOST_AUTO_TEST_CASE(the_signal_is_harmless_without_a_log) {
  const Backend backend;
  Daemon daemon(Config{.backends = {backend.address()}});
  daemon.process().signal(SIGUSR1);
  daemon.process().wait_for("no access log");
  BOOST_TEST(fetch(daemon.address()).head.status == 200);
  BOOST_TEST(!contains(daemon.log(), "dashboard"));
}

BOOST_AUTO_TEST_SUITE_END()
