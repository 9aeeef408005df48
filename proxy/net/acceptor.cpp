#include "net/acceptor.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include <cstring>
#include <stdexcept>

#include "net/socket_calls.hpp"

namespace sidestep::net {
namespace {

constexpr int backlog = 65535;  // The kernel cuts it down to net.core.somaxconn.
constexpr unsigned largest_batch = 256;

void remove_abandoned_socket(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  const base::Descriptor test(socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto address = SocketAddress::from_path(path);
  if (connect(test.get(), address.get(), address.size) != 0 && errno == ECONNREFUSED) {
    unlink(path.c_str());
  }
}

}  // namespace

SocketAddress local_address(const base::Address& address) {
  if (address.is_unix()) return SocketAddress::from_path(address.path);
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* list = nullptr;
  if (const int error =
          getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &list)) {
    throw std::runtime_error("cannot listen on " + address.text() + ": " + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(list, freeaddrinfo);
  const addrinfo* chosen = list;
  while (chosen && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (!chosen) chosen = list;
  SocketAddress local{.size = chosen->ai_addrlen};
  std::memcpy(&local.storage, chosen->ai_addr, chosen->ai_addrlen);
  return local;
}

base::Descriptor listen_on(const base::Address& address) {
  const SocketAddress local = local_address(address);
  base::Descriptor listener(socket(local.family(), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto enable = [&](int level, int option) {
    const int on = 1;
    setsockopt(listener.get(), level, option, &on, sizeof(on));
  };
  if (listener && address.is_unix()) {
    remove_abandoned_socket(address.path);
  } else if (listener) {
    enable(SOL_SOCKET, SO_REUSEADDR);
    // So that `[::]:80` and `0.0.0.0:80` can both be listeners, on any system.
    if (local.family() == AF_INET6) enable(IPPROTO_IPV6, IPV6_V6ONLY);
  }
  if (!listener || bind(listener.get(), local.get(), local.size) != 0 ||
      listen(listener.get(), backlog) != 0) {
    base::throw_errno("cannot listen on " + address.text());
  }
  return listener;
}

Acceptor::Acceptor(Loop& loop, int fd, Callback accepted)
    : fd_(fd),
      accepted_(std::move(accepted)),
      watch_(loop, fd, Watch::For::reading, [this] { take_some(); }),
      rest_(loop, [this] { watch_.start(); }) {
  // Accepted sockets inherit both, which saves each the system calls.
  send_at_once(fd);
  delay_acks(fd, true);
}

bool Acceptor::take_one() {
  SocketAddress peer;
  base::Descriptor client(accept4(fd_, peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (client) {
    accepted_(std::move(client), peer.ip());
    return true;
  }
  if (is_shortage(errno)) {
    // The socket stays readable, so without a rest the loop would spin.
    watch_.stop();
    rest_.start(std::chrono::milliseconds(50));
  }
  return false;
}

void Acceptor::take_some() {
  // An accept that finds nothing is dear, so try for about as many as came last time.
  unsigned taken = 0;
  while (taken < batch_ && take_one()) ++taken;
  batch_ = std::clamp(taken == batch_ ? taken * 2 : taken, 1U, largest_batch);
}

void Acceptor::take_waiting() {
  for (int left = backlog; left > 0 && take_one();) --left;
}

}  // namespace sidestep::net
