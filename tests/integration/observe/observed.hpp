#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "harness/harness.hpp"

namespace harness {

using Json = nlohmann::json;

inline Strings lines_of(const std::string& text) {
  Strings lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

// A daemon with one backend, a dashboard and an access log.
struct Observed {
  explicit Observed(Config wanted = {}) : config(complete(std::move(wanted))) {}

  Config complete(Config wanted) const {
    wanted.backends.push_back(backend.address());
    wanted.top += "dashboard: '127.0.0.1:0', access_log: access.log";
    return wanted;
  }

  // Reloads with these top-level settings in place of the others.
  void reload_with(const std::string& top) {
    config.top = top;
    daemon.reload(config.yaml());
  }

  Json status() const { return Json::parse(fetch(dashboard, get("/status.json")).body); }

  // The value of the series, or nothing.
  std::string metric(const std::string& series) const {
    for (const std::string& line : lines_of(fetch(dashboard, get("/metrics")).body)) {
      if (line.starts_with(series + ' ')) return line.substr(series.size() + 1);
    }
    return {};
  }

  Strings logged(const std::string& name = "access.log") const {
    return lines_of(read_file(daemon.folder().path(name)));
  }

  // Waits for the line with this number, from 1.
  Json log_line(size_t number, const std::string& name = "access.log") const {
    BOOST_REQUIRE(eventually([&] { return logged(name).size() >= number; }));
    return Json::parse(logged(name)[number - 1]);
  }

  Backend backend;
  Config config;
  Daemon daemon{config};
  std::string dashboard = daemon.process().wait_for("dashboard at http://");
};

}  // namespace harness

// Boost.Test would compare JSON values as collections.
#define CHECK_JSON(value, ...) BOOST_TEST((value).dump() == harness::Json(__VA_ARGS__).dump())
