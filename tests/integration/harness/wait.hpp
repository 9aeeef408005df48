#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace harness {

// Only a failing test waits this long.
inline constexpr std::chrono::seconds patience{20};

// Whether `condition` came true in time.
[[nodiscard]] bool eventually(const std::function<bool()>& condition);

// The value of `progress` once it has stopped changing, as when backpressure has set in.
uint64_t settled(const std::function<uint64_t()>& progress);

}  // namespace harness
