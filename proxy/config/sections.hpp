#pragma once

#include <optional>
#include <vector>

#include "config/config.hpp"
#include "config/value.hpp"

// Readers of the config's larger parts. Each group has a file of its own.
namespace sidestep::config {

// tls.cpp
base::ListenerTls read_listener_tls(const Value& value);
std::optional<base::BackendTls> read_backend_tls(const Value& value);

// listeners.cpp
std::vector<Listener> read_listeners(const Value& value);
std::optional<Dashboard> read_dashboard(const Value& value, const std::vector<Listener>& listeners);

// backends.cpp
struct PoolTls {
  bool stated = false;  // `tls: false` is not the same as saying nothing.
  std::optional<base::BackendTls> settings;
};
std::vector<core::BackendSettings> read_backends(const Value& value, const PoolTls& tls);
core::SpawnSettings read_spawn(const Value& value);
std::vector<std::string> read_command(const Value& value);
unsigned read_instances(const Value& value);

// pools.cpp
// A pool with mistakes is returned too, so that routes to it are not blamed as well.
std::vector<core::PoolSettings> read_pools(const Value& value);
core::PoolSettings default_pool(std::string_view name);
balance::Policy read_policy(const Value& value);

// routes.cpp
// `pools` is null if they could not be read.
std::vector<core::RouteSettings> read_routes(const Value& value, const core::Timeouts& timeouts,
                                             const std::vector<core::PoolSettings>* pools);
core::Timeouts read_timeouts(const Value& value);

// answers.cpp
core::Redirect read_redirect(const Value& value);
core::FixedResponse read_respond(const Value& value);
std::map<unsigned, core::Page> read_error_pages(const Value& value);

}  // namespace sidestep::config
