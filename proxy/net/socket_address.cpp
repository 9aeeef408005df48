#include "net/socket_address.hpp"

#include <netinet/in.h>
#include <sys/un.h>

#include <cstring>
#include <stdexcept>

namespace sidestep::net {
namespace {

template <typename Form>
SocketAddress from_form(const Form& form) {
  SocketAddress address{.size = sizeof(form)};
  std::memcpy(&address.storage, &form, sizeof(form));
  return address;
}

template <typename Form>
Form to_form(const SocketAddress& address) {
  Form form;
  std::memcpy(&form, &address.storage, sizeof(form));
  return form;
}

}  // namespace

SocketAddress SocketAddress::from_ip(const base::Ip& ip, uint16_t port) {
  if (ip.is_v4()) {
    sockaddr_in form{.sin_family = AF_INET, .sin_port = htons(port)};
    std::memcpy(&form.sin_addr, &ip.bytes[12], sizeof(form.sin_addr));
    return from_form(form);
  }
  sockaddr_in6 form{.sin6_family = AF_INET6, .sin6_port = htons(port)};
  std::memcpy(&form.sin6_addr, ip.bytes.data(), sizeof(form.sin6_addr));
  return from_form(form);
}

SocketAddress SocketAddress::from_path(const std::string& path) {
  sockaddr_un form{.sun_family = AF_UNIX};
  if (path.size() >= sizeof(form.sun_path)) {
    throw std::runtime_error("the socket path " + path + " is longer than 107 bytes");
  }
  path.copy(form.sun_path, path.size());
  return from_form(form);
}

SocketAddress SocketAddress::of(int fd) {
  SocketAddress address;
  getsockname(fd, address.get(), &address.size);
  return address;
}

base::Ip SocketAddress::ip() const {
  base::Ip ip;
  if (family() == AF_INET6) {
    const in6_addr v6 = to_form<sockaddr_in6>(*this).sin6_addr;
    std::memcpy(ip.bytes.data(), &v6, ip.bytes.size());
    return ip;
  }
  const in_addr v4 =
      family() == AF_INET ? to_form<sockaddr_in>(*this).sin_addr : in_addr{htonl(INADDR_LOOPBACK)};
  return base::Ip::from_v4(&v4);
}

base::Address SocketAddress::address() const {
  if (family() == AF_UNIX) {
    const auto form = to_form<sockaddr_un>(*this);
    return {.path = std::string(form.sun_path, strnlen(form.sun_path, sizeof(form.sun_path)))};
  }
  // The port has the same place in both families.
  return {.host = ip().text(), .port = ntohs(to_form<sockaddr_in>(*this).sin_port)};
}

}  // namespace sidestep::net
