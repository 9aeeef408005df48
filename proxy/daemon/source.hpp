#pragma once

#include <functional>
#include <string>

namespace sidestep::daemon {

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

}  // namespace sidestep::daemon
