#include "base/agenda.hpp"

#include <algorithm>

namespace sidestep::base {

void Agenda::file(Deadline& deadline) {
  // An empty wheel has not been turning.
  if (next_tick_ == no_tick) turned_ = tick_at(now_);
  const int64_t horizon = turned_ + std::ssize(wheel_);
  const int64_t tick = std::clamp(tick_at(deadline.due_) + 1, turned_ + 1, horizon);
  deadline.unlink();
  slot(tick).push_back(deadline);
  next_tick_ = std::min(next_tick_, tick);
}

void Agenda::run_deadlines() {
  const int64_t current = tick_at(now_);
  if (current < next_tick_) return;
  List<Deadline> ripe;
  const int64_t last = std::min(current, turned_ + std::ssize(wheel_));
  for (int64_t tick = next_tick_; tick <= last; ++tick) ripe.splice(ripe.end(), slot(tick));
  turned_ = current;
  next_tick_ = no_tick;
  for (int64_t tick = current + 1; tick <= current + std::ssize(wheel_); ++tick) {
    if (slot(tick).empty()) continue;
    next_tick_ = tick;
    break;
  }
  while (!ripe.empty()) {
    Deadline& deadline = ripe.front();
    ripe.pop_front();
    if (deadline.due_ <= now_) {
      deadline.expired();
    } else {
      file(deadline);
    }
  }
}

void Agenda::run_tasks() {
  while (!tasks_.empty() || !garbage_.empty()) {
    if (tasks_.empty()) {
      // A destructor may dispose of more.
      const auto object = std::move(garbage_.back());
      garbage_.pop_back();
    } else {
      Task& task = tasks_.front();
      tasks_.pop_front();
      task.run();
    }
  }
}

void Agenda::wake(Wakeup& wakeup) {
  const std::lock_guard lock(wakeups_mutex_);
  if (wakeup.pending_.exchange(true)) return;
  if (wakeups_.empty()) interrupt();
  wakeups_.push_back(wakeup);
}

void Agenda::forget(Wakeup& wakeup) {
  if (!wakeup.pending_) return;
  const std::lock_guard lock(wakeups_mutex_);
  wakeup.unlink();
  wakeup.pending_ = false;
}

void Agenda::run_wakeups() {
  for (std::unique_lock lock(wakeups_mutex_); !wakeups_.empty(); lock.lock()) {
    Wakeup& wakeup = wakeups_.front();
    wakeups_.pop_front();
    wakeup.pending_ = false;
    lock.unlock();
    wakeup.woken();
  }
}

}  // namespace sidestep::base
