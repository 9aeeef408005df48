#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <string_view>

#include "core/record.hpp"
#include "http/head.hpp"

namespace sidestep::observe {

enum class LogFormat : uint8_t { json, combined };

// Writes times in UTC, working out the date only once for each second.
class LogClock {
 public:
  explicit LogClock(LogFormat format) : format_(format) {}
  LogFormat format() const { return format_; }
  char* put(char* to, const timespec& time);

 private:
  LogFormat format_;
  std::time_t second_ = -1;
  std::array<char, 32> text_{};
  size_t size_ = 0;
};

// One request's line in the access log. It is made on a worker, and so allocates nothing.
class LogLine {
 public:
  LogLine(const http::Head& request, const core::Record& record);

  // The room that `put` needs.
  size_t size_bound() const;
  // Writes the line and its newline in the clock's format, and returns their end.
  char* put(char* to, LogClock& clock, const timespec& time) const;

 private:
  char* put_json(char* to, LogClock& clock, const timespec& time) const;
  char* put_combined(char* to, LogClock& clock, const timespec& time) const;
  std::string_view protocol() const;

  const http::Head& request_;
  const core::Record& record_;
  std::string_view id_;
  std::string_view referer_;
  std::string_view user_agent_;
};

}  // namespace sidestep::observe
