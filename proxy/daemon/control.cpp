#include "daemon/control.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <array>

#include "base/log.hpp"
#include "base/text.hpp"
#include "daemon/control_paths.hpp"

namespace sidestep::daemon {
namespace {

constexpr size_t longest_command = size_t{64} * 1024;

Sockets::Shared bind_for_owner(Sockets& sockets, const std::string& key, const std::string& path) {
  auto socket = sockets.bind(key, {.path = path});
  if (chmod(path.c_str(), 0600) != 0) base::throw_errno("cannot restrict " + path);
  return socket;
}

Sockets::Shared bind_in_runtime_directory(Sockets& sockets, const std::string& key,
                                          const std::string& config_file) {
  const auto folder = make_runtime_directory();
  // So that two daemons which start together do not choose the same name.
  const base::Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(lock.get(), LOCK_EX);
  for (unsigned slot = 0;; ++slot) {
    const std::string path = folder / control_entry_name(config_file, std::to_string(slot));
    if (!connect_to_control(path)) return bind_for_owner(sockets, key, path);
  }
}

bool is_from_owner(int connection) {
  ucred peer{};
  socklen_t size = sizeof(peer);
  return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         (peer.uid == geteuid() || peer.uid == 0);
}

}  // namespace

class Control::Call : public std::enable_shared_from_this<Call> {
 public:
  Call(Control& control, base::Descriptor connection)
      : control_(control),
        connection_(std::move(connection)),
        watch_(std::in_place, control.loop_, connection_.get(), net::Watch::For::reading,
               [this] { read_some(); }) {}

  bool is_abandoned() const {
    pollfd state{.fd = connection_.get()};
    return !watch_ && poll(&state, 1, 0) == 1;
  }

  void answer(char verdict, std::string_view text) {
    if (std::exchange(answered_, true)) return;
    bytes_ = verdict + std::string(text) + '\0';
    watch_.emplace(control_.loop_, connection_.get(), net::Watch::For::writing,
                   [this] { write_some(); });
    write_some();
  }

 private:
  void read_some() {
    std::array<char, 4096> space{};
    const ssize_t size = read(connection_.get(), space.data(), space.size());
    if (size < 0 && errno == EAGAIN) return;
    if (size > 0) {
      bytes_.append(space.data(), size);
      if (bytes_.size() > longest_command) answer('-', "the command is longer than 64 KiB");
      return;
    }
    if (size < 0 || !bytes_.ends_with('\0')) return end();
    watch_.reset();
    Words words;
    for (std::string_view rest = bytes_; !rest.empty();) {
      words.emplace_back(base::take_until(rest, '\0'));
    }
    control_.dispatch(std::move(words), Reply(weak_from_this()));
  }

  void write_some() {
    const ssize_t size = send(connection_.get(), bytes_.data(), bytes_.size(), MSG_NOSIGNAL);
    if (size < 0 && errno == EAGAIN) return;
    if (size < 0 || bytes_.erase(0, size).empty()) end();
  }

  void end() { control_.calls_.remove(shared_from_this()); }

  Control& control_;
  const base::Descriptor connection_;
  std::optional<net::Watch> watch_;  // None while the command runs.
  std::string bytes_;                // The command, and then what is left of the reply.
  bool answered_ = false;
};

void Control::Reply::fail_and_log(std::string_view outcome, std::string_view reason) const {
  for (std::string_view lines = reason; !lines.empty();) {
    base::log("{}: {}", outcome, base::take_until(lines, '\n'));
  }
  fail(fmt::format("{}:\n{}", outcome, reason));
}

bool Control::Reply::is_awaited() const {
  const auto call = call_.lock();
  return call && !call->is_abandoned();
}

void Control::Reply::send(char verdict, std::string_view text) const {
  if (const auto call = call_.lock()) call->answer(verdict, text);
}

Control::Control(net::Loop& loop, Sockets& sockets, const config::Config& config) : loop_(loop) {
  const std::string key = "control " + config.control_socket;
  socket_ = sockets.claim(key);
  if (!config.control_socket.empty()) {
    if (!socket_) socket_ = bind_for_owner(sockets, key, config.control_socket);
    link_from_runtime_directory(config);
  } else if (!socket_) {
    try {
      socket_ = bind_in_runtime_directory(sockets, key, config.file);
    } catch (const std::runtime_error& error) {
      base::log("commands cannot reach this daemon, so set control_socket: {}", error.what());
    }
  }
  add("identify", [this, file = config.file](const Words&, const Reply& reply) {
    if (winding_down_) return reply.fail("it is stopping");
    reply.succeed(fmt::format("pid {}, {}", getpid(),
                              file.empty() ? "started with flags" : base::printable(file)));
  });
}

Control::~Control() {
  close();
}

void Control::link_from_runtime_directory(const config::Config& config) {
  try {
    link_ = make_runtime_directory() / control_entry_name(config.file, config.control_socket);
    std::filesystem::create_symlink(config.control_socket, link_);
  } catch (const std::runtime_error&) {
    return;  // It is there already, or else `--config` and `--socket` still find the socket.
  }
}

void Control::open() {
  if (!socket_) return;
  acceptor_.emplace(
      loop_, socket_->descriptor.get(),
      [this](base::Descriptor connection, const base::Ip&) { accept(std::move(connection)); });
}

void Control::close() {
  acceptor_.reset();
  if (socket_ && socket_->owns_file && !link_.empty()) unlink(link_.c_str());
  socket_.reset();
}

void Control::accept(base::Descriptor connection) {
  std::erase_if(calls_, [](const auto& call) { return call->is_abandoned(); });
  // The file's mode says the same, but only from just after the socket is bound.
  if (!is_from_owner(connection.get())) return;
  calls_.push_back(std::make_shared<Call>(*this, std::move(connection)));
}

void Control::dispatch(Words words, const Reply& reply) const {
  const auto handler = handlers_.find(words.front());
  if (handler == handlers_.end()) {
    return reply.fail("the running daemon has no command " + base::printable(words.front()));
  }
  words.erase(words.begin());
  try {
    handler->second(words, reply);
  } catch (const std::exception& error) {
    reply.fail(error.what());
  }
}

}  // namespace sidestep::daemon
