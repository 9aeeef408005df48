#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/list.hpp"
#include "base/time.hpp"

namespace sidestep::base {

// Can be handed to `Agenda::dispose`, so that nothing is destroyed inside its own callback.
class Disposable {
 public:
  Disposable() = default;
  Disposable(const Disposable&) = delete;
  virtual ~Disposable() = default;
};

// Work that runs once the current round of events is over, however often it was asked for.
class Task : public Disposable, public Link<Task> {
 public:
  virtual void run() = 0;
};

// A time-out. It is cheap to set, and fires up to `Agenda::grain` late.
class Deadline : public Link<Deadline> {
 public:
  virtual void expired() = 0;
  void cancel() { unlink(); }
  Time due() const { return due_; }

 protected:
  ~Deadline() = default;

 private:
  friend class Agenda;
  Time due_;
};

// Lets another thread ask for a call on the owner's thread.
class Wakeup : public Link<Wakeup> {
 public:
  virtual void woken() = 0;

 protected:
  ~Wakeup() = default;

 private:
  friend class Agenda;
  std::atomic<bool> pending_ = false;
};

// One thread's clock and the work that it has put off. The event loop drives it.
class Agenda {
 public:
  static constexpr Duration grain = std::chrono::milliseconds(16);

  explicit Agenda(Time now) : now_(now), turned_(tick_at(now)) {}
  virtual ~Agenda() = default;

  // The time of the current event, give or take the few before it.
  Time now() const { return now_; }

  void defer(Task& task) {
    if (!task.is_linked()) tasks_.push_back(task);
  }
  // Takes ownership, and deletes the object once the tasks have run.
  void dispose(Disposable* object) { garbage_.emplace_back(object); }

  void set(Deadline& deadline, Duration after) {
    // A deadline that only moves later stays in its slot, and is moved when that slot comes up.
    const bool stays = deadline.is_linked() && now_ + after >= deadline.due_;
    deadline.due_ = now_ + after;
    if (!stays) file(deadline);
  }

  // The one call that any thread may make.
  void wake(Wakeup& wakeup);
  // The owner calls it once no further `wake` can come, before the wakeup is destroyed.
  void forget(Wakeup& wakeup);

 protected:
  // Has the agenda's thread call `run_wakeups` soon.
  virtual void interrupt() = 0;

  void set_now(Time now) { now_ = now; }
  void run_wakeups();
  void run_deadlines();
  void run_tasks();
  Time next_deadline() const { return next_tick_ == no_tick ? never : Time(next_tick_ * grain); }

 private:
  static constexpr int64_t no_tick = INT64_MAX;
  static int64_t tick_at(Time time) { return time.time_since_epoch() / grain; }
  List<Deadline>& slot(int64_t tick) { return wheel_[static_cast<size_t>(tick) % wheel_.size()]; }
  void file(Deadline& deadline);

  Time now_;
  List<Task> tasks_;
  std::vector<std::unique_ptr<Disposable>> garbage_;

  std::array<List<Deadline>, 1024> wheel_;
  int64_t turned_;  // The last tick whose slot was emptied.
  int64_t next_tick_ = no_tick;

  std::mutex wakeups_mutex_;
  List<Wakeup> wakeups_;
};

}  // namespace sidestep::base
