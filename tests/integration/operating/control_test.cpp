#include "operating.hpp"

using namespace harness;

BOOST_AUTO_TEST_SUITE(control)

BOOST_AUTO_TEST_CASE(several_daemons_are_listed_and_chosen_by_config_or_socket) {
  Daemon first(responding("a"));
  const TempDir other;
  Daemon second(responding("b", "control_socket: " + other.path("b.sock")), first.environment());
  const std::string listing = refused(first, {"reload"});
  CHECK_CONTAINS(listing, first.folder().path("sidestep.yaml"));
  CHECK_CONTAINS(listing, fmt::format("--socket {}  pid {}", other.path("b.sock"), second.pid()));

  done(first, {"reload", "--socket", other.path("b.sock")});
  BOOST_TEST(contains(second.log(), "reloaded"));
  BOOST_TEST(!contains(first.log(), "reloaded"));
  done(first, {"reload", "--config", first.folder().path("./sidestep.yaml")});
  BOOST_TEST(contains(first.log(), "reloaded"));
  first.stop();
  CHECK_CONTAINS(done(first, {"reload"}), second.folder().path());
}

BOOST_AUTO_TEST_CASE(a_named_socket_is_found_from_the_config_alone) {
  const Daemon daemon(responding("a", "control_socket: a.sock"));
  const TempDir elsewhere;
  BOOST_TEST(run({program("sidestep"), "reload", "-c", daemon.folder().path("sidestep.yaml")},
                 {"RUNTIME_DIRECTORY=" + elsewhere.path()})
                 .status == 0);
  using std::filesystem::perms;
  BOOST_TEST((std::filesystem::status(daemon.folder().path("a.sock")).permissions() ==
              (perms::owner_read | perms::owner_write)));
}

BOOST_AUTO_TEST_CASE(the_socket_of_a_killed_daemon_is_ignored_and_then_reused) {
  Daemon daemon(responding("a"));
  const std::string config = daemon.folder().path("sidestep.yaml");
  daemon.stop();
  Process killed = begin_command(daemon, {"run", "-c", config});
  killed.wait_for("ready");
  killed.signal(SIGKILL);
  killed.wait();
  CHECK_CONTAINS(refused(daemon, {"reload"}), "no running daemon was found");
  CHECK_CONTAINS(refused(daemon, {"reload", "-c", config}), "no running daemon was started with");
  daemon.start();
  done(daemon, {"reload"});
  BOOST_TEST(sockets_in(daemon.folder()) == 1U);
}

BOOST_AUTO_TEST_CASE(a_runtime_folder_that_others_can_write_is_not_used) {
  const TempDir temporary;
  const Strings environment{"RUNTIME_DIRECTORY=", "XDG_RUNTIME_DIR=", "TMPDIR=" + temporary.path()};
  const std::string folder = temporary.path(fmt::format("sidestep-{}", geteuid()));
  Daemon daemon(responding("a"), environment);
  BOOST_TEST(!std::filesystem::is_empty(folder));
  daemon.stop();
  std::filesystem::permissions(folder, std::filesystem::perms::all);
  daemon.start();
  CHECK_CONTAINS(daemon.log(), "set control_socket");
  BOOST_TEST(std::filesystem::is_empty(folder));
  BOOST_TEST(fetch(daemon.address(), get()).body == "a");
}

BOOST_AUTO_TEST_CASE(a_bad_or_unfinished_command_holds_up_no_other) {
  const Daemon daemon(responding("a", "control_socket: a.sock"));
  const std::string address = "unix:" + daemon.folder().path("a.sock");
  const auto reply_to = [&](const std::string& bytes) {
    Socket socket(address);
    socket.send(bytes);
    socket.shutdown_sending();
    return socket.read_to_end();
  };
  const Socket silent(address);
  BOOST_TEST(reply_to("reload") == "");
  CHECK_CONTAINS(reply_to({"dance\0", 6}), "-the running daemon has no command dance");
  BOOST_TEST(reply_to({"drain\0", 6}).starts_with('-'));
  CHECK_CONTAINS(reply_to(std::string(65'537, 'x')), "64 KiB");
  BOOST_TEST(done(daemon, {"reload", "--quiet"}) == "");
}

BOOST_AUTO_TEST_SUITE_END()
