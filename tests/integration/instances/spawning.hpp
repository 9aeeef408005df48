#pragma once

#include <csignal>
#include <set>
#include <thread>

#include "harness/harness.hpp"

namespace harness {

inline const std::string app_script = source_file("tests/integration/instances/app.cjs");
inline const std::string express_app = fmt::format("command: [node, '{}']", app_script);
inline const std::string sample_app = fmt::format("command: ['{}']", program("sidestep-blocking"));

// A config whose one pool is spawned. The settings are YAML in flow style.
inline std::string spawning(const std::string& spawn, const std::string& pool = {},
                            const std::string& top = {}) {
  return fmt::format(R"({{listeners: [{{address: '127.0.0.1:0'}}], routes: [{{pool: app}}],
                         pools: {{app: {{spawn: {{{}}}, {}}}}}, workers: 2, {}}})",
                     spawn, pool, top);
}

// Of the `nth` instance to fill the slot.
inline pid_t pid_in(Daemon& daemon, const std::string& slot, int nth = 1) {
  const auto rest = daemon.process().wait_for("instance " + slot + " is ready on ", nth);
  const pid_t pid = std::stoi(rest.substr(rest.find("pid ") + 4));
  BOOST_REQUIRE(pid > 0);
  return pid;
}

inline pid_t pid_of(const Head& head) {
  return std::stoi(head.fields["X-Pid"]);
}

// A zombie still exists, so this also tells that it was reaped.
inline bool is_gone(pid_t pid) {
  return kill(pid, 0) != 0;
}

// The values of a header over enough requests to meet every instance.
inline std::set<std::string> values_of(const Daemon& daemon, std::string_view header) {
  std::set<std::string> values;
  Client client(daemon.address());
  for (int i = 0; i < 12; ++i) values.insert(client.fetch(get()).head.fields[header]);
  return values;
}

// Clients that GET without a pause, half of them on a new connection each time.
// The test fails if any of their requests does.
class Load {
 public:
  explicit Load(const std::string& address) {
    for (bool keep_alive = false; auto& thread : threads_) {
      keep_alive = !keep_alive;
      thread = std::jthread([this, address, keep_alive](const std::stop_token& stop) {
        try {
          for (Client client(address); !stop.stop_requested();) {
            const Head head = client.fetch(get()).head;
            ++(head.status == 200 ? answered_ : failed_);
            if (!keep_alive || head.fields["connection"] == "close") client = Client(address);
          }
        } catch (const std::exception&) {
          ++failed_;
        }
      });
    }
    keep_up();
  }
  ~Load() {
    threads_ = {};
    BOOST_TEST(failed_ == 0);
  }

  void keep_up() {
    BOOST_TEST(eventually([this, before = answered_.load()] { return answered_ > before + 50; }));
  }

 private:
  std::atomic<int> answered_ = 0;
  std::atomic<int> failed_ = 0;
  std::array<std::jthread, 4> threads_;
};

}  // namespace harness
