// A config file. It is either refused in lines that name a place, or fit to run.

#include <algorithm>

#include "base/text.hpp"
#include "config/load.hpp"
#include "fuzz.hpp"

using namespace sidestep;

namespace {

bool loading = false;

void check_headers(const core::Headers& headers) {
  for (const auto& [name, value] : headers) {
    REQUIRE(!name.empty() && name.find_first_of(": \r\n") == name.npos);
    REQUIRE(value.find_first_of(std::string_view("\r\n\0", 3)) == value.npos);
  }
}

void check_route(const core::RouteSettings& route, const config::Config& config) {
  REQUIRE(!route.pool.empty() + route.redirect.has_value() + route.respond.has_value() == 1);
  REQUIRE(route.pool.empty() ||
          std::ranges::count(config.pools, route.pool, &core::PoolSettings::name) == 1);
  REQUIRE(route.timeouts.response.count() > 0 && route.timeouts.silence.count() > 0);
  if (const auto& limit = route.rate_limit) REQUIRE(limit->requests > 0 && limit->burst > 0);
  if (route.redirect) check_headers({{"Location", route.redirect->to}});
  if (route.respond) check_headers({{"Content-Type", route.respond->page.content_type}});
  check_headers(route.request_headers.set);
  check_headers(route.response_headers.set);
}

void check_pool(const core::PoolSettings& pool) {
  REQUIRE(pool.backends.empty() == pool.spawn.has_value());
  for (const auto& backend : pool.backends) {
    REQUIRE(backend.weight > 0 && (backend.address.is_unix() || backend.address.port > 0));
  }
  REQUIRE(pool.health.interval.count() > 0);
  const auto in_request_line = pool.health.path + pool.probe.method + pool.probe.path;
  REQUIRE(in_request_line.find_first_of(" \r\n") == std::string::npos);
  check_headers(pool.health.headers);
  check_headers(pool.probe.headers);
  check_headers({{"Host", pool.health.host}, {"Set-Cookie", pool.sticky_cookie}});
}

}  // namespace

// A config names files. The linker sends those reads here, so that no real file is opened.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" FILE* __real_fopen(const char* path, const char* mode);
extern "C" FILE* __wrap_fopen(const char* path, const char* mode) {
  static char content[] = "enough bytes for a page or for a secret\n";
  // libFuzzer writes the input that failed while a load is under way.
  return loading && *mode == 'r' ? fmemopen(content, sizeof(content) - 1, "r")
                                 : __real_fopen(path, mode);
}
// NOLINTEND(bugprone-reserved-identifier)

FUZZ(input) {
  loading = true;
  try {
    const config::Config config = config::load_text(input, "/fuzz.yaml");
    REQUIRE(!config.listeners.empty() && !config.routes.empty());
    for (const auto& pool : config.pools) check_pool(pool);
    for (const auto& route : config.routes) check_route(route, config);
  } catch (const config::Invalid& invalid) {
    std::string_view lines = invalid.what();
    do {
      const auto line = base::take_until(lines, '\n');
      REQUIRE(line.starts_with("/fuzz.yaml:") && base::printable(line) == line);
    } while (!lines.empty());
  }
  loading = false;
}
