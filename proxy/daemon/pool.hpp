#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "daemon/names.hpp"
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

// The TLS contexts for one config's backends, made before the config is put to use.
class BackendContexts {
 public:
  // Throws if a file cannot be used.
  explicit BackendContexts(const std::vector<core::PoolSettings>& pools);
  std::shared_ptr<const net::TlsContext> find(const base::BackendTls& settings) const;

 private:
  std::vector<std::pair<base::BackendTls, std::shared_ptr<const net::TlsContext>>> contexts_;
};

// Where a pool's backends come from. It tells the pool through `Pool::set_members`.
class Source {
 public:
  struct Startup {
    bool pending = false;    // Some backend has neither become ready yet nor failed to.
    bool resolving = false;  // Some name has had no answer yet.
    std::string error;       // Why it never can, such as a missing command.
    std::string failure;     // What became of the first backend that did not come up.
  };
  // `failure` is empty on success.
  using Restarted = std::function<void(const std::string& failure)>;

  virtual ~Source() = default;
  // The pool has its first settings, or new ones. Must not throw.
  virtual void configure() = 0;
  // Some name's addresses have changed.
  virtual void names_changed() {}
  virtual Startup startup() const { return {}; }
  // Replaces spawned instances one by one, and stops at the first new one that is not healthy.
  // `done` fires exactly once.
  virtual void restart(const Restarted& done) { done("the pool has no spawned instances"); }
  // No request is using its backends any more: let them go. May be called again.
  virtual void stop() {}
  virtual bool has_stopped() const { return true; }
};

// One pool on the main thread, from the config that first names it to the last.
class Pool {
 public:
  Pool(const Surroundings& surroundings, const std::string& name);

  // Whether the pool spawns its backends or lists them stays as it is at first.
  void configure(const core::PoolSettings& settings, const core::Timeouts& timeouts,
                 std::shared_ptr<const BackendContexts> contexts);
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
  transport::Watcher watcher_;
  std::unique_ptr<Source> source_;
};

}  // namespace sidestep::daemon
