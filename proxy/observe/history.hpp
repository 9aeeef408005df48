#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "observe/totals.hpp"

namespace sidestep::observe {

// The last few minutes of traffic, so that the dashboard's charts are full when it is opened.
class History {
 public:
  static constexpr base::Duration step = std::chrono::seconds(1);
  static constexpr size_t length = 300;

  // By pool. Requests that reached none are under the empty name.
  using Reading = std::map<std::string, Totals>;

  // Called once for each step. A pool that is missing is forgotten.
  void add(const Reading& reading, base::Time now);
  // The points of one pool, or of all traffic for an empty name, oldest first.
  std::string json(const std::string& pool, base::Time now) const;

 private:
  struct Point {
    base::Time time;
    float requests;  // These three are for each second.
    float client_errors;
    float server_errors;
    float mean;
    float p99;
  };

  void append(const std::string& name, const Totals& change, base::Time now);

  Reading last_;
  base::Time last_time_ = base::never;
  std::map<std::string, std::deque<Point>> series_;
};

}  // namespace sidestep::observe
