#include "harness/wait.hpp"

#include <stdexcept>
#include <thread>
#include <utility>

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
  const auto deadline = std::chrono::steady_clock::now() + 4 * patience;
  uint64_t last = progress();
  for (int alike = 0; alike < 3;) {
    if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("it never settled");
    std::this_thread::sleep_for(std::chrono::milliseconds(80));
    const uint64_t now = progress();
    alike = std::exchange(last, now) == now ? alike + 1 : 0;
  }
  return last;
}

}  // namespace harness
