#include "shared/listen.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/owned.hpp"
#include "base/text.hpp"

namespace sidestep::sample {
namespace {

base::Address parse_address(const std::string& text) {
  if (text.starts_with("unix:") && text != "unix:") return {.path = text.substr(5)};
  const auto colon = text.rfind(':');
  const auto port = base::parse_number<uint16_t>(text.substr(colon + 1));
  if (!port) throw std::runtime_error("'" + text + "' is not a port, host:port or unix:/path");
  const char* default_host = std::getenv("HOST");
  std::string host = default_host ? default_host : "127.0.0.1";
  if (colon != text.npos) host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {.host = host, .port = *port};
}

int open_listener(const base::Address& address, const sockaddr* name, socklen_t size) {
  const int fd = socket(name->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (!address.is_unix()) setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  if (bind(fd, name, size) == 0 && listen(fd, SOMAXCONN) == 0) return fd;
  throw std::system_error(errno, std::generic_category(), "cannot listen on " + address.text());
}

Listening listen_on_path(const base::Address& address) {
  sockaddr_un local{.sun_family = AF_UNIX};
  if (address.path.copy(local.sun_path, sizeof local.sun_path) == sizeof local.sun_path) {
    throw std::runtime_error("cannot listen on " + address.text() + ": the path is too long");
  }
  const auto* name = reinterpret_cast<const sockaddr*>(&local);
  // A server that was killed leaves its socket's file behind.
  const int caller = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
  const bool dead = connect(caller, name, sizeof local) != 0 && errno == ECONNREFUSED;
  close(caller);
  if (dead && std::filesystem::is_socket(address.path)) unlink(address.path.c_str());
  return {open_listener(address, name, sizeof local), address};
}

Listening listen_on_port(base::Address address) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const auto port = std::to_string(address.port);
  if (const int error = getaddrinfo(address.host.c_str(), port.c_str(), &hints, &first)) {
    throw std::runtime_error("cannot listen on " + address.text() + ": " + gai_strerror(error));
  }
  const base::Owned<addrinfo, freeaddrinfo> found(first);
  const int fd = open_listener(address, found->ai_addr, found->ai_addrlen);
  getsockname(fd, found->ai_addr, &found->ai_addrlen);
  // Both families keep the port in the same place.
  address.port = ntohs(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_port);
  return {fd, address};
}

}  // namespace

Listening listen_on(const std::string& text) {
  const auto address = parse_address(text);
  return address.is_unix() ? listen_on_path(address) : listen_on_port(address);
}

}  // namespace sidestep::sample
