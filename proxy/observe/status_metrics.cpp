#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "observe/escape.hpp"
#include "observe/status.hpp"

namespace sidestep::observe {
namespace {

// The only label that clients have a say in.
constexpr size_t endpoints_in_metrics = 10;

std::string label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  for (const char c : hex_escaped(value)) text.append(c == '\\' ? 2 : 1, c);
  return text + '"';
}

template <typename Subject>
using Labelled = std::vector<std::pair<std::string, const Subject*>>;

class Exposition {
 public:
  // The samples that follow belong to this family. A counter is known by its name.
  void family(std::string_view name, std::string_view help, std::string_view type = {}) {
    name_ = name;
    if (type.empty()) type = name.ends_with("_total") ? "counter" : "gauge";
    fmt::format_to(fmt::appender(text_), "# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  }

  void sample(std::string_view labels, auto value, std::string_view suffix = {}) {
    fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}{}{{{}}} "), name_, suffix, labels);
    finish(value);
  }

  void single(std::string_view name, std::string_view help, auto value) {
    family(name, help);
    fmt::format_to(fmt::appender(text_), "{} ", name);
    finish(value);
  }

  // A family with one sample for each subject.
  void each(const auto& subjects, std::string_view name, std::string_view help, auto member) {
    family(name, help);
    for (const auto& [labels, subject] : subjects) sample(labels, subject->*member);
  }

  std::string text() const { return fmt::to_string(text_); }

 private:
  void finish(base::Duration value) { finish(base::seconds(value)); }
  void finish(auto value) { fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}\n"), value); }

  std::string_view name_;
  fmt::memory_buffer text_;
};

void expose_daemon(Exposition& out, const Status& status) {
  out.family("sidestep_build_info", "The version that is running.");
  out.sample(label("version", status.version), 1);
  out.single("process_start_time_seconds", "When the process started, in Unix time.",
             std::llround(status.unix_time - base::seconds(status.uptime)));
  out.single("process_cpu_seconds_total", "User and system CPU time.", status.cpu_seconds);
  out.single("process_resident_memory_bytes", "Resident memory.", status.resident_bytes);
  out.single("sidestep_workers", "Worker threads.", status.workers);
  out.single("sidestep_ready", "0 while the daemon starts or stops.", status.ready ? 1 : 0);
  out.single("sidestep_client_connections", "Open connections from clients.", status.connections);
  out.single("sidestep_client_connections_refused_total", "Connections over max_connections.",
             status.refused_connections);
  const LogStatus log = status.access_log.value_or(LogStatus{});
  out.single("sidestep_access_log_lines_total", "Lines written to the access log.", log.written);
  out.single("sidestep_access_log_dropped_lines_total", "Lines that could not be written.",
             log.dropped);
}

void expose_histogram(Exposition& out, const std::string& labels, const Totals& totals) {
  uint64_t count = 0;
  for (size_t i = 0; i < totals.to_head.size(); ++i) {
    const auto& limits = core::Traffic::bucket_limits;
    const std::string limit = i < limits.size() ? fmt::to_string(base::seconds(limits[i])) : "+Inf";
    count += totals.to_head[i];
    out.sample(labels + ',' + label("le", limit), count, "_bucket");
  }
  out.sample(labels, static_cast<double>(totals.nanoseconds_to_head) / 1e9, "_sum");
  out.sample(labels, count, "_count");
}

void expose_traffic(Exposition& out, const Labelled<Totals>& pools) {
  out.family("sidestep_requests_total", "Finished requests, by the class of their status.");
  for (const auto& [labels, totals] : pools) {
    for (size_t i = 0; i < totals->by_class.size(); ++i) {
      out.sample(fmt::format("{},code=\"{}xx\"", labels, i + 1), totals->by_class[i]);
    }
  }
  out.family("sidestep_request_errors_total",
             "Requests that got no whole response from a backend.");
  for (const auto& [labels, totals] : pools) {
    for (size_t i = 1; i < totals->by_failure.size(); ++i) {
      out.sample(labels + ',' + label("cause", core::failures[i].name), totals->by_failure[i]);
    }
  }
  out.family("sidestep_response_head_seconds", "From a request's head to its response's.",
             "histogram");
  for (const auto& [labels, totals] : pools) expose_histogram(out, labels, *totals);
  out.each(pools, "sidestep_request_bytes_total", "Bytes of request bodies.", &Totals::bytes_in);
  out.each(pools, "sidestep_response_bytes_total", "Bytes of response bodies.", &Totals::bytes_out);
}

void expose_pools(Exposition& out, const Labelled<PoolStatus>& pools) {
  out.each(pools, "sidestep_queued_requests", "Requests waiting for a backend.",
           &PoolStatus::queued);
  out.each(pools, "sidestep_retries_total", "Requests sent again after a failure.",
           &PoolStatus::retries);
  out.each(pools, "sidestep_rescues_total", "Requests copied from a stalled backend to another.",
           &PoolStatus::rescues);
}

void expose_backends(Exposition& out, const Labelled<balance::BackendReport>& backends) {
  using Report = balance::BackendReport;
  out.family("sidestep_backend_state", "1 for the state that the backend is in, 0 for the others.");
  for (const auto& [labels, backend] : backends) {
    for (const std::string_view state : state_names) {
      out.sample(fmt::format(FMT_COMPILE("{},state=\"{}\""), labels, state),
                 state == name_of(backend->state) ? 1 : 0);
    }
  }
  out.each(backends, "sidestep_backend_in_flight_requests", "Requests under way.",
           &Report::in_flight);
  out.each(backends, "sidestep_backend_tunnels", "Open tunnels.", &Report::tunnels);
  out.each(backends, "sidestep_backend_requests_total", "Requests sent.", &Report::requests);
  out.each(backends, "sidestep_backend_failures_total", "Requests that the backend failed.",
           &Report::failures);
  out.each(backends, "sidestep_backend_latency_seconds", "Recent mean time to a response's head.",
           &Report::latency);
  out.each(backends, "sidestep_backend_probes_total", "Stall probes sent.", &Report::probes);
  out.each(backends, "sidestep_backend_stalls_total", "Stalls.", &Report::stalls);
  out.each(backends, "sidestep_backend_stalled_seconds_total", "Time spent stalled.",
           &Report::stalled);
}

// Gauges, as blame is an estimate that can be revised.
void expose_endpoints(Exposition& out, const Labelled<PoolStatus>& pools) {
  Labelled<balance::GroupReport> endpoints;
  for (const auto& [labels, pool] : pools) {
    std::set<std::string_view> seen;  // Long names are cut short, and so may be the same.
    for (const balance::GroupReport& group : pool->groups) {
      if (seen.size() < endpoints_in_metrics && seen.insert(group.name).second) {
        endpoints.emplace_back(labels + ',' + label("endpoint", group.name), &group);
      }
    }
  }
  out.each(endpoints, "sidestep_endpoint_blocked_seconds", "Stalled time blamed on the endpoint.",
           &balance::GroupReport::blocked);
  out.each(endpoints, "sidestep_endpoint_stalls", "Stalls blamed on the endpoint.",
           &balance::GroupReport::stalls);
}

}  // namespace

std::string to_metrics(const Status& status) {
  Labelled<PoolStatus> pools;
  Labelled<Totals> traffic{{label("pool", ""), &status.unpooled}};
  Labelled<balance::BackendReport> backends;
  for (const PoolStatus& pool : status.pools) {
    const std::string labels = label("pool", pool.name);
    pools.emplace_back(labels, &pool);
    traffic.emplace_back(labels, &pool.traffic);
    for (const balance::BackendReport& backend : pool.backends) {
      backends.emplace_back(labels + ',' + label("backend", backend.name), &backend);
    }
  }
  Exposition out;
  expose_daemon(out, status);
  expose_traffic(out, traffic);
  expose_pools(out, pools);
  expose_backends(out, backends);
  expose_endpoints(out, pools);
  return out.text();
}

}  // namespace sidestep::observe
