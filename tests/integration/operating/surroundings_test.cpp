// The daemon while it starts, and when what it logs to goes wrong.
#include <fcntl.h>
#include <sys/stat.h>

#include "operating.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(surroundings)

struct Surroundings {
  Process run_logging_to(const std::string& log) const {
    return Process({"sh", "-c", R"(exec "$@" 2>"$0")", log, program("sidestep"), "run", "--listen",
                    address, "--backend", backend.address()},
                   environment);
  }
  bool comes_to_serve() const {
    return eventually([&] { return std::filesystem::exists(folder.path("door")); }) &&
           eventually(
               [&] { return run({program("sidestep"), "status"}, environment).status == 0; }) &&
           fetch(address, get()).body == "backend";
  }

  TempDir folder;
  Backend backend;
  std::string address = "unix:" + folder.path("door");
  Strings environment{"XDG_STATE_HOME=" + folder.path(), "RUNTIME_DIRECTORY=" + folder.path()};
};

BOOST_FIXTURE_TEST_CASE(a_log_that_nobody_reads_holds_nothing_up, Surroundings) {
  const std::string log = folder.path("log");
  checked(mkfifo(log.c_str(), 0600), "mkfifo");
  const Descriptor full(checked(open(log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC), "open"));
  for (const std::string page(4096, 'x'); write(full.get(), page.data(), page.size()) > 0;)
    continue;
  Process daemon = run_logging_to(log);
  BOOST_REQUIRE(comes_to_serve());
  daemon.signal(SIGTERM);
  BOOST_TEST(daemon.wait() == 0);
}

BOOST_FIXTURE_TEST_CASE(without_a_config_file_it_ends_with_its_terminal, Surroundings) {
  Descriptor terminal(checked(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "posix_openpt"));
  checked(unlockpt(terminal.get()), "unlockpt");
  Process daemon = run_logging_to(ptsname(terminal.get()));
  BOOST_REQUIRE(comes_to_serve());
  terminal = Descriptor();
  daemon.signal(SIGHUP);
  BOOST_TEST(daemon.wait() == 0);
}

BOOST_FIXTURE_TEST_CASE(it_is_not_ready_before_its_instances_are, Surroundings) {
  const std::string sick = folder.write("sick", "");
  const std::string config = folder.write(
      "sidestep.yaml", spawning(fmt::format("{}, instances: 1, environment: {{SICK_WHILE: '{}'}}",
                                            express_app, sick),
                                "health: {path: /health}", "dashboard: '127.0.0.1:0'"));
  Process daemon({program("sidestep"), "run", "--config", config}, environment);
  const std::string dashboard = daemon.wait_for("dashboard at http://");
  BOOST_TEST(fetch(dashboard, get("/ready")).head.status == 503);
  std::filesystem::remove(sick);
  BOOST_TEST(eventually([&] { return fetch(dashboard, get("/ready")).head.status == 200; }));
  daemon.signal(SIGTERM);
  BOOST_TEST(daemon.wait() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
