#include "daemon/sockets.hpp"

#include <fcntl.h>

#include <algorithm>

#include "base/log.hpp"
#include "net/acceptor.hpp"
#include "net/socket_address.hpp"

namespace sidestep::daemon {

using Origin = ListeningSocket::Origin;

ListeningSocket::ListeningSocket(std::string key, base::Descriptor descriptor, Origin origin)
    : key(std::move(key)),
      descriptor(std::move(descriptor)),
      bound(net::SocketAddress::of(this->descriptor.get()).address()),
      origin(origin) {}

ListeningSocket::~ListeningSocket() {
  if (owns_file && bound.is_unix()) unlink(bound.path.c_str());
}

void Sockets::inherit(std::string key, base::Descriptor descriptor, Origin origin) {
  fcntl(descriptor.get(), F_SETFD, FD_CLOEXEC);
  fcntl(descriptor.get(), F_SETFL, O_NONBLOCK);
  inherited_.push_back(
      track(std::make_shared<ListeningSocket>(std::move(key), std::move(descriptor), origin)));
}

std::string Sockets::key_of(std::string_view role, const base::Address& address) {
  return fmt::format("{} {}", role, address.text());
}

Sockets::Shared Sockets::open(std::string_view role, const base::Address& address) {
  std::string key = key_of(role, address);
  if (auto same = claim(key)) return same;
  const base::Address wanted = net::local_address(address).address();
  for (const Shared& socket : inherited_) {
    if (socket.use_count() > 1 || socket->bound != wanted) continue;
    socket->key = std::move(key);
    return socket;
  }
  try {
    return bind(std::move(key), address);
  } catch (const std::system_error& error) {
    for (const Shared& own : all()) {
      if (error.code() != std::errc::address_in_use || wanted.port == 0 ||
          own->bound.port != wanted.port)
        continue;
      throw std::runtime_error(fmt::format(
          "{}, by this daemon's own {}; to move a port to an overlapping address, stop and start",
          error.what(), own->bound.text()));
    }
    throw;
  }
}

Sockets::Shared Sockets::claim(const std::string& key) {
  const auto found = std::ranges::find_if(inherited_, [&](const Shared& socket) {
    return socket.use_count() == 1 && socket->key == key;
  });
  return found == inherited_.end() ? nullptr : *found;
}

Sockets::Shared Sockets::bind(std::string key, const base::Address& address) {
  return track(
      std::make_shared<ListeningSocket>(std::move(key), net::listen_on(address), Origin::own));
}

Sockets::Shared Sockets::track(Shared socket) {
  std::erase_if(all_, [](const auto& known) { return known.expired(); });
  all_.push_back(socket);
  return socket;
}

void Sockets::take_over() {
  for (const Shared& socket : inherited_) {
    socket->owns_file = socket->origin == Origin::predecessor;
    if (socket->origin == Origin::systemd && socket.use_count() == 1) {
      base::log("no listener has the address of systemd's socket {}", socket->bound.text());
    }
  }
  std::erase_if(inherited_, [](const Shared& socket) { return socket->owns_file; });
}

void Sockets::hand_over() {
  for (const Shared& socket : all()) socket->owns_file = false;
  inherited_.clear();
}

std::vector<Sockets::Shared> Sockets::all() const {
  std::vector<Shared> open;
  for (const auto& known : all_) {
    if (auto socket = known.lock()) open.push_back(std::move(socket));
  }
  return open;
}

}  // namespace sidestep::daemon
