#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "balance/pool.hpp"
#include "base/time.hpp"

namespace sidestep::balance {

// When a pool next needs a tick, and the lines that the tick will hand to the log.
class Ticker {
 public:
  Ticker(std::string pool, std::function<void()> hurry)
      : pool_(std::move(pool)), hurry_(std::move(hurry)) {}

  const std::string& pool() const { return pool_; }

  void tick_by(base::Time when) {
    if (when >= due_) return;
    due_ = when;
    // One call is enough: the tick that it brings says when the next is due.
    if (!std::exchange(awake_, true)) hurry_();
  }

  void say(const std::string& line, base::Time now) {
    log_.push_back("pool " + pool_ + ": " + line);
    tick_by(now);
  }

  // Returns when this tick was due.
  base::Time begin_tick() {
    awake_ = true;
    return due_;
  }

  base::Time end_tick(base::Time next, Chores& chores) {
    for (auto& line : log_) chores.log.push_back(std::move(line));
    log_.clear();
    awake_ = false;
    return due_ = next;
  }

 private:
  std::string pool_;
  std::function<void()> hurry_;
  std::vector<std::string> log_;
  base::Time due_ = base::never;
  bool awake_ = false;
};

}  // namespace sidestep::balance
