// Runs the simulator's rows beside the least-connections peer, and prints one line for each.
// Usage: sim-sweep [PART_OF_A_NAME [SEEDS [FIRST_SEED]]]. A row's full name also prints its log.
#include <fmt/core.h>

#include "base/text.hpp"
#include "sim/judge.hpp"

using namespace sidestep;

namespace {

// Returns whether the row met its targets.
bool print_row(const sim::Row& row, const sim::Comparison& comparison) {
  const auto& [ours, peer] = comparison;
  const std::string missed = sim::misses(row, comparison);
  const auto heavy = [&](double share) {
    return comparison.ours.heavy.quantile(share) / comparison.peer.heavy.quantile(share);
  };
  fmt::print(
      "{:<32}{:>8.2f}{:>8.2f}{:>6.2f}{:>6.2f}{:>6.2f}{:>7.1f}{:>6.1f}{:>7.0f} {}\n", row.name,
      sim::figure(ours, row.metric), sim::figure(peer, row.metric),
      ours.all.mean() / peer.all.mean(), heavy(0.5), heavy(0.95),
      100 * ours.share(ours.account.probes), 100 * ours.share(ours.twice),
      static_cast<double>(ours.account.wake_ups) * row.scenario.backends / ours.backend_seconds,
      missed);
  return missed.empty();
}

}  // namespace

int main(int count, char** arguments) {
  const std::string_view wanted = count > 1 ? arguments[1] : "";
  const auto seeds = base::parse_number<unsigned>(count > 2 ? arguments[2] : "5");
  const auto first_seed = base::parse_number(count > 3 ? arguments[3] : "1");
  if (!seeds || *seeds == 0 || !first_seed) {
    fmt::print(stderr, "usage: sim-sweep [PART_OF_A_NAME [SEEDS [FIRST_SEED]]]\n");
    return 2;
  }
  fmt::print("{:<32}{:>16}{:>18}{:>13}\n", "", "light requests", "ours over peer's",
             "% of requests");
  fmt::print("{:<32}{:>8}{:>8}{:>6}{:>6}{:>6}{:>7}{:>6}{:>7}  missed\n", "row", "ours", "peer",
             "mean", "h.p50", "h.p95", "probes", "twice", "ticks");
  bool all_met = true;
  for (auto [family, rows] :
       {std::pair("stall/", sim::stall_rows()), std::pair("vary/", sim::variations()),
        std::pair("harm/", sim::harm_rows())}) {
    for (sim::Row& row : rows) {
      row.name.insert(0, family);
      if (row.name.find(wanted) == std::string::npos) continue;
      const sim::Comparison comparison = sim::compare(row.scenario, *first_seed, *seeds);
      all_met &= print_row(row, comparison);
      if (row.name != wanted) continue;
      for (const auto& line : comparison.ours.account.log) fmt::print("  {}\n", line);
    }
  }
  return all_met ? 0 : 1;
}
