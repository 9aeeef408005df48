#include "observe/status.hpp"

#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>

#include "observe/history.hpp"

namespace {

using namespace sidestep;
using namespace std::chrono_literals;
using balance::BackendState;
using observe::Totals;

Totals totals_of(std::initializer_list<std::pair<unsigned, base::Duration>> responses) {
  std::array<core::Traffic, 2> workers;
  size_t turn = 0;
  for (const auto& [status, to_head] : responses) {
    workers[turn++ % 2].add({.status = status, .to_head = to_head});
  }
  return Totals::of(workers);
}

struct Troubled {
  Troubled() {
    pool.name = "app";
    pool.queued = 4;
    pool.traffic = totals_of({{200, 1ms}, {200, 3ms}, {502, 20s}});
    pool.backends = {
        {.name = "a:1", .in_flight = 2, .requests = 1200, .latency = 1500us},
        {"b:1", BackendState::stalled, "no answer", 1, false, 1, 0, 9, 0, 5, 3, 40ms, 2s, 300ms},
        {.name = "c:1", .state = BackendState::down, .cause = "check: \x1b[2J"}};
    pool.groups = {{"GET /export/{id}", 2, 1700ms}, {"GET /\"\\\n\x1b\xff", 1, 300ms}};
    pool.stalls = {{"b:1", status.now - 10s, 1s, "GET /export/{id}"}};
  }

  bool has_metric(const std::string& line) const {
    return to_metrics(status).find('\n' + line + '\n') != std::string::npos;
  }

  observe::Status status{.version = "1.2.3",
                         .pid = 7,
                         .workers = 2,
                         .now = base::Time(1h),
                         .unix_time = 1000,
                         .uptime = 125s,
                         .connections = 1,
                         .access_log = observe::LogStatus{5, 6},
                         .pools = {{}}};
  observe::PoolStatus& pool = status.pools[0];
};

}  // namespace

BOOST_AUTO_TEST_SUITE(status_views)

BOOST_FIXTURE_TEST_CASE(the_table_lines_up_and_is_safe_on_a_terminal, Troubled) {
  BOOST_TEST(to_table(status) == R"(sidestep 1.2.3, pid 7, 2 workers, up 2m05s
1 connection open, 0 refused
access log: 5 lines written, 6 dropped

pool app (least-loaded): 4 queued, 3 requests (1 with 5xx), 0 retries, 0 rescues
  BACKEND  STATE    IN FLIGHT  TUNNELS  REQUESTS  FAILURES  LATENCY  STALLS  STALLED  WHY
  a:1      up               2        0      1200         0   1.50ms       0        -
  b:1      stalled          1        0         9         0     40ms       3     2.0s  for 300ms: no answer
  c:1      down             0        0         0         0        -       0        -  check: \x1b[2J

  BLOCKED  STALLS   EACH  BLOCKING ENDPOINT
     1.7s       2  850ms  GET /export/{id}
    300ms       1  300ms  GET /\x22\x5C\x0A\x1B\xFF
)");
}

BOOST_FIXTURE_TEST_CASE(json_is_valid_for_any_name_and_dates_stalls_in_unix_time, Troubled) {
  const auto json = nlohmann::json::parse(to_json(status))["pools"][0];
  BOOST_TEST(json["blocking_endpoints"][1]["name"].get<std::string>() == "GET /\"\\\n\x1b\uFFFD");
  BOOST_TEST(json["backends"][1]["stalled_now_seconds"].get<double>() == 0.3);
  BOOST_TEST(json["recent_stalls"].dump() ==
             R"([{"backend":"b:1","endpoint":"GET /export/{id}","seconds":1.0,"start":990.0}])");
}

BOOST_FIXTURE_TEST_CASE(metrics_have_cumulative_buckets_and_escaped_labels, Troubled) {
  for (const auto* line : {
           R"(sidestep_response_head_seconds_bucket{pool="app",le="0.001"} 1)",
           R"(sidestep_response_head_seconds_bucket{pool="app",le="0.005"} 2)",
           R"(sidestep_response_head_seconds_bucket{pool="app",le="10"} 2)",
           R"(sidestep_response_head_seconds_bucket{pool="app",le="+Inf"} 3)",
           R"(sidestep_response_head_seconds_sum{pool="app"} 20.004)",
           R"(sidestep_backend_state{pool="app",backend="c:1",state="down"} 1)",
           R"(sidestep_backend_state{pool="app",backend="c:1",state="up"} 0)",
           R"(sidestep_endpoint_stalls{pool="app",endpoint="GET /\\x22\\x5C\\x0A\\x1B\\xFF"} 1)",
           "sidestep_access_log_dropped_lines_total 6",
       }) {
    BOOST_TEST(has_metric(line), line);
  }
}

BOOST_FIXTURE_TEST_CASE(clients_cannot_add_series_without_end_or_twice, Troubled) {
  pool.groups.clear();
  for (int i = 0; i < 500; ++i) pool.groups.push_back({"GET /" + std::to_string(i / 2), 1, 1s});
  const std::string text = to_metrics(status);
  const std::string last = R"(sidestep_endpoint_stalls{pool="app",endpoint="GET /9"} 1)";
  BOOST_TEST(text.ends_with(last + '\n'));
  BOOST_TEST(text.find(last) == text.rfind(last));
}

BOOST_AUTO_TEST_CASE(quantiles_are_interpolated_within_a_bucket) {
  const Totals totals = totals_of({{200, 30ms}, {200, 40ms}, {200, 60ms}, {200, 1min}});
  BOOST_TEST(totals.quantile(0.25) == 0.0375, boost::test_tools::tolerance(1e-9));
  BOOST_TEST(totals.quantile(0.99) == 10);
  BOOST_TEST(Totals().quantile(0.99) == 0);
}

BOOST_AUTO_TEST_CASE(history_gives_rates_for_each_pool_and_for_all) {
  observe::History history;
  const base::Time start(1h);
  history.add({{"app", totals_of({{200, 9s}})}}, start);
  history.add({{"", totals_of({{404, 0s}})}, {"app", totals_of({{200, 9s}, {502, 4ms}})}},
              start + 2s);
  BOOST_TEST(history.json("app", start + 3s) ==
             R"([{"age":1.00,"requests":0.5,"client_errors":0.0,"server_errors":0.5,)"
             R"("mean":0.004000,"p99":0.004970}])");
  BOOST_TEST(nlohmann::json::parse(history.json("", start))[0]["requests"].get<double>() == 1);

  // A reload has made the pool anew.
  history.add({{"app", totals_of({{200, 1ms}})}}, start + 3s);
  BOOST_TEST(nlohmann::json::parse(history.json("app", start))[1]["requests"].get<double>() == 1);

  for (int i = 4; i < 1000; ++i) history.add({}, start + i * 1s);
  BOOST_TEST(history.json("app", start) == "[]");
  BOOST_TEST(nlohmann::json::parse(history.json("", start)).size() == observe::History::length);
}

BOOST_AUTO_TEST_SUITE_END()
