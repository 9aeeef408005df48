#include <boost/test/unit_test.hpp>
#include <functional>

#include "sim/judge.hpp"

using namespace sidestep;
using namespace sidestep::sim;

BOOST_AUTO_TEST_SUITE(rows)

// Queues are noisy, so a bound on latency means something only over many runs. Sanitizers are too
// slow for that, and there the runs are only to find faults.
void check_rows(const std::vector<Row>& rows, [[maybe_unused]] unsigned seeds,
                const std::function<bool(const Row&)>& chosen) {
  for (const Row& row : rows) {
    if (!chosen(row)) continue;
#ifdef SIDESTEP_SANITIZED
    Scenario brief = row.scenario;
    brief.warm_up = 0s;
    brief.length = 2s;
    BOOST_TEST(run(brief, Contender::sidestep, 1).failed == 0U, row.name);
#else
    const std::string missed = misses(row, compare(row.scenario, 1, seeds));
    BOOST_TEST((missed.empty() || missed == row.shortfall), row.name << " misses" << missed);
#endif
  }
}

BOOST_AUTO_TEST_CASE(the_stall_rows_reach_their_targets) {
  check_rows(stall_rows(), 5, [](const Row&) { return true; });
}

BOOST_AUTO_TEST_CASE(rescue_helps_even_where_it_falls_short) {
  const auto slow_share = [](const std::string& name) {
    const auto rows = stall_rows();
    const Row& row = *std::ranges::find(rows, name, &Row::name);
    return figure(run(row.scenario, Contender::sidestep, 1), row.metric);
  };
  BOOST_TEST(slow_share("hidden-rescue") < 0.8 * slow_share("hidden"));
}

BOOST_AUTO_TEST_CASE(their_variations_reach_their_targets) {
  check_rows(variations(), 2, [](const Row& row) { return row.scenario.kinds[0].rate <= 1000; });
}

// sim-sweep runs the rest, which take longer.
BOOST_AUTO_TEST_CASE(busy_pools_come_to_no_harm) {
  check_rows(harm_rows(), 8, [](const Row& row) {
    const bool sampled = row.name.ends_with("-two-85") || row.name.ends_with("-four-85");
    return sampled && row.scenario.kinds[0].rate < 400;
  });
}

BOOST_AUTO_TEST_CASE(nor_do_lone_threaded_and_clustered_backends) {
  check_rows(harm_rows(), 3, [](const Row& row) {
    const bool sampled = row.scenario.backends == 1 || row.scenario.machine.width > 1;
    return sampled && row.name.ends_with("-50") && row.scenario.kinds[0].rate < 400;
  });
}

BOOST_AUTO_TEST_SUITE_END()
