#include "sim/judge.hpp"

namespace sidestep::sim {

Comparison compare(const Scenario& scenario, uint64_t first_seed, unsigned seeds) {
  Comparison comparison;
  for (uint64_t seed = first_seed; seed < first_seed + seeds; ++seed) {
    comparison.ours.add(run(scenario, Contender::sidestep, seed));
    comparison.peer.add(run(scenario, Contender::least_conn, seed));
  }
  return comparison;
}

double figure(const Result& result, Metric metric) {
  if (metric == Metric::over_100_ms) return 100 * result.light.share_over(100);
  return result.light.quantile(metric == Metric::p999 ? 0.999 : 0.99);
}

std::string misses(const Row& row, const Comparison& comparison) {
  const auto& [ours, peer] = comparison;
  std::string missed;
  const auto want = [&](bool met, const char* name) {
    if (!met) missed += std::string(" ") + name;
  };
  want(ours.failed <= peer.failed, "failures");
  want(ours.share(ours.on_time) >= 0.97 * peer.share(peer.on_time), "throughput");
  want(ours.all.mean() <= 1.1 * peer.all.mean(), "mean");
  want(ours.share(ours.twice) <= (row.scenario.rescue ? 0.03 : 0), "twice");
  if (row.metric == Metric::none) return missed;

  want(figure(ours, row.metric) * row.gain <= figure(peer, row.metric), "gain");
  want(ours.heavy.quantile(0.5) <= 1.15 * peer.heavy.quantile(0.5), "heavy-median");
  want(ours.heavy.quantile(0.95) <= 2 * peer.heavy.quantile(0.95), "heavy-p95");
  want(ours.share(ours.account.probes) <= row.probe_share ||
           static_cast<double>(ours.account.probes) <= 5 * ours.backend_seconds,
       "probes");
  return missed;
}

}  // namespace sidestep::sim
