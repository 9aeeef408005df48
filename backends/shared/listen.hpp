#pragma once

#include <string>

#include "base/address.hpp"

namespace sidestep::sample {

struct Listening {
  int socket;
  base::Address address;  // With the real port, if 0 was asked for.
};

// `text` is `host:port`, `unix:/path`, or a port of the host in HOST (else of 127.0.0.1).
// Throws with the reason.
Listening listen_on(const std::string& text);

}  // namespace sidestep::sample
