#pragma once

#include <memory>
#include <vector>

#include "config/config.hpp"
#include "daemon/sockets.hpp"
#include "transport/fleet.hpp"

namespace sidestep::daemon {

// One config's listening sockets. A socket closes with the last Listeners that has it.
class Listeners {
 public:
  Listeners() = default;
  // Shares the sockets of `before` whose addresses stay, and binds the rest. Throws with the cause.
  Listeners(const std::vector<config::Listener>& settings, const Listeners& before,
            Sockets& source);

  const std::vector<transport::Fleet::Door>& doors() const { return doors_; }
  // Of the first TLS listener, or 0.
  uint16_t https_port() const;
  void log_changes_since(const Listeners& before) const;

 private:
  bool has(const Sockets::Shared& socket) const;

  std::vector<Sockets::Shared> sockets_;
  std::vector<transport::Fleet::Door> doors_;  // In the same order.
};

}  // namespace sidestep::daemon
