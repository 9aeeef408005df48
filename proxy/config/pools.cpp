#include <fmt/core.h>

#include <unordered_map>

#include "base/text.hpp"
#include "config/http_parts.hpp"
#include "config/scalars.hpp"
#include "config/sections.hpp"

namespace sidestep::config {
namespace {

constexpr size_t max_pool_name = 64;

std::pair<unsigned, unsigned> read_status_range(const Value& value) {
  constexpr std::string_view what = "a status from 200 to 599, or a range such as 200-299 or 2xx";
  std::string text = base::lower(value.text(what));
  if (text.size() == 3 && text.ends_with("xx")) text = fmt::format("{0}00-{0}99", text[0]);
  const size_t dash = text.find('-');
  const auto first = base::parse_number<unsigned>(base::trim(text.substr(0, dash)));
  const auto last =
      dash == text.npos ? first : base::parse_number<unsigned>(base::trim(text.substr(dash + 1)));
  if (!first || !last || *first < 200 || *first > *last || *last > 599) value.expected(what);
  return {*first, *last};
}

void read_health(const Value& value, core::PoolSettings& pool) {
  core::CheckSettings& health = pool.health;
  if (const auto on = as_switch(value)) {
    health.enabled = *on;
    return;
  }
  if (!value.is_mapping()) value.expected("off, or a mapping such as {path: /health}");
  Fields::of(value, [&](Fields& fields) {
    fields.read("path", health.path, read_target);
    fields.read("host", health.host, read_host_header);
    fields.read("headers", health.headers, read_own_headers);
    fields.read("statuses", health.statuses, each(read_status_range));
    fields.read("interval", health.interval, read_duration);
    fields.read("timeout", health.timeout, read_duration);
    fields.read("rise", pool.balance.rise, Between{1, 1000});
    fields.read("fall", pool.balance.fall, Between{1, 1000});
    // Without a path a check only connects, and these would do nothing.
    if (fields.has("headers") || fields.has("statuses")) fields.require("path");
  });
}

std::string read_probe_method(const Value& value) {
  auto method = read_method(value);
  if (method == "CONNECT") value.fail("a probe cannot open a tunnel");
  return method;
}

core::ProbeSettings read_probe(const Value& value) {
  core::ProbeSettings probe;
  Fields::of(value, [&](Fields& fields) {
    fields.read("method", probe.method, read_probe_method);
    fields.read("path", probe.path, read_target);
    fields.read("headers", probe.headers, read_own_headers);
  });
  return probe;
}

balance::AvoidStalls read_avoid_stalls(const Value& value) {
  using enum balance::AvoidStalls;
  if (const auto state = as_switch(value)) return *state ? on : off;
  return read_choice<balance::AvoidStalls>(value,
                                           {{"true", on}, {"false", off}, {"observe", observe}});
}

core::Protocol read_protocol(const Value& value) {
  using enum core::Protocol;
  return read_choice<core::Protocol>(value, {{"http1", http1}, {"http2", http2}});
}

void read_pool_members(Fields& fields, core::PoolSettings& pool) {
  PoolTls tls;
  tls.stated = fields.read("tls", tls.settings, read_backend_tls) && fields.has("tls");
  fields.with("backends", [&](const Value& list) { pool.backends = read_backends(list, tls); });
  fields.read("spawn", pool.spawn, read_spawn);
  fields.require_one_of({"backends", "spawn"});
  if (pool.spawn && tls.settings)
    fields.forbid({"tls"}, "spawned instances are reached without it");
}

void read_pool_balance(Fields& fields, core::PoolSettings& pool) {
  balance::Settings& settings = pool.balance;
  const bool policy_known = fields.read("policy", settings.policy, read_policy);
  fields.read("hash_by", pool.hash_by, read_hash_key);
  fields.read("sticky_cookie", pool.sticky_cookie, read_token);
  fields.read("avoid_stalls", settings.avoid_stalls, read_avoid_stalls);
  fields.read("max_in_flight", settings.max_in_flight, Between{0, 1'000'000});
  fields.read("queue_size", settings.queue_size, Between{0, 1'000'000});
  fields.read("queue_timeout", settings.queue_timeout, read_duration);
  fields.read("slow_start", settings.slow_start, read_duration_or_zero);
  if (!policy_known) return;
  if (settings.policy != balance::Policy::hash) fields.forbid({"hash_by"}, "needs policy: hash");
  if (settings.policy != balance::Policy::sticky)
    fields.forbid({"sticky_cookie"}, "needs policy: sticky");
}

void read_pool(const Value& value, core::PoolSettings& pool) {
  // The name goes into a cookie's name, metric labels and commands.
  if (pool.name.size() > max_pool_name || !is_word(pool.name, "-_.")) {
    value.key().report(fmt::format("a pool's name is up to {} letters, digits, -, _ and ., not {}",
                                   max_pool_name, quote(pool.name)));
  }
  if (!value.is_mapping()) value.expected("a mapping with backends or spawn");
  Fields::of(value, [&](Fields& fields) {
    read_pool_members(fields, pool);
    read_pool_balance(fields, pool);
    fields.with("health", [&](const Value& health) { read_health(health, pool); });
    fields.read("probe", pool.probe, read_probe);
    fields.read("protocol", pool.protocol, read_protocol);
    fields.read("keep_alive", pool.keep_alive, read_duration);
  });
}

}  // namespace

balance::Policy read_policy(const Value& value) {
  return static_cast<balance::Policy>(read_index(value, balance::policy_names));
}

core::PoolSettings default_pool(std::string_view name) {
  return {.name = std::string(name), .sticky_cookie = fmt::format("sidestep_{}", name)};
}

std::vector<core::PoolSettings> read_pools(const Value& value) {
  std::vector<core::PoolSettings> pools;
  std::unordered_map<std::string, std::string> pool_by_cookie;
  value.for_each_entry("a mapping of `name: pool`", [&](const Value& entry) {
    auto& pool = pools.emplace_back(default_pool(entry.name()));
    read_pool(entry, pool);
    if (pool.balance.policy != balance::Policy::sticky) return;
    if (const auto [other, added] = pool_by_cookie.emplace(pool.sticky_cookie, pool.name); !added) {
      entry.fail(
          fmt::format("the pool {} has the same sticky_cookie, so each would overwrite the other's",
                      quote(other->second)));
    }
  });
  return pools;
}

}  // namespace sidestep::config
