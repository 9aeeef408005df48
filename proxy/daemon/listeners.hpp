#pragma once

#include <memory>
#include <vector>

#include "config/config.hpp"
#include "transport/fleet.hpp"

namespace sidestep::daemon {

// One config's listening sockets. A socket closes with the last Listeners that has it.
class Listeners {
 public:
  struct Socket {
    base::Address configured;
    base::Address bound;  // Differs where the port was 0, or the host a name.
    base::Descriptor descriptor;
  };

  Listeners() = default;
  // Shares the sockets of `before` whose addresses stay, and binds the rest. Throws with the cause.
  Listeners(const std::vector<config::Listener>& settings, const Listeners& before);

  const std::vector<std::shared_ptr<Socket>>& sockets() const { return sockets_; }
  const std::vector<transport::Fleet::Door>& doors() const { return doors_; }
  // Of the first TLS listener, or 0.
  uint16_t https_port() const;
  void log_changes_since(const Listeners& before) const;

 private:
  bool has(const std::shared_ptr<Socket>& socket) const;

  std::vector<std::shared_ptr<Socket>> sockets_;
  std::vector<transport::Fleet::Door> doors_;  // In the same order.
};

}  // namespace sidestep::daemon
