#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/address.hpp"
#include "base/descriptor.hpp"

namespace sidestep::daemon {

struct ListeningSocket {
  enum class Origin : uint8_t { own, predecessor, systemd };

  ListeningSocket(std::string key, base::Descriptor descriptor, Origin origin);
  // Removes a Unix socket's file, if that is this process's to remove.
  ~ListeningSocket();

  std::string key;  // What it is for, in words that the next process will use too.
  const base::Descriptor descriptor;
  const base::Address bound;  // Differs from the config's if the port was 0, or the host a name.
  const Origin origin;
  bool owns_file = origin == Origin::own;
};

// Every socket that the daemon listens on comes from here, so that an upgrade can pass them all on.
// A socket closes with its last user, except that systemd's are kept for a later config.
class Sockets {
 public:
  using Shared = std::shared_ptr<ListeningSocket>;

  void inherit(std::string key, base::Descriptor descriptor, ListeningSocket::Origin origin);

  // An inherited socket for `address`, or else a new one. `role` tells apart those with port 0.
  // Throws with the cause.
  Shared open(std::string_view role, const base::Address& address);
  // The predecessor's socket with this key, if there is one and it is not in use.
  Shared claim(const std::string& key);
  Shared bind(std::string key, const base::Address& address);
  static std::string key_of(std::string_view role, const base::Address& address);

  // This process is now the daemon: the files are its own, and what it has no use for closes.
  void take_over();
  // Another process is: leave the files to it.
  void hand_over();

  std::vector<Shared> all() const;

 private:
  Shared track(Shared socket);

  std::vector<Shared> inherited_;
  std::vector<std::weak_ptr<ListeningSocket>> all_;
};

}  // namespace sidestep::daemon
