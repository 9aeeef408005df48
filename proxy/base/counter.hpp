#pragma once

#include <atomic>
#include <cstdint>

namespace sidestep::base {

// Written by one thread and read by any, so counting needs no locked instruction.
class Counter {
 public:
  void add(uint64_t amount = 1) { value_.store(get() + amount, std::memory_order_relaxed); }
  uint64_t get() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<uint64_t> value_{0};
};

}  // namespace sidestep::base
