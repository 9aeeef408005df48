#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "observe/escape.hpp"
#include "observe/status.hpp"

namespace sidestep::observe {
namespace {

constexpr size_t endpoints_in_table = 20;

using Row = std::vector<std::string>;

// `alignment` has a `<` or a `>` for each column.
std::string lay_out(const std::vector<Row>& rows, std::string_view alignment) {
  std::vector<size_t> widths(alignment.size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += "  ";
      text += alignment[i] == '<' ? row[i] + padding : padding + row[i];
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string readable(base::Duration duration) {
  const double seconds = base::seconds(duration);
  const auto whole = static_cast<int64_t>(seconds);
  if (seconds <= 0) return "-";
  if (seconds < 0.01) return fmt::format("{:.2f}ms", seconds * 1000);
  if (seconds < 1) return fmt::format("{:.0f}ms", seconds * 1000);
  if (whole < 60) return fmt::format("{:.1f}s", seconds);
  if (whole < 3600) return fmt::format("{}m{:02}s", whole / 60, whole % 60);
  if (whole < 86400) return fmt::format("{}h{:02}m", whole / 3600, whole / 60 % 60);
  return fmt::format("{}d{:02}h", whole / 86400, whole / 3600 % 24);
}

std::string counted(uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

std::string why(const balance::BackendReport& backend) {
  const std::string cause = base::printable(backend.cause);
  if (backend.state == balance::BackendState::stalled) {
    return fmt::format("for {}: {}", readable(backend.stalled_now), cause);
  }
  return cause.empty() && backend.backup ? "backup" : cause;
}

std::string backends_table(const PoolStatus& pool) {
  if (pool.backends.empty()) return "  no backends\n";
  std::vector<Row> rows{{"BACKEND", "STATE", "IN FLIGHT", "TUNNELS", "REQUESTS", "FAILURES",
                         "LATENCY", "STALLS", "STALLED", "WHY"}};
  for (const balance::BackendReport& backend : pool.backends) {
    rows.push_back({base::printable(backend.name), std::string(name_of(backend.state)),
                    std::to_string(backend.in_flight), std::to_string(backend.tunnels),
                    std::to_string(backend.requests), std::to_string(backend.failures),
                    readable(backend.latency), std::to_string(backend.stalls),
                    readable(backend.stalled), why(backend)});
  }
  return lay_out(rows, "<<>>>>>>><");
}

std::string endpoints_table(const PoolStatus& pool) {
  if (pool.groups.empty()) return {};
  const size_t shown = std::min(pool.groups.size(), endpoints_in_table);
  std::vector<Row> rows{{"BLOCKED", "STALLS", "EACH", "BLOCKING ENDPOINT"}};
  for (const balance::GroupReport& group : std::span(pool.groups).first(shown)) {
    const auto stalls = static_cast<int64_t>(std::max<uint64_t>(group.stalls, 1));
    rows.push_back({readable(group.blocked), std::to_string(group.stalls),
                    readable(group.blocked / stalls), hex_escaped(group.name)});
  }
  std::string text = '\n' + lay_out(rows, ">>><");
  if (shown < pool.groups.size()) {
    text += fmt::format("  and {} more, which --json lists\n", pool.groups.size() - shown);
  }
  return text;
}

}  // namespace

std::string to_table(const Status& status) {
  std::string text = fmt::format(
      "sidestep {}, pid {}, {}, up {}{}\n{} open, {} refused\n", status.version, status.pid,
      counted(status.workers, "worker", "workers"), readable(status.uptime),
      status.stopping ? ", stopping" : "", counted(status.connections, "connection", "connections"),
      status.refused_connections);
  if (const auto& log = status.access_log) {
    text += fmt::format("access log: {} written, {} dropped\n",
                        counted(log->written, "line", "lines"), log->dropped);
  }
  for (const PoolStatus& pool : status.pools) {
    text += fmt::format("\npool {} ({}): {} queued, {} ({} with 5xx), {}, {}\n",
                        base::printable(pool.name), name_of(pool.policy), pool.queued,
                        counted(pool.traffic.requests(), "request", "requests"),
                        pool.traffic.server_errors(), counted(pool.retries, "retry", "retries"),
                        counted(pool.rescues, "rescue", "rescues"));
    text += backends_table(pool);
    text += endpoints_table(pool);
  }
  return text;
}

}  // namespace sidestep::observe
