#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "daemon/backend_contexts.hpp"
#include "daemon/names.hpp"
#include "daemon/source.hpp"
#include "transport/fleet.hpp"
#include "transport/watcher.hpp"

namespace sidestep::daemon {

// What the daemon lends to its pools.
struct Surroundings {
  transport::Worker& main;
  transport::Fleet& fleet;
  Names& names;
  const std::string& secret;
};

// One pool on the main thread, from the config that first names it to the last.
class Pool {
 public:
  Pool(const Surroundings& surroundings, const std::string& name);

  // Whether the pool spawns its backends or lists them stays as it is at first.
  void configure(const core::PoolSettings& settings, const core::Timeouts& timeouts,
                 std::shared_ptr<const BackendContexts> contexts);
  // A drain is held by name, so it outlasts an address's absence from DNS. False if the
  // name is unknown.
  bool set_drained(const std::string& backend, bool drained);
  // Whether any request is queued or in flight, or any tunnel open.
  bool is_busy() const;

  const std::shared_ptr<core::PoolState>& state() const { return watcher_.pool(); }
  balance::Pool& balancer() const { return state()->balancer; }
  const core::PoolSettings& settings() const { return settings_; }
  const core::Timeouts& timeouts() const { return timeouts_; }
  const std::vector<balance::Member>& members() const { return members_; }
  Source& source() const { return *source_; }

  // For sources. A backend keeps its health, load and sticky users for as long as the same object
  // is a member, wherever it moves to.
  std::shared_ptr<transport::Backend> make_backend(const std::string& name) const;
  transport::Way make_way(const core::BackendSettings& backend,
                          std::vector<net::SocketAddress> addresses) const;
  void set_members(std::vector<balance::Member> members);

  const Surroundings surroundings;

 private:
  core::PoolSettings settings_;
  core::Timeouts timeouts_;
  std::shared_ptr<const BackendContexts> contexts_;
  std::vector<balance::Member> members_;
  std::set<std::string> drained_;
  transport::Watcher watcher_;
  std::unique_ptr<Source> source_;
};

}  // namespace sidestep::daemon
