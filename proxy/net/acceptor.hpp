#pragma once

#include <functional>

#include "base/address.hpp"
#include "base/descriptor.hpp"
#include "net/loop.hpp"
#include "net/socket_address.hpp"

namespace sidestep::net {

// What `listen_on` binds. A name stands for its first address, IPv4 if it has one.
SocketAddress local_address(const base::Address& address);

// Binds and listens, or throws `cannot listen on <address>: <cause>`. A Unix socket that nobody
// listens on any more is replaced.
base::Descriptor listen_on(const base::Address& address);

// Takes the connections that come to a listening socket, which it does not own.
class Acceptor {
 public:
  using Callback = std::function<void(base::Descriptor, const base::Ip&)>;

  Acceptor(Loop& loop, int fd, Callback accepted);

  // Takes every connection that is already waiting, which closing the socket would reset.
  void take_waiting();

 private:
  bool take_one();
  void take_some();

  int fd_;
  Callback accepted_;
  unsigned batch_ = 1;
  Watch watch_;
  Timer rest_;
};

}  // namespace sidestep::net
