#include "daemon/control_client.hpp"

#include <fmt/core.h>
#include <sys/socket.h>

#include <array>
#include <set>

#include "config/load.hpp"
#include "daemon/control_paths.hpp"

namespace sidestep::daemon {
namespace {

// A `patience` of 0 seconds has no end.
Answer call_daemon(const std::string& path, const std::vector<std::string>& words,
                   time_t patience = 0) {
  const base::Descriptor connection = connect_to_control(path);
  if (!connection) base::throw_errno("cannot reach a daemon at " + path);
  const timeval timeout{.tv_sec = patience};
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
  std::string command;
  for (const std::string& word : words) command += word + '\0';
  send(connection.get(), command.data(), command.size(), MSG_NOSIGNAL);
  shutdown(connection.get(), SHUT_WR);

  std::string reply;
  std::array<char, 4096> space{};
  for (ssize_t size = 0; (size = read(connection.get(), space.data(), space.size())) > 0;) {
    reply.append(space.data(), size);
  }
  if (reply.size() < 2 || reply.back() != '\0') {
    throw std::runtime_error("the daemon did not answer");
  }
  return {reply.front() == '+', reply.substr(1, reply.size() - 2)};
}

[[noreturn]] void ask_to_choose(const std::set<std::string>& sockets) {
  std::string message = "several daemons are running; choose one with --config or --socket:";
  for (const std::string& socket : sockets) {
    message += fmt::format("\n  --socket {}  ", socket);
    try {
      message += call_daemon(socket, {"identify"}, 5).text;
    } catch (const std::runtime_error& error) {
      message += error.what();
    }
  }
  throw std::runtime_error(message);
}

bool is_stopping(const std::string& socket) {
  try {
    return !call_daemon(socket, {"identify"}, 1).succeeded;
  } catch (const std::runtime_error&) {
    return connect_to_control(socket).get() < 0;
  }
}

std::string find_daemon(const std::string& config_file) {
  std::set<std::string> live;
  for (const std::string& entry : control_entries(config_file)) {
    std::error_code not_a_link;
    const std::string target = std::filesystem::read_symlink(entry, not_a_link);
    if (connect_to_control(entry)) live.insert(not_a_link ? entry : target);
  }
  for (auto next = live.begin(); next != live.end() && live.size() > 1;) {
    next = is_stopping(*next) ? live.erase(next) : std::next(next);
  }
  if (live.size() > 1) ask_to_choose(live);
  if (live.size() == 1) return *live.begin();

  const std::string_view hint = geteuid() == 0 ? "" : "; the systemd service needs sudo";
  if (config_file.empty()) {
    throw std::runtime_error(fmt::format("no running daemon was found{}", hint));
  }
  if (auto named = config::load_file(config_file).control_socket; !named.empty()) return named;
  throw std::runtime_error(fmt::format("no running daemon was started with {}{}",
                                       std::filesystem::absolute(config_file).string(), hint));
}

}  // namespace

Answer command_daemon(const Addressee& addressee, const std::vector<std::string>& words) {
  return call_daemon(
      addressee.socket.empty() ? find_daemon(addressee.config_file) : addressee.socket, words);
}

}  // namespace sidestep::daemon
