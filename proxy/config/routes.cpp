#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "config/addresses.hpp"
#include "config/http_parts.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"
#include "core/path.hpp"
#include "core/router.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_prefix = 1024;
constexpr size_t max_methods = 16;

std::string read_prefix(const Value& value) {
  const auto& prefix = value.text("a path");
  if (!prefix.starts_with('/')) value.expected("a path that starts with /");
  if (prefix.size() > max_prefix || base::printable(prefix) != prefix) {
    value.expected(fmt::format("one line of up to {} bytes", max_prefix));
  }
  if (prefix.find('*') != prefix.npos)
    value.expected("a path without *, as it covers all below it");
  std::string scratch;
  const bool climbs =
      (std::string(core::normalise_path_keeping_parents(prefix, scratch)) + '/').find("/../") !=
      prefix.npos;
  if (climbs || prefix.find_first_of("?#;") != prefix.npos)
    value.expected("a path without ?, #, ; or ..");
  return prefix;
}

std::vector<std::string> read_methods(const Value& value) {
  if (value.items().size() > max_methods) value.fail(fmt::format("more than {}", max_methods));
  return each(read_method)(value);
}

core::Match read_match(const Value& value) {
  core::Match match;
  Fields::of(value, [&](Fields& fields) {
    fields.read("host", match.hosts, each(read_host_pattern));
    fields.read("path_prefix", match.path_prefix, read_prefix);
    fields.read("methods", match.methods, read_methods);
  });
  return match;
}

core::RateLimit read_rate_limit(const Value& value) {
  constexpr Between read_count{1, 1'000'000'000};
  core::RateLimit limit;
  Fields::of(value, [&](Fields& fields) {
    fields.read("requests", limit.requests, read_count);
    fields.read("per", limit.per, read_duration);
    limit.burst = limit.requests;
    fields.read("burst", limit.burst, read_count);
    fields.read("by", limit.by, read_rate_key);
    fields.require("requests");
  });
  return limit;
}

balance::Blocking read_blocking(const Value& value) {
  return read_switch(value) ? balance::Blocking::yes : balance::Blocking::no;
}

void read_request_timeouts(Fields& fields, core::Timeouts& timeouts) {
  fields.read("response", timeouts.response, read_duration);
  fields.read("silence", timeouts.silence, read_duration);
  fields.read("tunnel", timeouts.tunnel, read_duration);
}

// What only a route to a pool can have.
void read_forwarding(Fields& fields, core::RouteSettings& route) {
  fields.read("rescue", route.rescue, read_switch);
  fields.read("blocking", route.blocking, read_blocking);
  fields.read("request_headers", route.request_headers, read_request_edits);
  fields.with("timeouts", [&](const Value& value) {
    Fields::of(value, [&](Fields& own) { read_request_timeouts(own, route.timeouts); });
  });
  if (!fields.has("pool") && (fields.has("redirect") || fields.has("respond"))) {
    fields.forbid({"rescue", "blocking", "request_headers", "timeouts"},
                  "only a route to a pool can have this");
  }
}

void check_against_match(const Fields& fields, const core::RouteSettings& route) {
  if (route.strip_prefix && route.match.path_prefix.empty()) {
    fields.forbid({"strip_prefix"}, "needs match.path_prefix");
  }
  const auto& methods = route.match.methods;
  const auto can_be_rescued = [](const auto& method) {
    return method == "GET" || method == "HEAD";
  };
  if (route.rescue && !methods.empty() && std::ranges::none_of(methods, can_be_rescued)) {
    fields.forbid({"rescue"}, "only GET and HEAD are rescued, and this route takes neither");
  }
}

void read_route(Fields& fields, core::RouteSettings& route) {
  const bool match_known = fields.read("match", route.match, read_match);
  fields.read("redirect", route.redirect, read_redirect);
  fields.read("respond", route.respond, read_respond);
  fields.require_one_of({"pool", "redirect", "respond"});
  read_forwarding(fields, route);
  fields.read("strip_prefix", route.strip_prefix, read_switch);
  if (fields.has("respond")) fields.forbid({"strip_prefix"}, "has no effect on a fixed response");
  fields.read("response_headers", route.response_headers, read_response_edits);
  fields.read("allow", route.allow, each(read_network));
  fields.read("max_body", route.max_body, read_size);
  fields.read("rate_limit", route.rate_limit, read_rate_limit);
  fields.read("error_pages", route.error_pages, read_error_pages);
  if (match_known) check_against_match(fields, route);
}

void check_pool_exists(const Value& name, Names sorted_pools) {
  if (std::ranges::binary_search(sorted_pools, std::string_view(name.text()))) return;
  name.report(fmt::format(
      "there is no pool {}; {}", quote(name.text()),
      sorted_pools.empty() ? "add it under pools" : suggestion(name.text(), sorted_pools)));
}

struct WrittenRoute {
  core::Match match;
  Value value;
  bool plain_only;  // `redirect: https` passes over requests that came by TLS.
};

// Reports the routes with the given `plain_only` whose requests all go to earlier ones.
void report_hidden(const std::vector<WrittenRoute>& routes, bool plain_only) {
  std::vector<core::Match> matches;
  matches.reserve(routes.size());
  for (const auto& route : routes) matches.push_back(route.match);
  const core::Router router(matches);
  for (size_t i = 0; i < routes.size(); ++i) {
    const size_t last = router.last_to_cover(matches[i]).value_or(i);
    if (routes[i].plain_only != plain_only || last == i) continue;
    routes[i].value.report(fmt::format(
        "this route can never match, as the first match wins; move it above the route on line {}",
        routes[last].value.place().line));
  }
}

void check_reachable(std::vector<WrittenRoute> routes) {
  if (std::ranges::any_of(routes, &WrittenRoute::plain_only)) report_hidden(routes, true);
  std::erase_if(routes, std::mem_fn(&WrittenRoute::plain_only));
  report_hidden(routes, false);
}

}  // namespace

core::Timeouts read_timeouts(const Value& value) {
  core::Timeouts timeouts;
  Fields::of(value, [&](Fields& fields) {
    read_request_timeouts(fields, timeouts);
    fields.read("connect", timeouts.connect, read_duration);
    fields.read("request_head", timeouts.request_head, read_duration);
    fields.read("keep_alive", timeouts.keep_alive, read_duration);
    fields.read("drain", timeouts.drain, read_duration_or_zero);
  });
  return timeouts;
}

std::vector<core::RouteSettings> read_routes(const Value& value, const core::Timeouts& timeouts,
                                             const std::vector<core::PoolSettings>* pools) {
  std::vector<std::string_view> pool_names;
  if (pools != nullptr) {
    for (const auto& pool : *pools) pool_names.emplace_back(pool.name);
    std::ranges::sort(pool_names);
  }
  std::vector<core::RouteSettings> routes;
  std::vector<WrittenRoute> sound;
  value.for_each_item([&](const Value& item) {
    auto& route = routes.emplace_back(core::RouteSettings{.timeouts = timeouts});
    std::optional<Value> pool;
    const bool is_sound = Fields::of(item, [&](Fields& fields) {
      fields.with("pool", [&](const Value& name) {
        route.pool = name.text("a pool's name");
        pool = name;
      });
      read_route(fields, route);
    });
    if (pool && pools != nullptr) check_pool_exists(*pool, pool_names);
    // A route with a mistake may seem to match more than was meant.
    if (is_sound)
      sound.push_back({route.match, item, route.redirect && route.redirect->to == "https"});
  });
  check_reachable(std::move(sound));
  return routes;
}

}  // namespace sidestep::config
