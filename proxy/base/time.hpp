#pragma once

#include <chrono>

namespace sidestep::base {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

inline constexpr Time never = Time::max();

inline double seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace sidestep::base
