#include "observe/observed.hpp"

using namespace harness;

namespace {

// The mock freezes for as long as it takes the daemon to notice.
void block_with(Observed& observed, Client& client, const std::string& path) {
  const auto state = [&] { return observed.status()["pools"][0]["backends"][0]["state"]; };
  observed.backend.hold();
  Stream request = client.send(get(path));
  Stream held = observed.backend.next();
  observed.backend.set_frozen(true);
  BOOST_REQUIRE(eventually([&] { return state() == "stalled"; }));
  CHECK_CONTAINS(observed.daemon.command({"status"}).out, "a probe is unanswered");
  held.send(response(200));
  request.read();
  observed.backend.set_frozen(false);
  BOOST_REQUIRE(eventually([&] { return state() == "up"; }));
}

void check_with_promtool(const Observed& observed) {
  const std::string file =
      observed.daemon.folder().write("metrics", fetch(observed.dashboard, get("/metrics")).body);
  const Finished result = run({"sh", "-c", R"(promtool check metrics <"$0")", file});
  BOOST_TEST(result.status == 0, result.out + result.err);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(status_and_metrics)

BOOST_AUTO_TEST_CASE(status_needs_no_dashboard_and_says_why_a_backend_is_down) {
  Backend well;
  Backend sick;
  sick.set_health(500);
  Daemon daemon(Config{.backends = {well.address(), sick.address()},
                       .pool = "health: {path: /health, interval: 100ms}"});
  const auto pool = [&] { return Json::parse(daemon.status_json())["pools"][0]; };
  BOOST_REQUIRE(eventually([&] { return pool()["backends"][1]["state"] == "down"; }));
  const auto cause = pool()["backends"][1]["cause"].get<std::string>();
  BOOST_TEST(contains(cause, "500"), cause);

  const Finished table = daemon.command({"status"});
  BOOST_TEST(table.status == 0);
  CHECK_CONTAINS(table.out, "pool app (least-loaded): 0 queued");
  CHECK_CONTAINS(table.out, sick.address() + "  down");
  CHECK_CONTAINS(table.out, cause);
}

BOOST_AUTO_TEST_CASE(counts_are_summed_over_workers_and_outlast_a_reload) {
  Observed observed(
      {.routes = {"match: {path_prefix: /own}, respond: {status: 404}"}, .workers = 2});
  for (int i = 0; i < 6; ++i) fetch(observed.daemon.address(), post("/", "abc"));
  fetch(observed.daemon.address(), get("/own"));
  observed.daemon.reload(observed.config.yaml());
  BOOST_TEST(observed.metric(R"(sidestep_requests_total{pool="app",code="2xx"})") == "6");
  BOOST_TEST(observed.metric(R"(sidestep_requests_total{pool="",code="4xx"})") == "1");
  BOOST_TEST(observed.metric(R"(sidestep_response_head_seconds_count{pool="app"})") == "6");
  BOOST_TEST(observed.metric(R"(sidestep_request_bytes_total{pool="app"})") == "18");
  CHECK_JSON(observed.status()["pools"][0]["backends"][0]["requests"], 6);
  check_with_promtool(observed);
}

BOOST_AUTO_TEST_CASE(gauges_rise_with_the_load_and_return_to_zero) {
  Observed observed({.pool = "max_in_flight: 1, queue_timeout: 1m", .top = "max_connections: 2, "});
  const auto gauges = [&] {
    return fmt::format("{} open, {} in flight, {} queued",
                       observed.metric("sidestep_client_connections"),
                       observed.metric(fmt::format(
                           R"(sidestep_backend_in_flight_requests{{pool="app",backend="{}"}})",
                           observed.backend.address())),
                       observed.metric(R"(sidestep_queued_requests{pool="app"})"));
  };
  observed.backend.hold();
  std::array clients{Client(observed.daemon.address()), Client(observed.daemon.address())};
  for (Client& client : clients) client.send(get());
  BOOST_TEST(eventually([&] { return gauges() == "2 open, 1 in flight, 1 queued"; }));
  BOOST_TEST(Socket(observed.daemon.address()).read_to_end().empty());
  BOOST_TEST(observed.metric("sidestep_client_connections_refused_total") == "1");

  for (Client& client : clients) client.close();
  BOOST_TEST(eventually([&] { return gauges() == "0 open, 0 in flight, 0 queued"; }));
}

BOOST_AUTO_TEST_CASE(a_blocking_endpoint_is_named_everywhere_and_stays_text) {
  Observed observed;
  Client client(observed.daemon.address());
  const auto endpoints = [&] { return observed.status()["pools"][0]["blocking_endpoints"]; };
  for (int round = 0; round < 20 && endpoints().empty(); ++round) {
    block_with(observed, client, "/export/\"a\"\xff\xc2\x9b");
  }
  BOOST_REQUIRE(!endpoints().empty());
  CHECK_JSON(observed.status()["pools"][0]["recent_stalls"].back()["endpoint"],
             endpoints()[0]["name"]);
  const std::string table = observed.daemon.command({"status"}).out;
  BOOST_TEST(contains(table, "GET /export/{id}\n"), table);
  BOOST_TEST(
      std::ranges::all_of(table, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  CHECK_CONTAINS(fetch(observed.dashboard, get("/metrics")).body,
                 R"(endpoint="GET /export/{id}"})");
  check_with_promtool(observed);
}

BOOST_AUTO_TEST_SUITE_END()
