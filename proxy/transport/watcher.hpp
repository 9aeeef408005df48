#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "core/plan.hpp"
#include "transport/query.hpp"
#include "transport/worker.hpp"

namespace sidestep::transport {

// Does a pool's chores on the main thread: its ticks, probes, checks and log lines.
class Watcher final : base::Wakeup {
 public:
  Watcher(Worker& main, const std::string& name, size_t workers);
  // No request may be using the pool any more.
  ~Watcher();

  // Hands the settings and members to the balancer, and watches just those members.
  void configure(const core::PoolSettings& settings, const std::vector<balance::Member>& members);

  const std::shared_ptr<core::PoolState>& pool() const { return pool_; }

 private:
  // One backend's check and probes.
  struct Watched final : base::Deadline {
    Watched(Watcher& watcher, const std::shared_ptr<Backend>& backend);
    void expired() override;
    void checked(const Query::Result& result);
    void probed(const Query::Result& result);

    Watcher& watcher;
    Query check;
    Query probe;
    Query second_probe;  // On another connection, to find another process behind the same port.
  };

  void woken() override { tick(); }
  void tick();
  void schedule_check(Watched& watched, double least_share, double most_share);

  Worker& main_;
  base::Random random_;
  net::Timer timer_;
  const std::shared_ptr<core::PoolState> pool_;
  core::CheckSettings health_;
  std::shared_ptr<const Query::Request> check_request_;
  std::shared_ptr<const Query::Request> probe_request_;
  std::unordered_map<const balance::Target*, std::unique_ptr<Watched>> watched_;
  balance::Chores chores_;
};

}  // namespace sidestep::transport
