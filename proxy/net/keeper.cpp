#include "net/keeper.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <thread>

#include "base/descriptor.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "net/spawn.hpp"

namespace sidestep::net {
namespace {

void tell_daemon(std::string_view packet) {
  send(lifeline_fd, packet.data(), packet.size(), MSG_NOSIGNAL);
}

// What systemd told the daemon about its own sockets and watchdog would mislead a child.
bool is_for_daemon_only(std::string_view name) {
  return name == "NOTIFY_SOCKET" || name == "LISTEN_PID" || name.starts_with("LISTEN_FD") ||
         name.starts_with("WATCHDOG_");
}

// The keeper takes on the child's surroundings, and the child then inherits them.
void enter_surroundings(Command& command) {
  std::vector<std::string> names;
  for (char** entry = environ; *entry; ++entry) names.emplace_back(*entry, strcspn(*entry, "="));
  for (const auto& name : names) {
    if (is_for_daemon_only(name)) unsetenv(name.c_str());
  }
  if (!command.directory.empty()) {
    if (chdir(command.directory.c_str()) != 0)
      base::throw_errno("cannot enter " + command.directory);
    setenv("PWD", command.directory.c_str(), 1);
  }
  for (auto& entry : command.environment) putenv(entry.data());

  // Emptying the inheritable set empties the ambient one too.
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> sets{};
  syscall(SYS_capget, &header, sets.data());
  if (sets[0].inheritable == 0 && sets[1].inheritable == 0) return;
  sets[0].inheritable = sets[1].inheritable = 0;
  if (syscall(SYS_capset, &header, sets.data()) != 0) base::throw_errno("cannot drop capabilities");
}

void pass_on_output(const base::Descriptor& pipe, const std::string& name) {
  constexpr size_t longest_line = 65536;
  std::string unfinished;
  std::array<char, 4096> bytes{};
  for (ssize_t count = 0; (count = read(pipe.get(), bytes.data(), bytes.size())) > 0;) {
    unfinished.append(bytes.data(), static_cast<size_t>(count));
    std::string_view rest = unfinished;
    while (rest.find('\n') != rest.npos || rest.size() > longest_line) {
      base::log("[{}] {}", name, base::take_until(rest, '\n'));
    }
    unfinished.erase(0, unfinished.size() - rest.size());
  }
  if (!unfinished.empty()) base::log("[{}] {}", name, unfinished);
}

// Returns the child's wait status, once it is time to clear away whatever is left.
int watch_over(pid_t child) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  sigaddset(&wanted, SIGTERM);
  const base::Descriptor signals(signalfd(-1, &wanted, 0));
  std::array<pollfd, 2> sources{{{lifeline_fd, POLLIN}, {signals.get(), POLLIN}}};
  std::optional<int> status;
  bool asked_to_stop = false;
  // `npm start` exits at once on SIGTERM, while the server below it may still be finishing.
  while (!status || (asked_to_stop && kill(-child, 0) == 0)) {
    signalfd_siginfo signal{};
    if (poll(sources.data(), sources.size(), -1) < 0) continue;
    if (sources[0].revents != 0 || read(signals.get(), &signal, sizeof signal) < 0) break;
    if (signal.ssi_signo == SIGTERM && !std::exchange(asked_to_stop, true)) kill(-child, SIGTERM);
    int reaped_status = 0;
    for (pid_t reaped = 0; (reaped = waitpid(-1, &reaped_status, WNOHANG)) > 0;) {
      if (reaped == child) status = reaped_status;
    }
  }
  return status.value_or(W_EXITCODE(0, SIGKILL));
}

void kill_children() {
  const std::string ours = fmt::format("PPid:\t{}", getpid());
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto pid = base::parse_number<pid_t>(entry.path().filename().string());
    if (!pid) continue;
    std::ifstream status(entry.path() / "status");
    for (std::string line; getline(status, line);) {
      if (line == ours) kill(*pid, SIGKILL);
      if (line.starts_with("PPid:")) break;
    }
  }
}

// A process that left the child's group is found too: it becomes ours once its parent is dead.
void clear_away(pid_t group) {
  kill(-group, SIGKILL);
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (reaped > 0) continue;
    kill_children();
    wait(nullptr);
  }
}

}  // namespace

std::string Command::encode() const {
  std::string text = name + '\0' + directory + '\0' + std::to_string(words.size()) + '\0';
  for (const auto& word : words) text += word + '\0';
  for (const auto& entry : environment) text += entry + '\0';
  return text;
}

Command Command::decode(std::string_view text) {
  const auto next = [&] { return std::string(base::take_until(text, '\0')); };
  Command command{.name = next(), .directory = next()};
  command.words.resize(base::parse_number(next()).value_or(0));
  for (auto& word : command.words) word = next();
  while (!text.empty()) command.environment.push_back(next());
  return command;
}

int run_keeper() {
  prctl(PR_SET_NAME, keeper_name.data());
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  auto command = Command::decode(std::string(std::istreambuf_iterator<char>(std::cin), {}));
  pid_t child = 0;
  base::Descriptor output;
  try {
    enter_surroundings(command);
    const base::Descriptor nothing(open("/dev/null", O_RDONLY));
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) base::throw_errno("cannot make a pipe");
    output = base::Descriptor(ends[0]);
    const base::Descriptor input(ends[1]);
    child = spawn(command.words.at(0), command.words, {nothing.get(), ends[1], ends[1]});
  } catch (const std::exception& error) {
    tell_daemon("0");
    tell_daemon(fmt::format("could not start: {}", error.what()));
    return EXIT_FAILURE;
  }
  tell_daemon(std::to_string(child));
  // On a thread, so that a log that nobody reads cannot keep the child alive.
  const std::jthread relay([&] { pass_on_output(output, command.name); });
  const int status = watch_over(child);
  clear_away(child);
  tell_daemon(describe_end(status));
  return EXIT_SUCCESS;
}

}  // namespace sidestep::net
