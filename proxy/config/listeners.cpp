#include <fmt/core.h>

#include "config/addresses.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_listeners = 1000;

// Whether the system would refuse to bind both.
bool collide(const base::Address& a, const base::Address& b) {
  if (a.is_unix() || b.is_unix()) return a == b;
  if (a.port != b.port || a.port == 0) return false;
  const auto is_v6 = [](const std::string& host) { return host.find(':') != host.npos; };
  const auto is_any = [](const std::string& host) { return host == "0.0.0.0" || host == "::"; };
  return a.host == b.host || (is_v6(a.host) == is_v6(b.host) && (is_any(a.host) || is_any(b.host)));
}

base::Address read_free_address(const Value& value, std::string_view default_host,
                                const std::vector<Listener>& taken) {
  auto address = read_listen_address(value, default_host);
  for (const Listener& other : taken) {
    if (!collide(address, other.address)) continue;
    value.fail(
        fmt::format("{} is taken by the listener on {}", address.text(), other.address.text()));
  }
  return address;
}

}  // namespace

std::vector<Listener> read_listeners(const Value& value) {
  if (value.items().size() > max_listeners) value.fail(fmt::format("more than {}", max_listeners));
  std::vector<Listener> listeners;
  const auto read_address = [&](const Value& address) {
    return read_free_address(address, "0.0.0.0", listeners);
  };
  value.for_each_item([&](const Value& item) {
    Listener listener;
    if (item.is_mapping()) {
      Fields::of(item, [&](Fields& fields) {
        fields.read("address", listener.address, read_address);
        fields.read("tls", listener.tls, read_listener_tls);
        fields.read("proxy_protocol", listener.proxy_protocol, read_switch);
        fields.require("address");
      });
    } else {
      listener.address = read_address(item);
    }
    listeners.push_back(std::move(listener));
  });
  return listeners;
}

std::optional<Dashboard> read_dashboard(const Value& value,
                                        const std::vector<Listener>& listeners) {
  if (as_switch(value) == false) return std::nullopt;
  // It has no password, so it is public only if its address says so.
  const auto read_address = [&](const Value& address) {
    return read_free_address(address, "127.0.0.1", listeners);
  };
  if (!value.is_mapping()) return Dashboard{read_address(value)};
  Dashboard dashboard;
  Fields::of(value, [&](Fields& fields) {
    fields.read("address", dashboard.address, read_address);
    fields.read("hosts", dashboard.hosts, each(read_host));
    fields.require("address");
  });
  return dashboard;
}

}  // namespace sidestep::config
