#pragma once

#include <fmt/core.h>

#include <string_view>

namespace sidestep::base {

// Writes one line of the daemon's own log to standard error. It may wait, so workers never log.
void log_line(std::string_view line);

template <typename... Args>
void log(fmt::format_string<Args...> format, Args&&... args) {
  log_line(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sidestep::base
