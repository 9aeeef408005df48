#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/address.hpp"

namespace sidestep::transport {

// The header of HAProxy's PROXY protocol, version 1 or 2.
struct ProxyHeader {
  enum class State : uint8_t { incomplete, invalid, complete };

  State state = State::invalid;
  size_t size = 0;
  std::optional<base::Ip> client;  // None where the balancer speaks for itself.

  static ProxyHeader parse(std::string_view bytes);
};

}  // namespace sidestep::transport
