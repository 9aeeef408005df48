#include "observe/history.hpp"

#include <fmt/format.h>

namespace sidestep::observe {

void History::add(const Reading& reading, base::Time now) {
  if (last_time_ < now) {
    Totals all;
    for (const auto& [name, totals] : reading) {
      const Totals change = totals.since(last_[name]);
      all.add(change);
      if (!name.empty()) append(name, change, now);
    }
    append("", all, now);
  }
  std::erase_if(series_, [&](const auto& series) {
    return !series.first.empty() && !reading.contains(series.first);
  });
  last_ = reading;
  last_time_ = now;
}

void History::append(const std::string& name, const Totals& change, base::Time now) {
  const auto rate = [seconds = base::seconds(now - last_time_)](uint64_t count) {
    return static_cast<float>(static_cast<double>(count) / seconds);
  };
  auto& points = series_[name];
  if (points.size() == length) points.pop_front();
  points.push_back({now, rate(change.requests()), rate(change.client_errors()),
                    rate(change.server_errors()), static_cast<float>(change.mean()),
                    static_cast<float>(change.quantile(0.99))});
}

std::string History::json(const std::string& pool, base::Time now) const {
  const auto found = series_.find(pool);
  if (found == series_.end()) return "[]";
  std::string text;
  for (const Point& point : found->second) {
    text += text.empty() ? '[' : ',';
    fmt::format_to(std::back_inserter(text),
                   R"({{"age":{:.2f},"requests":{:.1f},"client_errors":{:.1f},)"
                   R"("server_errors":{:.1f},"mean":{:.6f},"p99":{:.6f}}})",
                   base::seconds(now - point.time), point.requests, point.client_errors,
                   point.server_errors, point.mean, point.p99);
  }
  return text + ']';
}

}  // namespace sidestep::observe
