// With a notify socket of the test's own. tests/system/ has what needs systemd itself.

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "operating.hpp"

using namespace harness;

namespace {

class NotifySocket {
 public:
  NotifySocket() {
    sockaddr_un address{.sun_family = AF_UNIX};
    folder_.path("notify").copy(address.sun_path, sizeof(address.sun_path) - 1);
    checked(bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)), "bind");
    // Always reading, as systemd is: a sender blocks once a few messages are waiting.
    reader_ = std::jthread([this] {
      std::array<char, 256> bytes{};
      for (ssize_t size = 0; (size = read(socket_.get(), bytes.data(), bytes.size())) > 0;) {
        const std::lock_guard lock(mutex_);
        messages_.emplace_back(bytes.data(), size);
      }
    });
  }
  ~NotifySocket() { shutdown(socket_.get(), SHUT_RDWR); }

  Strings environment() const {
    return {"NOTIFY_SOCKET=" + folder_.path("notify"), "WATCHDOG_USEC=200000"};
  }
  uint64_t count(const std::string& message) {
    const std::lock_guard lock(mutex_);
    return std::ranges::count(messages_, message);
  }
  bool gets(const std::string& message, uint64_t times = 1) {
    return eventually([&] { return count(message) >= times; });
  }

 private:
  TempDir folder_;
  Descriptor socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
  std::mutex mutex_;
  Strings messages_;
  std::jthread reader_;
};

pid_t thread_named(pid_t process, const std::string& name) {
  for (const auto& task :
       std::filesystem::directory_iterator(fmt::format("/proc/{}/task", process))) {
    if (read_file(task.path() / "comm") == name + '\n') return std::stoi(task.path().filename());
  }
  throw std::runtime_error("there is no thread " + name);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(systemd)

BOOST_AUTO_TEST_CASE(it_hears_of_the_start_the_new_main_process_and_only_the_last_stop) {
  NotifySocket systemd;
  Daemon daemon(responding("a"), systemd.environment());
  BOOST_TEST(systemd.gets("READY=1"));
  daemon.upgrade();
  BOOST_TEST(systemd.gets(fmt::format("MAINPID={}", daemon.pid())));
  BOOST_TEST(daemon.process().wait() == 0);
  BOOST_TEST(systemd.gets("WATCHDOG=1", systemd.count("WATCHDOG=1") + 3));
  BOOST_TEST(systemd.count("STOPPING=1") == 0U);
  daemon.stop();
  BOOST_TEST(systemd.gets("STOPPING=1"));
}

BOOST_AUTO_TEST_CASE(one_stuck_worker_starves_the_watchdog) {
  NotifySocket systemd;
  Daemon daemon(responding("a", "workers: 2"), systemd.environment());
  const pid_t worker = thread_named(daemon.pid(), "worker-1");
  checked(static_cast<int>(ptrace(PTRACE_SEIZE, worker, nullptr, nullptr)), "ptrace");
  ptrace(PTRACE_INTERRUPT, worker, nullptr, nullptr);
  waitpid(worker, nullptr, __WALL);
  daemon.process().wait_for("worker 1 is stuck");
  const uint64_t fed = settled([&] { return systemd.count("WATCHDOG=1"); });
  ptrace(PTRACE_DETACH, worker, nullptr, nullptr);
  BOOST_TEST(systemd.gets("WATCHDOG=1", fed + 1));
}

BOOST_AUTO_TEST_CASE(an_activated_socket_is_used_and_left_in_place) {
  const TempDir folder;
  const std::string path = folder.path("activated.sock");
  const std::string config =
      folder.write("a.yaml", "{listeners: ['unix:activated.sock'], routes: [{respond: 204}]}");
  Process daemon({"systemd-socket-activate", "--listen", path, "-E", "HOME=" + folder.path(), "-E",
                  "RUNTIME_DIRECTORY=" + folder.path(), program("sidestep"), "run", "-c", config},
                 {"SYSTEMD_LOG_TARGET=console"});
  daemon.wait_for("Listening on");
  BOOST_TEST(fetch("unix:" + path, get()).head.status == 204);
  daemon.signal(SIGTERM);
  BOOST_TEST(daemon.wait() == 0);
  BOOST_TEST(std::filesystem::is_socket(path));
}

BOOST_AUTO_TEST_CASE(the_unit_is_rated_at_an_exposure_of_2_or_lower) {
  const Finished rating = run({"systemd-analyze", "security", "--offline=true", "--threshold=20",
                               source_file("systemd/sidestep.service")});
  BOOST_TEST(rating.status == 0, rating.out << rating.err);
}

BOOST_AUTO_TEST_SUITE_END()
