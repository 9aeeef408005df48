#pragma once

#include <sys/socket.h>

#include <string>

#include "base/address.hpp"

namespace sidestep::net {

// An address in the kernel's form.
struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  static SocketAddress from_ip(const base::Ip& ip, uint16_t port);
  // Throws if the path is too long.
  static SocketAddress from_path(const std::string& path);
  // Where a socket is bound.
  static SocketAddress of(int fd);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  int family() const { return storage.ss_family; }
  // 127.0.0.1 for a Unix socket.
  base::Ip ip() const;
  base::Address address() const;
  bool operator==(const SocketAddress& other) const { return address() == other.address(); }
};

}  // namespace sidestep::net
