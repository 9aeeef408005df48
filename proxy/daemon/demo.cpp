#include "daemon/demo.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "config/load.hpp"
#include "daemon/daemon.hpp"
#include "net/acceptor.hpp"

namespace sidestep::assets {
extern const std::string_view demo_yaml;
}  // namespace sidestep::assets

namespace sidestep::daemon {
namespace {

// Holds the demo's jobs and sticky secret, so that it leaves nothing behind.
struct ScratchFolder {
  std::string path = std::filesystem::temp_directory_path() / "sidestep-demo-XXXXXX";

  ScratchFolder() {
    if (!mkdtemp(path.data())) base::throw_errno("cannot create " + path);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

// Dozens of lines about listeners and instances would bury the one address that matters. They go
// to a file, which is shown only if the start fails. The first instances go on writing there.
class HeldLog {
 public:
  explicit HeldLog(std::string path) : path_(std::move(path)) {
    const base::Descriptor file(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600));
    dup2(file.get(), STDERR_FILENO);
  }
  ~HeldLog() {
    if (!terminal_) return;
    release();
    std::cerr << std::ifstream(path_).rdbuf();
  }
  void release() { dup2(std::exchange(terminal_, {}).get(), STDERR_FILENO); }

 private:
  std::string path_;
  base::Descriptor terminal_{fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)};
};

void use_samples_beside_this_program(config::Config& config) {
  const auto folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (auto& pool : config.pools) {
    if (!pool.spawn) continue;
    std::string& program = pool.spawn->command.front();
    program = folder / program;
    if (access(program.c_str(), X_OK) != 0) base::throw_errno("the demo needs " + program);
  }
}

// Moves every address by as much as the first listener. Throws if one of the ports is taken.
void move_ports(config::Config& config, int first_port) {
  const int distance = first_port - config.listeners.front().address.port;
  const auto move = [&](base::Address& address) {
    if (address.port + distance > UINT16_MAX) throw std::runtime_error("the port is too high");
    address.port = static_cast<uint16_t>(address.port + distance);
    return address;
  };
  std::vector<base::Address> needed{move(config.dashboard->address)};
  for (auto& listener : config.listeners) needed.push_back(move(listener.address));
  for (auto& pool : config.pools) {
    for (auto& backend : pool.backends) move(backend.address);
  }
  std::ranges::sort(needed, {}, &base::Address::port);
  for (const auto& address : needed) net::listen_on(address);
}

void move_to_free_ports(config::Config& config) {
  const int first = config.listeners.front().address.port;
  for (int port = first;; port += 10) {
    try {
      return move_ports(config, port);
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::address_in_use || port >= first + 200) throw;
    }
  }
}

}  // namespace

void run_demo(uint16_t port) {
  const ScratchFolder scratch;
  setenv("STATE_DIRECTORY", scratch.path.c_str(), 1);
  config::Config config = config::load_text(assets::demo_yaml, scratch.path + "/demo.yaml");
  config.file.clear();  // There is none to reload.
  use_samples_beside_this_program(config);
  port == 0 ? move_to_free_ports(config) : move_ports(config, port);

  const std::string page = config.listeners.front().address.text();
  Launch launch;  // While standard error is still the terminal.
  HeldLog log(scratch.path + "/start.log");
  Daemon(std::move(config), launch).run([&] {
    log.release();
    std::cout << "The demo is at http://" << page << "/ (Ctrl-C stops it)\n" << std::flush;
  });
}

}  // namespace sidestep::daemon
