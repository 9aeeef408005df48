#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "daemon/pool.hpp"
#include "daemon/vitals.hpp"
#include "net/child_process.hpp"

namespace sidestep::daemon {

// Whether an instance would be started in the same way under both.
bool start_alike(const core::SpawnSettings& one, const core::SpawnSettings& other);

// One run of a pool's command, on a port of its own, from its start until nothing of it is left.
// Destroying it kills it.
class Instance {
 public:
  enum class State : uint8_t { starting, ready, leaving, gone };

  // It is ready after `passes` checks in a row. `changed` fires whenever the state changes by
  // itself, and must not destroy this object.
  Instance(Pool& pool, const std::string& name, const core::SpawnSettings& settings,
           unsigned passes, std::function<void()> changed);
  ~Instance();

  State state() const { return state_; }
  // Why it is gone, as a phrase that follows its name.
  const std::string& fate() const { return fate_; }
  bool could_not_start() const { return state_ == State::gone && pid() == 0; }
  pid_t pid() const { return process_ ? process_->pid() : 0; }
  base::Time started() const { return started_; }
  transport::Way way() const;

  // Whether it was started as `settings` would start it.
  bool matches(const core::SpawnSettings& settings) const {
    return start_alike(settings, settings_);
  }
  void set_limits(const core::SpawnSettings& settings);
  // Requests were sent here by `destination`, which takes no new ones.
  void add_old_destination(std::weak_ptr<transport::Destination> destination);
  // Stops it once no connection to it is left, or at the drain deadline.
  void retire();
  // SIGTERM, and SIGKILL if it lingers.
  void stop();

 private:
  void become_ready_if_known();
  void become(State state);
  void give_up(const std::string& why);
  void ended(const std::string& how);
  void continue_leaving();

  Pool& pool_;
  const std::string name_;
  const core::SpawnSettings settings_;
  const std::function<void()> changed_;
  const base::Time started_;
  State state_ = State::starting;
  std::string fate_;
  uint16_t port_ = 0;
  std::optional<net::ChildProcess> process_;
  std::optional<Vitals> vitals_;
  std::vector<std::weak_ptr<transport::Destination>> old_destinations_;
  base::Time drain_deadline_ = base::never;
  bool passed_checks_ = false;
  bool terminated_ = false;
  net::Timer leave_timer_;
};

}  // namespace sidestep::daemon
