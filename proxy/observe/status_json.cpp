#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "observe/status.hpp"

namespace sidestep::observe {
namespace {

using Object = nlohmann::ordered_json;

// To the microsecond, as more digits would be noise.
double rounded(double seconds) {
  return std::round(seconds * 1e6) / 1e6;
}

double rounded(base::Duration duration) {
  return rounded(base::seconds(duration));
}

Object array_of(const auto& items, const auto& convert) {
  Object array = Object::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Object traffic_json(const Totals& totals) {
  Object responses = Object::object();
  for (size_t i = 0; i < totals.by_class.size(); ++i) {
    responses[fmt::format("{}xx", i + 1)] = totals.by_class[i];
  }
  Object errors = Object::object();
  for (size_t i = 0; i < totals.by_failure.size(); ++i) {
    if (totals.by_failure[i] > 0) errors[core::failures[i].name] = totals.by_failure[i];
  }
  return {{"requests", totals.requests()},
          {"responses", std::move(responses)},
          {"errors", std::move(errors)},
          {"bytes_in", totals.bytes_in},
          {"bytes_out", totals.bytes_out},
          {"mean_seconds", rounded(totals.mean())},
          {"p99_seconds", rounded(totals.quantile(0.99))}};
}

// There may be thousands, and a braced list would make an array of each pair first.
Object backend_json(const balance::BackendReport& backend) {
  Object object = Object::object();
  auto& fields = object.get_ref<Object::object_t&>();
  fields.reserve(16);
  fields.emplace_back("name", backend.name);
  fields.emplace_back("state", name_of(backend.state));
  fields.emplace_back("cause", backend.cause);
  fields.emplace_back("weight", backend.weight);
  fields.emplace_back("backup", backend.backup);
  fields.emplace_back("in_flight", backend.in_flight);
  fields.emplace_back("tunnels", backend.tunnels);
  fields.emplace_back("requests", backend.requests);
  fields.emplace_back("failures", backend.failures);
  fields.emplace_back("latency_seconds", rounded(backend.latency));
  fields.emplace_back("probes", backend.probes);
  fields.emplace_back("stalls", backend.stalls);
  fields.emplace_back("stalled_seconds", rounded(backend.stalled));
  fields.emplace_back("stalled_now_seconds", rounded(backend.stalled_now));
  return object;
}

Object endpoint_json(const balance::GroupReport& group) {
  return {
      {"name", group.name}, {"stalls", group.stalls}, {"blocked_seconds", rounded(group.blocked)}};
}

Object pool_json(const PoolStatus& pool, const Status& status) {
  const auto stall_json = [&](const balance::StallReport& stall) -> Object {
    return {{"backend", stall.backend},
            {"start", rounded(status.unix_time - base::seconds(status.now - stall.start))},
            {"seconds", rounded(stall.length)},
            {"endpoint", stall.blamed}};
  };
  return {{"name", pool.name},
          {"policy", name_of(pool.policy)},
          {"queued", pool.queued},
          {"retries", pool.retries},
          {"rescues", pool.rescues},
          {"traffic", traffic_json(pool.traffic)},
          {"backends", array_of(pool.backends, backend_json)},
          {"blocking_endpoints", array_of(pool.groups, endpoint_json)},
          {"recent_stalls", array_of(pool.stalls, stall_json)}};
}

}  // namespace

std::string to_json(const Status& status) {
  Object log;
  if (status.access_log) {
    log = {{"written", status.access_log->written}, {"dropped", status.access_log->dropped}};
  }
  const Object whole{
      {"version", status.version},
      {"pid", status.pid},
      {"workers", status.workers},
      {"stopping", status.stopping},
      {"time", rounded(status.unix_time)},
      {"uptime_seconds", rounded(status.uptime)},
      {"cpu_seconds", rounded(status.cpu_seconds)},
      {"resident_bytes", status.resident_bytes},
      {"connections", status.connections},
      {"refused_connections", status.refused_connections},
      {"access_log", std::move(log)},
      {"unpooled", traffic_json(status.unpooled)},
      {"pools", array_of(status.pools, [&](const auto& pool) { return pool_json(pool, status); })}};
  // ASCII only, as a client's path may hold bytes that are no UTF-8 or that a terminal obeys.
  return whole.dump(-1, ' ', true, Object::error_handler_t::replace) + '\n';
}

}  // namespace sidestep::observe
