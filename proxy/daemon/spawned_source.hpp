#pragma once

#include <memory>
#include <string>
#include <vector>

#include "daemon/instance.hpp"
#include "daemon/pool.hpp"

namespace sidestep::daemon {

// The backends that a pool's `spawn` starts. Each is a slot, `<pool>-<number>`, which instances
// fill in turn. The balancer knows only the slot, so sticky users keep it whatever its port.
//
// Events only change state. `advance` then compares what runs with what should, and takes the next
// step: it fills empty slots all at once, and replaces outdated instances one by one.
class SpawnedSource final : public Source {
 public:
  explicit SpawnedSource(Pool& pool);

  void configure() override;
  Startup startup() const override;
  void restart(const Restarted& done) override;
  void stop() override;
  bool has_stopped() const override;

 private:
  struct Slot {
    std::shared_ptr<transport::Backend> backend;
    std::unique_ptr<Instance> serving;
    std::unique_ptr<Instance> starting;
    bool tried = false;  // Some instance has become ready here, or failed to.
    base::Duration back_off{};
    base::Time start_at{};
  };

  void resize(size_t count);
  void advance_soon() { timer_.start({}); }
  void advance();
  void take_stock(Slot& slot);
  void start_in(Slot& slot);
  void promote(Slot& slot);
  void lose(Slot& slot, std::unique_ptr<Instance>& instance);
  void point_at(Slot& slot, const Instance* instance);
  void retire(std::unique_ptr<Instance>& instance);
  bool is_outdated(const Instance& instance) const;
  void begin_replacing();
  void continue_replacing();
  void end_replacing(const std::string& failure);
  base::Time now() const { return pool_.surroundings.main.refresh(); }

  Pool& pool_;
  core::SpawnSettings settings_;  // A copy, since a reload may take `spawn` from the pool.
  std::vector<Slot> slots_;
  std::vector<std::unique_ptr<Instance>> leaving_;
  bool stopping_ = false;
  std::string cannot_start_;
  std::string first_failure_;

  bool replacing_ = false;
  base::Time replacing_since_{};
  base::Time restart_asked_{};  // Instances from before then are outdated.
  std::vector<Restarted> waiting_;
  net::Timer timer_;
};

}  // namespace sidestep::daemon
