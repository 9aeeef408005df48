#include <fcntl.h>

#include <filesystem>

#include "instances/spawning.hpp"

using namespace harness;

namespace {

// The programs, copied away from the build as an install would.
struct Installed : TempDir {
  Strings environment{"TMPDIR=" + path(), "XDG_RUNTIME_DIR=" + path()};
  Strings demo{path("sidestep"), "demo"};

  void install(const Strings& names) const {
    for (const auto& name : names) std::filesystem::copy(program(name), path(name));
  }
};

std::string page_of(Process& demo) {
  const auto rest = demo.wait_for("http://");
  return rest.substr(0, rest.find('/'));
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(demo_command, Installed)

BOOST_AUTO_TEST_CASE(it_prints_one_address_copes_with_a_taken_port_and_stops_on_ctrl_c) {
  install({"sidestep", "sidestep-blocking", "sidestep-worker"});
  Process first(demo, environment);
  const auto page = page_of(first);
  BOOST_TEST(first.out() + first.err() ==
             "The demo is at http://" + page + "/ (Ctrl-C stops it)\n");
  CHECK_CONTAINS(fetch(page).body, "Send the heavy request");
  BOOST_TEST(fetch(page, get("/single/")).head.fields["X-Instance"] == "single-1");

  const auto refused = run({path("sidestep"), "demo", "--port", port_of(page)}, environment);
  BOOST_TEST(refused.status == 1);
  CHECK_CONTAINS(refused.err, page + ": Address already in use");
  Process second(demo, environment);
  BOOST_TEST(page_of(second) != page);

  const Strings list_samples{"pgrep", "--full", '^' + path("sidestep-")};
  BOOST_TEST(run(list_samples).status == 0);
  for (Process* each : {&first, &second}) {
    each->signal(SIGINT);
    BOOST_TEST(each->wait() == 0, each->err());
  }
  BOOST_TEST(run(list_samples).out == "");
}

BOOST_AUTO_TEST_CASE(a_missing_sample_is_named) {
  install({"sidestep", "sidestep-blocking"});
  const auto refused = run(demo, environment);
  BOOST_TEST(refused.status == 1);
  CHECK_CONTAINS(refused.err, "the demo needs " + path("sidestep-worker"));
}

BOOST_AUTO_TEST_CASE(it_ends_with_its_terminal) {
  install({"sidestep", "sidestep-blocking", "sidestep-worker"});
  Descriptor terminal(checked(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC), "posix_openpt"));
  checked(unlockpt(terminal.get()), "unlockpt");
  Process process(
      {"sh", "-c", R"(exec "$@" 2>"$0")", ptsname(terminal.get()), path("sidestep"), "demo"},
      environment);
  page_of(process);
  terminal = Descriptor();
  process.signal(SIGHUP);
  BOOST_TEST(process.wait() == 0);
}

BOOST_AUTO_TEST_SUITE_END()
