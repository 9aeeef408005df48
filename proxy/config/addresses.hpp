#pragma once

#include <string>

#include "base/address.hpp"
#include "config/value.hpp"

// Readers of addresses, host names and address ranges.
namespace sidestep::config {

struct BackendAddress {
  enum class Scheme : uint8_t { none, http, https };
  base::Address address;
  Scheme scheme = Scheme::none;
};

// A port without a host is on `default_host`.
base::Address read_listen_address(const Value& value, std::string_view default_host);
BackendAddress read_backend_address(const Value& value);
base::Address read_dns_server(const Value& value);
base::Network read_network(const Value& value);

// A name or IP address as it stands in `Host`, in lower case and without a final dot.
std::string read_host(const Value& value);
// The same, or `*.` and a name.
std::string read_host_pattern(const Value& value);

}  // namespace sidestep::config
