#include "harness/wait.hpp"

#include <thread>

namespace harness {

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

uint64_t settled(const std::function<uint64_t()>& progress) {
  for (uint64_t before = progress();;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    const uint64_t now = progress();
    if (now == before) return now;
    before = now;
  }
}

}  // namespace harness
